"""The choice among several predictors of nested regions, by data splitting.

Some full solves choose the predictor, and the others calibrate it. The best of several would look
better than it is on the solves that chose it (Yang and Kuchibhotla 2021).
"""

import math
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from wellworn.core.problem import Evidence

FIRST_CHOOSING, FIRST_CALIBRATING = 6, 12
"""So many solves choose, then so many calibrate, and from there they take turns."""
CALIBRATING_IN_A_TURN = 5
LATEST_CHOOSING = 12
MARGIN = 0.75
"""The first predictor stays unless another's regions are smaller by this factor."""


class Choice(NamedTuple):
    predictor: int | None
    """None until a solve has compared them."""
    is_open: bool
    """Whether the next full solve is one of those that choose."""


def choose(evidence: Sequence[Evidence], tolerance: float) -> Choice:
    """The predictor whose regions had to be smallest, on average, to be good enough."""
    evidence = [own for own in evidence if not is_too_coarse(own, tolerance)]
    choosing = list(islice((own for own in reversed(evidence) if own.chooses), LATEST_CHOOSING))
    if not choosing:
        return Choice(None, True)
    largest = max((radius for own in choosing for radius in own.radii), default=0.0)

    def total(predictor: int) -> float:
        scores = (min(score(own, tolerance, predictor), largest) for own in choosing)
        return sum(scores) * (1 if predictor else MARGIN)

    predictors = sorted({predictor for own in choosing for predictor in own.predictors})
    turn = CALIBRATING_IN_A_TURN if len(choosing) > FIRST_CHOOSING else FIRST_CALIBRATING
    since = sum(1 for _ in takewhile(lambda own: not own.chooses, reversed(evidence)))
    is_open = len(choosing) < FIRST_CHOOSING or since >= turn
    return Choice(min(predictors, key=total, default=None), is_open)


def is_too_coarse(evidence: Evidence, tolerance: float) -> bool:
    """Whether the solve was asked for so wide a gap that it says nothing at this tolerance."""
    return bool(evidence.predictors) and min(evidence.gaps) > tolerance


def regions(evidence: Evidence, predictor: int | None) -> list[tuple[float, float]]:
    """The radius and gap of each of a predictor's regions. None stands for a family's only one."""
    predictors: Sequence[int | None] = evidence.predictors or [None] * len(evidence.radii)
    found = zip(evidence.radii, evidence.gaps, predictors, strict=True)
    return [(radius, gap) for radius, gap, own in found if own == predictor]


def score(evidence: Evidence, tolerance: float, predictor: int | None = None) -> float:
    """The smallest radius that was good enough, or infinity."""
    found = regions(evidence, predictor)
    return min((radius for radius, gap in found if gap <= tolerance), default=math.inf)
