import csv
import math

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import wellworn as ww
from wellworn.cli import main
from wellworn.papers.reproduce.profiles import OFFERS, PRICES, _Orders
from wellworn.papers.reproduce.world import BASELINE, World, compare, solvers


def test_coverage_by_the_formula(capsys):
    assert main(["coverage", "--sites", "500", "--stops", "100", "--overlap", "30"]) == 0
    assert "Cases needed: 598\n" in capsys.readouterr().out


def test_coverage_prints_a_count_of_thousands_of_digits(capsys):
    assert main(["coverage", "--sites", "1000000", "--stops", "5000", "--overlap", "5000"]) == 0
    exponent = int(math.log10(3 * math.comb(10**6, 5000)))
    assert f"e+{exponent}\n" in capsys.readouterr().out


def test_coverage_measures_a_memory(tmp_path, capsys):
    with ww.Memory(tmp_path / "rota.db") as memory:
        for day in range(16):
            names = ["depot", f"a{day % 5}", f"b{day % 5}", f"once{day}"]
            memory.remember(ww.Tour(xy=np.eye(4, 2), names=names), names)
    assert main(["coverage", "--memory", str(tmp_path / "rota.db"), "--overlap", "3"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == f"Cases needed: {ww.cases_needed(sites=27, stops=4, overlap=3)}"
    means = {int(cases): float(mean) for cases, mean, _ in map(str.split, lines[-5:])}
    assert means == {1: 25, 2: 25, 5: 75, 10: 75, 12: 75}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("coverage --sites 500", "give --sites, --stops and --overlap"),
        ("coverage --sites 5 --stops 6 --overlap 1", "stops must be"),
        ("coverage --memory absent.db", "no memory at absent.db"),
        ("reproduce --seed -1", "seed must be"),
    ],
)
def test_bad_arguments_are_explained_and_leave_no_file(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_quick_reproduction_writes_every_table_and_figure(tmp_path):
    assert main(["reproduce", "--quick", "--out", str(tmp_path)]) == 0
    tables = {
        path.stem: list(csv.DictReader(path.read_text().splitlines()))
        for path in tmp_path.glob("*.csv")
    }
    assert len(tables) == 5
    for name in tables:
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert {int(row["stops"]) for row in tables["1995-figure-5"]} == set(range(40, 161, 20))
    predictions = tables["2000-figure-2"]
    for overall, local in zip(predictions[::2], predictions[1::2], strict=True):
        assert float(local["states"]) < float(overall["states"])
        assert float(local["correct %"]) <= float(overall["correct %"])
    assert float(predictions[-1]["correct %"]) > 95


def test_the_methods_rank_as_in_the_paper():
    world = World(500, seed=0)
    with ww.Memory() as memory:
        for _ in range(40):
            memory.solve(world.draw(100), method=BASELINE)
        ranking = [BASELINE, "tcbr+ltsa", "tcbr+freeze", "tcbr", "myopic+freeze", "myopic"]
        methods = solvers(memory, ranking, seed=0)
        targets = [world.draw(100) for _ in range(25)]
        rows = compare({name: methods[name] for name in ranking}, targets)
    excess = [row["excess %"] for row in rows]
    assert excess == sorted(excess)
    assert excess[:5] == pytest.approx([0, 2, 6, 8, 11], abs=2.5)


def test_the_optima_behind_figure_2_are_those_of_an_integer_solver():
    orders = _Orders(largest=2)
    for demand, counts in zip(orders.demands[::12], orders.optima[::12], strict=True):
        best = milp(PRICES, integrality=1, constraints=LinearConstraint(OFFERS, lb=demand))
        assert (OFFERS @ counts >= demand).all()
        assert counts @ PRICES == pytest.approx(best.fun)
