"""HiGHS's reader, and its models as the keywords of `Milp`."""

import re
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

import highspy
import numpy as np
from scipy import sparse

from wellworn.errors import InputError
from wellworn.milp.instance import SMALLEST_COEFFICIENT

Model: TypeAlias = dict[str, Any]

# Any other warning from the reader means that it dropped or changed something.
_HARMLESS = re.compile(
    "coefficients are summed"
    "|: not integer|ignored 0 duplicate values and"  # It keeps such a bound, as Pyomo's 10E20.
)

_Kind = highspy.HighsVarType


class SpacedNamesError(InputError):
    """HiGHS turned to its reader for the fixed MPS layout, which checks next to nothing."""


def highs_model(model: Any) -> Model:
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


def parse(text: bytes, suffix: str) -> highspy.Highs:
    """Read a file's text. What HiGHS logs against it becomes the error."""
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
        causes = [cause for cause in complaints if not cause.startswith("Parser error")]
        error = SpacedNamesError if any("fixed format" in line for line in log) else InputError
        raise error("\n".join(causes[:3]) or "it is not a model that HiGHS can read")
    return highs


def undeclared(model: Model, head: bytes, suffix: str) -> list[str | int]:
    """The variables that HiGHS made up on meeting a new name after the `head` of a file.

    Such a one is in no row and has no cost, so most files need no second reading.
    """
    unused = np.flatnonzero(abs(model["A"]).sum(axis=0) + np.abs(model["c"]) == 0)
    if not len(unused):
        return []
    made_up = unused[unused >= parse(head, suffix).getNumCol()]
    return [model["names"][column] for column in made_up]
