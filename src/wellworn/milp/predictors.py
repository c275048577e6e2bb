"""Four predictors of the optimum's integer values, each with its own nested boxes."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from wellworn.milp.boxes import LogisticModel, NestedBoxes
from wellworn.milp.features import Feature, Thresholds
from wellworn.milp.horizon import Shifted
from wellworn.milp.program import Floats, Program
from wellworn.milp.tuning import Tuning


class Predictor(IntEnum):
    """The numbers are stored with the evidence."""

    BOTH = 0
    RELAXATION = 1
    CASES = 2
    HORIZON = 3


SOURCES = {
    Predictor.BOTH: "the cases and the LP relaxation",
    Predictor.RELAXATION: "the LP relaxation",
    Predictor.CASES: "the cases",
    Predictor.HORIZON: "the last solution (moved on in time, if the horizon rolls)",
}


class Predictions:
    """Each predictor's boxes, made on first use. The logistic model breaks the others' ties."""

    def __init__(
        self,
        program: Program,
        thresholds: Thresholds,
        model: LogisticModel,
        shifted: Callable[[], Shifted],
    ) -> None:
        self._program, self.thresholds, self._shifted = program, thresholds, shifted
        self._odds = thresholds.features @ model.weights
        self._leaning = np.tanh(self._odds / 4)
        self._whole_side = np.trunc(thresholds.features[:, Feature.SIDE] * (1 + 1e-5))
        """The relaxation's answer to each threshold: 1, -1, or 0 where it lies in between."""
        self._boxes: dict[Predictor, NestedBoxes] = {}

    def __getitem__(self, predictor: Predictor) -> NestedBoxes:
        if predictor not in self._boxes:
            makers = self._from_both, self._from_relaxation, self._from_cases, self._from_horizon
            self._boxes[predictor] = NestedBoxes(
                self._program, self.thresholds, *makers[predictor]()
            )
        return self._boxes[predictor]

    def _from_both(self) -> tuple[Floats, float]:
        return self._odds, Tuning.first_odds

    def _from_relaxation(self) -> tuple[Floats, float]:
        """What is whole there stays, as in RENS (Berthold 2014). Low reduced costs open first."""
        features, side = self.thresholds.features.T, self._whole_side
        odds = side + features[Feature.DISTANCE] + 2 * features[Feature.PRICE] + self._leaning / 10
        return np.where(side, odds, 0), 0.0

    def _from_cases(self) -> tuple[Floats, float]:
        features = self.thresholds.features.T
        votes = features[Feature.VOTES] + features[Feature.NEAR_VOTES]
        return votes + self._leaning / 10, Tuning.first_votes

    def _from_horizon(self) -> tuple[Floats, float, float]:
        """A value is the surer, the more steps it lies from a change and from the horizon's end.

        A claim also opens what the relaxation disagrees with, as in RINS (Danna et al. 2005). Or
        a new chance would be missed, step after step.
        """
        (columns, values), thresholds = self._shifted(), self.thresholds
        places = np.full(len(self._program.c), -1)
        places[columns] = np.arange(len(columns))
        places = places[thresholds.columns]
        lowest = highest = np.append(values, np.nan)  # For the columns that stand for indicators.
        side, steps = np.where(lowest[places] >= thresholds.values, 1, -1), np.zeros(len(places))
        for _ in range(Tuning.max_window):
            lowest, highest = _spread(np.minimum, lowest), _spread(np.maximum, highest)
            steps += (lowest[places] >= thresholds.values) | (highest[places] < thresholds.values)
        steps = np.where(side == self._whole_side, steps + 1, 1) * (steps > 0)
        return np.where(steps, side * steps + self._leaning / 4, 0), 0.0, 1.5


def _spread(extreme: np.ufunc, values: Floats) -> Floats:
    """The extreme of each value and its two neighbours. NaN spreads too."""
    spread = values.copy()
    extreme(spread[1:], values[:-1], out=spread[1:])
    extreme(spread[:-1], values[1:], out=spread[:-1])
    return spread
