"""The choice of HiGHS's options, on a made-up solver whose work is known."""

import math
from types import SimpleNamespace

import pytest

from wellworn.core.budget import Budget
from wellworn.milp.highs import Run
from wellworn.milp.parameters import CANDIDATES, DEFAULTS, PARAMETER_SETS
from wellworn.milp.proof import Prover
from wellworn.milp.tuning import Tuning

WORK_PER_NODE, NODES_PER_SECOND = 16, 1000


class Series:
    """`needs` gives the work of a proof with each set on each day, and `slow` its hidden cost."""

    def __init__(self, needs, slow=lambda used: 1):
        self.needs, self.slow, self.budget = needs, slow, Budget()
        self.options, self.program = SimpleNamespace(elapsed=0.0), SimpleNamespace(cost=sum)
        self.work, self.day, self.state, self.spent, self.notes = 0.0, 0, {}, [], []

    def search(self, settings, start, share=1):
        settings = dict(settings)
        limit, seconds = (settings.pop(name, math.inf) for name in ("mip_max_nodes", "time_limit"))
        (used,) = (each for each in PARAMETER_SETS if each.settings == settings)
        needed, pace = (
            self.needs(used, self.day) / WORK_PER_NODE,
            NODES_PER_SECOND / self.slow(used),
        )
        nodes = min(needed, limit, seconds * pace)
        self.work += WORK_PER_NODE * nodes / used.effort
        self.spent[-1] += WORK_PER_NODE * nodes
        self.options.elapsed += nodes / pace
        return Run("optimal" if nodes == needed else "unknown", nodes=int(nodes))

    def solved(self, days):
        for self.day in range(days):
            self.spent.append(0)
            prover = Prover(self, self.state, lambda: None)
            assert prover.learned(None).status == "optimal"
            self.state = prover.saved()
            self.notes.append(" ".join(prover.notes))
        return self


@pytest.mark.parametrize("winner", CANDIDATES, ids=lambda each: each.name)
def test_trials_find_the_best_set_within_the_savings(winner):
    series = Series(lambda used, _: {winner.name: 200, DEFAULTS.name: 1000}.get(used.name, 600))
    notes = series.solved(40).notes
    assert all(sum(series.spent[:days]) <= 1000 * days + 1e-6 for days in range(40))
    assert notes[-1] == f"The whole model was searched, with {winner.name}."
    assert sum("trial" in note for note in notes) <= Tuning.max_trials * len(CANDIDATES)


def test_a_set_that_explodes_gives_way():
    def needs(used, day):
        return 20_000 if used is DEFAULTS else 1e9 if day == 25 else 2000

    series = Series(needs).solved(30)
    assert "gave way" in series.notes[25]
    assert max(series.spent) <= 3 * 20_000


@pytest.mark.parametrize("slower", [1.5, 5, 1e6])
def test_little_is_lost_where_highs_knows_best(slower):
    series = Series(lambda used, _: 20_000 * (1 if used is DEFAULTS else slower)).solved(100)
    assert sum(series.spent) <= 1.15 * 100 * 20_000


def test_the_clock_catches_a_model_that_is_slow_without_presolve():
    def slow(used):
        return 1000 if "presolve" in used.settings else 1

    series = Series(lambda used, _: 160_000 if used is DEFAULTS else 8000, slow).solved(40)
    assert series.notes[-1].startswith("The whole model was searched, with few cuts and no heur")
    assert series.options.elapsed < 40 * 10 / 2


def test_no_set_has_presolve_without_restarts():
    for each in PARAMETER_SETS:
        assert each.settings.get("mip_allow_restart", True) or each.settings["presolve"] == "off"
