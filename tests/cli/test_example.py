"""`wellworn example`, and the tutorials that start from its files."""

import csv
import os
import re
from pathlib import Path

import numpy as np

GUIDE = Path(__file__).parents[2] / "docs/guide"


def commands(page):
    """A tutorial's commands in order. `serve` is left out, as it runs until it is stopped."""
    blocks = re.findall(r"```sh\n(.*?)```", (GUIDE / page).read_text("utf-8"), re.S)
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        program, rest = line.split(maxsplit=1)
        if program == "cd":
            os.chdir(rest)
        elif rest.split()[0] != "serve":
            assert program == "wellworn"
            yield rest


def test_the_example_keeps_its_drivers_and_learns_the_edit(run):
    printed = run("example").out
    days = re.findall(r"^\w+day +\d+((?: +\d+){4}) +(.*)", printed, re.M)
    cold_km, cold_moved, km, moved = np.array([cells.split() for cells, _ in days], int).T
    assert [van for _, van in days] == ["South van"] * 2 + ["East van"] * 3
    assert moved.sum() < cold_moved.sum() / 2
    habits, correction = map(float, re.search(r"for (.*)% more.* added (.*)%", printed).groups())
    assert habits <= 5 and 0 < correction < 1
    assert abs(km.sum() / cold_km.sum() - (1 + habits / 100) * (1 + correction / 100)) < 0.003
    assert [path.name for path in Path().iterdir()] == ["square.csv"]


def test_saving_the_example_replaces_nothing(run):
    Path("jobs.csv").write_text("mine")
    assert "exists already" in run("example --save .", expect=2).err
    assert sorted(path.name for path in Path().iterdir()) == ["jobs.csv", "square.csv"]


def test_the_planners_tutorial(run):
    def van(path):
        return re.search(r"([^,]*),\d+,Kiosk 018,", Path(path).read_text("utf-8"))[1]

    printed = ""
    for command in commands("planner.md"):
        if command == "remember plan.csv":
            assert van("plan.csv") == "South van"
            text = Path("plan.csv").read_text("utf-8")
            edited = re.sub(r"South van(?=,\d+,Kiosk 018,)", "East van", text)
            Path("plan.csv").write_text(edited, "utf-8")
        printed += run(command).out
    assert van("next.csv") == "East van"
    assert "Overloads" in printed
    assert "confirmed at once" in printed
    given, learned = (
        float(re.search(rf"^{own} +(\S+)", printed, re.M)[1]) for own in ("given", "learned")
    )
    assert learned < given / 2
    with Path("promised.csv").open(encoding="utf-8-sig") as file:
        timed = [row for row in csv.DictReader(file) if row["Time window"]]
    assert len(timed) > 20
    assert all(row["arrival"] < row["arrival by"] <= row["Time window"][-5:] for row in timed)
    assert "Correction 1 stored: Kiosk 018 goes with East van (was South van)." in printed
    assert "of the customers with their vehicle" in Path("plan.html").read_text("utf-8")


def test_the_tutorial_of_one_round(run):
    for command in commands("one-round.md"):
        run(command)
    assert all(Path(name).stat().st_size for name in ("plan.html", "plan.xlsx", "rest.gpx"))


def test_the_schedulers_tutorial(run):
    printed = "".join(run(command).out for command in commands("scheduler.md"))
    assert "total 120," in printed
    assert all(Path(name).stat().st_size for name in ("schedule.html", "schedule.xlsx"))
