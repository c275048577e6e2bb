"""JSON Lines with arrays in them. A long array's values follow its entry, on lines of their own."""

import json
import math
from operator import itemgetter
from typing import IO, Any

import numpy as np

from wellworn.core.problem import Array, Evidence
from wellworn.memory.store.packing import plain_type

BYTES_A_LINE = 1_000_000
"""Of an array as it lies in memory. As Python objects its values take many times more."""
MAX_BYTES = 1_000_000_000
"""Of a line or an array that is read. SQLite stores no larger value."""


def write_entry(file: IO[bytes], entry: dict[str, Any]) -> None:
    deferred: list[Array] = []

    def plain(array: Array) -> dict[str, Any]:
        outline = {"type": array.dtype.str, "shape": array.shape}
        if array.nbytes <= BYTES_A_LINE:
            return {**outline, "values": _values(array)}
        deferred.append(array.ravel())
        return {**outline, "place": len(deferred)}

    encode = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=plain).encode
    file.write(f"{encode(entry)}\n".encode())
    for array in deferred:
        step = math.ceil(BYTES_A_LINE / array.itemsize)
        for start in range(0, len(array), step):
            file.write(f"{encode(_values(array[start : start + step]))}\n".encode())


def number(value: float) -> float | str:
    """JSON has no infinity and no NaN."""
    return value if math.isfinite(value) else str(value)


def _values(array: Array) -> list[Any]:
    values = array.ravel().tolist()
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        return list(map(number, values))
    return values


class EntryReader:
    """Reads what `write_entry` wrote. Raises one of `MALFORMED` on anything else."""

    def __init__(self, file: IO[bytes], *, lines_read: int) -> None:
        self._file = file
        self.line = lines_read

    def read(self) -> Any:
        """The next entry, or None at the end of the file."""
        line = self._next_line()
        self._deferred: list[tuple[int, Array]] = []
        entry = json.loads(line, object_hook=self._revived) if line else None
        for _, array in sorted(self._deferred, key=itemgetter(0)):
            filled = 0
            while filled < len(array) and (line := self._next_line()):
                filled += _fill(array[filled:], json.loads(line))
            _require_full(array, filled)
        return entry

    def _next_line(self) -> bytes:
        while line := self._file.readline(MAX_BYTES):
            self.line += 1
            if len(line) == MAX_BYTES:
                raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes")
            if not line.isspace():
                break
        return line

    def _revived(self, plain: dict[str, Any]) -> dict[str, Any] | Array:
        if not isinstance(plain.get("type"), str):
            return plain
        dtype, size = plain_type(plain["type"]), math.prod(map(int, plain["shape"]))
        if size * dtype.itemsize > MAX_BYTES:
            raise ValueError(f"an array is past the limit of {MAX_BYTES:,} bytes")
        array = np.empty(size, dtype)
        if "values" in plain:
            _require_full(array, _fill(array, plain["values"]))
        else:
            self._deferred.append((plain.get("place", 0), array))
        return array.reshape(plain["shape"])


def _require_full(array: Array, filled: int) -> None:
    if filled < len(array):
        raise ValueError("an array has too few values")


def _fill(array: Array, values: object) -> int:
    if not isinstance(values, list) or len(values) > len(array):
        raise ValueError("an array's values do not fit its shape")
    array[: len(values)] = np.fromiter(values, array.dtype, len(values))
    return len(values)


def evidence_as_entry(evidence: Evidence) -> list[Any]:
    regions = [[number(float(own)) for own in part] for part in (evidence.radii, evidence.gaps)]
    choice = [list(map(int, evidence.predictors)), bool(evidence.chooses)]
    return [*regions, *choice] if len(evidence.predictors) else regions


def evidence_from_entry(entry: list[Any]) -> Evidence:
    radii, gaps, *choice = entry
    predictors, chooses = choice or ((), False)
    if len(gaps) != len(radii) or len(predictors) not in (0, len(radii)):
        raise ValueError("the lists of some evidence differ in length")
    return Evidence(
        [*map(float, radii)], [*map(float, gaps)], [*map(int, predictors)], bool(chooses)
    )
