"""All tables of one database, with what has been read of them so far."""

from wellworn.core.problem import Description
from wellworn.memory.store.archive import Archive
from wellworn.memory.store.corrections import CorrectionRecords
from wellworn.memory.store.database import Database
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.names import Names
from wellworn.memory.store.packing import MALFORMED
from wellworn.memory.store.parts import Parts
from wellworn.memory.store.records import Cases, Record
from wellworn.memory.store.series import SeriesRecords
from wellworn.memory.store.stamps import StampRecords
from wellworn.memory.store.templates import Templates
from wellworn.memory.store.user_answers import UserAnswerRecords


class Tables:
    """Use it inside a transaction, and drop it if that is rolled back."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.name, self.report_damage = database.name, database.report_damage
        self.templates = Templates(database)
        self.cases = Cases(database, self.templates)
        self.names = Names(database)
        self.parts = Parts(database, self.templates)
        self.series = SeriesRecords(database)
        self.archive = Archive(database)
        self.answers = UserAnswerRecords(database)
        self.corrections = CorrectionRecords(database)
        self.stamps = StampRecords(database)
        self._data_version: int | None = None

    def has_changed(self) -> bool:
        """Since the last call, by another connection or by an announced edit."""
        before, self._data_version = self._data_version, self.database.value("PRAGMA data_version")
        return before != self._data_version

    def edits(self) -> tuple[int, int]:
        """The counts of removals and of revisions."""
        return self.database.rows("SELECT total(removals), total(revisions) FROM edits")[0]

    def announce(self, *, removal: bool) -> None:
        """Tell every reader, this one too, that rows were removed or were revised in place."""
        column = "removals" if removal else "revisions"
        self.database.rows(f"UPDATE edits SET {column} = {column} + 1")
        self._data_version = None

    def fresh_parts(self) -> tuple[Parts, int]:
        """A writer that builds on none of the patches so far, and the last of those."""
        last = self.database.value("SELECT ifnull(max(id), 0) FROM patches")
        return Parts(self.database, self.templates, after=last), last

    def problem(self, record: Record) -> Fingerprint | None:
        """A case's problem as it was described, or None if that is damaged."""
        try:
            case = record.case(len(self.names))
            ids = case.key_ids.tolist()
            description = Description(
                record.kind,
                list(map(self.names.texts.__getitem__, ids)),
                self.parts.read(record.kind, record.problem, ids),
                case.features,
                label=record.label,
                maximize=bool(record.maximize),
                version=record.version,
            )
            if (problem := Fingerprint(description)).digest == record.digest:
                return problem
        except MALFORMED:
            pass
        self.report_damage(f"the problem of case {record.id}")
        return None
