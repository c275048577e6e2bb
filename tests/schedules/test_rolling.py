"""A list of open orders, planned day after day from the last plan."""

import random
from datetime import datetime, timedelta
from itertools import pairwise
from operator import sub

import pytest

import wellworn as ww
from wellworn.scheduling.formats.history import read_plans
from wellworn.scheduling.formats.reader import ScheduleReader

CHANGES = {"red": (0, 10, 20), "white": (35, 0, 15), "blue": (45, 25, 0)}
RATES = {"M1": 700, "M2": 450, "F": 1300}
CLEAN_AFTER, CLEANING, SINCE = 400, 30, 100
MONDAY = datetime(2027, 3, 1, 6)


@pytest.fixture
def saved(tmp_path):
    def save(name, *rows):
        (path := tmp_path / name).write_text("\n".join(rows))
        return path

    return save


@pytest.fixture
def plant(saved):
    steps = [
        f"{colour},{'fill' if line == 'F' else 'mix'},{line},{rate}"
        for colour in CHANGES
        for line, rate in RATES.items()
    ]
    changes = [f"{colour},{','.join(map(str, own))}" for colour, own in CHANGES.items()]
    lines = [f"{line},Mon-Sun 6:00-18:00,blue,{CLEAN_AFTER},{CLEANING},{SINCE}" for line in RATES]
    titles = "Line,Hours,First,Clean after (min),Cleaning (min),Since cleaning (min)"
    return {
        "routings": saved("routings.csv", "Product,Step,Line,Rate (kg/h)", *steps),
        "matrix": saved("changes.csv", "min,red,white,blue", *changes),
        "lines": saved("lines.csv", titles, *lines),
    }


def rows_of(result):
    table = result.table()
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


@pytest.mark.parametrize(
    ("suffix", "seed", "lists_done"), [(".csv", 6, False), (".xlsx", 9, False), (".csv", 0, True)]
)
def test_a_week_of_open_orders_keeps_each_lines_changeovers_and_cleaning(
    saved, plant, tmp_path, suffix, seed, lists_done
):
    dice, orders, made, done, sizes = random.Random(seed), {}, {}, None, []
    moments = [
        MONDAY + timedelta(days=day, minutes=day and dice.randrange(600)) for day in range(8)
    ]
    for day, (now, later) in enumerate(pairwise(moments)):
        for number in range(dice.choice((2, 7))):
            due = now.date() + timedelta(days=dice.randrange(3))
            orders[f"D{day}-{number}"] = dice.choice([*CHANGES]), dice.randrange(1000, 2400), due
        over = {
            job for (job, step), row in made.items() if step == "fill" and row["end"] < str(now)
        }
        # A German export, whose numbers a workbook does not keep as they were typed.
        rows = (
            f"{job};{a};{b:,},0;{c};{'done' * (job in over)}"
            for job, (a, b, c) in orders.items()
            if lists_done or job not in over
        )
        rows = (row.replace(",", ".", 1) for row in rows)
        path = saved("orders.csv", "Order;Product;Qty;Due;Status", *rows)
        result = ww.solve(ww.Schedule.read(path, **plant, now=str(now), done=done), seconds=0.03)
        result.write(done := tmp_path / f"plan{day}{suffix}")
        assert result.solution
        sizes.append(len({*result.table()["job"]} & over))
        for row in rows_of(result):
            key = row["job"], row["operation"]
            starts = (datetime.fromisoformat(own["start"]) for own in (made.get(key, row), row))
            assert abs(sub(*starts)) <= timedelta(minutes=1)
            assert lists_done or not (row["job"] in over and row["late by"])
            if key not in made and row["start"] < str(later)[:16]:
                made[key] = row
    assert lists_done or sizes[-1] < len(over) / 2
    cleanings = 0
    for line, rate in RATES.items():
        last, since = "blue", SINCE
        for row in sorted(
            (r for r in made.values() if r["line"] == line), key=lambda r: r["start"]
        ):
            colour, amount, _ = orders[row["job"]]
            cleaning = CLEANING * (since + 60 * amount / rate > CLEAN_AFTER)
            change = CHANGES[last][[*CHANGES].index(colour)]
            assert (row["changeover"], row["of that cleaning"]) == (change + cleaning, cleaning)
            last, since = colour, since * (not cleaning) + 60 * amount / rate
            cleanings += bool(cleaning)
    assert cleanings > 10


@pytest.fixture
def follow(saved, plant, tmp_path):
    """It reads these orders after a plan in which B overtakes A."""

    def read(orders, now, **more):
        path = saved("orders.csv", "Order,Product,Qty", *orders.split())
        return ww.Schedule.read(path, **plant, now=f"2027-03-01 {now}", **more)

    routes = {"M1": ["A/mix", "B/mix"], "F": ["B/fill", "A/fill"]}
    read("A,red,700 B,white,700", "6:00").result_of(routes).write(plan := tmp_path / "plan.csv")
    return lambda orders, now, done=plan: read(orders, now, done=done)


