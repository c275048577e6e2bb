"""A plant's orders and routings as an ERP exports them, and its day planned again."""

import pytest

import wellworn as ww

ORDERS = "Order,Product,Qty,Due\nA,Soup,600,11:00\nB,Soup,1200,10:00\n"
ROUTINGS = "Product,Step,Line,Rate (kg/h),Max wait (min)\nSoup,cook,K1,600,\nSoup,fill,F1,600,120\n"
PLAN = {"K1": ["B/cook", "A/cook"], "F1": ["B/fill", "A/fill"]}


@pytest.fixture
def read(tmp_path):
    def day(orders=ORDERS, routings=ROUTINGS, **options):
        (tmp_path / "o.csv").write_text(orders)
        (tmp_path / "r.csv").write_text(routings)
        options |= {"routings": tmp_path / "r.csv", "hours": "6:00-22:00"}
        return ww.Schedule.read(tmp_path / "o.csv", **options)

    return day


@pytest.fixture
def plan(read, tmp_path):
    """B is cooked from 6 to 8 and filled until 10. A is cooked until 9, and filled from 10."""
    read().result_of(PLAN).write(tmp_path / "plan.csv")
    return tmp_path / "plan.csv"


def times_of(day):
    table = ww.solve(day).table()
    rows = zip(*map(table.get, ("job", "operation", "start", "end")), strict=True)
    return {f"{job}/{step}": (start, end) for job, step, start, end in rows}


def test_a_breakdown_does_not_put_off_what_has_begun(read, plan):
    day = read(done=plan, now="8:30", down="F1=8:30-15:00")
    assert {run.job: run.started for run in day.runs} == {
        "B/cook": 360,
        "A/cook": 480,
        "B/fill": 480,
    }
