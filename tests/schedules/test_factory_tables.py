"""Factories from tables, and their second steps: plans read back, breakdowns and late orders."""

from pathlib import Path

import pytest

import wellworn as ww
from wellworn.scheduling.formats.history import read_plan, read_plans
from wellworn.scheduling.formats.reader import ScheduleReader

STEPS = """Order,Step,Product,Machine,Duration (min),Min wait (min),Max wait (min),Crew,Due
A,20,red,F1,30,10,60,1,9:00
A,10,red,M1,60,,,1,9:00
A,10,red,M2,45,,,1,9:00
B,10,white,M1,50,,,1,8:00
B,20,white,F1,20,,,,8:00
"""
ROUTINGS = """Product,Operation,Line,Rate (kg/h),Duration (min)
red,mix,M1,600,
red,mix,M2,1200,
red,fill,F1,,30
white,mix,M1,300,
white,fill,F1,,20
"""
ORDERS = "Order,Product,Quantity,Due\nA,red,900,7:30\nB,white,300,9:00\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (path := tmp_path / name).write_text(text)
        return path

    return save


def rows_of(result):
    table = result.table()
    keys = zip(table["job"], table["operation"], strict=True)
    return dict(
        zip(keys, zip(table["line"], table["start"], table["end"], strict=True), strict=True)
    )


def test_steps_are_read_from_order_and_step_numbers(saved):
    day = ww.Schedule.read(saved("steps.csv", STEPS), hours="6:00-14:00", resources="crew=1")
    assert rows_of(day.result_of({"M1": ["B/10"], "M2": ["A/10"], "F1": ["B/20", "A/20"]})) == {
        ("B", "10"): ("M1", "06:00", "06:50"),
        ("A", "10"): ("M2", "06:50", "07:35"),
        ("B", "20"): ("F1", "06:50", "07:10"),
        ("A", "20"): ("F1", "07:45", "08:15"),
    }


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("by_routing", [False, True])
def test_a_written_plan_is_the_same_day_again(saved, tmp_path, by_routing, suffix):
    options = {"hours": "6:00-14:00"}
    options |= {"routings": saved("r.csv", ROUTINGS)} if by_routing else {"resources": "crew=1"}
    jobs = saved("jobs.csv", ORDERS if by_routing else STEPS)
    result = ww.solve(day := ww.Schedule.read(jobs, **options))
    result.write(plan := tmp_path / f"plan{suffix}")
    assert read_plan(plan, day.shop, ScheduleReader(**options)) == result.routes | {}
    lines = [ww.Line(name=name) for name in result.routes]
    [(data, routes)] = read_plans(plan, ScheduleReader(**options, lines=lines))
    assert rows_of(ww.Schedule.from_data(data).result_of(routes)) == rows_of(result)
    later = ww.Schedule.read(jobs, **options, done=plan, now="6:20", frozen_until="14:00")
    assert later.runs
    assert rows_of(ww.solve(later)) == rows_of(result)


def test_a_routing_gives_each_line_its_time(saved):
    options = {"routings": saved("r.csv", ROUTINGS), "hours": "6:00-14:00"}
    result = ww.solve(ww.Schedule.read(saved("o.csv", ORDERS), **options))
    assert rows_of(result)["A", "mix"] == ("M2", "06:00", "06:45")
    assert rows_of(result)["B", "mix"] == ("M1", "06:00", "07:00")
    with pytest.raises(ww.InputError, match=r"line 4.*'blue' is not in"):
        ww.Schedule.read(saved("o.csv", ORDERS + "C,blue,1,9:00\n"), **options)


def test_rates_holidays_and_cleaning(saved):
    day = ww.Schedule.read(
        saved("o.csv", "Order,SKU,Qty\nA,7,3000\n"),
        rates=saved("r.csv", "SKU,Line,Capable,Rate\n7,L1,1,100\n7,L2,0,900\n"),
        downtime=saved("d.csv", "Line,From,To\n,2027-03-08,\n"),
        hours="Mon 6:00-Fri 22:00",
        now="2027-03-05 12:00",
        pausable=True,
        clean_after="20 h",
        cleaning="2 h",
    )
    table = ww.solve(day).table()
    # Friday has 10 of its 30 + 2 hours, and Monday is a holiday.
    assert (table["line"], table["end"]) == (["L1"], ["2027-03-09 22:00"])


