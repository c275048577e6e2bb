"""Sets of HiGHS options, and the race that picks one for a series (after Birattari et al. 2002)."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.problem import Arrays
from wellworn.milp.program import Floats, Program
from wellworn.milp.settings import Settings
from wellworn.milp.tuning import Tuning


class ParameterSet(NamedTuple):
    name: str
    settings: Settings
    hard_day: float = Tuning.hard_day


# With a good start in hand, looking for solutions is wasted, and so is each restart that it causes.
_LEAN: Settings = {
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pscost_minreliable": 1,
    "mip_find_analytic_centre": False,
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
_FEW_CUTS: Settings = {**_LEAN, "mip_pool_soft_limit": 1, "mip_pscost_minreliable": 0}

LIGHT_PRESOLVE = ParameterSet(
    "few cuts, a light presolve, and no heuristics or strong branching",
    {**_FEW_CUTS, "presolve_mode": 1},
    Tuning.hard_day_with_few_cuts,
)
ROOT_CUTS = ParameterSet("all cuts at the root, and no heuristics or restarts", _LEAN)
NO_PRESOLVE = ParameterSet(
    "few cuts, and no heuristics or presolve",
    {**_FEW_CUTS, "presolve": "off", "mip_pscost_minreliable": 1, "mip_detect_symmetry": False},
    Tuning.hard_day_with_few_cuts,
)
CANDIDATES = ROOT_CUTS, LIGHT_PRESOLVE, NO_PRESOLVE
"""The first is the nearest to HiGHS's own, and steps in if the favourite fails."""
LAST_BASIS = ParameterSet("a start from the last basis", {})
IN_A_BOX: Settings = {**_FEW_CUTS, "mip_detect_symmetry": False}


def favourite(program: Program) -> ParameterSet:
    """The set that leads before any trial.

    Presolve pays on loosely written models, and a sign of those is bounds that are stated as rows.
    """
    entries = np.bincount(program.matrix.indices, minlength=len(program.row_lower))
    is_loose = np.count_nonzero(entries == 1) > Tuning.bound_rows * len(entries)
    return LIGHT_PRESOLVE if is_loose else NO_PRESOLVE


@dataclass(frozen=True, eq=False)
class Race:
    """Paired trials: each repeats a proof just made, as models differ more than sets do."""

    favourite: ParameterSet
    seconds: Floats
    """For each candidate, the total over its trials."""
    par: Floats
    """What the favourite would have needed for those same proofs."""
    trials: Floats

    @classmethod
    def of(cls, state: Arrays, favourite: ParameterSet) -> Self:
        stored = state.get("race_of_three", np.empty(0))
        if stored.shape == (3, len(CANDIDATES)) and ((stored >= 0) & (stored < np.inf)).all():
            return cls(favourite, *stored)
        return cls(favourite, *np.zeros((3, len(CANDIDATES))))

    def saved(self) -> Arrays:
        return {"race_of_three": self._totals}

    @property
    def leader(self) -> ParameterSet:
        return CANDIDATES[self._leader]

    @property
    def rival(self) -> ParameterSet | None:
        """The least tried set that still has a chance, if any trial is due."""
        ratings, leader = self._ratings, self._leader
        is_close = ratings < Tuning.contender * ratings[leader]
        allowed = np.where(is_close, Tuning.max_trials, Tuning.min_trials)
        due = [i for i in np.flatnonzero(self.trials.round() < allowed) if i != leader]
        return CANDIDATES[min(due, key=self.trials.__getitem__)] if due else None

    def aged(self) -> "Race":
        return Race(self.favourite, *Tuning.trial_retention * self._totals)

    def after_trial(self, rival: ParameterSet, seconds: float, leaders_seconds: float) -> "Race":
        entry = np.eye(len(CANDIDATES))[CANDIDATES.index(rival)]
        par = leaders_seconds / self._ratings[self._leader]
        return Race(self.favourite, *self._totals + np.outer([seconds, par, 1], entry))

    def after_failure(self, seconds: float) -> "Race":
        """The leader gave way, which counts as a lost trial against itself."""
        return self.after_trial(self.leader, Tuning.failure_penalty * seconds, seconds)

    @property
    def _totals(self) -> Floats:
        return np.array([self.seconds, self.par, self.trials])

    @property
    def _leader(self) -> int:
        """One lucky trial must not put a set ahead, so few trials are a handicap."""
        handicaps = 1 + Tuning.doubt / np.maximum(self.trials, 1)
        handicaps[CANDIDATES.index(self.favourite)] = 1
        return int((self._ratings * handicaps).argmin())

    @property
    def _ratings(self) -> Floats:
        """Each candidate's relative time."""
        tried = (self.seconds > 0) & (self.par > 0)
        return np.divide(self.seconds, self.par, out=np.ones(len(CANDIDATES)), where=tried)
