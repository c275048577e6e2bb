"""A schedule gets the same desk."""

import csv
import io

import pytest

from tests.web.conftest import Planner

SHEETS = {
    "matrix": "min,white,red\nwhite,2,10\nred,30,2\n",
    "lines": "Line,Hours\nNorth,6:00-14:00\nSouth,6:00-14:00\n",
    "orders": "Job,Colour,Duration (min),Due,After\n"
    "A,white,60,7:00,\nB,red,60,7:00,\nC,white,30,9:00,A\nD,red,30,9:00,\n",
}


@pytest.fixture
def planner(app):
    planner = Planner(app(), "production")
    for role, content in SHEETS.items():
        planner.upload(role, content)
    return planner


def broken(planner):
    return [fault["message"] for fault in planner.view["plan"]["broken"]]


def test_a_move_shows_its_lateness_and_the_rule_that_it_breaks(planner):
    assert planner.view["outline"]["day"]["summary"] == "4 jobs on 2 lines"
    plan = planner.plan()
    assert (plan["cost"], plan["unit"]) == (0, "min late")
    line = planner.lane_of("A")
    assert planner.act("move", stop="B", lane=line, place=1)["plan"]["cost"] == 70 + 10
    planner.act("move", stop="C", lane=line, place=0)
    assert broken(planner) == ["'C' must wait for 'A', which in this order comes later"]
    planner.act("move", stop="C", lane=line)
    assert not broken(planner)


def test_a_late_job_is_planned_round_a_locked_line(planner):
    planner.plan()
    planner.act("lock", lane=(line := planner.lane_of("A")), on=True)
    planner.act("add", cells={"Job": "E", "Colour": "white", "Duration (min)": "20"})
    assert planner.plan()["routes"][line] == ["A", "C"]
    assert planner.lane_of("E") == planner.lane_of("B")


def test_jobs_that_have_begun_stay(planner):
    planner.plan()
    assert sorted(planner.act("now", time="6:30")["plan"]["done"]) == ["A", "B"]
    planner.act("add", cells={"Job": "E", "Colour": "red", "Duration (min)": "5", "Due": "6:05"})
    assert planner.plan()["routes"][planner.lane_of("B")] == ["B", "E", "D"]


def test_an_accepted_edit_holds_for_tomorrows_jobs_of_that_family(planner):
    planner.plan()
    reds, whites = planner.lane_of("A"), planner.lane_of("B")
    planner.act("move", stop="D", lane=reds)
    planner.act("move", stop="B", lane=reds)
    planner.act("take out", stop="C")
    planner.act("move", stop="A", lane=whites)
    assert planner.act("accept")["accepted"]
    rows = csv.DictReader(io.StringIO(planner.client.get(f"{planner.path}/plan.csv").text))
    assert {row["job"] for row in rows if row["line"] == reds} == {"B", "D"}
    assert planner.client.get(f"{planner.path}/plan.xlsx").content.startswith(b"PK")

    planner.upload("orders", "Job,Colour,Duration (min),Due\nX,red,40,7:00\nY,white,40,7:00\n")
    assert planner.plan()["routes"] == {reds: ["X"], whites: ["Y"]}


def test_a_job_with_no_room_is_left_out_and_a_column_of_the_lines_is_corrected(planner):
    planner.upload("lines", "Line,Rota\nNorth,6:00-7:35\nSouth,6:00-7:05\n")
    assert "'Rota'" in planner.view["outline"]["error"]
    planner.act("column", role="lines", title="Rota", use="hours")
    assert planner.plan()["left_out"][0]["reason"].startswith("no room")
    assert planner.client.get(f"{planner.path}/plan.html").status_code == 200


def test_dated_jobs_start_when_the_planner_says_and_that_stays(app):
    planner, jobs = Planner(app(), "production"), "Job,Duration (h),Due\nA,2,2027-03-02 7:00\n"
    planner.upload("orders", jobs)
    outline = planner.act("setting", key="now", value="2027-03-02 6:00")["outline"]
    assert outline["day"]["first_day"] == "2027-03-02"
    assert planner.plan()["cost"] == 60
    assert planner.upload("orders", jobs)["outline"]["day"]["first_day"] == "2027-03-02"


