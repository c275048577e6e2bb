"""Export and import, as JSON Lines. docs/internals/memory-format.md describes them."""

import gzip
import json
import math
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, get_args

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.core.errors import InputError
from wellworn.core.problem import Array, Description, Experience, Origin
from wellworn.learning.stamps import Report
from wellworn.memory.answer import Answer
from wellworn.memory.casebase import CaseBase
from wellworn.memory.days import Now
from wellworn.memory.jsonlines import (
    EntryReader,
    evidence_as_entry,
    evidence_from_entry,
    number,
    write_entry,
)
from wellworn.memory.old_edits import note_old_edits
from wellworn.memory.store.corrections import as_entry, from_entry
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.memory.store.packing import MALFORMED
from wellworn.memory.store.records import LATEST_TIME
from wellworn.memory.store.schema import side_files
from wellworn.memory.store.tables import Tables
from wellworn.memory.store.upgrading import upgraded
from wellworn.memory.store.user_answers import UserAnswer
from wellworn.memory.uses import inferred_ids
from wellworn.tables.writing import refuse_inputs, replacing

HEADERS = [{"format": "wellworn export", "version": version} for version in (1, 2, 3, 4)]
FOOTER = {"end": True}
FACTS = {"habit_given": bool, "proved": bool, "audited": bool, "helped": int, "seconds": float}
ARRAY_ORDER = {
    "tour": "ends *",
    "fleet": "rules vehicles demand windows service * durations",
    "milp": "c objective values rows starts row_bounds bounds kinds *",
    "configuration": "catalogue *",
    "search": "features *",
}
"""The arrays' order, which an export of format 1 omits. The star stands for any other array."""


def export(cases: CaseBase, path: Path) -> int:
    if cases.path:
        refuse_inputs([path], [cases.path, *side_files(cases.path)])
    with cases.opened():
        copy = cases.store.snapshot()
    count = 0
    with (
        closing(copy),
        copy.transaction(write=False),
        _atomic_file(path) as target,
        _zipped(target, path, "wb") as file,
    ):
        for entry in _entries(copy.tables):
            write_entry(file, entry)
            count += "solution" in entry
    return count


@contextmanager
def _atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """A killed export must leave no hidden copy of people's names. Only Linux can see to that."""
    with replacing(path) as scratch:
        try:
            flags = os.O_TMPFILE | os.O_WRONLY
            descriptor = os.open(scratch.parent, flags, scratch.stat().st_mode)
        except (AttributeError, OSError):
            descriptor = None
        else:
            scratch.unlink()
        with open(scratch if descriptor is None else descriptor, "wb") as file:  # noqa: PTH123
            yield file
            if descriptor is not None:
                file.flush()
                os.fsync(descriptor)
                # Only when given a `src_dir_fd` does Python follow the link, as this needs.
                os.link(f"/proc/self/fd/{descriptor}", scratch, src_dir_fd=descriptor)


