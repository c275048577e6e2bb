"""Schedules learn run times and changeovers from reported ones."""

from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

import wellworn as ww
from wellworn.cli import main

FAMILIES = ["red", "blue", "white"]
CHANGEOVERS = {(a, b): 10 * (a != b) for a in FAMILIES for b in FAMILIES}
SLOW = {"red": 1.5, "blue": 1, "white": 1}


def jobs(day):
    rng = np.random.default_rng(day)
    return {
        "names": [f"J{day}-{n}" for n in range(6)],
        "families": rng.permutation(FAMILIES * 2).tolist(),
        "duration": rng.integers(20, 80, 6).tolist(),
    }


def schedule(day, **more):
    return ww.Schedule(CHANGEOVERS, **jobs(day), lines=ww.Line(name="L1"), **more)


def runs(day):
    time, last = 360.0, None
    for name, family, duration in zip(*jobs(day).values(), strict=True):
        start = time + (
            40 if (last, family) == ("red", "white") else CHANGEOVERS.get((last, family), 0)
        )
        time, last = start + duration * SLOW[family], family
        yield ww.Run(name, "L1", started=start, ended=time)


def assert_learned(memory):
    today = schedule(99)
    shop = memory.with_times(today).shop
    factors = [SLOW[own] for own in jobs(99)["families"]]
    assert shop.duration / today.shop.duration == pytest.approx(factors, rel=0.07)
    setup = dict(zip(jobs(99)["families"], shop.setup, strict=True))
    assert shop.changeovers[setup["red"], setup["white"]] == pytest.approx(40, rel=0.1)
    assert shop.changeovers[setup["white"], setup["red"]] == pytest.approx(10, rel=0.1)


def test_runs_teach_each_familys_time_and_each_changeover():
    memory = ww.Memory()
    for day in range(12):
        memory.remember(schedule(day, runs=list(runs(day))), [jobs(day)["names"]])
    assert_learned(memory)
    result = memory.solve(schedule(99))
    made = result.table()["family"]
    assert ("red", "white") not in pairwise(made)
    assert {own.what for own in result.learned_times} == {"run"}
    assert sum("run" in cell for cell in result.table()["learned times"]) == 2
    later = result.problem.as_planned(result.solution, 100)
    assert later.tabulate(result.solution)["end"] == result.table()["end"]
    assert not later.reports()
    assert not memory.solve(schedule(99, learn_times=False)).learned_times


def test_a_report_is_a_stamp_and_the_rest_of_the_plan_is_not():
    plan = [names := jobs(0)["names"]]
    later = schedule(0).as_planned(plan, 1).reported(names[0], started=0)
    [report] = later.revised(now=500).reported(names[0], ended=90).as_planned(plan, 1000).reports()
    assert (report.stamps.arrived.tolist(), report.stamps.left.tolist()) == ([0], [90])


def test_a_job_that_outgrows_its_shift_is_left_out_with_a_reason():
    memory = ww.Memory()
    memory.remember_times(schedule(day, runs=list(runs(day))) for day in range(12))
    line = ww.Line(name="L1", hours=[(0, 100)])
    result = memory.solve(
        ww.Schedule(names=["A", "B"], families=["red", "blue"], duration=[90, 5], lines=line)
    )
    assert (result.routes, [*result.unassigned]) == ({"L1": ["B"]}, ["A"])


@pytest.mark.parametrize("title", ["Start,End", "Planned start,Planned end"])
def test_a_table_of_past_runs_teaches_unless_it_is_a_plan(tmp_path, monkeypatch, title):
    monkeypatch.chdir(tmp_path)
    rows = [f"Date,Line,Job,Family,Minutes,{title}"]
    for day in range(12):
        midnight = datetime(2025, 3, 1 + day)
        for run, family, duration in zip(runs(day), *[*jobs(day).values()][1:], strict=True):
            start, end = (midnight + timedelta(minutes=own) for own in (run.started, run.ended))
            rows.append(f"{midnight.date()},L1,{run.job},{family},{duration},{start},{end}")
    (tmp_path / "runs.csv").write_text("\n".join(rows))
    matrix = ["From,To,Minutes", *(f"{a},{b},{time}" for (a, b), time in CHANGEOVERS.items())]
    (tmp_path / "changes.csv").write_text("\n".join(matrix))
    is_plan = "Planned" in title
    ignored = ["--ignore", "Planned start", "--ignore", "Planned end"] * is_plan
    assert (
        main(["remember", "runs.csv", "--matrix", "changes.csv", "--kind", "schedule", *ignored])
        == 0
    )
    with ww.Memory("wellworn.db") as memory:
        assert memory.times("schedule") is None if is_plan else assert_learned(memory) is None


def test_a_written_plan_is_carried_out_at_the_learned_times(tmp_path):
    memory, table = ww.Memory(), tmp_path / "jobs.csv"
    memory.remember_times(schedule(day, runs=list(runs(day))) for day in range(12))
    table.write_text("Job,Family,Minutes,Line\nA,red,60,L1\nB,red,60,L1\n")
    first = memory.solve(ww.Schedule.read(table, now="6:00"))
    first.write(plan := tmp_path / "plan.csv")
    later = memory.solve(ww.Schedule.read(table, done=plan, now="7:10")).table()
    assert (later["end"], later["progress"]) == (first.table()["end"], ["running", None])


def test_runs_with_no_duration_teach_no_run_time():
    memory = ww.Memory()
    for day in range(5):
        bare = jobs(day) | {"duration": None}
        memory.remember(
            ww.Schedule(CHANGEOVERS, **bare, lines=ww.Line(name="L1"), runs=list(runs(day)))
        )
    assert memory.with_times(schedule(99)).shop.duration.tolist() == jobs(99)["duration"]
    assert "30 with no duration" in str(memory.times("schedule"))