def test_a_finished_step_behind_an_open_orders_stays_until_that_is_finished(follow, tmp_path):
    day = follow("A,red,700 C,red,70", "9:40")
    assert sorted(day.names) == ["A/fill", "A/mix", "B/mix", "C/fill", "C/mix"]
    assert "took as finished B" in str(day.column_reports[0])
    result = day.result_of({"M1": ["A/mix", "B/mix", "C/mix"], "F": ["A/fill", "C/fill"]})
    assert result.table()["changeover"] == [45, 10, 35, 35, 0]
    result.write(plan := tmp_path / "second.csv")
    later = follow("D,white,70", "15:00", plan).result_of({"M1": ["D/mix"], "F": ["D/fill"]})
    assert later.table()["line state"] == [
        "M1 after red, 226 min since cleaning",
        "F after red, 167.8462 min since cleaning",
    ]


def test_an_order_that_left_the_list_early_frees_its_lines(follow):
    table = follow("C,red,70", "7:00").result_of({"M1": ["C/mix"], "F": ["C/fill"]}).table()
    assert (table["start"][0], table["changeover"]) == ("2027-03-01 07:00", [0, 45])


def test_a_rolled_plan_reads_back_with_no_time_given(follow, plant, tmp_path):
    result = ww.solve(follow("C,blue,700", "15:00"))
    result.write(plan := tmp_path / "second.csv")
    [(data, routes)] = read_plans(plan, ScheduleReader(**plant))
    again = ww.Schedule.from_data(data).result_of(routes).table()
    assert all(again[key] == result.table()[key] for key in ("changeover", "start", "line state"))


def test_a_list_of_open_steps_keeps_the_wait_after_a_finished_one(saved, tmp_path):
    titles, fill = "Order,Step,Line,Duration (min),Min wait (min)", "A,fill,F,20,60"
    day = ww.Schedule.read(saved("a.csv", titles, "A,mix,M,30,", fill), now="6:00")
    ww.solve(day).write(plan := tmp_path / "plan.csv")
    later = ww.Schedule.read(saved("a.csv", titles, fill), now="6:45", done=plan)
    assert {row["operation"]: row["start"] for row in rows_of(ww.solve(later))}["fill"] == "07:30"


def test_plain_jobs_roll_and_one_that_is_waited_for_stays(saved, plant, tmp_path):
    def solved(name, now, *rows, done=None):
        path = saved("a.csv", "Job,Colour,Duration (min),After", *rows)
        result = ww.solve(ww.Schedule.read(path, matrix=plant["matrix"], now=now, done=done))
        result.write(tmp_path / name)
        return dict(zip(result.table()["job"], result.table()["changeover"], strict=True))

    solved("1.csv", "6:00", "A,red,30,", "B,white,30,A")
    assert solved("2.csv", "8:00", "C,red,9,B", done=tmp_path / "1.csv") == {"B": 10, "C": 35}
    assert solved("3.csv", "9:00", "D,blue,9,", done=tmp_path / "2.csv") == {"D": 20}


def test_a_table_of_what_has_begun_cannot_stand_in_for_a_job(follow, saved):
    begun = saved("begun.csv", "Order,Step,Line,Start", "B,mix,M1,2027-03-01 6:00")
    with pytest.raises(ww.InputError, match=r"begun.csv, line 2: 'B/mix' has begun, so keep it"):
        follow("A,red,700", "9:00", begun)


def test_a_finished_order_that_no_plan_has_is_passed_over(saved, plant):
    orders = saved("a.csv", "Order,Product,Qty,Status", "A,red,700,done", "B,red,700,open")
    day = ww.Schedule.read(orders, **plant, now="2027-03-01 6:00")
    assert sorted(day.names) == ["B/fill", "B/mix"]
    assert "passed over by 'Status': A (done)." in str(day.column_reports[0])


def test_the_changes_are_those_from_the_plan_that_was_given(saved, plant, tmp_path):
    def read(**more):
        orders = saved("a.csv", "Order,Product,Qty", "A,red,700", "B,white,700")
        return ww.Schedule.read(orders, **plant, now="2027-03-01 6:00", **more)

    fills = {"F": ["A/fill", "B/fill"]}
    read().result_of({"M2": ["A/mix", "B/mix"]} | fills).write(plan := tmp_path / "plan.csv")
    with ww.Memory() as memory:
        memory.remember(read(), {"M1": ["A/mix", "B/mix"]} | fills)
        changes = memory.solve(read(done=plan, down="M2=2027-03-01 6:00-")).changes
    assert changes.handovers == dict.fromkeys(["A/mix", "B/mix"], ("M2", "M1"))
    assert "50% of the operations on their line" in changes.lines()[-1]
