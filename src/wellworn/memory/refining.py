"""Idle time, spent on better stored solutions and on the evidence behind a confidence."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from wellworn.errors import InputError
from wellworn.memory.answer import Answer, Fingerprint, merged
from wellworn.memory.attempt import Attempt, Finding
from wellworn.memory.casebase import CaseBase
from wellworn.memory.focus import Focus
from wellworn.memory.packing import MALFORMED
from wellworn.memory.records import Record, records
from wellworn.memory.series import EVIDENCE_USED
from wellworn.options import Options
from wellworn.problem import RESTORERS, Experience, Problem, relative_gap

RECENT_CASES, FORESEEN_CASES = 1024, 16
FIRST_SECONDS_PER_KEY, FEWEST_SECONDS = 1e-4, 0.01
AUDIT_SHARE = 1 / 3
AUDIT_CONFIDENCE = 0.9
"""Any will do. Asking for one is what makes a family report its evidence."""


@dataclass
class Refinement:
    searches: int = 0
    improved: int = 0
    saving: float = 0.0
    """The sum of the improvements, each as a share of its case's cost."""
    audits: int = 0
    skipped: int = 0
    """Cases that cannot be rebuilt, such as those with functions of the user's own."""
    interrupted: bool = False


def restored(cases: CaseBase, record: Record) -> tuple[Problem[Any], Fingerprint] | None:
    """The case's problem, if its family can rebuild exactly that."""
    if record.kind not in RESTORERS or not (description := cases.stored_problem(record)):
        return None
    try:
        problem = RESTORERS[record.kind](description)
    except MALFORMED:
        return None
    fingerprint = Fingerprint(problem.describe())
    return (problem, fingerprint) if fingerprint.digest == record.digest else None


def stored_problems(cases: CaseBase, last: int | None) -> Iterator[Problem[Any]]:
    with cases.opened():
        query = "SELECT id FROM cases ORDER BY id DESC LIMIT ?"
        ids = cases.store.rows(query, -1 if last is None else last)
    for (id,) in reversed(ids):
        with cases.opened():
            found = [restored(cases, record) for record in _record(cases, id)]
        yield from (problem for problem, _ in filter(None, found))


