"""Sets of HiGHS options, and the race that picks one for a series (after Birattari et al. 2002).

Sets are compared by counted work on the same model, so the choice is the same on any machine.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.problem import Arrays
from wellworn.milp.highs import Run, Settings
from wellworn.milp.program import Floats
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning


@dataclass(frozen=True, slots=True)
class ParameterSet:
    name: str
    settings: Settings
    effort: float
    """The relative cost of a simplex iteration, with the work that HiGHS does not count."""

    def work(self, run: Run) -> float:
        return self.effort * (1 + run.iterations + Tuning.iterations_per_node * run.nodes)


# With a good start in hand, looking for solutions is wasted, and small trees need little care.
_LEAN: Settings = {
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pscost_minreliable": 0,
    "mip_find_analytic_centre": False,
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
_FEW_CUTS: Settings = {**_LEAN, "mip_pool_soft_limit": 1}

DEFAULTS = ParameterSet("HiGHS's usual options", {}, 3.0)
ROOT_CUTS = ParameterSet("cuts at the root only, and no heuristics or restarts", _LEAN, 1.0)
FEW_CUTS = ParameterSet("few cuts, and no heuristics or restarts", _FEW_CUTS, 0.8)
RESTARTS = ParameterSet("few cuts and no heuristics", {**_FEW_CUTS, "mip_allow_restart": True}, 1.3)
PARAMETER_SETS = (DEFAULTS, ROOT_CUTS, FEW_CUTS, RESTARTS)


@dataclass(frozen=True, eq=False)
class Race:
    """Paired trials: each repeats a proof just made, as models differ more than sets do."""

    log_work: Floats
    """For each set, the mean over its trials, with the usual options at zero."""
    trials: Floats

    @classmethod
    def of(cls, state: Arrays) -> Self:
        stored = state.get("styles", np.empty(0))
        if stored.shape == (2, len(PARAMETER_SETS)) and np.isfinite(stored).all():
            return cls(*stored)
        return cls(np.zeros(len(PARAMETER_SETS)), np.zeros(len(PARAMETER_SETS)))

    def saved(self) -> Arrays:
        return {"styles": np.array([self.log_work, self.trials])}

    @property
    def best(self) -> ParameterSet:
        return PARAMETER_SETS[int(self.log_work.argmin())]

    def after_trial(self, solver: Solver, used: ParameterSet, proof: Run, start: Floats) -> "Race":
        """Give the least tried rival the task that `used` has just done, if any is still due."""
        leader = PARAMETER_SETS.index(used)
        due = [
            i
            for i in range(1, len(PARAMETER_SETS))
            if i != leader and self.trials[i] < Tuning.trials
        ]
        if not due or not proof.iterations:
            return self
        rival = min(due, key=self.trials.__getitem__)
        work = used.work(proof)
        nodes = min(1000 + 10 * proof.nodes, int(work), 2**31 - 1)
        run = solver.search({**PARAMETER_SETS[rival].settings, "mip_max_nodes": nodes}, start)
        if solver.budget.expired:
            return self
        excess = math.log(PARAMETER_SETS[rival].work(run) / work)
        if run.status != "optimal":
            excess = max(excess, math.log(Tuning.unfinished_penalty))
        rating = self.log_work[leader] + excess
        log_work, trials = self.log_work.copy(), self.trials.copy()
        trials[rival] += 1
        log_work[rival] += (rating - log_work[rival]) / trials[rival]
        return Race(log_work, trials)
