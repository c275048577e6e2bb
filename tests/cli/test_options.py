import json
from pathlib import Path

import pytest

import wellworn as ww


@pytest.mark.parametrize(
    "line",
    [
        "solve square.csv --depot a --depot b",
        "solve square.csv --seconds 1 --seconds 2",
        "solve square.csv --open --closed",
        "remember square.csv --memory a.db --memory b.db",
    ],
)
def test_no_value_of_an_option_is_dropped(run, line):
    assert line.split()[2] in run(line, expect=2).err


def test_the_columns_are_named_in_one_line(run):
    Path("day.csv").write_text("name,x,y,From,To\na,0,0,,\nb,0,1,8:00,9:00\n")
    assert "--ignore 'From' --ignore 'To'" in run("solve day.csv", expect=2).err
    printed = run("solve day.csv --ignore From --ignore To --json --out plan.csv")
    line = printed.err.splitlines()[0]
    assert line.endswith("'name' as name, 'x' as x, 'y' as y; ignored 'From', 'To'.")
    assert line in json.loads(printed.out)["explanation"]
    assert "2 stops" in run("remember plan.csv").out


def test_an_error_names_options_as_its_caller_writes_them(run):
    Path("day.csv").write_text("name,x,y,Deadline,Max height\na,0,0,9:00,3\nb,1,1,9:30,4\n")
    assert "--ignore 'Deadline' --ignore 'Max height'" in run("solve day.csv", expect=2).err
    with pytest.raises(ww.InputError, match=r"ignore=\['Deadline', 'Max height'\]$") as refusal:
        ww.Tour.read("day.csv")
    assert ("ignore", ["Deadline", "Max height"]) in refusal.value.options
