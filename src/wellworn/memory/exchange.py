"""Export and import, as JSON Lines. docs/memory-format.md describes them."""

import gzip
import json
import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

import numpy as np

from wellworn.errors import InputError
from wellworn.files.writing import refuse_inputs, replacing
from wellworn.memory.answer import Answer, Fingerprint
from wellworn.memory.casebase import CaseBase
from wellworn.memory.jsonlines import EntryReader, number, write_entry
from wellworn.memory.packing import MALFORMED
from wellworn.memory.records import LATEST_TIME, records
from wellworn.problem import Description, Evidence, Experience, Origin

HEADER = {"format": "wellworn export", "version": 1}
FOOTER = {"end": True}
FACTS = {"habit_given": bool, "proved": bool, "audited": bool, "helped": int, "seconds": float}


def export(cases: CaseBase, path: Path) -> int:
    if database := cases.store.path:
        refuse_inputs([path], [f"{database}{end}" for end in ("", "-wal", "-shm", "-journal")])
    with cases.lock:
        copy = CaseBase(cases.store.snapshot())
    count = 0
    with (
        closing(copy.store),
        copy.opened(),
        replacing(path) as scratch,
        _open(scratch, "wb") as file,
    ):
        for entry in _entries(copy):
            write_entry(file, entry)
            count += "solution" in entry
    return count


def load(cases: CaseBase, path: Path) -> int:
    try:
        with _open(path, "rb") as file, cases.opened(write=True):
            reader = EntryReader(file, lines_read=1)
            try:
                if not _is_header(file.readline(1000)):
                    raise ValueError("this is no export of format 1")
                return _Importer(cases).take_all(iter(reader.read, None))
            except (*MALFORMED, AttributeError, EOFError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                message = f"{path}, line {reader.line}: {cause}. Nothing was imported."
                raise InputError(message) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _is_header(line: bytes) -> bool:
    return b"wellworn" in line and json.loads(line) == HEADER


def _open(path: Path, mode: str) -> Any:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, mode, compresslevel=1)
    return path.open(mode)


def _entries(cases: CaseBase) -> Iterator[dict[str, Any]]:
    yield HEADER
    series: dict[int, None] = {}
    for record in records(cases.store):
        if not (description := cases.stored_problem(record)):
            continue
        case = record.case(len(cases.names))
        series[record.series] = None
        yield {
            **{name: getattr(record, name) for name in ("kind", "series", "label", "created")},
            **{name: cast(getattr(record, name)) for name, cast in FACTS.items()},
            "origin": record.origin,
            "cost": number(record.cost),
            "maximize": description.maximize,
            "keys": description.keys,
            "problem": description.arrays,
            "solution": case.solution,
            "habit": case.habit,
            "features": case.features,
        }
    for id in series:
        evidence = [
            [list(map(number, solve.radii)), list(map(number, solve.gaps))]
            for solve in cases.series.evidence(id)
        ]
        yield {"series": id, "lessons": cases.series.lessons(id), "evidence": evidence}
    yield FOOTER


class _Importer:
    """A series that begins with the keys of a stored case joins its series, whose lessons stand."""

    def __init__(self, cases: CaseBase) -> None:
        self._cases = cases
        self._series: dict[tuple[str, int], int] = {}
        """For each kind and series in the export, the series here."""
        self._new_series: dict[int, int] = {}

    def take_all(self, entries: Iterator[dict[str, Any]]) -> int:
        count = 0
        for entry in entries:
            if entry == FOOTER:
                break
            if "lessons" in entry:
                self._take_series(entry)
            else:
                self._take_case(entry)
                count += 1
        else:
            raise ValueError("the export is cut short")
        if next(entries, None) is not None:
            raise ValueError("more follows the export's end, so import each file by itself")
        self._cases.working.clear_cache()  # No family has yet checked the cases in it.
        return count

    def _take_case(self, entry: dict[str, Any]) -> None:
        problem, exported = Fingerprint(_description(entry)), int(entry["series"])
        kind = problem.description.kind
        series = self._series.get((kind, exported)) or self._cases.recall(problem).series
        record = self._cases.keep(problem, _answer(entry), Experience(series=series))
        self._series.setdefault((kind, exported), record.series)
        if record.series == record.id:
            self._new_series[exported] = record.series

    def _take_series(self, entry: dict[str, Any]) -> None:
        if (series := self._new_series.pop(entry["series"], None)) is None:
            return
        if lessons := entry["lessons"]:
            self._cases.series.learn(series, lessons, {})
        for radii, gaps in entry["evidence"]:
            evidence = Evidence(list(map(float, radii)), list(map(float, gaps)))
            self._cases.series.add_evidence(series, evidence)


def _description(entry: dict[str, Any]) -> Description:
    keys = list(map(str, entry["keys"]))
    if len(set(keys)) < len(keys):
        raise ValueError("a key is listed twice")
    return Description(
        str(entry["kind"]),
        keys,
        entry["problem"],
        label=str(entry["label"]),
        maximize=bool(entry["maximize"]),
        recall=1,
        kinship=1,
    )


def _answer(entry: dict[str, Any]) -> Answer:
    created, cost = float(entry["created"]), float(entry["cost"])
    if entry["origin"] not in get_args(Origin) or not 0 < created < LATEST_TIME:
        raise ValueError("its origin or time is impossible")
    if math.isnan(cost) or not (0 <= entry["helped"] < 2**31 and entry["seconds"] >= 0):
        raise ValueError("its cost or counts are impossible")
    solution = entry["solution"]
    habit = solution if np.array_equal(entry["habit"], solution) else entry["habit"]
    facts = {name: cast(entry[name]) for name, cast in FACTS.items()}
    return Answer(
        solution, cost, entry["origin"], habit, entry["features"], created=created, **facts
    )
