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
from wellworn.memory.packing import MALFORMED, plain_type
from wellworn.memory.records import LATEST_TIME, records
from wellworn.problem import Array, Arrays, Description, Evidence, Experience, Origin

HEADER = {"format": "wellworn export", "version": 1}
FACTS = {"habit_given": bool, "proved": bool, "audited": bool, "helped": int, "seconds": float}
LONGEST_LINE = 2**27


def export(cases: CaseBase, path: Path) -> int:
    refuse_inputs([path], filter(None, [cases.store.path]))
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
            line = json.dumps(entry, allow_nan=False, separators=(",", ":")).encode() + b"\n"
            if len(line) > LONGEST_LINE:
                raise InputError(
                    f"a case is past the limit of {LONGEST_LINE:,} bytes for an export"
                )
            file.write(line)
            count += "solution" in entry
    return count


def load(cases: CaseBase, path: Path) -> int:
    number, importer = 1, _Importer(cases)
    try:
        with _open(path, "rb") as file, cases.opened(write=True):
            if _first_entry(file.readline(1000)) != HEADER:
                raise ValueError("this is no export of format 1")
            while line := file.readline(LONGEST_LINE):
                number += 1
                if len(line) == LONGEST_LINE and not line.endswith(b"\n"):
                    raise ValueError(f"it is past the limit of {LONGEST_LINE:,} bytes")
                if line.strip():
                    importer.take(json.loads(line))
            if not importer.ended:
                raise ValueError("the export is cut short")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except (*MALFORMED, AttributeError, EOFError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}, line {number}: {cause}. Nothing was imported.") from None
    return importer.count


def _first_entry(line: bytes) -> object:
    return json.loads(line) if b"wellworn" in line else None


def _open(path: Path, mode: str) -> Any:
    return gzip.open(path, mode, compresslevel=1) if path.suffix == ".gz" else path.open(mode)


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
            "cost": _number(record.cost),
            "maximize": description.maximize,
            "keys": description.keys,
            "problem": _plain(description.arrays),
            **_plain({"solution": case.solution, "habit": case.habit}),
            "features": _plain(case.features),
        }
    for id in series:
        evidence = [
            [list(map(_number, solve.radii)), list(map(_number, solve.gaps))]
            for solve in cases.series.evidence(id)
        ]
        yield {"series": id, "lessons": _plain(cases.series.lessons(id)), "evidence": evidence}
    yield {"end": True}


class _Importer:
    """A series that begins with the keys of a stored case joins its series, whose lessons stand."""

    def __init__(self, cases: CaseBase) -> None:
        self._cases = cases
        self._series: dict[tuple[str, int], int] = {}
        self._new_series: dict[int, int] = {}
        self.count = 0
        self.ended = False

    def take(self, entry: dict[str, Any]) -> None:
        self.ended = "end" in entry
        if "lessons" in entry:
            self._take_series(entry)
        elif not self.ended:
            self._take_case(entry)

    def _take_case(self, entry: dict[str, Any]) -> None:
        cases, keys, number = self._cases, list(map(str, entry["keys"])), int(entry["series"])
        created, cost = float(entry["created"]), float(entry["cost"])
        if len(set(keys)) < len(keys):
            raise ValueError("a key is listed twice")
        if entry["origin"] not in get_args(Origin) or not 0 < created < LATEST_TIME:
            raise ValueError("its origin or time is impossible")
        if math.isnan(cost) or not (0 <= entry["helped"] < 2**31 and entry["seconds"] >= 0):
            raise ValueError("its cost or counts are impossible")
        kind, label, maximize = str(entry["kind"]), str(entry["label"]), bool(entry["maximize"])
        arrays = _arrays(entry["problem"])
        problem = Fingerprint(Description(kind, keys, arrays, {}, label, maximize, 1, 1))
        solution = _array(entry["solution"])
        habit = solution if entry["habit"] == entry["solution"] else _array(entry["habit"])
        facts = {name: cast(entry[name]) for name, cast in FACTS.items()}
        features = _arrays(entry["features"])
        answer = Answer(solution, cost, entry["origin"], habit, features, created=created, **facts)
        series = self._series.get((kind, number)) or cases.recall(problem).series
        record = cases.keep(problem, answer, Experience(series=series))
        self._series.setdefault((kind, number), record.series)
        if record.series == record.id:
            self._new_series[number] = record.series
        self.count += 1

    def _take_series(self, entry: dict[str, Any]) -> None:
        if (series := self._new_series.pop(entry["series"], None)) is None:
            return
        if lessons := _arrays(entry["lessons"]):
            self._cases.series.learn(series, lessons, {})
        for radii, gaps in entry["evidence"]:
            evidence = Evidence(list(map(float, radii)), list(map(float, gaps)))
            self._cases.series.add_evidence(series, evidence)


def _number(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def _plain(arrays: Arrays) -> dict[str, Any]:
    plain = {}
    for name, array in arrays.items():
        values = array.ravel().tolist()
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            values = list(map(_number, values))
        plain[name] = {"type": array.dtype.str, "shape": array.shape, "values": values}
    return plain


def _arrays(plain: dict[str, Any]) -> dict[str, Array]:
    return {name: _array(array) for name, array in plain.items()}


def _array(plain: dict[str, Any]) -> Array:
    dtype, values = plain_type(plain["type"]), plain["values"]
    if dtype.itemsize * len(values) > 4 * LONGEST_LINE or any(isinstance(v, list) for v in values):
        raise ValueError("an array is too large, or its values are not one flat list")
    return np.array(values, dtype).reshape(plain["shape"])
