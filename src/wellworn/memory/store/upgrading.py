"""Bringing a database to this release's format, and its cases to their families' versions."""

from dataclasses import replace

from wellworn.core.families import FAMILIES, upgrade_from
from wellworn.core.problem import Array, Description
from wellworn.memory.store.database import Database
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.packing import pack, unpack
from wellworn.memory.store.parts import Parts
from wellworn.memory.store.records import Cases, Record
from wellworn.memory.store.schema import FORMAT, format_of, migrate
from wellworn.memory.store.tables import Tables


def upgrade(database: Database, timeout: float) -> None:
    """All of it or nothing. A database that is up to date is only read."""
    with database.transaction(write=False):
        if format_of(database) == FORMAT and not _outdated(Tables(database).cases):
            return
    with database.transaction(write=True, timeout=timeout):
        had_edits = 0 < format_of(database) < 3
        migrate(database)
        tables = Tables(database)
        if had_edits:
            from wellworn.memory.old_edits import note_old_edits

            tables.names.catch_up()
            note_old_edits(tables)
        if not (outdated := _outdated(tables.cases)):
            return
        tables.names.catch_up()
        fresh, _ = tables.fresh_parts()
        for id in outdated:
            if (record := tables.cases.find(id)) and (problem := tables.problem(record)):
                tables.cases.write(_upgraded_record(record, problem, len(tables.names), fresh))
        tables.archive.rewrite()
        tables.announce(removal=True)


def upgraded(description: Description, *solutions: Array) -> tuple[Description, list[Array]]:
    """A problem and solutions to it, in the latest version of their family's description."""
    while step := upgrade_from(description.kind, description.version):
        solutions = tuple(step.solution(description, solution) for solution in solutions)
        arrays = step.arrays(description)
        description = replace(description, arrays=arrays, version=description.version + 1)
    return description, list(solutions)


def _outdated(cases: Cases) -> list[int]:
    return sorted(
        id
        for kind, family in FAMILIES.items()
        for version in range(1, family.version)
        for id in cases.ids_of_version(kind, version)
        if upgrade_from(kind, version)
    )


def _upgraded_record(record: Record, old: Fingerprint, names: int, parts: Parts) -> Record:
    case = record.case(names)
    description, (solution, habit) = upgraded(old.description, case.solution, case.habit)
    new, ids = Fingerprint(description), case.key_ids.tolist()
    stored = {entry[0].partition(":")[2]: entry for entry in unpack(record.problem).items()}
    listing = dict(
        stored[name] if digest == old.digests.get(name) else parts.write_array(new, name, ids)
        for name, digest in new.digests.items()
    )
    habits = {} if case.habit is case.solution else {"/habit": habit}
    return record._replace(
        version=description.version,
        digest=new.digest,
        problem=pack(listing),
        answer=pack({"/solution": solution, **case.features, **habits}),
    )