def test_a_job_shop_file_and_its_optimum(saved):
    text = "3 2 1.5\n2 2 1 3 2 5 1 2 4\n2 1 2 2 2 1 4 2 6\n1 1 1 2\n"
    result = ww.solve(ww.Schedule.read(saved("a.fjs", text)))
    assert result.cost == 9
    assert {*map(str, result.table()["job"])} == {"1", "2", "3"}
    with pytest.raises(ww.InputError, match="a machine of job 3, operation 1, cannot be '7'"):
        ww.Schedule.read(saved("a.fjs", text.replace("1 1 1 2\n", "1 1 7 2\n")))


def paint_works(jobs, **more):
    steps = {"mix": {"M1": 40, "M2": 60}, "fill": {"F": 25}}
    return ww.Schedule(
        {a: {b: 10 * (a != b) for b in "rgb"} for a in "rgb"},
        operations={
            job: [ww.Operation(name, duration=own) for name, own in steps.items()] for job in jobs
        },
        families={job: "rgb"[ord(job) % 3] for job in jobs},
        due=jobs,
        **more,
    )


JOBS = {job: 60 + 25 * turn for turn, job in enumerate("ABCDEFGH")}


def test_a_breakdown_in_the_middle_of_a_job_moves_its_rest():
    day = paint_works({"A": 0})
    later = day.as_planned(ww.solve(day).solution, 10).revised(down={"M1": [(10, None)]})
    assert rows_of(ww.solve(later)) == {("A", "mix"): ("M2", 10, 55), ("A", "fill"): ("F", 55, 80)}


def test_a_wait_that_no_plan_can_keep_is_noted_and_one_that_cannot_be_made_is_named():
    steps = [
        ww.Operation("mix", duration={"M": 10}),
        ww.Operation("fill", duration={"F": 5}, wait=(0, 5)),
    ]
    day = ww.Schedule(operations={"A": steps}).reported(
        "A", "M", operation="mix", started=0, ended=10
    )
    result = ww.solve(day.revised(down={"F": [(0, 50)]}))
    assert rows_of(result)["A", "fill"] == ("F", 50, 55)
    assert "'A/fill' must start by 15" in str(result.explain())
    lines = [ww.Line(name="M", hours=(0, 20)), ww.Line(name="F", hours=(50, 90))]
    result = ww.solve(ww.Schedule(operations={"A": steps}, lines=lines))
    assert result.solution is None
    assert "within 5 of the end of 'A/mix'" in result.unassigned["A/mix"]


def test_a_rush_order_leaves_the_frozen_horizon_alone():
    with ww.Memory() as memory:
        first = rows_of(memory.solve(paint_works(JOBS)))
        free = rows_of(ww.solve(paint_works(JOBS | {"Z": 0}, weight={"Z": 50})))
        later = rows_of(
            memory.solve(paint_works(JOBS | {"Z": 0}, weight={"Z": 50}, frozen_until=100))
        )
    frozen = {key: own for key, own in first.items() if own[1] < 100}
    assert frozen.items() <= later.items()
    assert not frozen.items() <= free.items()


def test_steady_keeps_the_start_times():
    with ww.Memory() as memory:
        first = rows_of(memory.solve(paint_works(JOBS)))
        later = rows_of(memory.solve(paint_works(JOBS | {"Z": 900}), steady=0.05, seed=5))
    assert first.items() <= later.items()


def test_a_moved_operation_stays_moved_and_a_cancelled_job_goes_whole():
    day = paint_works(JOBS)
    with ww.Memory() as memory:
        proposed = memory.solve(day).routes
        name = proposed["M1"][-1]
        edited = proposed | {"M1": proposed["M1"][:-1], "M2": [*proposed["M2"], name]}
        edited["F"] = sorted(edited["F"], key=lambda own: own[0] == name[0])
        memory.remember(day, edited, proposed=proposed)
        other = next(job for job in JOBS if job != name[0])
        result = memory.solve(day.revised(without=[other]))
    assert name in result.routes["M2"]
    assert other not in result.table()["job"]


def test_run_times_are_learned_by_operation():
    with ww.Memory() as memory:
        for number in range(1, 13):
            runs = [
                ww.Run(
                    job,
                    line,
                    operation=step if n else None,
                    started=start + 100 * n,
                    ended=end + 100 * n,
                )
                for line, step, start, end in (("M1", "mix", 0, 60), ("F", "fill", 60, 85))
                for n, job in enumerate("ADG")
            ]
            day = paint_works(dict.fromkeys("ADG", number), runs=runs, label=f"day {number}")
            memory.remember(day, ww.solve(day).solution)
        rows = rows_of(memory.solve(paint_works({"A": 0}, pinned={"A": "M1"})))
    lengths = [end - start for _, start, end in (rows["A", "mix"], rows["A", "fill"])]
    assert lengths == pytest.approx([60, 25], rel=0.1)


