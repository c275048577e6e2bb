"""The choice of HiGHS's options, on a made-up solver whose times are known."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

import wellworn as ww
from wellworn.core.budget import Budget
from wellworn.milp.highs import Run
from wellworn.milp.parameters import (
    CANDIDATES,
    LIGHT_PRESOLVE,
    NO_PRESOLVE,
    ParameterSet,
    favourite,
)
from wellworn.milp.proof import Prover
from wellworn.milp.tuning import Tuning

PLAIN = ParameterSet("plain", {})


class Series:
    """`needs` gives the seconds of a proof with each set on each day."""

    def __init__(self, needs, nodes_a_second=0):
        self.needs, self.pace, self.budget = needs, nodes_a_second, Budget()
        self.state, self.spent, self.notes = {}, [], []

    def search(self, settings, start, share=1, seconds=math.inf):
        settings = dict(settings)
        nodes = settings.pop("mip_max_nodes", math.inf)
        (used,) = (each for each in (PLAIN, *CANDIDATES) if each.settings == settings)
        needed = self.needs(used, len(self.spent))
        taken = min(needed, seconds, nodes / self.pace if self.pace else math.inf)
        self.seconds += taken
        return Run("optimal" if taken == needed else "unknown", nodes=int(taken * self.pace))

    def solved(self, days):
        for _ in range(days):
            self.seconds, notes = 0.0, []
            prover = Prover(self, self.state, LIGHT_PRESOLVE, notes)
            run = prover.learned(None) if prover.is_trusted else prover.checked(None)
            assert run.status == "optimal"
            self.state = prover.saved()
            self.spent.append(self.seconds)
            self.notes.append(" ".join(notes))
        return SimpleNamespace(spent=np.array(self.spent), notes=self.notes)


@pytest.mark.parametrize("winner", CANDIDATES, ids=lambda each: each.name)
def test_trials_find_the_best_set_within_the_savings(winner):
    series = Series(lambda used, _: {winner.name: 2, PLAIN.name: 10}.get(used.name, 6)).solved(40)
    assert (series.spent.cumsum() <= 10 * np.arange(1, 41) + 1e-6).all()
    assert series.notes[-1].startswith(f"The whole model was searched, with {winner.name}.")
    assert sum("trial" in note for note in series.notes) <= Tuning.max_trials * len(CANDIDATES)


def test_a_set_that_explodes_gives_way():
    def needs(used, day):
        return 20 if used is PLAIN else 1e6 if day == 25 else 2

    series = Series(needs, nodes_a_second=1000).solved(30)
    assert "gave way" in series.notes[25]
    assert series.spent.sum() <= 30 * 20


def test_a_day_that_is_hard_for_every_set_does_not_unseat_the_leader():
    def needs(used, day):
        usual = {PLAIN.name: 10, LIGHT_PRESOLVE.name: 2}.get(used.name, 9)
        return usual * (100 if day == 2 else 1)

    series = Series(needs).solved(4)
    assert "gave way" in series.notes[2]
    assert LIGHT_PRESOLVE.name in series.notes[3].split("trial")[0]


def test_a_check_of_the_baseline_gives_way_on_a_hard_day():
    def needs(used, day):
        return (10 if used is PLAIN else 5) if day < 11 else 1000 if used is PLAIN else 5

    series = Series(needs).solved(30)
    assert 30 < series.spent[11:].max() < 50


def test_a_series_that_needs_its_cuts_gets_them_after_one_short_loss():
    def needs(used, _):
        return 10 if used is PLAIN else 1000 if "mip_pool_soft_limit" in used.settings else 6

    spent = Series(needs).solved(20).spent
    assert spent.max() <= 21
    assert spent.sum() <= 0.9 * 20 * 10


@pytest.mark.parametrize("slower", [1.1, 1.5, 5, 1e6])
def test_little_is_lost_where_highs_knows_best(slower):
    series = Series(lambda used, _: 20 * (1 if used is PLAIN else slower)).solved(200)
    assert series.spent.sum() <= 1.1 * 200 * 20
    assert not any("trial" in note for note in series.notes)


def test_a_series_that_stood_aside_looks_again():
    series = Series(lambda used, day: 20 if used is PLAIN else 60 if day < 30 else 5).solved(120)
    assert series.spent[-20:].mean() < 10


def test_a_first_proof_that_was_slow_by_chance_is_found_out():
    series = Series(lambda used, day: 30 if used is not PLAIN else 20 if day else 60).solved(200)
    assert series.spent[100:].mean() <= 1.15 * 20


def test_a_set_that_is_slow_without_presolve_never_leads():
    def needs(used, _):
        return 10 if used is PLAIN else 1000 if "presolve" in used.settings else 1

    assert Series(needs).solved(40).spent.sum() < 40 * 2


def test_presolve_is_favoured_where_bounds_are_written_as_rows():
    tight = ww.Milp([-1, -2], [[3, 4]], None, 9, upper=2, integer=True)
    loose = ww.Milp([-1, -2], [[3, 4], [1, 0], [0, 1]], None, [9, 2, 2], integer=True)
    assert (favourite(tight.program), favourite(loose.program)) == (NO_PRESOLVE, LIGHT_PRESOLVE)
