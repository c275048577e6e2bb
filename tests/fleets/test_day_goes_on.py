"""Random days that go on in random steps, with failures, breakdowns and late orders.

The judge knows only the day's arguments, the visits and the plan's table.
"""

import json
import math
from dataclasses import asdict, replace
from itertools import groupby, pairwise

import numpy as np
import pytest

import wellworn as ww

STOPS = 12
TIMES = ("set_off", "arrived", "started", "left")


def random_day(seed):
    """Times are plain numbers, so the table has them exactly."""
    rng, size = np.random.default_rng(seed), STOPS + 1
    xy = rng.uniform(0, 40, (size, 2))
    durations = np.linalg.norm(xy[:, None] - xy, axis=2)
    opens = rng.integers(0, 250, size).tolist()
    windows = [[(at, at + 40), (at + 120, at + 200)][: rng.integers(1, 3)] for at in opens]
    breaks = [[], [((100, 160), 30)], [((60, 70), 15), ((200, 260), 30)], [((0, 30), 10)]]
    day = {
        "costs": durations.round() if seed % 2 else durations,
        "demand": [0, *rng.integers(1, 5, STOPS).tolist()],
        "pickup": [0, *(rng.integers(0, 3, STOPS) * (seed % 3 == 0)).tolist()],
        "service": [int(rng.choice([0, 10])), *rng.integers(0, 15, STOPS).tolist()],
        "windows": [None, *(own if rng.random() < 0.4 else None for own in windows[1:])],
        "late": [None, *(0.5 if rng.random() < 0.1 else None for _ in range(STOPS))],
        "release": [0, *(rng.integers(0, 120, STOPS) * (rng.random(STOPS) < 0.15)).tolist()],
        "shipments": [(1, 2, 2), (3, 4, 1)][: seed % 5 % 3],
        "vehicles": [
            ww.Vehicle(
                name=f"v{number}",
                capacity=int(rng.integers(7, 16)),
                hours=(int(rng.integers(0, 20)), 500),
                shift=400 if rng.random() < 0.3 else None,
                breaks=breaks[rng.integers(4)],
                reload=bool(rng.random() < 0.7),
                end=False if rng.random() < 0.15 else None,
                overtime=60 if rng.random() < 0.2 else None,
                cost_per_hour=30 * (rng.random() < 0.3),
            )
            for number in range(3)
        ],
    }
    if seed % 4 == 3:
        day["slowdown"] = {(30, 90): 2, (150, 210): 1.4}
        day["vehicles"][1] = replace(day["vehicles"][1], slowdown=1.2)
    for origin, destination, _ in day["shipments"]:
        day["demand"][origin] = day["demand"][destination] = 0
    return day


def timetables(fleet, routes):
    """For each vehicle, its rows of the plan's table."""
    table = fleet.tabulate(routes)
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    return {name: list(own) for name, own in groupby(rows, lambda row: row["vehicle name"])}


def broken(fleet, routes):
    return [fault for fault in fleet.violations(routes) if fault.rule != "unassigned"]


def served(routes):
    return {stop for route in routes.values() for stop in route} - {0}


def assert_only_adds(old, new):
    assert len(new) >= len(old)
    for before, after in zip(old, new, strict=False):
        for key, value in asdict(before).items():
            if value is not None and key != "estimated":
                assert getattr(after, key) == value, (before, after)
                assert (key in (after.estimated or ())) == (key in (before.estimated or ()))


def is_waiting(day, call, time):
    windows = day["windows"][call.stop] or ()
    opens = min((opens for opens, closes in windows if call.arrived <= closes), default=0)
    return opens > time and call.left is None and not call.failed


def assert_can_be_driven(day, fleet, routes, now, broken_down):
    states, on_board = fleet.states(), {}
    assert states.keys() == set(range(1, STOPS + 1))
    for name, rows in timetables(fleet, routes).items():
        van = day["vehicles"][int(name[1])]
        calls = [own for own in fleet.visits if own.vehicle == name and own.stop is not None]
        calls = [own for own in calls if own.arrived is not None]  # A drive may be given up.
        if name in broken_down and calls and is_waiting(day, calls[-1], broken_down[name]):
            assert states[calls.pop().stop] != ("delivered", name)
        for call, row in zip(calls, rows, strict=False):
            assert call.stop == row["name"]
            assert call.arrived == row["arrival"]
            assert call.left in (None, row["departure"])
        made = len(calls)
        assert name not in broken_down or len(rows) == made
        assert all(row["arrival"] >= now - 1e-9 for row in rows[made:])
        assert_keeps_times(day, van, rows, made, name in broken_down)
        on_board[name] = goods_left(day, van, rows, calls)
    for stop, (state, holder) in states.items():
        if state == "on board" and day["demand"][stop]:
            assert stop in [*routes[holder], *on_board[holder]]


