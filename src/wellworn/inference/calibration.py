"""Split-conformal calibration of a family's nested regions, with a watch for drift.

Each full solve gives a score: the smallest radius whose region held a good enough solution. If a
new problem is exchangeable with n earlier ones, its score is at most their ceil((n + 1) c)-th
smallest with probability c or more (Vovk, Gammerman and Shafer 2005).
"""

import math
from bisect import insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wellworn.core.problem import Evidence
from wellworn.inference.choice import is_too_coarse, regions, score

# Drift is declared once the latest misses are this many times likelier with it than without.
DRIFT_ODDS = 100


@dataclass(frozen=True, slots=True)
class Calibration:
    """The radius that the evidence since the last drift supports at a confidence and tolerance."""

    confidence: float
    tolerance: float
    radius: float | None
    """The calibrated radius, or None if no region can be claimed."""
    solves: int
    checks: int
    """The solves that tested a radius calibrated on those before them."""
    hits: int
    suspicious: bool
    """Whether a recent check missed, so that the next solve should be a check too."""
    drifted: bool
    worst_miss: float = 0.0
    """The largest gap that a check left in its region. Infinite if it knew no solution there."""

    @property
    def solves_needed(self) -> int:
        return draws_needed(self.confidence)


def draws_needed(confidence: float) -> int:
    """The fewest scores that support a radius."""
    return math.ceil(round(confidence / (1 - confidence), 9))


def calibrate(
    evidence: Iterable[Evidence], confidence: float, tolerance: float, predictor: int | None = None
) -> Calibration:
    """Replay the evidence, oldest first. Page's CUSUM test on the misses discards what is stale.

    Solves that chose the predictor do not count, nor do those from before there were several.
    """
    # Drift is modelled as coverage falling to half of the claim.
    after_hit = math.log(1 / 2)
    after_miss = math.log((1 - confidence / 2) / (1 - confidence))
    scores: list[float] = []
    checks, hits, suspicion, drifted = 0, 0, 0.0, False
    worst_miss = 0.0
    for solve in evidence:
        if solve.chooses or bool(solve.predictors) != (predictor is not None):
            continue
        if is_too_coarse(solve, tolerance):
            continue
        needed = score(solve, tolerance, predictor)
        if (radius := conformal_radius(scores, confidence)) is not None:
            hit = needed <= radius
            checks, hits = checks + 1, hits + hit
            suspicion = max(suspicion + (after_hit if hit else after_miss), 0)
            if not hit:
                worst_miss = max(worst_miss, _gap_within(solve, radius, predictor))
        insort(scores, needed)
        if suspicion >= math.log(DRIFT_ODDS):
            scores, checks, hits, suspicion, drifted = [], 0, 0, 0.0, True
            worst_miss = 0.0
    radius = conformal_radius(scores, confidence)
    return Calibration(
        confidence, tolerance, radius, len(scores), checks, hits, suspicion > 0, drifted, worst_miss
    )


def _gap_within(evidence: Evidence, radius: float, predictor: int | None) -> float:
    found = regions(evidence, predictor)
    return min((gap for needed, gap in found if needed <= radius), default=math.inf)


def conformal_radius(sorted_scores: Sequence[float], confidence: float) -> float | None:
    rank = max(math.ceil(round((len(sorted_scores) + 1) * confidence, 9)), 1)
    if rank > len(sorted_scores) or sorted_scores[rank - 1] == math.inf:
        return None
    return sorted_scores[rank - 1]