def test_a_locked_line_stays_even_past_its_hours(planner):
    planner.upload("lines", "Line,Hours\nNorth,6:00-7:10\nSouth,6:00-14:00\n")
    planner.plan()
    for place, job in enumerate("ABC"):
        planner.act("move", stop=job, lane="North", place=place)
    planner.act("move", stop="D", lane="South")
    planner.act("lock", lane="North", on=True)
    assert planner.plan()["routes"] == {"North": ["A", "B", "C"], "South": ["D"]}
    assert "'B' ends after the last hours of North" in broken(planner)

    planner.act("lock", lane="South", on=True)
    planner.act("add", cells={"Job": "E", "Colour": "red", "Duration (min)": "5"})
    error = planner.ask("plan", steady=0).json()["error"]
    assert error == "Your pins and locks leave no plan: no line can make 'E'."


@pytest.mark.parametrize(
    ("key", "value", "ending"),
    [
        ("hours", "Mon-Fri 6:00-14:00", "as in “Today's plan starts at: 2027-03-01 6:00”"),
        ("count", "0", "from 1 up, not 0"),
    ],
)
def test_a_wrong_setting_is_explained_without_the_words_of_the_library(app, key, value, ending):
    planner = Planner(app(), "production")
    planner.upload("orders", "Job,Duration (min)\nA,20\n")
    assert planner.act("setting", key=key, value=value)["outline"]["error"].endswith(ending)


def test_the_time_may_be_typed_without_its_colon(planner):
    planner.plan()
    assert sorted(planner.act("now", time="0630")["plan"]["done"]) == ["A", "B"]


def test_a_dragged_operation_takes_its_steps_along_and_a_job_is_cancelled_whole(app):
    planner = Planner(app(), "production")
    planner.upload("lines", "Line,Hours\nMixer,6:00-14:00\nFiller,6:00-14:00\n")
    steps = "Product,Step,Line,Duration (min)\nred,mix,Mixer,30\nred,fill,Filler,20\n"
    planner.upload("routings", steps + "red,rinse,Mixer,5\n")
    planner.upload("orders", "Job,Product,Due\nA,red,6:55\nB,red,7:50\n")
    assert planner.plan()["routes"]["Filler"] == ["A/fill", "B/fill"]
    plan = planner.act("move", stop="B/fill", lane="Filler", place=0)["plan"]
    assert plan["routes"]["Filler"] == ["B/fill", "A/fill"]
    assert not broken(planner)
    planner.act("add", cells={"Job": "C", "Product": "red", "Due": "12:00"})
    planner.act("cancel", stop="A/fill")
    assert planner.plan()["routes"]["Filler"] == ["B/fill", "C/fill"]


def test_steps_that_have_begun_outlast_a_late_order_and_are_remembered(app):
    planner = Planner(app(), "production")
    planner.upload("lines", "Line,Hours\nM1,6:00-14:00\nM2,6:00-14:00\nF,6:00-14:00\n")
    steps = [f"{job},{step}" for job in "AB" for step in ("1,M1,30", "1,M2,50", "2,F,20")]
    planner.upload("orders", "\n".join(["Job,Step,Line,Duration (min)", *steps]))
    routes = planner.plan()["routes"]
    done = planner.act("now", time="6:35")["plan"]["done"]
    for step, line in (("1", "M1"), ("2", "F")):
        planner.act("add", cells={"Job": "C", "Step": step, "Line": line, "Duration (min)": "5"})
    plan = planner.plan()
    assert (plan["done"], broken(planner)) == (done, [])
    assert {*plan["routes"]["F"]} == {*routes["F"], "C/2"}
    planner.act("accept")


def test_a_dragged_step_and_a_breakdown_leave_a_plan_that_keeps_the_rules(app):
    planner = Planner(app(), "production")
    lines = {"cook": ("K1", "K2"), "fill": ("F1", "F2")}
    hours = [f"{line},6:00-22:00" for own in lines.values() for line in own]
    planner.upload("lines", "\n".join(["Line,Hours", *hours]))
    steps = [
        f"{product},{step},{line},{30 + 10 * n + 5 * int(line[1])},{'30' * (step == 'fill')}"
        for n, product in enumerate("xyz")
        for step, own in lines.items()
        for line in own
    ]
    planner.upload(
        "routings", "\n".join(["Product,Step,Line,Duration (min),Max wait (min)", *steps])
    )
    orders = [f"J{n},{'xyz'[n % 3]},{7 + n // 3}:00" for n in range(10)]
    planner.upload("orders", "\n".join(["Job,Product,Due", *orders]))
    dragged = planner.plan()["routes"]["F2"][3]
    planner.act("move", stop=dragged, lane="F1", place=3)
    planner.plan()
    earlier, later = planner.routes["F1"][:2], planner.routes["F1"][-1:]
    planner.act("report", event="stopped", subject="F2", time="6:20", detail="13:00")
    routes = planner.plan()["routes"]
    assert (broken(planner), sum(map(len, routes.values()))) == ([], 20)
    turn = routes["F1"].index(dragged)
    assert {*earlier} <= {*routes["F1"][:turn]}
    assert {*later} <= {*routes["F1"][turn:], *routes["F2"]}


