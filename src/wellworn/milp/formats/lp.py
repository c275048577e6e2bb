"""LP files, where any new word is a new variable, so that a slip of the pen changes the model."""

import re

import numpy as np

from wellworn.errors import InputError
from wellworn.milp.formats.highs import Model, highs_model, parse, undeclared

# The title of a section that lists variables. A row may bear the same name, before a colon.
_TITLE = re.compile(
    rb"^[ \t]*(bounds?|bin(?:ary|aries)?|gen(?:erals?)?|integers?|semis?|semi-continuous)"
    rb"(?=\s)(?![ \t]*[-+:<=>])",
    re.I | re.M,
)
_COMMENT = re.compile(rb"\\.*")
_WORD = re.compile(r"[^\s<=>]+")
# What is left of "2 (x + y)", of "2,5x", and of a typeset minus or times before a name.
_ARITHMETIC = re.compile(r"\([^)]*$|,\d|[−–×·]")
_HIGHS_HEADER = b"\\ File written by HiGHS"


def lp_model(text: bytes) -> Model:
    model = highs_model(parse(text, ".lp"))
    names = model["names"]
    if slip := next(filter(_ARITHMETIC.match, names), None):
        raise InputError(f"{slip!r} is no name: write each term as in - 2.5 x, with no brackets")

    head, *sections = _TITLE.split(_COMMENT.sub(b"", text))
    binaries, bounded = _words(sections, b"bin"), _words(sections, b"bound")
    # Programs declare unused variables too. Their files bound every variable, or come from HiGHS.
    generated = (binaries | bounded).issuperset(names) or text.startswith(_HIGHS_HEADER)
    if sections and not generated and (unknown := undeclared(model, head + b"\nEnd\n", ".lp")):
        raise InputError(
            f"{unknown[0]!r} has a bound or a type, but is in no row and not in the objective: "
            f"correct its spelling, or add + 0 {unknown[0]} to the objective"
        )

    # HiGHS lets the Bounds section widen a binary variable.
    binary = np.array([name in binaries for name in names])
    np.maximum(model["lower"], 0, out=model["lower"], where=binary)
    np.minimum(model["upper"], 1, out=model["upper"], where=binary)
    return model


def _words(sections: list[bytes], kind: bytes) -> set[str]:
    """Those in the sections of one kind. `sections` holds titles and bodies in turn."""
    titled = zip(sections[::2], sections[1::2], strict=True)
    bodies = [body for title, body in titled if title.lower().startswith(kind)]
    return set(_WORD.findall(b" ".join(bodies).decode()))
