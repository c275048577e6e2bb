import json
from pathlib import Path

import pytest

ROW = "name,x,y\ndepot,0,0\n" + "".join(f"s{n},{n % 4 + 1},{n // 4 + 1}\n" for n in range(12))
SOLVE = "solve row.csv --no-memory --vehicles vans.csv --seconds 0.2"


@pytest.fixture(autouse=True)
def sheets(folder):
    Path("row.csv").write_text(ROW)
    Path("vans.csv").write_text("Name,Required\nAnn,yes\nBo,x\nCy,\nDi,no\n")


def test_the_spread_and_its_price_are_in_every_output(run):
    line = f"{SOLVE} --balance 60% --balance-by stops"
    told = json.loads(run(f"{line} --json --out plan.html").out)
    assert {name: len(own) for name, own in told["routes"].items() if own} == {"Ann": 6, "Bo": 6}
    assert told["balance"]["after"] == {"least": 6, "most": 6, "mean": 6, "deviation": 0}
    assert told["balance"]["before"]["most"] == 11
    assert 0 < told["balance"]["extra_cost"] <= 0.6
    words = "Stops per vehicle: 6 to 6 (standard deviation 0). It was 1 to 11"
    assert words in Path("plan.html").read_text()
    assert words in run(line).out


def test_a_cell_that_is_no_answer_is_named(run):
    Path("vans.csv").write_text("Name,Required\nAnn,perhaps\n")
    assert "write yes or no" in run(SOLVE, expect=2).err
