"""Models from MPS and LP files and from highspy, as the keywords of `Milp`."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from wellworn.errors import InputError
from wellworn.files import read_text, suffix_of
from wellworn.milp.instance import SMALLEST_COEFFICIENT

# HiGHS takes a no-break space for a letter, so that "2 x" would bring in a new variable.
_PASTED_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
# HiGHS minimises in spite of these: PuLP's comment, and the sense spelled out on one line.
_PULP_SENSE = re.compile(rb"^\*SENSE:(MAX|MIN)", re.I | re.M)
_SENSE_SECTION = re.compile(
    rb"^[ \t]*OBJSENSE?\s+(?:^\*.*\n\s*)*([A-Z]+)[ \t]*(?:[*$].*)?\n", re.I | re.M
)
# HiGHS also ignores a bound that narrows a binary variable, such as FX after BV.
_BINARY = re.compile(rb"^ +BV +\S+ +(\S+)", re.M)
_ZERO_OR_ONE = re.compile(
    rb"^ +(?P<kind>FX|LO|UP) +\S+ +(?P<name>\S+) +(?P<value>[01](\.0*)?([eE]\+?0+)?) *$", re.M
)
_SIDES = {b"FX": ("lower", "upper"), b"LO": ("lower",), b"UP": ("upper",)}
# It takes a line's second row for zero, without a word, if the number is missing.
_BARE_ROW = re.compile(
    rb"\n[ \t]+(?:[^*\s]+[ \t]+){1,2}[-+.\d][-+.\dED]*[ \t]+(?!INF)([A-Z_]\S*)[ \t]*$", re.I | re.M
)
# Any other warning from the reader means that it dropped or changed something.
_HARMLESS = re.compile("with spaces|coefficients are summed")

_Kind = highspy.HighsVarType


def read_model(path: str | os.PathLike[str], encoding: str | None) -> dict[str, Any]:
    suffix = suffix_of(path)
    if suffix not in (".mps", ".lp"):
        raise InputError("a model's file name must end in .mps, .lp, .mps.gz or .lp.gz")
    content = _PASTED_SPACE.sub(" ", read_text(path, encoding))
    text = b"\n".join([*content.encode().splitlines(), b""])
    model = _mps_model(text) if suffix == ".mps" else highs_model(_parse(text, suffix))
    return {**model, "label": Path(path).name}


def _mps_model(text: bytes) -> dict[str, Any]:
    """Take out what HiGHS would misread, and apply it afterwards. Line numbers stay the same."""
    sense = _SENSE_SECTION.search(text) or _PULP_SENSE.search(text)
    if sense and not sense[1].upper().startswith((b"MAX", b"MIN")):
        raise InputError(f"OBJSENSE must be MAX or MIN, not {sense[1].decode()}")
    text = _SENSE_SECTION.sub(lambda section: b"\n" * section[0].count(b"\n"), text)
    head, title, bounds = text.partition(b"\nBOUNDS")
    if bare := _BARE_ROW.search(head, max(head.find(b"\nCOLUMNS"), 0)):
        number = head.count(b"\n", 0, bare.end()) + 1
        raise InputError(f"line {number} has no number after {bare[1].decode()!r}")
    binaries = set(_BINARY.findall(bounds))
    narrowed = []

    def take_out(line: re.Match[bytes]) -> bytes:
        if line["name"] not in binaries:
            return line[0]
        narrowed.append((line["name"].decode(), line["kind"], float(line["value"])))
        return b""

    model = highs_model(_parse(head + title + _ZERO_OR_ONE.sub(take_out, bounds), ".mps"))
    if sense:
        model["maximize"] = sense[1].upper().startswith(b"MAX")
    columns = {name: column for column, name in enumerate(model["names"])} if narrowed else {}
    for name, kind, value in narrowed:
        if name not in columns:
            raise InputError(f"the bounds of {name!r} cannot be read")
        for side in _SIDES[kind]:
            model[side][columns[name]] = value
    return model


def highs_model(model: Any) -> dict[str, Any]:
    if isinstance(model, highspy.Highs):
        if model.getNumLinearObjectives():
            raise InputError("the model has a list of objectives; give it a single one")
        model = model.getModel()
    if isinstance(model, highspy.HighsModel):
        if np.any(model.hessian_.value_):
            raise InputError("the objective is quadratic, and only linear models can be solved")
        model = model.lp_
    if not isinstance(model, highspy.HighsLp):
        raise InputError(f"expected a highspy model, not a {type(model).__name__}")
    if not model.num_col_:
        raise InputError("the model has no variables")
    stored = model.a_matrix_
    by_column = stored.format_ == highspy.MatrixFormat.kColwise
    layout = sparse.csc_array if by_column else sparse.csr_array
    kinds = np.array(list(map(int, model.integrality_)) or 0)
    names = [name or j for j, name in enumerate(model.col_names_)]
    names += range(len(names), model.num_col_)
    return {
        "c": model.col_cost_,
        "A": layout(
            (stored.value_, stored.index_, stored.start_), (model.num_row_, model.num_col_)
        ),
        "row_lower": model.row_lower_,
        "row_upper": model.row_upper_,
        "lower": np.array(model.col_lower_),
        "upper": np.array(model.col_upper_),
        "integer": np.isin(kinds, [int(_Kind.kInteger), int(_Kind.kSemiInteger)]),
        "semi": np.isin(kinds, [int(_Kind.kSemiContinuous), int(_Kind.kSemiInteger)]),
        "maximize": model.sense_ == highspy.ObjSense.kMaximize,
        "offset": model.offset_,
        "names": names if any(model.col_names_) else None,
        "row_names": model.row_names_,
    }


def _parse(text: bytes, suffix: str) -> highspy.Highs:
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", SMALLEST_COEFFICIENT)
    log: list[str] = []
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with tempfile.TemporaryDirectory() as folder:  # HiGHS reads from a file only.
        copy = Path(folder, f"model{suffix}")
        copy.write_bytes(text)
        status = highs.readModel(str(copy))
    failed = status == highspy.HighsStatus.kError
    complaints = [
        message.partition(":")[2].strip().replace(f"{copy}:", "line ").replace(str(copy), "it")
        for message in log
        if message.startswith(("ERROR", "WARNING")) and (failed or not _HARMLESS.search(message))
    ]
    if failed or complaints:
        complaints = [text for text in complaints if not text.startswith("Parser error")]
        raise InputError("\n".join(complaints[:3]) or "it is not a model that HiGHS can read")
    return highs
