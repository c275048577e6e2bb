"""Case-base maintenance in idle time: stored cases are solved again, or audited in full."""

import math
import random
import warnings
from collections import defaultdict
from dataclasses import dataclass, replace

from wellworn.core.budget import Budget
from wellworn.core.errors import InputError, StoreError
from wellworn.core.options import Options
from wellworn.core.problem import Experience, relative_gap
from wellworn.memory.answer import Answer, merged
from wellworn.memory.casebase import CaseBase
from wellworn.memory.focus import Focus
from wellworn.memory.restoring import Restored, restore
from wellworn.memory.steps import Query, Revision, reuse, revise
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.records import Record
from wellworn.memory.store.series import EVIDENCE_USED

RECENT_CASES = 1024
FORECAST_CASES = 16
"""The next problems are taken to be like so many of the newest."""
FIRST_SECONDS_PER_KEY, MIN_SECONDS = 1e-4, 0.01
MAX_DOUBLINGS = 40
AUDIT_SHARE_OF_TIME, FORECAST_SHARE_OF_TIME = 1 / 3, 0.1
AUDIT_CONFIDENCE = 0.9
"""Its value does not matter: a family reports evidence only if a confidence is set."""


@dataclass
class Refinement:
    """What one call of `Memory.refine` did."""

    searches: int = 0
    improved: int = 0
    saving: float = 0.0
    """The sum of the improvements, each as a share of its case's cost."""
    audits: int = 0
    skipped: int = 0
    """Cases that cannot be rebuilt, such as those with functions of the user's own."""
    interrupted: bool = False
    failed: bool = False
    """It ended early, with a warning, as the file could not be written."""


