"""A plant's orders and routings as an ERP exports them, and its day planned again."""

import pytest

import wellworn as ww
from wellworn.scheduling.usage import usage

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


def test_changing_a_timetable_changes_no_later_check(read):
    day = read()
    timetable = day.timetable(PLAN)
    starts = timetable.start.tolist()
    timetable.start[:] = 0
    timetable.violations.append("a note of the user's")
    assert day.timetable(PLAN).start.tolist() == starts and not day.violations(PLAN)


def test_a_breakdown_does_not_put_off_what_has_begun(read, plan):
    day = read(done=plan, now="8:30", down="F1=8:30-15:00")
    assert {run.job: run.started for run in day.runs} == {
        "B/cook": 360,
        "A/cook": 480,
        "B/fill": 480,
    }


def test_a_step_that_can_no_longer_start_in_time_is_still_made(read, plan):
    day = read(done=plan, now="8:30", down="F1=8:30-15:00")
    assert times_of(day)["A/fill"] == ("16:30", "17:30")
    assert "'A/fill' must start by 11:00" in str(ww.solve(day).explain())


@pytest.mark.parametrize("filler", ["F1", "F2"], ids=["line", "crew"])
def test_of_two_steps_that_cannot_both_start_in_time_one_does(filler):
    def steps(cooker, line, most):
        fill = ww.Operation("fill", duration={line: 60}, wait=(0, most), needs={"crew": 1})
        return [ww.Operation("cook", duration={cooker: 10}), fill]

    operations = {"A": steps("K1", "F1", 30), "B": steps("K2", filler, 20)}
    runs = [ww.Run(f"{job}/cook", f"K{n}", started=0, ended=10) for n, job in enumerate("AB", 1)]
    times = times_of(ww.Schedule(operations=operations, resources={"crew": 1}, runs=runs))
    assert {times["A/fill"], times["B/fill"]} == {(10, 70), (70, 130)}


@pytest.mark.parametrize("product", ["soup", "Soup.", "\uff33oup"])
def test_a_routing_is_whole_however_its_rows_are_spelt(read, product):
    routings = ROUTINGS.replace("Soup,fill", f"{product},fill") + "Soup,Cook,K2,300,\n"
    day = read(routings=routings + "Soup,rinse,k1,6000,\n")
    assert day.names[:3] == ["A/cook", "A/fill", "A/rinse"]
    assert (len(day), day.shop.lines.names) == (6, ["F1", "K1", "K2"])


def test_quantities_are_converted_to_the_unit_of_the_rates(read, tmp_path):
    orders = "Order,Product,Qty (t)\nA,Soup,0.6\n"
    assert times_of(read(orders))["A/cook"] == ("06:00", "07:00")
    (rates := tmp_path / "rates.csv").write_text("Product,Line,Rate (kg/min)\nSoup,K1,20\n")
    assert (
        ww.solve(ww.Schedule.read(tmp_path / "o.csv", rates=rates, objective="makespan")).cost == 30
    )
    with pytest.raises(ww.InputError, match=r"is a volume, but 'Rate .* is of a mass"):
        read(orders.replace("(t)", "(l)"))
    with pytest.raises(ww.InputError, match=r"r\.csv, line 2.*no rate"):
        read(routings=ROUTINGS.replace("K1,600", "K1,inf"))


def with_status(a, b):
    return f"Order,Product,Qty,Due,Status\nA,Soup,600,11:00,{a}\nB,Soup,1200,10:00,{b}\n"


@pytest.mark.parametrize("now", ["7:00", "8:30"])
def test_a_running_order_is_as_far_as_the_plan_says(read, plan, now):
    day = read(with_status("open", "running"), done=plan, now=now)
    assert times_of(day) == times_of(read(done=plan, now=now))
    with pytest.raises(ww.InputError, match=r"line 3.*'B' has begun, but has several steps"):
        read(with_status("open", "running"), now=now)


def test_a_finished_order_undoes_no_step_of_an_open_one(read, plan):
    day = read(with_status("open", "done"), done=plan, now="10:30")
    assert times_of(day) == times_of(read(done=plan, now="10:30"))


def test_an_order_starts_with_its_first_step_and_ends_with_its_last(read):
    orders = "Order,Product,Qty,Actual start,Actual end\nA,Soup,600,6:10,8:20\nB,Soup,600,,\n"
    times = times_of(read(orders, now="9:00"))
    assert (times["A/cook"], times["A/fill"][1]) == (("06:10", "07:10"), "08:20")


def test_a_table_may_report_one_step_of_each_order(read, tmp_path):
    (done := tmp_path / "done.csv").write_text("Order,Step,Line,Actual start\nA,cook,K1,7:30\n")
    assert times_of(read(done=done, now="8:00"))["A/cook"] == ("07:30", "08:30")


def test_a_rate_of_0_rules_out_a_line_but_never_a_step(read):
    assert times_of(read(routings=ROUTINGS + "Soup,cook,K2,0,\n")) == times_of(read())
    with pytest.raises(ww.InputError, match=r"r\.csv, line 3.*above 0 for 'Soup/fill'"):
        read(routings=ROUTINGS.replace("F1,600", "F1,0"))


