"""The search of the whole model, with the options that its series has learned and a way out."""

from collections.abc import Callable
from dataclasses import replace

from wellworn.core.problem import Arrays
from wellworn.milp.highs import Run
from wellworn.milp.parameters import DEFAULTS, Ledger, ParameterSet, Race
from wellworn.milp.program import Floats
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning


class Prover:
    """`dive` searches the predicted box, and returns the best solution so far."""

    def __init__(self, solver: Solver, state: Arrays, dive: Callable[[], Floats | None]) -> None:
        self._solver, self._dive = solver, dive
        self._race, self._ledger = Race.of(state), Ledger.of(state)
        self.notes: list[str] = []

    def saved(self) -> Arrays:
        return {**self._race.saved(), **self._ledger.saved()}

    def plain(self, start: Floats | None = None) -> Run:
        """With HiGHS's own options."""
        run, work = self._search(DEFAULTS, start)
        if run.status == "optimal":
            self._ledger = self._ledger.after_defaults(work)
            self.notes.append(f"The whole model was searched, with {DEFAULTS.name}.")
        return run

    def learned(self, start: Floats | None) -> Run:
        """HiGHS's own options get no start, as one sets off restart after restart."""
        solver, leader = self._solver, self._race.leader
        if not self._ledger.is_solvent:
            return self.plain()
        began = solver.options.elapsed
        run, work = self._search(leader, start, self._ledger.node_limit, Tuning.learned_share)
        if solver.budget.is_interrupted:
            return run
        if run.status == "optimal":
            self._ledger = self._ledger.after_learned(work, run.nodes)
            self.notes.append(f"The whole model was searched, with {leader.name}.")
            if solver.budget.remaining > Tuning.trial_margin * (solver.options.elapsed - began):
                self._try_rival(start, run, work)
            return run
        if run.status == "unknown":
            self._race, self._ledger = self._race.after_failure(work), self._ledger.charged(work)
            self.notes.append("The learned options did not finish in their time, and gave way.")
        again = self.plain()
        return replace(again, bound=max(run.bound, again.bound))

    def _try_rival(self, start: Floats | None, proof: Run, work: float) -> None:
        """Only on a day that went well, and only if the savings so far cover it."""
        rival, ledger = self._race.rival, self._ledger
        if rival is None or work > ledger.baseline or ledger.savings < Tuning.trial_margin * work:
            return
        nodes = min(Tuning.trial_nodes + 2 * proof.nodes, ledger.node_limit)
        run, spent = self._search(rival, start, nodes)
        if self._solver.budget.expired:
            return
        self.notes.append(f"The proof was repeated on trial, with {rival.name}.")
        rated = spent if run.status == "optimal" else max(spent, Tuning.unfinished_penalty * work)
        self._race, self._ledger = self._race.after_trial(rival, rated, work), ledger.charged(spent)

    def _search(
        self, parameters: ParameterSet, start: Floats | None, nodes: int = 0, share: float = 1.0
    ) -> tuple[Run, float]:
        """The run, and its work with that of the dive."""
        solver, before = self._solver, self._solver.work
        if parameters.dives:
            start = self._dive()
        dived = solver.work
        limit = {"mip_max_nodes": nodes} if nodes else {}
        run = solver.search({**parameters.settings, **limit}, start, share=share)
        return run, dived - before + parameters.effort * (solver.work - dived)
