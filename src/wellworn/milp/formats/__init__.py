"""Models from MPS and LP files and from highspy, as the keywords of `Milp`.

HiGHS does the parsing. The modules here mend or refuse what it would misread without a word.
"""

import re
from pathlib import Path

from wellworn.errors import InputError
from wellworn.files import read_text, suffix_of
from wellworn.files.text import PathLike
from wellworn.milp.formats.highs import Model, highs_model
from wellworn.milp.formats.lp import lp_model
from wellworn.milp.formats.mps import mps_model

__all__ = ["highs_model", "read_model"]

_READERS = {".mps": mps_model, ".lp": lp_model}
# HiGHS takes a no-break space for a letter, so that "2 x" would bring in a new variable.
_PASTED_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")


def read_model(path: PathLike, encoding: str | None) -> Model:
    if not (reader := _READERS.get(suffix_of(path))):
        raise InputError("a model's file name must end in .mps, .lp, .mps.gz or .lp.gz")
    lines = _PASTED_SPACE.sub(" ", read_text(path, encoding)).encode().splitlines()
    return {**reader(b"\n".join([*lines, b""])), "label": Path(path).name}
