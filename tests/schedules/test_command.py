"""Schedules through the command: solving, handing plans back, and replaying."""

import csv
import json
import shlex
from pathlib import Path

import pytest

import wellworn as ww
from wellworn.cli import main

FILES = {
    "m.csv": "From,white,red,black\nwhite,2,10,12\nred,35,2,10\nblack,50,40,2\n",
    "jobs.csv": "job,family,duration,due\na,white,30,\nb,black,40,75\nc,red,60,\n",
    "six.csv": "job,family,duration,line\n"
    "a,white,30,1\nb,red,30,1\nc,black,30,1\nd,white,30,2\ne,red,30,2\nf,black,30,2\n",
}


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)

    def run(line, expect=0):
        code = main(shlex.split(line))
        printed = capsys.readouterr()
        assert code == expect, printed.err
        return printed.err if expect == 2 else printed.out

    return run


def remembered():
    with ww.Memory("wellworn.db") as memory:
        return [["".join(jobs) for jobs in plan] for _, plan in memory.plans()], len(memory)


def history(days=6):
    """North makes the white and then the black, which takes 2 minutes more than the best plan."""
    rows = ["Date,Line,Start,Job,Family,Duration (min),Status"]
    runs = {"North": ["white", "black"], "South": ["red", "red"]}
    for day in range(1, days + 1):
        for line, families in runs.items():
            rows += reversed(
                [
                    f"2025-03-{day:02},{line},{6 + 2 * n}:00,{line[0]}{day}{n},{family},30,done"
                    for n, family in enumerate(families)
                ]
            )
    Path("runs.csv").write_text("\n".join(rows))


def test_a_due_date_is_kept_without_any_option(run):
    printed = json.loads(run("solve jobs.csv --matrix m.csv --start white --json"))
    assert printed["routes"]["line 1"][0] == "b"
    assert (printed["objective"], printed["cost"]) == ("tardiness", 0)


@pytest.mark.parametrize("flag", ["--closed", "--end white"])
def test_a_tour_never_passes_over_a_due_date(run, flag):
    assert "--ignore" in run(f"solve jobs.csv --matrix m.csv --start white {flag}", 2)


def test_changeovers_alone_stay_a_sequence(run):
    line = "solve jobs.csv --matrix m.csv --start white --ignore due --ignore duration --json"
    assert json.loads(run(line))["solution"] == ["white", "a", "c", "b"]


def test_lines_objective_and_begun_jobs(run):
    assert json.loads(run("solve jobs.csv --lines 2 --objective makespan --json"))["cost"] == 70
    assert json.loads(run("solve jobs.csv --prefix c --json"))["solution"] == [["c", "b", "a"]]
    assert "--start is for one line" in run("solve jobs.csv --lines 2 --start red", 2)
    assert "does not apply to a schedule" in run("solve jobs.csv --lines 2 --capacity 5", 2)


def test_a_day_that_does_not_fit_prints_its_fullest_plan(run):
    printed = run("solve jobs.csv --hours 0-100 --out short.csv", 1)
    assert "Left out" in printed
    assert Path("short.csv").exists()


def test_no_output_replaces_the_lines(run):
    Path("lines.csv").write_text("line\nNorth\n")
    run("solve jobs.csv --lines lines.csv --out lines.csv", 2)
    assert Path("lines.csv").read_text() == "line\nNorth\n"


def test_a_batch(run):
    printed = run("solve jobs.csv six.csv --matrix m.csv --jobs 2 --json --out {name}.plan.csv")
    assert [json.loads(line)["cost"] for line in printed.splitlines()] == [0, 40]
    assert "your line" in Path("six.plan.csv").read_text()


def moved(rows, job, place, **cells):
    row = next(row for row in rows if row["job"] == job)
    rows.remove(row)
    rows.insert(place, row | cells)


@pytest.mark.parametrize("options", ["", "--matrix m.csv --lines 2"])
@pytest.mark.parametrize(
    ("edits", "plan"),
    [
        ([], ["abc", "def"]),
        ([("c", 0, {})], ["cab", "def"]),
        ([("a", 4, {"line": "line 2"})], ["bc", "deaf"]),
        ([("c", 2, {"line": "line 2"})], ["ab", "cdef"]),
        ([("a", 0, {"position": "2"}), ("b", 1, {"position": "1"})], ["bac", "def"]),
        ([("c", 2, {"position": "1.5"})], ["acb", "def"]),
        ([("c", 2, {"position": "2"})], ["acb", "def"]),
        ([("a", 0, {"line": "line 2", "position": "9"})], ["bc", "defa"]),
    ],
)
def test_an_edited_plan_comes_back(run, options, edits, plan):
    run("solve six.csv --matrix m.csv --lines 2 --out plan.csv")
    rows = list(csv.DictReader(Path("plan.csv").read_text("utf-8-sig").splitlines()))
    for job, place, cells in edits:
        moved(rows, job, place, **cells)
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    Path("plan.csv").write_text("\n".join(map(",".join, lines)))
    run(f"remember plan.csv {options}")
    assert remembered() == ([plan], 1)


