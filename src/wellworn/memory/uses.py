"""Each time that a problem's solution was handed out or handed in.

A problem that comes again is one case, but ten like days are ten signs of a habit. So a family
that learns habits gets a log of uses, which is kept among the case's features.
"""

from collections.abc import Sequence

import numpy as np

from wellworn.core.problem import USES, Array, Case, Use

MOST_USES = 32


def logged(old: Case, new: Case) -> dict[str, Array]:
    """The features that hold the log, once `new` has replaced `old`."""
    uses = list(old.uses)
    if new.id != old.id:
        (latest,) = new.uses
        if not (latest.given or uses[-1].given):
            uses.pop()  # Of our own proposals in a row, only the last tells anything.
        uses = [use for use in uses if not _is_repeat(use, latest)] + [latest]
    return _as_features(uses[-MOST_USES:], new.id) if len(uses) > 1 else {}


def _is_repeat(use: Use, latest: Use) -> bool:
    """A dated history that is handed in twice counts once."""
    return use.given and latest.given and use.created == latest.created


def _as_features(uses: Sequence[Use], id: int) -> dict[str, Array]:
    """Serial numbers count from the case's id, since an import gives it another."""
    facts = np.array([(use.given, use.serial - id, use.created) for use in uses], float)
    return {USES: facts, **{f"{USES} {number}": use.solution for number, use in enumerate(uses)}}