def test_the_chart_has_links_and_crews(saved, tmp_path):
    options = {"hours": "6:00-14:00", "resources": "crew=1", "down": "F1=6:00-6:30"}
    ww.solve(ww.Schedule.read(saved("steps.csv", STEPS), **options)).write(tmp_path / "a.svg")
    chart = (tmp_path / "a.svg").read_text()
    assert all(text in chart for text in ("next step", "least wait", "down", "crew (1)"))


@pytest.mark.parametrize("more", [{"steady": 0.1}, {}], ids=["steady", "frozen"])
def test_one_stage_keeps_its_start_times(more):
    def day(jobs, **rules):
        changeovers = {a: {b: 10 * (a != b) for b in "rgb"} for a in "rgb"}
        families = {job: "rgb"[ord(job) % 3] for job in jobs}
        return ww.Schedule(changeovers, families=families, duration=30, due=jobs, lines=2, **rules)

    def starts(result):
        return set(zip(*map(result.table().get, ("job", "line", "start")), strict=True))

    jobs = dict.fromkeys("ABCDEFGHIJKLMNOP", 2000)
    with ww.Memory() as memory:
        first = starts(memory.solve(day(jobs), seconds=0.05))
        later = day(jobs | {"Z": 2000 if more else 0}, frozen_until=None if more else 100)
        later = starts(memory.solve(later, seed=3, **more))
    assert {own for own in first if more or own[2] < 100} <= later


def test_rows_that_name_those_before_them_stay_jobs(saved):
    text = "Order,Operation,Duration,After\nA,A-mix,5,\nA,A-fill,3,A-mix\n"
    assert ww.Schedule.read(saved("a.csv", text)).names == ["A-mix", "A-fill"]


@pytest.mark.parametrize(
    ("routing", "more", "place"),
    [
        ("red,mix,M2,soon,,,1", {}, ("r.csv", 4, "Duration (min)")),
        ("red,mix,M9,5,,,1", {}, ("r.csv", 4, "Line")),
        ("red,mix,M1,5,,,1", {}, ("r.csv", 4, "Step")),
        ("red,pack,F1,5,9,3,1", {}, ("r.csv", 4, "Max wait (min)")),
        ("red,pack,F1,5,x,,1", {}, ("r.csv", 4, "Min wait (min)")),
        ("red,pack,F1,5,-1,9,1", {}, ("r.csv", 4, "Min wait (min)")),
        ("red,pack,F1,5,,,3", {}, ("r.csv", 4, "Crew")),
        ("red,pack,F1,5,,,1", {"resources": None}, ("r.csv", None, "Crew")),
        ("red,pack,F1,5,,,1", {"due": "Customer"}, ("o.csv", 3, "Customer")),
    ],
)
def test_an_error_names_the_cell_at_fault(saved, routing, more, place):
    titles = "Product,Step,Line,Duration (min),Min wait (min),Max wait (min),Crew"
    rows = [titles, "red,mix,M1,9,,,1", "red,fill,F1,9,,,1", routing, "white,mix,M1,9,,,1"]
    options = {"routings": saved("r.csv", "\n".join(rows)), "resources": "crew=2"}
    options["lines"] = saved("l.csv", "Line\nM1\nM2\nF1\n")
    orders = saved("o.csv", "Order,Product,Customer\nA,white,\nB,red,Ann\n")
    with pytest.raises(ww.InputError) as raised:
        ww.Schedule.read(orders, **options | more)
    assert (Path(raised.value.file).name, raised.value.row, raised.value.column) == place


def test_a_report_that_cannot_be_true_is_blamed_on_its_own_row(saved):
    options = {"routings": saved("r.csv", ROUTINGS), "now": "8:00"}
    done = saved("d.csv", "Order,Step,Line,Start\nA,mix,M1,6:00\nB,fill,F1,7:30\n")
    with pytest.raises(ww.InputError, match=r"d.csv, line 3: 'B/fill' comes after.*o.csv, line 3"):
        ww.Schedule.read(saved("o.csv", ORDERS), done=done, **options)


