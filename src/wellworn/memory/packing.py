"""Named arrays as bytes: one line of JSON, then each array's little-endian data."""

import json
import math
from functools import lru_cache

import numpy as np

from wellworn.errors import InputError
from wellworn.problem import Array, Arrays


def pack(arrays: Arrays) -> bytes:
    header, data = [], []
    for name, array in arrays.items():
        if array.dtype.kind not in "biufU":
            raise InputError(f"{name} cannot be stored: it holds {array.dtype}, not plain values")
        portable = array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)
        header.append((name, portable.dtype.str, portable.shape))
        data.append(portable.reshape(-1).view(np.uint8).data)
    return b"".join([_line(tuple(header)), *data])


@lru_cache(256)
def _line(header: tuple[object, ...]) -> bytes:
    return json.dumps(header).encode() + b"\n"


def unpack(packed: bytes) -> dict[str, Array]:
    """Read-only views of the bytes. Raises ValueError or TypeError if they are malformed."""
    offset = packed.index(b"\n") + 1
    arrays = {}
    for name, dtype, shape in json.loads(packed[:offset]):
        array = np.frombuffer(packed, dtype, math.prod(shape), offset)
        offset += array.nbytes
        arrays[name] = array.reshape(shape) if array.flags.aligned else array.reshape(shape).copy()
    return arrays
