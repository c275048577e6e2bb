"""The stored cases, with a view in RAM that follows the file as other processes write to it."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from wellworn.core.errors import StoreError
from wellworn.core.options import Options
from wellworn.core.problem import NOTHING, Description, Experience, Use
from wellworn.inference.calibration import Calibration
from wellworn.memory.answer import Answer, merged
from wellworn.memory.corrections import corrected_keys
from wellworn.memory.days import Now
from wellworn.memory.features import FeatureIndex
from wellworn.memory.handing_in import handed_in
from wellworn.memory.inbox_entries import as_entry, from_entry
from wellworn.memory.key_retrieval import WorkingSet
from wellworn.memory.recall import recall
from wellworn.memory.store.file import BRIEF_SECONDS, BUSY_SECONDS, BusyError, Store
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.inbox import Inbox
from wellworn.memory.store.packing import MALFORMED
from wellworn.memory.store.records import Record
from wellworn.memory.store.tables import Tables
from wellworn.memory.store.upgrading import upgraded
from wellworn.memory.times import Timekeeper
from wellworn.memory.uses import first_log


class CaseBase:
    """All but `retain`, `retain_all` and `close` must be called inside `opened`."""

    def __init__(self, path: Path | None, read_only: bool = False) -> None:
        self.store, self.path = Store.open(path, read_only), path and path.resolve()
        self.lock = threading.Lock()
        self.working = WorkingSet(self.tables)
        self._features = FeatureIndex(self.working)
        self.timekeeper = Timekeeper()
        self.write_seconds = 0.0
        """What the latest write took, once it had the lock."""
        self._inbox = self.path and Inbox(self.path, read_only)
        self._edits: tuple[int, int] | None = None
        if read_only:
            self._become_reader()

    @property
    def tables(self) -> Tables:
        return self.store.tables

    @contextmanager
    def opened(self, *, write: bool = False, timeout: float = BUSY_SECONDS) -> Iterator[None]:
        """One transaction, with the view up to date and other threads kept out."""
        with self.lock:
            if not write:
                self._try_to_empty_inbox(0)
            with self._transaction(write, timeout):
                yield

    def retain(
        self,
        problem: Fingerprint,
        answer: Answer,
        basis: Callable[[], Experience],
        timeout: float = BRIEF_SECONDS,
    ) -> None:
        """Put an answer on the disk: in the file, or in the inbox if the file stays locked."""
        try:
            with self.opened(write=True, timeout=0 if self._waiting() else timeout):
                started = time.perf_counter()
                self._add(problem, answer, basis(), Now.read())
            self.write_seconds = time.perf_counter() - started
        except BusyError:
            assert self._inbox
            self._inbox.put(as_entry(problem.description, answer))

    def retain_all(self, answers: Sequence[tuple[Fingerprint, Answer]]) -> None:
        """The same for many, with one wait for the disk."""
        try:
            with self.opened(write=True, timeout=0 if self._waiting() else BRIEF_SECONDS):
                for problem, answer in answers:
                    self._add(problem, answer, self.retrieve(problem), Now.read())
        except BusyError:
            assert self._inbox
            for problem, answer in answers:
                self._inbox.put(as_entry(problem.description, answer))

    def close(self) -> None:
        with self.lock:
            self._try_to_empty_inbox(BRIEF_SECONDS)
            if self.timekeeper.unsaved and self._inbox:
                self.timekeeper.is_wanted = True
                with suppress(StoreError), self._transaction(True, 0):
                    pass
            self.store.close()

    def retrieve(self, problem: Fingerprint, now: Now | None = None) -> Experience:
        description, found = problem.description, recall(self.working, problem, now or Now.read())
        return self._features.retrieve(description, found) if description.by_features else found

    def with_choice(
        self, description: Description, found: Experience, options: Options
    ) -> Experience:
        """The experience with the predictor that its series has chosen, if it has several."""
        if not description.has_predictors or found.series is None:
            return found
        tolerance = max(options.tolerance, options.gap or 0)  # A proof shows nothing finer.
        predictor, chooses = self.tables.series.choice(found.series, tolerance)
        return replace(found, predictor=predictor, chooses=chooses)

    def calibration(self, found: Experience, options: Options) -> Calibration | None:
        """What the series' evidence supports, if a confidence was asked for."""
        if options.confidence is None:
            return None
        asked = options.confidence, options.tolerance, found.predictor
        return self.tables.series.calibration(found.series, *asked)

    def keep(
        self, problem: Fingerprint, answer: Answer, basis: Experience, step: int = 1
    ) -> Record:
        """Store an answer and what was learned from it, `step` ids after the newest case."""
        description, id = problem.description, self.working.last + step
        ids = self.tables.names.write(description.keys)
        earlier = self.working.same(problem.digest, description)
        record = Record(
            id=id,
            series=basis.series or id,
            created=answer.created or time.time(),
            cost=answer.cost + 0.0,  # SQLite reads minus zero back as zero.
            seconds=answer.seconds,
            helped=answer.helped,
            refined=0,
            maximize=bool(description.maximize),
            habit_given=answer.habit_given,
            proved=answer.proved,
            audited=answer.audited,
            kind=description.kind,
            label=str(description.label).encode(errors="replace").decode(),
            origin=answer.origin,
            digest=problem.digest,
            key_ids=np.array(ids, "<i4").tobytes(),
            problem=earlier[0].problem if earlier else self.tables.parts.write(problem, ids),
            answer=answer.packed(description),
            version=description.version,
        )
        if earlier:
            record = merged(*earlier, record, record.case(len(self.tables.names)), description)
        if (replaced := self.working.find(problem.digest)) is not None:
            self.tables.cases.delete(replaced, record.digest)
        self.tables.cases.write(record)
        self.working.add(id, record.digest, record.kind, record.key_ids, record.habit_given)
        self.working.cache(record, description)
        self.working.archive_oldest()
        self._features.note(record)
        if answer.model_state is not None:
            self.tables.series.learn(record.series, answer.model_state, basis.model_state)
        if answer.evidence is not None and not earlier:  # Another writer may have been quicker.
            self.tables.series.add_evidence(record.series, answer.evidence)
        return record

    def _add(self, problem: Fingerprint, answer: Answer, basis: Experience, now: Now) -> None:
        """Keep a new answer, with its entry in the log of uses if its family learns habits."""
        description, is_accepted = problem.description, False
        self.timekeeper.keep(self.tables, answer.reports, now)
        answer = replace(answer, reports=()) if answer.reports else answer
        if description.recall_given:
            if answer.habit_given:
                basis, is_accepted = handed_in(self.tables, description, answer, basis, now)
            if answer.proposed is not None:
                ours = replace(answer, habit=answer.proposed, habit_given=False, proposed=None)
                self._add(problem, ours, basis, now)
            created = answer.created or time.time()
            corrected = corrected_keys(description, basis.corrections)
            times = NOTHING if answer.times is None else answer.times
            facts = answer.habit_given, 0, created, basis.day, is_accepted, corrected, times
            log = first_log(Use(answer.habit, *facts))
            answer = replace(answer, features={**answer.features, **log}, created=created)
        self.keep(problem, answer, basis)

    def drop_caches(self) -> None:
        """Needed after edits in place, and after keeping cases that no family has checked."""
        self.working.clear_cache()
        self._features = FeatureIndex(self.working)
        self.tables.series.clear_cache()

    def _become_reader(self) -> None:
        """Refuse every write. Cases that wait in the inbox are read through a private copy."""
        if self._waiting():
            with closing(self.store) as shared:
                self.store = shared.snapshot()
            self._try_to_empty_inbox(0)
        self._inbox = None
        self.store.refuse_writes()

    @contextmanager
    def _transaction(self, write: bool, timeout: float) -> Iterator[None]:
        """A write begins with the cases of the inbox, so that all stay in order."""
        with self.store.transaction(write=write, timeout=timeout):
            if self.tables.has_changed():
                self._catch_up()
            taken = list(filter(self._take, self._waiting())) if write else []
            yield
            if write:
                self.timekeeper.save(self.tables)
        if self._inbox:
            self._inbox.remove(taken)

    def _catch_up(self) -> None:
        before, self._edits = self._edits, self.tables.edits()
        if before and before[0] != self._edits[0]:
            self.store.reset()
        if self.working.tables is not self.tables:
            self.working = WorkingSet(self.tables)
            before = None
        if before != self._edits:
            self.drop_caches()
        self.tables.names.catch_up()
        self._features.invalidate(self.working.catch_up())
        self.tables.series.clear_cache()

    def _waiting(self) -> list[Path]:
        return self._inbox.files() if self._inbox else []

    def _try_to_empty_inbox(self, timeout: float) -> None:
        if self._waiting():
            with suppress(StoreError), self._transaction(True, timeout):
                pass

    def _take(self, file: Path) -> bool:
        """Whether this file of the inbox is dealt with."""
        assert self._inbox
        try:
            if (entry := self._inbox.read(file)) is None:
                return False
            description, answer, now = from_entry(entry)
        except MALFORMED:
            self.tables.report_damage(str(file))
            return True
        description, (solution, habit) = upgraded(description, answer.solution, answer.habit)
        problem = Fingerprint(description)
        answer = replace(answer, solution=solution, habit=habit)
        self._add(problem, answer, self.retrieve(problem, now), now)
        self.drop_caches()
        return True
