"""In an LP file any new word is a new variable, so a slip of the pen would change the model."""

import re
from difflib import get_close_matches

import numpy as np

from wellworn.core.errors import InputError
from wellworn.milp.formats.draft import Draft
from wellworn.milp.formats.lp.syntax import NUMBER

# What is left of "2 (x + y)", of "2,5x", and of a typeset minus or times before a name.
_FRAGMENT = re.compile(r"\([^)]*$|,\d|[−–×·]")
_OPERATOR = re.compile(rf"[-+*/^−–×·]|^{NUMBER}")
_NUMBER = re.compile(rf"(?:{NUMBER})?")
# The names that a program may declare without using them.
_UNUSED = {"highs": ".*", "jump": ".*", "linopy": r"(?:x|.*#)\d+", "pulp": "__dummy"}
# SCIP and OR-Tools may do so too, and count the variables in their opening comment.
_STATED_COUNT = re.compile(r"(?:\\.*\n){1,9}\\ +Variables +: (\d+)")
_MOST_SPARES = 10


def check_terms(draft: Draft, *, spaced: bool) -> None:
    """Refuse a name such as x*y beside x and y, unless the file shows that it is meant as one."""
    uses = draft.uses()
    declared = {*draft.lower, *draft.upper, *draft.integer, *draft.binary}
    for name, column in draft.columns.items():
        if column in declared or (spaced and uses[column] > 1):
            continue
        if (not spaced and _FRAGMENT.match(name)) or _is_arithmetic(name, draft):
            raise InputError(
                f"{name!r} is no name: write each term as in - 2.5 x, with no brackets or "
                "products, or give it a bound if it is a variable"
            )


def check_declared(draft: Draft, text: str, writer: str | None) -> None:
    """Refuse a bound or a type for a name that no row uses, as it is probably misspelt."""
    names, uses = list(draft.columns), draft.uses()
    expected = re.compile(_UNUSED.get(writer or "", ""))
    unused = [names[j] for j in np.flatnonzero(uses == 0) if not expected.fullmatch(names[j])]
    stated = _STATED_COUNT.match(text)
    if not unused or (stated and stated[1] == str(len(names))):
        return
    # Where every variable has both its bounds, none can be missing one.
    may_be_spare = len(draft.lower) == len(draft.upper) == len(names)
    used = {names[j].lower(): names[j] for j in np.flatnonzero(uses)}
    for name in unused:
        alike = get_close_matches(name.lower(), used, 1)
        if alike or not may_be_spare or len(unused) > _MOST_SPARES:
            hint = f" (is it {used[alike[0]]!r}?)" if alike else ""
            raise InputError(
                f"{name!r} has a bound or a type, but is in no row and not in the objective: "
                f"correct its spelling{hint}, or add + 0 {name} to the objective"
            )


def _is_arithmetic(name: str, draft: Draft) -> bool:
    parts = _OPERATOR.split(name)
    return len(parts) > 1 and all(p in draft.columns or _NUMBER.fullmatch(p) for p in parts)
