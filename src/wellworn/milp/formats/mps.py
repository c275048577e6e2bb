"""MPS files. Text that is taken out leaves its lines empty, so that line numbers stay true."""

import re

import numpy as np

from wellworn.errors import InputError
from wellworn.milp.formats.highs import Model, SpacedNamesError, highs_model, parse, undeclared

_PULP_SENSE = re.compile(rb"^\*SENSE:(MAX|MIN)", re.I | re.M)
_SENSE_SECTION = re.compile(rb"^[ \t]*OBJSENSE?\s+(?:^\*.*\n\s*)*(\S+).*\n", re.I | re.M)
_OBJECTIVE_NAME = re.compile(rb"^[ \t]*OBJNAME\s+(\S+)", re.I | re.M)
_FREE_ROW = re.compile(rb"^[ \t]*N[ \t]+(\S+)", re.M)
_COLUMNS_TITLE = re.compile(rb"\n[ \t]*COLUMNS[ \t]*\n", re.I)
_BOUNDS_TITLE = re.compile(rb"\n[ \t]*BOUNDS[ \t]*\n", re.I)
_ROW_WITHOUT_NUMBER = re.compile(
    rb"\n[ \t]+(?:[^*\s]+[ \t]+){1,2}[-+.\d][-+.\dED]*[ \t]+(?!INF)([A-Z_]\S*)[ \t]*$", re.I | re.M
)
_BINARY = re.compile(rb"^[ \t]*BV[ \t]+\S+[ \t]+(\S+)", re.M)
_ZERO_OR_ONE = re.compile(
    rb"^[ \t]*(?P<kind>FX|LO|UP)[ \t]+\S+[ \t]+(?P<name>\S+)"
    rb"[ \t]+(?P<value>[01](\.0*)?([eE]\+?0+)?)[ \t]*$",
    re.M,
)
_SIDES = {b"FX": ("lower", "upper"), b"LO": ("lower",), b"UP": ("upper",)}
_LOWER_BOUND = re.compile(rb"^[ \t]*L[OI][ \t](.*)", re.M)
# A line in the fixed layout starts with a type, or has names in columns 5 and 15.
_FIXED_LINE = re.compile(rb"^ (?: \S |\S. |   .{8}  \S).*", re.M)
_FIXED_NAMES = slice(39, 47), slice(14, 22), slice(4, 12)
_GLUE = "\N{NO-BREAK SPACE}"  # A letter to HiGHS. The text has none left of its own.


def mps_model(text: bytes) -> Model:
    text, maximize = _without_sense(text)
    try:
        model = _free_model(text)
    except SpacedNamesError:
        model = _free_model(_FIXED_LINE.sub(_with_glued_names, text))
        for kind in ("names", "row_names"):
            model[kind] = [name.replace(_GLUE, " ") for name in model[kind]]
    return {**model, "maximize": maximize}


def _free_model(text: bytes) -> Model:
    title = _BOUNDS_TITLE.search(text)
    head, bounds = (text[: title.start()], text[title.start() :]) if title else (text, b"")
    _check_head(head)
    bounds, narrowings = _without_narrowings(bounds)

    model = highs_model(parse(head + bounds, ".mps"))
    if bounds and (unknown := undeclared(model, head + b"\nENDATA\n", ".mps")):
        column = f"the column '{unknown[0]}'" if isinstance(unknown[0], str) else "a column"
        raise InputError(f"BOUNDS has {column} that COLUMNS lacks: is it misspelt?")
    _narrow(model, narrowings)
    _check_negative_bounds(model, bounds)
    return model


def _with_glued_names(fixed: re.Match[bytes]) -> bytes:
    """A line of the fixed layout as one of the free layout, where a space would end a name."""
    line = bytearray(fixed[0])
    for field in _FIXED_NAMES:  # From the right, as glue takes more bytes than a space.
        name = line[field].strip()
        line[field] = line[field].replace(name, name.replace(b" ", _GLUE.encode()))
    return bytes(line)


def _without_sense(text: bytes) -> tuple[bytes, bool]:
    """HiGHS minimises in spite of PuLP's comment, and of the sense spelled out on one line."""
    stated = _SENSE_SECTION.search(text) or _PULP_SENSE.search(text)
    sense = stated[1].decode().upper() if stated else "MIN"
    if not sense.startswith(("MAX", "MIN")):
        raise InputError(f"OBJSENSE must be MAX or MIN, not {sense}")
    text = _SENSE_SECTION.sub(lambda section: b"\n" * section[0].count(b"\n"), text)
    return text, sense.startswith("MAX")


def _check_head(head: bytes) -> None:
    """HiGHS takes the first N row whatever OBJNAME says, and a missing last number for zero."""
    columns = title.start() if (title := _COLUMNS_TITLE.search(head)) else 0
    named, first = _OBJECTIVE_NAME.search(head, 0, columns), _FREE_ROW.search(head, 0, columns)
    if named and first and named[1] != first[1]:
        raise InputError(f"the objective {named[1].decode()!r} must be the first N row in ROWS")
    if bare := _ROW_WITHOUT_NUMBER.search(head, columns):
        line = head.count(b"\n", 0, bare.end()) + 1
        raise InputError(f"line {line} has no number after {bare[1].decode()!r}")


def _without_narrowings(bounds: bytes) -> tuple[bytes, list[re.Match[bytes]]]:
    """HiGHS ignores a bound that narrows a binary variable, such as FX after BV."""
    binaries = set(_BINARY.findall(bounds))
    narrowings = [line for line in _ZERO_OR_ONE.finditer(bounds) if line["name"] in binaries]
    rest = _ZERO_OR_ONE.sub(lambda line: b"" if line["name"] in binaries else line[0], bounds)
    return rest, narrowings


def _narrow(model: Model, narrowings: list[re.Match[bytes]]) -> None:
    columns = {name: column for column, name in enumerate(model["names"])}
    for line in narrowings:
        if (name := line["name"].decode()) not in columns:
            raise InputError(f"the bounds of {name!r} cannot be read")
        for side in _SIDES[line["kind"]]:
            model[side][columns[name]] = float(line["value"])


def _check_negative_bounds(model: Model, bounds: bytes) -> None:
    """Under a negative UP, some solvers drop the usual lower bound of 0 and others keep it."""
    if not len(crossed := np.flatnonzero((model["upper"] < 0) & (model["lower"] == 0))):
        return
    with_lower = set(b" ".join(_LOWER_BOUND.findall(bounds)).decode().split())
    for name in (model["names"][column] for column in crossed):
        if name not in with_lower:
            raise InputError(f"'{name}' has a negative upper bound, so it needs an LO or MI too")
