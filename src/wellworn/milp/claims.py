"""When an answer from the calibrated box may be claimed, and what a proof shows about the boxes.

A claim and a piece of evidence both need a usual gap to the LP bound, which keeps the coverage
among claims. If a claimed answer has such a gap, so has the optimum. Those models are the ones that
were calibrated on, and every hit among them is claimed.
"""

import math
from collections.abc import Mapping

from wellworn.core.problem import Evidence, Experience, relative_gap
from wellworn.milp.predictors import Predictions, Predictor
from wellworn.milp.program import Floats
from wellworn.milp.solver import Solver
from wellworn.milp.tuning import Tuning
from wellworn.milp.warm_start import WarmStart, chosen_predictor


def objection(warm: WarmStart, solver: Solver) -> str:
    """Why not to stop at a box today, if anything speaks against it."""
    if not (warm.typical and warm.predictions):
        return "Too few earlier cases have numbers like this model's to stop at a box."
    if solver.gap > solver.options.tolerance:
        return "The gap is wider than the tolerance, so a proof is as quick as a box."
    return ""


def is_too_wide(predictions: Predictions, solver: Solver, radius: float) -> bool:
    """Whether a proof is as quick as that box. It also adds evidence, which may narrow the box."""
    is_small = radius * len(predictions.thresholds.values) <= Tuning.small_box
    has_wider_gap = Tuning.box_gap_share * solver.options.tolerance > 2 * solver.gap
    return radius > Tuning.open_share and not (is_small or has_wider_gap)


def has_usual_gap(warm: WarmStart, solver: Solver, predictor: Predictor, cost: float) -> bool:
    if warm.relaxation is None:
        return False
    bound = warm.relaxation.cost
    if predictor == Predictor.HORIZON:
        # These models are no random draws, and each answer hands its miss on to the next. So a
        # claim needs the gap of the last proof, as a sign that little has changed since.
        change = min(abs(cost - bound - warm.last_gap), cost - bound)
        return solver.closes(cost, cost - change, solver.options.tolerance)
    share, amount = warm.widest_gaps
    return solver.closes(cost, bound, share + solver.options.tolerance) or cost - bound <= amount


def is_evidence(
    warm: WarmStart, solver: Solver, experience: Experience, dived: Mapping[Predictor, Floats]
) -> bool:
    """Any proof may help to choose a predictor, but only one that could be claimed calibrates."""
    if experience.chooses:
        return True
    predictor, cost = chosen_predictor(experience), solver.cost
    if predictor == Predictor.HORIZON:  # There the optimum may be unusual while the answer is not.
        if predictor not in dived:
            return False
        cost = solver.program.cost(dived[predictor])
    return warm.typical and has_usual_gap(warm, solver, predictor, cost)


def is_good_enough(solver: Solver, x: Floats | None, tolerance: float) -> bool:
    """For a solution that a claim would find just so, after a proof."""
    return x is not None and needed_tolerance(solver, solver.program.cost(x), 0) <= tolerance


def bound_to_settle(solver: Solver, x: Floats, tolerance: float) -> float | None:
    """The bound that would show such a solution good enough, where a loose proof does not."""
    cost = solver.program.cost(x)
    if is_good_enough(solver, x, tolerance) or not solver.closes(cost, solver.cost, tolerance / 2):
        return None
    return cost - tolerance * abs(cost)


def good_enough(solver: Solver, tolerance: float) -> float:
    """The highest cost whose `needed_tolerance` is within this one, after a proof."""
    cost, bound = solver.cost, solver.bound
    enough = cost + (1 - Tuning.box_gap_share) * tolerance * abs(cost)
    if solver.is_loose:
        enough = min(enough, max(bound + abs(bound) * tolerance / (1 + tolerance), cost))
    return enough + solver.noise / 2


def needed_tolerance(solver: Solver, cost: float, share: float) -> float:
    """That for which a box with a solution of this cost is good enough, after a proof.

    A claim searches its box only to a `share` of the tolerance, so the rest must cover this
    gap. After a loose proof, the solution must also be that near to the bound. No less than
    that proof's gap counts, as a closer bound is luck, and comes on the easy days.
    """
    cost -= solver.noise
    needed = relative_gap(max(cost, solver.cost), solver.cost) / (1 - share)
    if not solver.is_loose:
        return needed
    return max(needed, relative_gap(min(solver.bound, cost), cost), solver.gap)


def evidence(
    warm: WarmStart, solver: Solver, dived: Mapping[Predictor, Floats], chooses: bool
) -> Evidence:
    """From the solutions that were found on the way to a proof, and since."""
    assert warm.predictions
    program = solver.program
    points = [*solver.found, *filter(program.allows, map(program.rounded, solver.incumbents))]
    gaps = [needed_tolerance(solver, program.cost(x), Tuning.box_gap_share) for x in points]
    regions = []
    for predictor in Predictor:
        boxes = warm.predictions[predictor]
        found = list(zip(gaps, map(boxes.radius, points), strict=True))
        # The region of every radius has the repair, and the dive into the first box.
        repeated = [] if warm.start is None else [warm.start]
        if predictor in dived and boxes.radius(dived[predictor]) <= max(boxes.first, boxes.least):
            repeated.append(dived[predictor])
        found += [(needed_tolerance(solver, program.cost(x), 0), 0.0) for x in repeated]
        if chooses:  # For the choice, a large first box is not free.
            found = [(gap, max(radius, boxes.first, boxes.least)) for gap, radius in found]
        least = math.inf
        for gap, radius in sorted(found):
            if radius < least:
                regions.append((least := radius, gap, int(predictor)))
    radii, gaps, predictors = map(list, zip(*regions, strict=True))
    return Evidence(radii, gaps, predictors, chooses)
