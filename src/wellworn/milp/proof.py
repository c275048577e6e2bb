"""The search of the whole model, with the options that its series has learned and a way out."""

import math
from dataclasses import replace

from wellworn.core.problem import Arrays, relative_gap
from wellworn.milp.basis import Basis
from wellworn.milp.highs import Run
from wellworn.milp.parameters import LAST_BASIS, ParameterSet, Race
from wellworn.milp.program import Floats
from wellworn.milp.savings import Savings
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning


class Prover:
    def __init__(
        self, solver: Solver, state: Arrays, favourite: ParameterSet, notes: list[str]
    ) -> None:
        self._solver, self._notes = solver, notes
        self._race, self.savings = Race.of(state, favourite), Savings.of(state)
        self.uncharged = 0.0
        """Seconds of this solve that do not count against the savings."""

    @property
    def is_trusted(self) -> bool:
        """Whether to use what was learned. A plain proof brings the baseline up to date instead."""
        return not (self.savings.is_overdrawn or self.savings.needs_baseline)

    @property
    def leader(self) -> ParameterSet:
        return self._race.leader

    def saved(self) -> Arrays:
        return {**self._race.saved(), **self.savings.saved()}

    def spared(self) -> None:
        """The LP bound has proved a start, so no search of the whole model was needed."""
        self.savings = self.savings.after_learned(self._spent, 0)

    def plain(self, start: Floats | None = None, seconds: float = math.inf) -> Run:
        """With HiGHS's own options."""
        began = self._solver.seconds
        run = self._solver.search({}, start, seconds=seconds)
        if run.status == "optimal":
            self.savings = self.savings.after_plain(self._solver.seconds - began, run.nodes)
            self._notes.append("The whole model was searched, with HiGHS's usual options.")
        return run

    def checked(self, start: Floats | None) -> Run:
        """A plain proof for the baseline. On a hard day it gives way, having shown enough."""
        solver, savings, began = self._solver, self.savings, self._solver.seconds
        if savings.is_overdrawn or not savings.plain_proofs:
            return self.plain()
        run = self.plain(seconds=Tuning.longest_check * savings.scale + Tuning.grace_seconds)
        if run.status != "unknown" or solver.budget.expired:
            return run
        self.savings = savings.after_plain(solver.seconds - began, run.nodes)
        self.uncharged += solver.seconds - began
        again = self.learned(start)
        return replace(again, bound=max(run.bound, again.bound))

    def learned(self, start: Floats | Basis | None) -> Run:
        """If HiGHS's own options take over, they get no start, as one sets off many restarts."""
        solver, savings = self._solver, self.savings
        races = not isinstance(start, Basis)
        leader = self.leader if races else LAST_BASIS
        run, seconds = self._search(leader, start, savings.time_limit(leader.hard_day))
        if solver.budget.expired:
            return run
        if run.status == "optimal":
            self._race = self._race.aged()
            self.savings = savings.after_learned(self._spent, run.nodes)
            self._notes.append(f"The whole model was searched, with {leader.name}.")
            if races and self.savings.is_overdrawn:  # The next look is with another set.
                self._race = self._race.after_failure(seconds)
            elif races and solver.budget.remaining > Tuning.trial_margin * seconds:
                self._try_rival(start, seconds)
            return run
        if run.status == "unknown":
            self.savings = savings.charged(self._spent)
            self._notes.append("The learned options ran too long, and gave way to HiGHS's own.")
        began, again = solver.seconds, self.plain()
        # A day on which HiGHS's own options need as long says nothing against the leader.
        if races and run.status == "unknown" and solver.seconds - began < seconds:
            self._race = self._race.after_failure(seconds)
        return replace(again, bound=max(run.bound, again.bound))

    def raise_bound(self, bound: float) -> None:
        """Prove the best solution again, to the narrower gap that reaches this bound."""
        solver = self._solver
        gap = 0.99 * relative_gap(bound, solver.cost)
        narrower = self.leader._replace(settings={**self.leader.settings, "mip_rel_gap": gap})
        run, _ = self._search(narrower, solver.best, self.savings.scale)
        solver.bound = max(solver.bound, run.bound)

    @property
    def _spent(self) -> float:
        return self._solver.seconds - self.uncharged

    def _try_rival(self, start: Floats | Basis | None, seconds: float) -> None:
        """Only from what has been saved, and only until the rival has lost."""
        rival, savings = self._race.rival, self.savings
        saved = savings.balance - savings.learned_proofs * self.uncharged
        if rival is None or saved < Tuning.trial_margin * seconds:
            return
        run, spent = self._search(rival, start, Tuning.trial_time * seconds)
        if self._solver.budget.expired:
            return
        self._notes.append(f"The proof was repeated on trial, with {rival.name}.")
        rated = (
            spent if run.status == "optimal" else max(spent, Tuning.unfinished_penalty * seconds)
        )
        self._race = self._race.after_trial(rival, rated, seconds)
        self.savings = savings.charged(spent)

    def _search(
        self, parameters: ParameterSet, start: Floats | Basis | None, seconds: float
    ) -> tuple[Run, float]:
        solver, began = self._solver, self._solver.seconds
        settings = {**parameters.settings, "mip_max_nodes": self.savings.node_limit}
        share = Tuning.startless_share if start is None else 1.0
        return solver.search(settings, start, share=share, seconds=seconds), solver.seconds - began