def test_an_order_that_stands_twice_is_named(read):
    with pytest.raises(ww.InputError, match=r"o\.csv, line 4.*'A'") as error:
        read(ORDERS + "A,Soup,300,12:00\n")
    assert "another line" not in str(error.value)


def test_steady_holds_to_the_earlier_plan_with_no_memory(read):
    orders = "Order,Product,Qty,Due\nA,Soup,600,6:00\nB,Soup,1200,6:00\n"
    day = read(orders).revised(start=PLAN)
    assert ww.solve(day).routes != PLAN
    assert ww.solve(day, steady=0.5).routes == PLAN


def test_a_crew_with_no_size_is_asked_for(read):
    routings = "Product,Step,Line,Rate,Crew\nSoup,cook,K1,600,1\nSoup,fill,F1,600,2\n"
    with pytest.raises(ww.InputError, match="resources='Crew=2'"):
        read(routings=routings)
    assert read(routings=routings, resources="Crew=2").shop.resources


def test_a_frozen_horizon_with_no_earlier_plan_is_noted(read):
    assert "Nothing is frozen" in str(ww.solve(read(frozen_until="9:00")).explain())


def test_orders_that_are_marked_done_leave_the_past_of_a_crew_as_it_was(read, tmp_path):
    routings = "Product,Step,Line,Rate (kg/h),Crew\nSoup,cook,K1,600,1\nSoup,fill,F1,600,1\n"
    routings += "Stew,cook,K2,600,1\nStew,fill,F2,600,1\n"
    orders = (
        "Order,Product,Qty,Due,Status\nA,Soup,600,20:00,{}\nB,Stew,600,7:00,\nC,Stew,600,22:00,\n"
    )
    options = {"routings": routings, "resources": "crew=1"}
    before = times_of(day := read(orders.format(""), **options))
    ww.solve(day).write(plan := tmp_path / "plan.csv")
    assert times_of(read(orders.format("done"), **options, done=plan, now="12:00")) == before


def test_an_actual_end_may_be_added_to_the_plan(read, plan):
    header, *rows = plan.read_text(encoding="utf-8-sig").splitlines()
    rows = [f"{row},{'8:20' * (',B,cook,' in row)}" for row in rows]
    plan.write_text("\n".join([f"{header},Actual end", *rows]))
    times = times_of(read(done=plan, now="8:30"))
    assert times["B/cook"] == ("06:00", "08:20")
    assert times["A/cook"] == ("08:20", "09:20")


@pytest.mark.parametrize("title", ["Crew", "Min wait (min)"])
def test_lines_of_one_step_may_differ_only_in_time(read, title):
    routings = f"Product,Step,Line,Rate (kg/h),{title}\nSoup,cook,K1,600,\n"
    routings += "Soup,fill,F1,600,1\nSoup,fill,F2,600,2\n"
    with pytest.raises(ww.InputError, match=r"r\.csv, line 4.* another row of 'A/fill' differs"):
        read(routings=routings, **{"resources": "crew=2"} if title == "Crew" else {})


def test_a_crew_waits_so_that_two_batches_both_keep_their_waits():
    def batch(line, fill, least, most):
        wait = {"duration": {line: fill}, "wait": (least, most), "needs": {"crew": 1}}
        return [ww.Operation("cook", duration={"K": 1}), ww.Operation("fill", **wait)]

    day = ww.Schedule(
        operations={"slow": batch("F1", 50, 0, 30), "quick": batch("F2", 5, 10, 12)},
        resources={"crew": 1},
        runs=[ww.Run(job, "K", started=n, ended=n + 1) for n, job in enumerate(("slow", "quick"))],
        now=2,
    )
    timetable = day.timetable(ww.solve(day).solution)
    assert not timetable.unavoidable
    assert timetable.start.tolist() == [0, 17, 1, 12]


def test_what_is_frozen_is_counted_in_operations(read, plan):
    day = read(done=plan, now="7:00", frozen_until="9:00")
    assert "Frozen as planned until 09:00: 2 operations." in ww.solve(day).explain()


def test_a_crew_is_shown_at_work_only_while_its_line_is():
    lengths = {"K1": 25, "K2": 4}
    day = ww.Schedule(
        operations={
            line: [ww.Operation("cook", duration={line: length}, needs={"crew": 1})]
            for line, length in lengths.items()
        },
        lines=[ww.Line(name=line, hours=[(0, 10), (20, 50)], down=[(25, 30)]) for line in lengths],
        resources={"crew": 2},
        pausable=True,
    )
    [crew] = usage(day.shop, day.timetable({line: [f"{line}/cook"] for line in lengths}))
    steps = dict(zip(crew.times, crew.amounts, strict=True))
    assert steps == {0: 2, 4: 1, 10: 0, 20: 1, 25: 0, 30: 1, 40: 0}