class Refiner:
    """Each step is one write in place, which changes neither a case's age nor its habit."""

    def __init__(self, cases: CaseBase, options: Options) -> None:
        if options.seconds is None:
            raise InputError("refine needs a number of seconds")
        self._cases, self._options = cases, options
        self._report = Refinement()
        self._unusable: set[int] = set()

    def run(self) -> Refinement:
        try:
            query = "SELECT id, proved, audited, refined FROM cases ORDER BY id DESC LIMIT ?"
            with self._cases.opened():
                recent = self._cases.store.rows(query, RECENT_CASES)
            unproved = {id: refined for id, proved, _, refined in recent if not proved}
            unaudited = [id for id, _, audited, _ in recent[:EVIDENCE_USED] if not audited]
            # The order is by lot, for evidence must not be chosen by how a solve went.
            random.Random(self._options.seed).shuffle(unaudited)
            self._audit(unaudited, self._options.remaining * AUDIT_SHARE)
            if unproved:
                self._improve(unproved, self._demand([row[0] for row in recent[:FORESEEN_CASES]]))
            self._audit(unaudited, self._options.remaining)
        except KeyboardInterrupt:
            self._report.interrupted = True
        self._report.skipped = len(self._unusable)
        return self._report

    def _demand(self, newest: list[int]) -> dict[int, float]:
        """How much each case will be used, if the next problems are like the newest."""
        demand: dict[int, float] = defaultdict(float)
        deadline = self._options.remaining * 0.9
        for id in newest:
            if self._options.remaining > deadline and (found := self._open(id)):
                experience = found[-1]
                for rank, case in enumerate(experience.cases):
                    demand[case.id] += experience.overlaps[rank] / math.sqrt(1 + rank)
        return demand

    def _improve(self, tries: dict[int, int], demand: dict[int, float]) -> None:
        """Each further try at a case gets twice the time, and is half as urgent."""
        while tries and self._options.remaining > FEWEST_SECONDS:
            id = max(tries, key=lambda id: (demand[id] + 0.1) / 2 ** min(tries[id], 40))
            if not (found := self._open(id)):
                del tries[id]
                continue
            record, problem, fingerprint, experience = found
            first = FIRST_SECONDS_PER_KEY * len(fingerprint.description.keys)
            seconds = max(first, record.seconds, FEWEST_SECONDS) * 2 ** min(tries[id], 40)
            attempt = Attempt(problem, experience, Focus(), fingerprint.write_seconds)
            tries[id] += 1
            finding = self._search(attempt, record, seconds, None)
            self._revise(record, fingerprint, finding, None)
            if finding.outcome.status == "optimal":
                del tries[id]

    def _audit(self, waiting: list[int], seconds: float) -> None:
        end = self._options.remaining - seconds
        while waiting and (left := self._options.remaining - end) > FEWEST_SECONDS:
            if not (found := self._open(waiting.pop())):
                continue
            record, problem, fingerprint, experience = found
            focus = Focus(wants_evidence=True)
            earlier = focus.applied(_as_before(experience, record))
            attempt = Attempt(problem, earlier, focus, fingerprint.write_seconds)
            finding = self._search(attempt, record, left, AUDIT_CONFIDENCE)
            in_time = self._options.remaining - end > FEWEST_SECONDS
            self._revise(record, fingerprint, finding, earlier if in_time else None)

    def _open(self, id: int) -> tuple[Record, Problem[Any], Fingerprint, Experience] | None:
        with self._cases.opened():
            for record in _record(self._cases, id):
                if found := restored(self._cases, record):
                    return record, *found, self._cases.recall(found[1])
        self._unusable.add(id)
        return None

    def _search(
        self, attempt: Attempt, record: Record, seconds: float, confidence: float | None
    ) -> Finding:
        seed = random.Random(f"{self._options.seed} {record.id} {record.refined}").getrandbits(31)
        seconds = max(min(seconds, self._options.remaining), 0)
        return attempt.run(
            Options(seconds, seed, confidence=confidence, threads=self._options.threads)
        )

    def _revise(
        self, record: Record, problem: Fingerprint, finding: Finding, audit: Experience | None
    ) -> None:
        cases, answer = self._cases, finding.answer
        self._report.searches += 1
        if answer is not None:
            with cases.opened(write=True):
                # Another process may have replaced or forgotten the case meanwhile.
                if same := cases.working.same(record.digest, problem.description):
                    counts = audit is not None and not finding.outcome.interrupted
                    if audit and counts and not same[0].audited:
                        self._learn(same[0].series, answer, audit)
                    self._rewrite(same[0], answer, problem, counts)
        if finding.outcome.interrupted:
            raise KeyboardInterrupt

    def _learn(self, series: int, answer: Answer, basis: Experience) -> None:
        if answer.lessons is not None and series == basis.series:
            self._cases.series.learn(series, answer.lessons, basis.lessons)
        if answer.evidence is not None:
            self._cases.series.add_evidence(series, answer.evidence)
            self._report.audits += 1

    def _rewrite(self, record: Record, answer: Answer, problem: Fingerprint, audited: bool) -> None:
        names = len(self._cases.names)
        old = record.case(names)
        later = record._replace(
            cost=answer.cost + 0.0,
            origin=answer.origin,
            answer=replace(answer, habit=old.habit).packed(problem.description),
            proved=answer.proved,
            audited=audited,
        )
        revised = merged(record, old, later, later.case(names))
        revised._replace(refined=record.refined + (not audited)).write(self._cases.store)
        self._cases.announce(removal=False)
        if (gain := relative_gap(revised.cost, record.cost)) > 1e-12:
            self._report.improved += 1
            self._report.saving += gain


def _record(cases: CaseBase, id: int) -> list[Record]:
    return list(records(cases.store, "WHERE id = ?", id))


def _as_before(experience: Experience, record: Record) -> Experience:
    """Without the case itself, and without the later ones, which may have copied from it."""
    kept = [i for i, case in enumerate(experience.cases) if case.id < record.id]
    cases, overlaps = [experience.cases[i] for i in kept], [experience.overlaps[i] for i in kept]
    return replace(experience, cases=cases, overlaps=overlaps, same=None)
