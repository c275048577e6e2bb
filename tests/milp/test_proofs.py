"""The choice of HiGHS's options, on a made-up solver whose work is known."""

import math

import pytest

from wellworn.core.options import Options
from wellworn.milp.highs import Run
from wellworn.milp.parameters import CANDIDATES, DEFAULTS, PARAMETER_SETS
from wellworn.milp.proof import Prover
from wellworn.milp.tuning import Tuning

WORK_PER_NODE = 16


class Series:
    """`needs` gives the work of a proof with each set, on each day."""

    def __init__(self, needs):
        self.needs, self.options, self.budget = needs, Options(), Options().budget()
        self.work, self.day, self.state, self.spent, self.notes = 0.0, 0, {}, [], []

    def search(self, settings, start, share):
        limit = settings.pop("mip_max_nodes", math.inf)
        (used,) = (each for each in PARAMETER_SETS if each.settings == settings)
        needed = self.needs(used, self.day) / WORK_PER_NODE
        nodes = min(needed, limit)
        self.work += WORK_PER_NODE * nodes / used.effort
        self.spent[-1] += WORK_PER_NODE * nodes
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
def test_trials_find_the_best_set_within_the_savings_and_then_end(winner):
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


def test_no_set_has_presolve_without_restarts():
    for each in PARAMETER_SETS:
        assert each.settings.get("mip_allow_restart", True) or each.settings["presolve"] == "off"
