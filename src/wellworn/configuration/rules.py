"""Fingerprints of users' functions: coverage calibrated under one must not be claimed of another.

Names would not do: all lambdas share one, and a function keeps its name when it is edited.
"""

import dis
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import sha256
from numbers import Number
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

DEPTH = 6
"""How many references are followed from a function to its data."""


def signature(function: Any) -> str:
    """A digest of a function's code and of the data that it refers to, the same in any process.

    It is taken when the function is first seen, so that its own caches and counters change nothing.
    """
    try:
        return _remembered(function)
    except TypeError:  # A callable object need not be hashable.
        return _digest(function)


def _digest(value: Any, depth: int = DEPTH) -> str:
    if value is None or isinstance(value, str | bytes | Number):
        return repr(value)
    parts = [_digest(part, depth - 1) for part in _parts(value)] if depth else []
    if isinstance(value, Set | Mapping):
        parts.sort()
    return sha256(repr([type(value).__qualname__, parts]).encode()).hexdigest()[:16]


_remembered = lru_cache(256)(_digest)


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list | tuple | Set):
        yield from value
    elif hasattr(value, "__array__") and not isinstance(value, type):
        array = np.asarray(value)
        yield array.tolist() if array.dtype.hasobject else array.tobytes()
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, *value.co_consts)
    elif isinstance(value, FunctionType):
        yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # A variable that has no value yet.
                yield cell.cell_contents
        yield from map(value.__globals__.get, _globals_read(value.__code__))
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif hasattr(value, "__name__"):  # A module, a class or a compiled function.
        yield value.__name__
    else:
        yield object.__getstate__(value)
        yield vars(type(value)).get("__call__")


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)