def test_a_row_moved_to_the_sheet_of_another_line(run):
    openpyxl = pytest.importorskip("openpyxl")
    run("solve six.csv --matrix m.csv --lines 2 --out plan.xlsx")
    book = openpyxl.load_workbook("plan.xlsx")
    book["line 2"].append([cell.value for cell in book["line 1"][2]])
    book["line 1"].delete_rows(2)
    book.save("plan.xlsx")
    assert "Jobs that left the line they were pinned to: 1" in run("remember plan.xlsx")
    assert remembered() == ([["bc", "defa"]], 1)


def test_a_bare_plan_with_its_problem(run):
    Path("plan.csv").write_text("line,order,job\n2,1,b\n1,2,a\n1,1,c\n")
    run("remember plan.csv --problem jobs.csv --matrix m.csv --lines 2")
    assert remembered() == ([["ca", "b"]], 1)
    Path("plan.csv").write_text("line,order,job\n2,1,b\n")
    assert "is on no line" in run("remember plan.csv --problem jobs.csv --lines 2", 2)


def test_a_history_teaches_families_to_new_jobs(run):
    history()
    assert "Plans remembered: 6" in run("remember runs.csv --matrix m.csv")
    assert "North usually makes black, white" in run("memory")
    Path("new.csv").write_text("job,family,duration\nx,white,30\ny,red,30\nz,black,30\n")
    Path("lines.csv").write_text("line\nNorth\nSouth\n")
    printed = run("solve new.csv --matrix m.csv --lines lines.csv --steady 50% --json")
    assert json.loads(printed)["routes"] == {"North": ["x", "z"], "South": ["y"]}


def test_each_past_day_starts_on_its_own_date(run):
    Path("runs.csv").write_text(
        "Date,Job,Start,Duration,Due\n"
        "01/03/2025,a,6:00,90,01/03/2025 7:00\n13/03/2025,b,8:00,90,13/03/2025 9:10\n"
    )
    printed = run("remember runs.csv")
    assert "2025-03-01: 1 job, total 30 min late\n2025-03-13: 1 job, total 20 min late" in printed


def test_a_replay_speaks_of_jobs_and_lines(run):
    history()
    printed = run("replay runs.csv --matrix m.csv --steady 0 --steady 50%")
    assert (
        "than run, and kept 100% of the jobs on their line and 100% of the changeovers" in printed
    )
    assert "driven" not in printed
    [point] = json.loads(run("replay runs.csv --matrix m.csv --steady 0 --json"))["points"]
    assert point["saved"] == pytest.approx(2 / 14)
    assert point["changeovers_kept"] == 0
    assert "Without memory" in run("replay runs.csv --matrix m.csv --against cold --seconds 0.01")


def test_the_advice_to_let_jobs_pause_can_be_followed_and_steps_are_printed(run):
    Path("long.csv").write_text("Order,Step,Line,Duration (h)\nA,mix,M,10\nA,fill,M,1\n")
    line = "solve long.csv --hours 6:00-14:00 --now '2027-03-01 6:00' --no-memory"
    advice = run(line, expect=2).split("say ")[-1]
    titles, first, *_ = map(str.split, run(f"{line} {advice}").splitlines())
    assert first[titles.index("operation")] == "mix"


def test_a_remembered_plan_counts_its_jobs_and_not_their_steps(run):
    Path("steps.csv").write_text("Order,Step,Line,Duration\nA,mix,M,10\nA,fill,F,1\n")
    run("solve steps.csv --no-memory --out plan.csv")
    assert ": 1 job," in run("remember plan.csv --problem steps.csv")


def test_lateness_is_printed_in_whole_minutes_and_a_total_with_its_unit(run):
    Path("late.csv").write_text("job,duration (min),due\na,40,6:25\nb,50,8:00\n")
    Path("lines.csv").write_text("line,speed,hours\nNorth,1.5,6:00-14:00\n")
    solve = "solve late.csv --kind schedule --lines lines.csv"
    assert [row.split()[6] for row in run(solve).splitlines()[1:3]] == ["2", "0"]
    assert "Cost 1.666666667 min late: " in run(f"{solve} --explain --out plan.csv")
    assert "total 1.66667 min late" in run("remember plan.csv --lines lines.csv")
