"""Named arrays as bytes: one line of JSON, then each array's little-endian data."""

import json
import math
import zlib
from functools import lru_cache
from typing import Any

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.problem import Array, Arrays

PLAIN_KINDS = "biufU"
MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, zlib.error)
"""What reading bytes that we did not write can raise."""


def pack(arrays: Arrays) -> bytes:
    header, data = [], []
    for name, array in arrays.items():
        if array.dtype.kind not in PLAIN_KINDS:
            raise InputError(f"{name} cannot be stored: it holds {array.dtype}, not plain values")
        portable = array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)
        header.append((name, portable.dtype.str, portable.shape))
        data.append(portable.data if portable.size else b"")
    return b"".join([_line(tuple(header)), *data])


@lru_cache(256)
def _line(header: tuple[object, ...]) -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode()
    return text + b" " * (-(len(text) + 1) % 8) + b"\n"  # Aligned data need no copy.


def unpack(packed: bytes) -> dict[str, Array]:
    """Read-only views of the bytes. Raises one of `MALFORMED` if they are."""
    offset = packed.index(b"\n") + 1
    arrays = {}
    for name, dtype, shape in _layout(packed[:offset]):
        array = np.ndarray(shape, dtype, packed, offset)
        offset += array.nbytes
        arrays[name] = array if array.flags.aligned else array.copy()
    return arrays


@lru_cache(1024)
def _layout(line: bytes) -> list[tuple[str, np.dtype[Any], tuple[int, ...]]]:
    layout = [(str(name), plain_type(code), tuple(shape)) for name, code, shape in json.loads(line)]
    if any(min(shape, default=0) < 0 or math.prod(shape) > 2**32 for _, _, shape in layout):
        raise ValueError("an array has an impossible shape")
    return layout


def plain_type(code: str) -> np.dtype[Any]:
    dtype = np.dtype(str(code))
    if dtype.kind not in PLAIN_KINDS or not dtype.itemsize:
        raise ValueError(f"{code!r} is no plain type")
    return dtype


def checked(checksum: int, data: bytes) -> bytes:
    if zlib.crc32(data) != checksum:
        raise ValueError("the checksum differs")
    return data
