"""The page's record of the day teaches times, and its plans show them."""

import csv
import io

from tests.web.conftest import ORDERS

ONE_VAN = "Name,Capacity,Hours\nAnn,20,7:00-17:00\n"


def day(planner, number, *, reports=True):
    """Ann is held up at her second stop for 40 minutes. Returns that stop."""
    planner.upload("orders", ORDERS, f"2025-03-{number:02}.csv")
    plan = planner.plan()
    first, second = plan["lanes"][0]["visits"][1:3]
    for visit, delay in ((first, 0), (second, 40)) * reports:
        time = round(visit["end" if visit is first else "arrive"] + (delay and delay + 5))
        text = f"{time // 60}:{time % 60:02}"
        planner.act("report", event="delivered", subject=visit["name"], time=text)
    planner.act("now", time="16:00")
    return second["name"]


def test_reported_times_teach_once_their_day_is_over(planner):
    planner.load(vehicles=ONE_VAN).act("setting", key="service", value="5")
    slow = day(planner, 3)
    assert not planner.learned()["times"]
    planner.act("accept")
    assert "2 time stamps of 1 day" in planner.learned()["times"]
    assert {day(planner, number) for number in (4, 5)} == {slow}
    planner.upload("orders", ORDERS, "2025-03-06.csv")
    times = planner.plan()["times"]
    assert "6 time stamps of 3 days" in times["notes"][0]
    assert times["differences"][0]["text"].startswith(f"the service at {slow}: 4")
    text = planner.client.get(f"{planner.path}/plan.csv").content.decode("utf-8-sig")
    cells = {row["name"]: row["learned times"] for row in csv.DictReader(io.StringIO(text))}
    assert "not 5 (3 visits)" in cells[slow]

    planner.act("setting", key="confidence", value="0.9")
    assert "too little history" in planner.view["plan"]["times"]["notes"][-1]
    planner.act("setting", key="confidence", value="")
    planner.act("setting", key="learn_times", value="no")
    assert planner.view["plan"]["times"] is None


def test_a_day_that_went_as_planned_teaches_nothing(planner):
    planner.load(vehicles=ONE_VAN)
    day(planner, 3, reports=False)
    planner.act("accept")
    day(planner, 4, reports=False)
    assert not planner.learned()["times"]