def assert_keeps_times(day, van, rows, made, is_broken):
    breaks = [text for row in rows for text in row.get("break", "").split("; ") if text]
    assert len(breaks) <= len(van.breaks)
    for index, (before, row) in enumerate(pairwise(rows), 1):
        assert (
            row["arrival"] >= before["departure"] + day["costs"][before["name"], row["name"]] - 1e-9
        )
        if index >= made and (windows := day["windows"][row["name"]]):
            start = row["departure"] - day["service"][row["name"]]
            is_soft = day["late"][row["name"]] is not None
            assert any(a - 1e-9 <= start and (is_soft or start <= b + 1e-9) for a, b in windows)
    if made < len(rows) and not is_broken:
        spans = [tuple(map(float, text.split("-"))) for text in breaks]
        for (earliest, latest), length in van.breaks:
            is_taken = any(
                earliest - 0.01 <= a <= latest + 0.01 and b - a > length - 0.01 for a, b in spans
            )
            assert is_taken or rows[0]["arrival"] >= earliest + length
        assert van.overtime or rows[-1]["departure"] <= 500 + 1e-9


def goods_left(day, van, rows, calls):
    """Follow the goods. A trip that has begun has what it loaded, and any other what it serves."""
    stops, failed = [row["name"] for row in rows], {call.stop for call in calls if call.failed}
    goods, collected, returns = set(), {}, 0
    for index, stop in enumerate(stops):
        if stop == 0 and (index + 1 < len(stops) or (index < len(calls) and calls[index].loaded)):
            trip = stops[index + 1 : [*stops, 0].index(0, index + 1)]
            loaded = calls[index].loaded if index < len(calls) else None
            goods, returns = goods | {*trip} if loaded is None else {*loaded}, 0
        elif stop:
            assert stop in goods or not day["demand"][stop]
            goods.discard(stop)
            returns += day["demand" if stop in failed else "pickup"][stop]
            for origin, destination, amount in day["shipments"]:
                if stop == origin and stop not in failed:
                    collected[destination] = amount
                if stop == destination and stop not in failed:
                    del collected[destination]
        load = sum(day["demand"][own] for own in goods) + returns + sum(collected.values())
        assert rows[index]["on board"] == load
        assert load <= van.capacity or index < len(calls) or failed
    return goods


def play(seed):
    day, rng = random_day(seed), np.random.default_rng([seed, 1])
    late_orders = [STOPS, STOPS - 1]
    for stop in late_orders:  # Until it comes, it is ready too late for any vehicle.
        day["windows"][stop], day["late"][stop], day["release"][stop] = (None, None, 1e6)
    day["prize"] = [None] * (STOPS - 1) + [0, 0]
    fleet, now, broken_down = ww.Fleet(**day), 0, {}
    routes = ww.solve(fleet, seconds=0.005).routes
    while now < 400:
        before = timetables(fleet, routes)
        moments = [
            row[key] for own in before.values() for row in own for key in ("arrival", "departure")
        ]
        moments = [time for time in [*moments, 70, 160, 260] if now <= time <= now + 90]
        now = float(
            rng.choice(moments) if moments and rng.random() < 0.4 else now + rng.uniform(0, 70)
        )
        visits = fleet.as_planned(routes, now)
        assert_only_adds(fleet.visits, visits)
        stored = json.loads(json.dumps([asdict(visit) for visit in visits]))
        fleet = ww.Fleet(**day, visits=stored, broken_down=broken_down, now=now)
        assert not broken(fleet, routes)
        for name, rows in timetables(fleet, routes).items():
            arrivals = [row["arrival"] for row in before[name]]
            assert [row["arrival"] for row in rows] == pytest.approx(arrivals, abs=1e-6)
        assert fleet.as_planned(routes, now) == visits

        event = rng.choice(
            ["none", "plan", "order", "failure", "breakdown"], p=[0.3, 0.2, 0.2, 0.2, 0.1]
        )
        last = {
            own.vehicle: i for i, own in enumerate(visits) if own.stop and own.arrived is not None
        }
        for name, time in broken_down.items():  # A stranded order was never tried.
            if name in last and is_waiting(day, visits[last[name]], time):
                del last[name]
        if event == "order" and late_orders:
            stop = late_orders.pop()
            day["release"][stop], day["prize"][stop] = 0, None
        elif event == "failure" and last:
            index = rng.choice([*last.values()])
            ahead = [own.stop for own in visits[index + 1 :]]
            if not any(a == visits[index].stop and b in ahead for a, b, _ in day["shipments"]):
                visits[index] = replace(visits[index], failed=True)
        elif event == "breakdown":
            broken_down.setdefault(f"v{rng.integers(3)}", now)
        elif event == "none":
            continue
        fleet = ww.Fleet(**day, visits=visits, broken_down=broken_down, now=now)
        old = fleet.continued(routes)
        result = ww.solve(fleet.revised(start=old), seconds=0.005)
        routes = result.routes
        assert not broken(fleet, routes)
        assert broken(fleet, old) or len(served(routes)) >= len(served(old))
        assert served(routes) | result.unassigned.keys() == set(range(1, STOPS + 1))
        assert_can_be_driven(day, fleet, routes, now, broken_down)
    again = ww.Fleet.restore(fleet.describe())
    assert again.describe().arrays.keys() == fleet.describe().arrays.keys()
    assert [[getattr(own, key) for key in TIMES] for own in again.visits] == [
        [getattr(own, key) for key in TIMES] for own in fleet.visits
    ]
    assert math.isclose(again.result_of(routes).cost or 0, fleet.result_of(routes).cost or 0)


@pytest.mark.parametrize("seed", [*range(40), 81, 94, 125, 511])
def test_a_day_goes_on_from_its_facts(seed):
    play(seed)