@pytest.fixture
def works(app):
    """Its line is due for cleaning after every third job."""
    planner = Planner(app(), "production")
    lines = "Line,Hours,Clean after,Cleaning\nMixer,6:00-14:00,10 h,1 h\nFiller,6:00-14:00,,\n"
    steps = [f"{own},{step}" for own in "rw" for step in ("mix,Mixer,180", "fill,Filler,60")]
    planner.upload("lines", lines)
    planner.upload("matrix", "min,r,w\nr,0,20\nw,10,0\n")
    planner.upload("routings", "\n".join(["Product,Step,Line,Duration (min)", *steps]))
    planner.act("setting", key="now", value="2027-03-01 6:00")
    return planner


def update(planner, *rows):
    query = {"revision": planner.view["revision"], "name": "orders.csv", "same_day": "true"}
    content = "\n".join(["Job,Product,Status", *rows])
    planner.client.put(f"{planner.path}/sheets/orders", params=query, content=content)
    return planner.look()["outline"]["error"]


def test_a_week_of_open_orders_keeps_the_lines_state(works):
    works.upload("orders", "Job,Product,Status\nJ1,r,open\n")
    works.plan()
    for day in range(2, 8):
        works.act("now", time=f"2027-03-0{day} 6:00")
        assert not update(works, f"J{day},{'wr'[day % 2]},open")
        [*_, visit] = works.plan()["lanes"][0]["visits"]
        change = (20, 10)[day % 2] + 60 * (day in (4, 7))
        assert (visit["name"], visit["start"]) == (f"J{day}/mix", 1440 * (day - 1) + 360 + change)


def test_a_reloaded_list_may_have_a_running_order_and_lack_a_begun_one(works):
    works.upload("orders", "Job,Product,Status\nA,r,open\n")
    works.plan()
    assert "'A' has begun, but has several steps; if it is in" in update(works, "A,r,running")
    works.act("undo")
    works.act("now", time="2027-03-01 7:00")
    assert not update(works, "A,r,running", "B,w,open")
    assert works.plan()["done"] == ["A/mix"]
    assert sorted(works.routes["Filler"]) == ["A/fill", "B/fill"]
    assert not update(works, "B,w,open")
    assert works.plan()["routes"] == {"Mixer": ["A/mix", "B/mix"], "Filler": ["B/fill"]}


def test_a_late_order_is_added_by_its_product(app):
    planner = Planner(app(), "production")
    planner.upload("matrix", "min,red\nred,0\n")
    planner.upload("routings", "Item,Step,Line,Rate\nTin,mix,M,60\nTin,fill,F,60\nTub,mix,M,30\n")
    planner.upload("orders", "Job,Item,Colour,Qty\nA,Tub,red,10\n")
    form = {own["title"]: own.get("suggested") for own in planner.view["outline"]["day"]["form"]}
    assert form == {"Job": None, "Item": ["Tin", "Tub"], "Colour": None, "Qty": None}
    planner.act("add", cells={"Job": "B", "Item": "tin", "Colour": "red", "Qty": "5"})
    assert planner.plan()["routes"]["F"] == ["B/fill"]


def test_a_crew_in_the_routings_points_to_its_setting(app):
    planner = Planner(app(), "production")
    planner.upload("routings", "Product,Step,Line,Duration (min),Crew\nred,mix,M,5,1\n")
    outline = planner.upload("orders", "Job,Product\nA,red\n")["outline"]
    assert outline["error"].startswith("routings.csv: 'Crew' looks like a shared resource")
    assert [own["key"] for own in outline["settings"] if own["asked"]] == ["resources"]
    assert "“Shared crews and tools: Crew=2”" in outline["error"]
