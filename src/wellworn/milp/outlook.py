"""All that the memory and the relaxation say of a model before it is searched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.milp.clues import ask
from wellworn.milp.forecast import Belief, Forecast
from wellworn.milp.precedents import line_up
from wellworn.milp.program import Floats
from wellworn.milp.repair import repair
from wellworn.milp.solver import Relaxation, Solver

if TYPE_CHECKING:
    from wellworn.milp.model import Milp

FIRST_RADIUS = 2.5
"""Of the box that is searched before anything is calibrated, or ahead of a proof."""
CASES_BEFORE_EVIDENCE = 8
RELAXATION_SHARE = 0.4
FAR_OFF = 4
"""Times the usual gap to the relaxation, from which a repaired case says little about today."""


@dataclass(frozen=True, eq=False)
class Outlook:
    helped: Sequence[int] = ()
    start: Floats | None = None
    """The best repaired case. The region of every radius includes it."""
    relaxation: Relaxation | None = None
    forecast: Forecast | None = None
    typical: bool = False
    """Enough cases are like this model for it to give evidence, and for evidence to apply to it."""
    hard: bool = False
    """Most of those cases ran out of time, and this solve has a limit too."""
    far_off: bool = False
    """It is hard, and the cases fit so badly that a cold search spends the time better."""


def look_ahead(milp: "Milp", experience: Experience, solver: Solver) -> Outlook:
    if not experience.cases:
        return Outlook()
    precedents = line_up(experience, milp.sketch, milp.switches, len(milp))
    if precedents is None:
        return Outlook()
    relaxation = solver.relax(RELAXATION_SHARE) if milp.program.integer.any() else None
    repairs = repair(solver, precedents, relaxation)
    ranked = dict.fromkeys([*repairs.sources.tolist(), *range(len(precedents))])
    hard = solver.options.seconds is not None and precedents.unfinished
    far_off = False
    if hard and relaxation and len(repairs.costs):
        far_off = bool(repairs.costs[0] - relaxation.cost > FAR_OFF * precedents.usual_gap)
    forecast = None
    if relaxation and not solver.stopped and not far_off:
        questions = ask(milp.program, relaxation, precedents, repairs)
        forecast = Forecast(milp.program, questions, Belief.of(experience.model_state))
    return Outlook(
        precedents.indices[list(ranked)].tolist(),
        repairs.points[0] if len(repairs.points) else None,
        relaxation,
        forecast,
        typical=precedents.familiar and len(precedents) >= CASES_BEFORE_EVIDENCE,
        hard=hard,
        far_off=far_off,
    )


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


def predict(milp: "Milp", experience: Experience, options: Options) -> PredictedBox:
    program = milp.program
    with Solver(program, options) as solver:
        outlook = look_ahead(milp, experience, solver)
    if solver.interrupted:
        raise KeyboardInterrupt
    lower, upper, confidence = program.lower, program.upper, 1.0
    if outlook.forecast:
        radius = experience.radius if outlook.typical else None
        lower, upper = outlook.forecast.box(FIRST_RADIUS if radius is None else radius)
        confidence = 0.0 if radius is None else options.confidence or 0.0

    def holds(solution: Any) -> bool:
        x = program.rounded(milp.switches.appended(milp.encode(solution)))
        if outlook.start is not None and np.all(x == outlook.start, where=program.integer):
            return True
        return bool(np.all((lower <= x) & (x <= upper)))

    free = int((lower < upper)[program.integer].sum())
    return PredictedBox(milp.by_name(lower), milp.by_name(upper), free, confidence, holds)