def test_each_file_reports_its_own_columns_and_orders_are_counted_as_jobs(saved):
    orders = saved("o.csv", ORDERS)
    day = ww.Schedule.read(orders, routings=saved("r.csv", ROUTINGS), now="6:00")
    ours, theirs = day.column_reports
    assert [*ours.used] == ["Order", "Product", "Quantity", "Due"]
    assert [*theirs.used] == ROUTINGS.partition("\n")[0].split(",")
    assert day.writer().summary(ww.solve(day)).startswith("2 jobs in 4 operations on 3 lines")
    with pytest.raises(ww.InputError, match=r"'Quantity' looks like a quantity.*rates=.*routings="):
        ww.Schedule.read(orders, now="6:00")


def test_a_run_time_with_three_decimals_is_no_thousands(saved):
    routings = saved("r.csv", "Product,Step,Line,Rate\nred,mix,M1,480\n")
    day = ww.Schedule.read(saved("o.csv", "Order,Product,Qty\nA,red,1001\n"), routings=routings)
    assert day.shop.duration.tolist() == [125.125]


def test_routings_keep_their_own_way_of_writing_numbers(saved):
    text = "Product;Step;Line;Duration (min);Max wait (min)\nred;10;M;2,5;\nred;20;F;1;1.440\n"
    orders = saved("o.csv", "Order,Product,Weight\nA,red,1.5\n")
    with pytest.raises(ww.InputError, match=r"r.csv, line 3: '1.440' could have decimals"):
        ww.Schedule.read(orders, routings=saved("r.csv", text))
    day = ww.Schedule.read(orders, routings=saved("r.csv", text.replace("1.440", "1.440,5")))
    assert (day.shop.duration[0], day.shop.most_wait[1]) == (2.5, 1440.5)


def test_a_step_is_one_however_it_is_spelt(saved):
    text = "Order,Step,Line,Duration\nA,10.0,M1,5\nA,10,M2,5\nB,Mix,M1,5\nB,mix,M2,5\n"
    assert ww.Schedule.read(saved("a.csv", text)).names == ["A/10", "B/Mix"]


def test_a_job_shop_file_may_end_its_lines_as_old_macs_did(saved):
    assert ww.solve(ww.Schedule.read(saved("a.fjs", "1 1 1\r1 1 1 7\r"))).cost == 7


def test_standing_tables_may_name_lines_that_today_does_not_need(saved):
    def read(**tables):
        tables = {key: saved(f"{key}.csv", text) for key, text in tables.items()}
        orders = saved("o.csv", "Order,Product,Qty\nB,white,300\n")
        return ww.Schedule.read(orders, now="2027-03-01 6:00", **tables)

    stops, cleanings = "Line,From\nM2,2027-03-02\n", "Line,Clean after,Cleaning\nM2,9 h,1 h\n"
    day = read(routings=ROUTINGS, downtime=stops, cleanings=cleanings)
    assert "passed over M2" in str(day.column_reports[-1])
    with pytest.raises(ww.InputError, match=r"downtime.csv, line 2: there is no line 'M3'"):
        read(routings=ROUTINGS, downtime=stops.replace("M2", "M3"))
    with pytest.raises(ww.InputError, match=r"cleanings.csv, line 3: M1 is due for cleaning"):
        read(routings=ROUTINGS, cleanings=cleanings + "M1,9 h,\n")
    with pytest.raises(ww.InputError, match=r"rates.csv, line 2: 'Rate' is empty"):
        read(rates="Product,Line,Rate,Capable\nwhite,M1,,yes\nwhite,M2,5,yes\n")


@pytest.mark.parametrize("day", ["", "2027-03-01 "])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_a_written_plan_keeps_a_crew_waiting_for_the_rush_order(saved, tmp_path, day, suffix):
    rows = f"long,M1,480,1,,{day}20:00\nrush,M2,30.26,1,{day}6:10,{day}7:00\n"
    jobs = saved("a.csv", f"Job,Line,Duration (min),Crew,Release,Due\n{rows}")
    options = {"resources": "crew=1", "now": f"{day}6:00"}
    result = ww.solve(schedule := ww.Schedule.read(jobs, **options))
    result.write(plan := tmp_path / f"plan{suffix}")
    assert schedule.evaluate(read_plan(plan, schedule.shop, ScheduleReader(**options))) == 0
    if suffix != ".json":
        later = ww.Schedule.read(jobs, **options, done=plan, frozen_until=f"{day}22:00")
        assert ww.solve(later).table()["start"] == [f"{day}06:40", f"{day}06:10"]
