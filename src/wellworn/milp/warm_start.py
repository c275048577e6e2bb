"""A MIP start and predicted boxes, from recalled cases and the LP relaxation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.milp.blas import one_blas_thread
from wellworn.milp.boxes import LogisticModel
from wellworn.milp.features import extract_features
from wellworn.milp.horizon import shifted
from wellworn.milp.model import Model
from wellworn.milp.neighbours import nearest_neighbours
from wellworn.milp.predictors import Predictions, Predictor
from wellworn.milp.program import Floats
from wellworn.milp.repair import repair
from wellworn.milp.solver import Relaxation, Solver
from wellworn.milp.tuning import Tuning


@dataclass(frozen=True, eq=False)
class WarmStart:
    helped: Sequence[int] = ()
    start: Floats | None = None
    """The best repaired case. The region of every radius includes it."""
    relaxation: Relaxation | None = None
    predictions: Predictions | None = None
    typical: bool = False
    """Enough cases are like this model for it to give evidence, and for evidence to apply to it."""
    hard: bool = False
    """Most of those cases ran out of time, and this solve has a limit too."""
    poor_fit: bool = False
    """It is hard, and the cases fit so badly that a cold search spends the time better."""
    widest_gaps: tuple[float, float] = np.inf, np.inf
    """The largest usual gap to the LP bound, as a share of the cost and as an amount."""
    last_gap: float = np.inf
    matched: Mapping[str, int] = field(default_factory=dict)


@one_blas_thread()
def warm_start(
    model: Model, experience: Experience, solver: Solver, *, only_if_hard: bool = False
) -> WarmStart:
    if not (experience.cases and model.program.integer.any()):
        return WarmStart()
    if not (neighbours := nearest_neighbours(experience, model.sketches, model.indicators)):
        return WarmStart()
    hard = solver.options.seconds is not None and neighbours.unfinished
    if only_if_hard and not hard:
        return WarmStart()
    relaxation = solver.relax(Tuning.relaxation_share)
    repairs = repair(solver, neighbours, relaxation)
    ranked = dict.fromkeys([*repairs.sources.tolist(), *range(len(neighbours))])
    gap = repairs.costs[0] - relaxation.cost if relaxation and len(repairs.costs) else -np.inf
    poor_fit = hard and bool(gap > Tuning.poor_fit * neighbours.usual_gap)
    predictions = None
    if relaxation and not solver.budget.expired and not poor_fit:
        thresholds = extract_features(model.program, relaxation, neighbours, repairs)
        last = max((experience.cases[i] for i in neighbours.indices), key=lambda case: case.id)
        logistic = LogisticModel.of(experience.model_state)
        moved = partial(shifted, model, experience, last, relaxation.x)
        predictions = Predictions(model.program, thresholds, logistic, moved)
    return WarmStart(
        neighbours.indices[list(ranked)].tolist(),
        solver.polished(repairs.points[0]) if len(repairs.points) else None,
        relaxation,
        predictions,
        typical=neighbours.familiar and len(neighbours) >= Tuning.min_typical_cases,
        hard=hard,
        poor_fit=poor_fit,
        widest_gaps=neighbours.widest_gaps,
        last_gap=neighbours.last_gap,
        matched=neighbours.matched,
    )


def chosen_predictor(experience: Experience) -> Predictor:
    return next((own for own in Predictor if own == experience.predictor), Predictor.BOTH)


def calibrated_radius(experience: Experience) -> float | None:
    """A radius with no predictor rests on evidence of format 4 or earlier, about other boxes."""
    return experience.radius if experience.predictor == chosen_predictor(experience) else None


@dataclass(frozen=True, eq=False)
class PredictedBox:
    """Bounds by name, together with the best repaired case."""

    lower: dict[Any, float] = field(repr=False)
    upper: dict[Any, float] = field(repr=False)
    size: float
    """How many integer variables are left free."""
    confidence: float
    _holds: Callable[[Any], bool] = field(repr=False)

    def __contains__(self, solution: Any) -> bool:
        return self._holds(solution)


def predict(model: Model, experience: Experience, options: Options) -> PredictedBox:
    program, solver = model.program, Solver(model.program, options)
    warm = warm_start(model, experience, solver)
    if solver.budget.is_interrupted:  # Half a prediction is of no use.
        raise KeyboardInterrupt
    lower, upper, confidence = program.lower, program.upper, 1.0
    if warm.predictions:
        boxes = warm.predictions[chosen_predictor(experience)]
        radius = calibrated_radius(experience) if warm.typical else None
        lower, upper = boxes.box(
            boxes.first if radius is None else max(radius, boxes.least, boxes.first)
        )
        confidence = 0.0 if radius is None else options.confidence or 0.0

    def holds(solution: Any) -> bool:
        x = program.rounded(model.indicators.appended(model.encode(solution)))
        if warm.start is not None and np.all(x == warm.start, where=program.integer):
            return True
        return bool(np.all((lower <= x) & (x <= upper)))

    free = int((lower < upper)[program.integer].sum())
    return PredictedBox(model.by_name(lower), model.by_name(upper), free, confidence, holds)