class Refiner:
    """Each step is one write in place, which changes neither a case's age nor its habit."""

    def __init__(self, cases: CaseBase, options: Options) -> None:
        if options.seconds is None:
            raise InputError("refine needs a number of seconds")
        self._cases, self._options = cases, options
        self._budget, self._report = options.budget(), Refinement()
        self._unusable: set[int] = set()

    def run(self) -> Refinement:
        try:
            with self._budget.interruptible():
                self._refine()
        except StoreError as error:
            warnings.warn(
                f"refining ended, and its last step was not stored: {error}", stacklevel=3
            )
            self._report.failed = True
        self._report.skipped = len(self._unusable)
        self._report.interrupted = self._budget.is_interrupted
        return self._report

    def _refine(self) -> None:
        with self._cases.opened():
            recent = self._cases.tables.cases.newest(RECENT_CASES)
        unproved = {id: refined for id, proved, _, refined in recent if not proved}
        unaudited = [id for id, _, audited, _ in recent[:EVIDENCE_USED] if not audited]
        # In random order, for evidence must not be chosen by how a solve went.
        random.Random(self._options.seed).shuffle(unaudited)
        self._audit(unaudited, self._budget.part(AUDIT_SHARE_OF_TIME))
        if unproved:
            self._improve(unproved, self._demand([row[0] for row in recent[:FORECAST_CASES]]))
        self._audit(unaudited, self._budget)

    def _demand(self, newest: list[int]) -> dict[int, float]:
        """How much each case will be used, if the next problems are like the newest."""
        demand: dict[int, float] = defaultdict(float)
        budget = self._budget.part(FORECAST_SHARE_OF_TIME)
        for id in newest:
            if budget.remaining and (stored := self._restore(id)):
                experience = self._retrieve(stored)
                for rank, case in enumerate(experience.cases):
                    demand[case.id] += experience.overlaps[rank] / math.sqrt(1 + rank)
        return demand

    def _improve(self, tries: dict[int, int], demand: dict[int, float]) -> None:
        """Each further try at a case gets twice the time, and is half as urgent."""
        while tries and self._budget.remaining > MIN_SECONDS:
            id = max(tries, key=lambda id: (demand[id] + 0.1) / 2 ** min(tries[id], MAX_DOUBLINGS))
            if not (stored := self._restore(id)):
                del tries[id]
                continue
            first = FIRST_SECONDS_PER_KEY * len(stored.fingerprint.description.keys)
            seconds = max(first, stored.record.seconds, MIN_SECONDS)
            seconds *= 2 ** min(tries[id], MAX_DOUBLINGS)
            tries[id] += 1
            revision = self._search(stored, self._retrieve(stored), seconds, is_audit=False)
            self._retain(stored, revision, None)
            if revision.outcome.status == "optimal":
                del tries[id]

    def _audit(self, waiting: list[int], budget: Budget) -> None:
        while waiting and budget.remaining > MIN_SECONDS:
            if stored := self._restore(waiting.pop()):
                earlier = _as_before(self._retrieve(stored), stored.record)
                revision = self._search(stored, earlier, budget.remaining, is_audit=True)
                counts = budget.remaining > MIN_SECONDS and not revision.outcome.interrupted
                self._retain(stored, revision, earlier if counts else None)

    def _restore(self, id: int) -> Restored | None:
        with self._cases.opened():
            stored = restore(self._cases, id)
        if stored is None:
            self._unusable.add(id)
        return stored

    def _retrieve(self, stored: Restored) -> Experience:
        with self._cases.opened():
            found = self._cases.retrieve(stored.fingerprint)
            return self._cases.with_choice(stored.fingerprint.description, found, self._options)

    def _search(
        self, stored: Restored, experience: Experience, seconds: float, *, is_audit: bool
    ) -> Revision:
        record, problem, _ = stored
        seed = random.Random(f"{self._options.seed} {record.id} {record.refined}").getrandbits(31)
        options = Options(
            seconds=min(seconds, self._budget.remaining),
            seed=seed,
            confidence=AUDIT_CONFIDENCE if is_audit else None,
            threads=self._options.threads,
            stop=self._options.stop,
        )
        focus = Focus(wants_evidence=is_audit)
        query = Query(problem, focus.applied(experience), focus, write_seconds=0)
        return revise(query, reuse(query, options), options)

    def _retain(self, stored: Restored, revision: Revision, audit: Experience | None) -> None:
        """`audit` is what a finished audit was given to see."""
        cases, answer, problem = self._cases, revision.answer, stored.fingerprint
        self._report.searches += 1
        if answer is not None:
            with cases.opened(write=True):
                # Another process may have replaced or forgotten the case meanwhile.
                if same := cases.working.same(problem.digest, problem.description):
                    record, _ = same
                    if audit and not record.audited:
                        self._learn(record.series, answer, audit)
                    self._rewrite(record, answer, problem, audited=audit is not None)

    def _learn(self, series: int, answer: Answer, basis: Experience) -> None:
        if answer.model_state is not None and series == basis.series:
            self._cases.tables.series.learn(series, answer.model_state, basis.model_state)
        if answer.evidence is not None:
            self._cases.tables.series.add_evidence(series, answer.evidence)
            self._report.audits += 1

    def _rewrite(self, record: Record, answer: Answer, problem: Fingerprint, audited: bool) -> None:
        names = len(self._cases.tables.names)
        old = record.case(names)
        later = record._replace(
            cost=answer.cost + 0.0,
            origin=answer.origin,
            answer=replace(answer, habit=old.habit).packed(problem.description),
            proved=answer.proved,
            audited=audited,
        )
        revised = merged(record, old, later, later.case(names), problem.description)
        self._cases.tables.cases.write(revised._replace(refined=record.refined + (not audited)))
        self._cases.tables.announce(removal=False)
        if (gain := relative_gap(revised.cost, record.cost)) > 1e-12:
            self._report.improved += 1
            self._report.saving += gain


def _as_before(experience: Experience, record: Record) -> Experience:
    """Without the case itself, and without the later ones, which may have copied from it."""
    kept = [i for i, case in enumerate(experience.cases) if case.id < record.id]
    cases, overlaps = [experience.cases[i] for i in kept], [experience.overlaps[i] for i in kept]
    return replace(experience, cases=cases, overlaps=overlaps, same=None)
