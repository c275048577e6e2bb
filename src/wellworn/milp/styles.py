"""Which of HiGHS's techniques pay on a series, learned from counted work on the same model."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from wellworn.core.problem import Arrays
from wellworn.milp.instance import Settings
from wellworn.milp.program import Floats
from wellworn.milp.solver import Run, Solver

ITERATIONS_PER_NODE = 5
TRIALS = 4
LOST = math.log(4)
"""The least that an unfinished trial counts against its style."""


@dataclass(frozen=True, slots=True)
class Style:
    name: str
    settings: Settings
    effort: float
    """The price of a simplex iteration, for the work round it that HiGHS does not count."""

    def work(self, run: Run) -> float:
        return self.effort * (1 + run.iterations + ITERATIONS_PER_NODE * run.nodes)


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

USUAL = Style("HiGHS's usual options", {}, 3.0)
ROOT_CUTS = Style("cuts at the root only, and no heuristics or restarts", _LEAN, 1.0)
FEW_CUTS = Style("few cuts, and no heuristics or restarts", _FEW_CUTS, 0.8)
RESTARTS = Style("few cuts and no heuristics", {**_FEW_CUTS, "mip_allow_restart": True}, 1.3)
STYLES = (USUAL, ROOT_CUTS, FEW_CUTS, RESTARTS)


@dataclass(frozen=True, eq=False)
class Ratings:
    """Models of a series differ more than styles do, so a trial repeats a proof just made."""

    log_work: Floats
    """For each style, the mean over its trials, with the usual options at zero."""
    trials: Floats

    @classmethod
    def of(cls, lessons: Arrays) -> Self:
        stored = lessons.get("styles", np.empty(0))
        if stored.shape == (2, len(STYLES)) and np.isfinite(stored).all():
            return cls(*stored)
        return cls(np.zeros(len(STYLES)), np.zeros(len(STYLES)))

    def lessons(self) -> Arrays:
        return {"styles": np.array([self.log_work, self.trials])}

    @property
    def best(self) -> Style:
        return STYLES[int(self.log_work.argmin())]

    def after_trial(self, solver: Solver, style: Style, proof: Run, start: Floats) -> "Ratings":
        """Give the least tried rival the task that `style` has just done, if any is still due."""
        leader = STYLES.index(style)
        due = [i for i in range(1, len(STYLES)) if i != leader and self.trials[i] < TRIALS]
        if not due or not proof.iterations:
            return self
        rival = min(due, key=self.trials.__getitem__)
        work = style.work(proof)
        nodes = min(1000 + 10 * proof.nodes, int(work), 2**31 - 1)
        run = solver.search({**STYLES[rival].settings, "mip_max_nodes": nodes}, start)
        if solver.stopped:
            return self
        excess = math.log(STYLES[rival].work(run) / work)
        rating = self.log_work[leader] + (excess if run.status == "optimal" else max(excess, LOST))
        log_work, trials = self.log_work.copy(), self.trials.copy()
        trials[rival] += 1
        log_work[rival] += (rating - log_work[rival]) / trials[rival]
        return Ratings(log_work, trials)
