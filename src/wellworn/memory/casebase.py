"""The stored cases, with a view in RAM that follows the file as other processes write to it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wellworn.inference.calibration import Calibration
from wellworn.memory.answer import Answer, Fingerprint, merged
from wellworn.memory.names import Names
from wellworn.memory.packing import MALFORMED
from wellworn.memory.parts import Parts
from wellworn.memory.records import Record, key_ids
from wellworn.memory.series import SeriesRecords
from wellworn.memory.store import Store
from wellworn.memory.working import WorkingSet
from wellworn.options import Options
from wellworn.problem import Description, Experience


class CaseBase:
    """Every other method must be called inside `opened`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.lock = threading.Lock()
        self._version: int | None = None
        self._reset()

    @contextmanager
    def opened(self, *, write: bool = False) -> Iterator[None]:
        """One transaction, with the view up to date and other threads kept out."""
        with self.lock:
            try:
                with self.store.transaction(write=write):
                    if (version := self.store.value("PRAGMA data_version")) != self._version:
                        self._catch_up()
                        self._version = version
                    yield
            except BaseException:
                self._reset()  # The file rolled back, and the view may be ahead of it.
                raise

    def announce(self, *, removal: bool) -> None:
        """Tell every view, this one too, that rows were removed or were revised in place."""
        column = "removals" if removal else "revisions"
        self.store.rows(f"UPDATE edits SET {column} = {column} + 1")
        self._version = None

    def recall(self, problem: Fingerprint) -> Experience:
        description = problem.description
        cases, overlaps, places = self.working.neighbours(description)
        series = cases[0].series if cases and overlaps[0] >= description.kinship else None
        same = self.working.same(problem.digest, description)
        return Experience(
            cases,
            overlaps,
            same and same[1],
            series,
            self.series.lessons(series),
            digest=problem.digest,
            key_names=self.names.texts,
            key_places=places,
        )

    def calibration(self, series: int | None, options: Options) -> Calibration | None:
        """What the series' evidence supports, if a confidence was asked for."""
        if options.confidence is None:
            return None
        return self.series.calibration(series, options.confidence, options.tolerance)

    def keep(self, problem: Fingerprint, answer: Answer, recalled: Experience) -> Record:
        """Store an answer and what was learned from it."""
        description, id = problem.description, self.working.last + 1
        ids = self.names.write(description.keys)
        earlier = self.working.same(problem.digest, description)
        record = Record(
            id=id,
            series=recalled.series or id,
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
            roster=np.array(ids, "<i4").tobytes(),
            problem=earlier[0].problem if earlier else self.parts.write(problem, ids),
            answer=answer.packed(description),
        )
        if earlier:
            record = merged(*earlier, record, record.case(len(self.names)))
        if (replaced := self.working.find(problem.digest)) is not None:
            self.store.rows(
                "DELETE FROM cases WHERE id = ? AND digest = ?", replaced, record.digest
            )
        record.write(self.store)
        self.working.add(id, record.digest, record.kind, record.roster)
        self.working.hold(record, description)
        self.working.make_room()
        if answer.lessons is not None:
            self.series.learn(record.series, answer.lessons, recalled.lessons)
        if answer.evidence is not None and not earlier:  # Another writer may have been quicker.
            self.series.add_evidence(record.series, answer.evidence)
        return record

    def stored_problem(self, record: Record) -> Description | None:
        """A case's problem as it was described, or None if that is damaged."""
        try:
            ids = key_ids(record.roster, len(self.names)).tolist()
            keys = list(map(self.names.texts.__getitem__, ids))
            arrays = self.parts.read(record.kind, record.problem, ids)
            description = Description(
                record.kind, keys, arrays, label=record.label, maximize=bool(record.maximize)
            )
            record.case(len(self.names))
            if Fingerprint(description).digest == record.digest:
                return description
        except MALFORMED:
            pass
        self.store.report_damage(f"the problem of case {record.id}")
        return None

    def _reset(self) -> None:
        self._version = None
        self._edits: tuple[int, int] | None = None
        self.names = Names(self.store)
        self.parts = Parts(self.store)
        self.series = SeriesRecords(self.store)
        self.working = WorkingSet(self.store, self.names)

    def _catch_up(self) -> None:
        [edits] = self.store.rows("SELECT total(removals), total(revisions) FROM edits")
        if self._edits and self._edits[0] != edits[0]:
            self._reset()
        elif self._edits != edits:
            self.working.clear_cache()
        self._edits = edits
        self.names.catch_up()
        self.working.catch_up()
        self.series.clear_cache()
