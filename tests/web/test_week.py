"""A week at the desk: its days, moves between them, and random planners."""

import numpy as np
import pytest

from tests.web.conftest import Planner

WEEK = """Order No,Customer,Crates,Days
1,Mill,3,Mon-Wed
2,Inn,1,Mon
3,School,3,Tue-Wed
4,Cafe,3,Tue
5,Farm,3,Mon-Wed
6,Lodge,2,Wed
7,Inn,2,Tue-Wed
"""
DAYS = ["Mon", "Tue", "Wed"]


@pytest.fixture
def week(planner):
    planner.load(orders=WEEK).plan()
    return planner


def day_of(planner, order):
    return (planner.lane_of(order) or "")[-3:]


def test_a_move_to_another_day_is_offered_kept_and_can_be_taken_back(week):
    ours = day_of(week, "5")
    other = next(day for day in DAYS if day != ours)
    week.act("move", stop="5", day=DAYS.index(other))
    [offer] = week.view["plan"]["offers"]
    assert (offer["about"], offer["previous"], offer["choice"]) == ("day", ours, other)
    week.plan()
    assert day_of(week, "5") == other
    week.act("accept")
    assert week.corrections() == [f"Farm is served on {other}"]

    week.act("move", stop="5", day=DAYS.index(ours))
    week.act("accept")
    assert week.corrections() == []
    week.act("undo")
    week.act("accept")

    week.upload("orders", WEEK.replace(",3,", ",2,"), "next week.csv")
    assert not week.plan()["unkept"]
    assert day_of(week, "5") == other


def test_days_that_have_begun_stay_and_a_late_order_goes_on_a_later_one(week):
    monday = {lane: own for lane, own in week.routes.items() if "Mon" in lane and own}
    week.act("now", time="Tue 12:00")
    assert "Mon is over" in week.ask("move", stop="6", day=0).text
    assert "stays where it is" in week.ask("move", stop="2", day=2).text
    assert "on record" in week.ask("now", time="Mon 13:00").text
    week.act("add", cells={"Order No": "8", "Customer": "Farm", "Crates": "1"})
    week.act("add", cells={"Order No": "9", "Customer": "Farm", "Crates": "1", "Days": "Mon"})
    plan = week.plan()
    assert monday.items() <= week.routes.items()
    assert day_of(week, "8") in ("Tue", "Wed")
    assert plan["left_out"] == [{"name": "9", "reason": "no day: it is too late for Mon"}]
    week.act("cancel", stop="9")
    week.act("report", event="failed", subject="6", time="Wed 9:00")
    assert week.view["outline"]["day"]["states"]["6"][0] == "failed"


@pytest.mark.parametrize("seed", range(3))
def test_no_action_changes_a_day_that_is_over(app, seed):
    rng, planner = np.random.default_rng(seed), Planner(app()).load(orders=WEEK)
    planner.plan()
    minute, past, today = 0, {}, 0
    for step in range(25):
        plan = planner.view["plan"]
        stop = str(rng.choice([*(o for own in plan["routes"].values() for o in own), "1"]))
        lane = str(rng.choice([own["name"] for own in plan["lanes"]]))
        minute = min(minute + int(rng.integers(0, 25)), 3 * 90 - 1)
        time = f"{DAYS[minute // 90]} {7 + minute % 90 // 60}:{minute % 90 % 60:02}"
        cells = {"Order No": f"late {step}", "Customer": "Cafe", "Crates": "2", "Days": "Tue-Wed"}
        requests = [
            {"action": "move", "stop": stop, "lane": lane},
            {"action": "move", "stop": stop, "day": int(rng.integers(3))},
            {"action": "take out", "stop": stop},
            {"action": "lock", "lane": lane, "on": bool(rng.integers(2))},
            {"action": "now", "time": time},
            {"action": "report", "event": "failed", "subject": stop, "time": time},
            {"action": "report", "event": "breakdown", "subject": lane, "time": time},
            {"action": "add", "cells": cells},
            {"action": "cancel", "stop": stop},
            {"action": "accept"},
        ]
        if rng.random() < 0.25:
            was_sound = not plan["broken"]
            assert not (planner.plan()["broken"] and was_sound)
        else:
            assert planner.ask(**requests[rng.integers(len(requests))]).status_code in (200, 400)
        view = planner.look()
        today = view["outline"]["day"]["today"] if view.get("outline") else today
        over = {n: own for n, own in planner.routes.items() if DAYS.index(n[-3:]) < today and own}
        assert past.items() <= over.items()
        past = over
        served = [order for own in planner.routes.values() for order in own]
        assert len(served) == len({*served})