def load(cases: CaseBase, path: Path) -> int:
    try:
        with path.open("rb") as raw, _zipped(raw, path, "rb") as file, cases.opened(write=True):
            reader = EntryReader(file, lines_read=1)
            try:
                version, before = _version(file), cases.working.last
                count = _Importer(cases).take_all(_entries_in(file, reader, version))
                if version < 3:
                    note_old_edits(cases.tables, before)
                    cases.tables.announce(removal=False)
                return count
            except (*MALFORMED, AttributeError, EOFError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                message = f"{path}, line {reader.line}: {cause}. Nothing was imported."
                raise InputError(message) from None
    except OSError as error:
        raise InputError(f"{error.strerror or error}", at=path) from None


def _version(file: IO[bytes]) -> int:
    line = file.readline(1000)
    if b"wellworn" not in line or (header := json.loads(line)) not in HEADERS:
        raise ValueError("this is no export that this wellworn reads")
    return int(header["version"])


def _entries_in(file: IO[bytes], reader: EntryReader, version: int) -> Iterator[dict[str, Any]]:
    """Those after the header. Before version 3 cases have no ids, so a first pass infers them."""
    if version >= 3:
        return iter(reader.read, None)
    first = file.tell()
    ids = iter(inferred_ids(e["features"] for e in iter(reader.read, None) if "solution" in e))
    file.seek(first)
    reader.line = 1
    return ({**e, "id": next(ids)} if "solution" in e else e for e in iter(reader.read, None))


def _zipped(file: IO[bytes], path: Path, mode: str) -> Any:
    if path.suffix.lower() == ".gz":
        return gzip.GzipFile(path.name, mode, 1, file)
    return nullcontext(file)


def _entries(tables: Tables) -> Iterator[dict[str, Any]]:
    yield HEADERS[-1]
    tables.names.catch_up()
    series: dict[int, None] = {}
    for record in tables.cases:
        if not (problem := tables.problem(record)):
            continue
        description, case = problem.description, record.case(len(tables.names))
        series[record.series] = None
        yield {
            **{
                name: getattr(record, name) for name in ("id", "kind", "series", "label", "created")
            },
            **{name: cast(getattr(record, name)) for name, cast in FACTS.items()},
            "origin": record.origin,
            "cost": number(record.cost),
            "maximize": description.maximize,
            "keys": description.keys,
            "version": description.version,
            "order": list(description.arrays),
            "problem": description.arrays,
            "solution": case.solution,
            "habit": case.habit,
            "features": case.features,
        }
    for id in series:
        evidence = list(map(evidence_as_entry, tables.series.evidence(id)))
        yield {"series": id, "lessons": tables.series.model_state(id), "evidence": evidence}
    for answer in tables.answers.all():
        yield {"answer": answer.key, "json": answer.json, "created": answer.created}
    for correction in tables.corrections.all():
        yield {"correction": as_entry(correction)}
    for kind in tables.stamps.kinds():
        yield from (report.as_entry() for report in tables.stamps.reports(kind))
    yield FOOTER


class _Importer:
    """A series that begins with a stored case's keys joins its series, and keeps its model."""

    def __init__(self, cases: CaseBase) -> None:
        self._cases = cases
        self._series: dict[tuple[str, int], int] = {}
        """For each kind and series in the export, the series here."""
        self._new_series: dict[int, int] = {}
        self._last_id = 0

    def take_all(self, entries: Iterator[dict[str, Any]]) -> int:
        count = 0
        for entry in entries:
            if entry == FOOTER:
                break
            if "lessons" in entry:
                self._take_series(entry)
            elif "correction" in entry:
                self._take_correction(from_entry(entry["correction"]))
            elif "stamps" in entry:
                report = Report.from_entry(entry)
                self._cases.timekeeper.keep(self._cases.tables, [report], Now.read())
            elif "answer" in entry:
                self._take_user_answer(entry)
            else:
                self._take_case(entry)
                count += 1
        else:
            raise ValueError("the export is cut short")
        if next(entries, None) is not None:
            raise ValueError("more follows the export's end, so import each file by itself")
        self._cases.drop_caches()
        return count

    def _take_case(self, entry: dict[str, Any]) -> None:
        description, plans = upgraded(_description(entry), entry["solution"], entry["habit"])
        problem, kind, exported = Fingerprint(description), description.kind, int(entry["series"])
        series = self._series.get((kind, exported)) or self._cases.retrieve(problem).series
        answer, step = _answer(entry, *plans), self._step_to(int(entry["id"]))
        record = self._cases.keep(problem, answer, Experience(series=series), step)
        self._series.setdefault((kind, exported), record.series)
        if record.series == record.id:
            self._new_series[exported] = record.series

    def _step_to(self, id: int) -> int:
        """Ids keep their distances, as a case's earlier uses have their places in the gaps."""
        if not 0 < (step := id - self._last_id) < 2**31:
            raise ValueError("its id is out of order")
        self._last_id = id
        return step

    def _take_series(self, entry: dict[str, Any]) -> None:
        if (series := self._new_series.pop(entry["series"], None)) is None:
            return
        if model_state := entry["lessons"]:
            self._cases.tables.series.learn(series, model_state, {})
        for evidence in map(evidence_from_entry, entry["evidence"]):
            self._cases.tables.series.add_evidence(series, evidence)

    def _take_correction(self, correction: Correction) -> None:
        records = self._cases.tables.corrections
        stored = records.about(correction.kind, [correction.key])
        if all(replace(own, id=0) != correction for own in stored):
            records.write(correction)

    def _take_user_answer(self, entry: dict[str, Any]) -> None:
        if not 0 < (created := float(entry["created"])) < LATEST_TIME:
            raise ValueError("its time is impossible")
        answer = UserAnswer.of(entry["answer"], json.loads(entry["json"]), created)
        stored = self._cases.tables.answers.find(answer.key)
        if stored is None or stored.created < answer.created:
            self._cases.tables.answers.write(answer)


def _description(entry: dict[str, Any]) -> Description:
    keys = list(map(str, entry["keys"]))
    if len(set(keys)) < len(keys):
        raise ValueError("a key is listed twice")
    if not 1 <= (version := int(entry.get("version", 1))) < 2**31:
        raise ValueError("its version is impossible")
    description = Description(
        str(entry["kind"]),
        keys,
        entry["problem"],
        label=str(entry["label"]),
        maximize=bool(entry["maximize"]),
        recall=1,
        least_overlap=1,
        version=version,
    )
    order = entry.get("order") or _order_in_format_1(description)
    return replace(description, arrays={name: entry["problem"][name] for name in order})


def _order_in_format_1(description: Description) -> list[str]:
    """The digest depends on the arrays' order, which a tool that sorts JSON's keys loses."""
    order = ARRAY_ORDER.get(description.kind.partition("/")[0], "*").split()
    return sorted(description.arrays, key=lambda name: order.index(name if name in order else "*"))


def _answer(entry: dict[str, Any], solution: Array, habit: Array) -> Answer:
    created, cost = float(entry["created"]), float(entry["cost"])
    if entry["origin"] not in get_args(Origin) or not 0 < created < LATEST_TIME:
        raise ValueError("its origin or time is impossible")
    if math.isnan(cost) or not (0 <= entry["helped"] < 2**31 and entry["seconds"] >= 0):
        raise ValueError("its cost or counts are impossible")
    habit = solution if np.array_equal(habit, solution) else habit
    facts = {name: cast(entry[name]) for name, cast in FACTS.items()}
    return Answer(
        solution, cost, entry["origin"], habit, entry["features"], created=created, **facts
    )
