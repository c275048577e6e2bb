"""Features for predicting integer values, by ordinal regression on the thresholds "x >= v".

Each feature is positive for yes and negative for no, so one set of weights serves all variables.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from wellworn.core.problem import Array
from wellworn.milp.neighbours import Neighbours
from wellworn.milp.program import Floats, Program
from wellworn.milp.repair import Repairs
from wellworn.milp.solver import Relaxation
from wellworn.milp.tuning import Tuning

# The thresholds, as offsets from the LP value rounded down.
STEPS = (1, 0, 2, -1, 3, -2, 4, -3, 5, -4, 7, -6, 10, -9, 17, -16, 65, -64)


class Feature(IntEnum):
    """The places of those that also predict by themselves."""

    SIDE = 0
    DISTANCE = 1
    PRICE = 3
    VOTES = 4
    NEAR_VOTES = 5


@dataclass(frozen=True, eq=False)
class Thresholds:
    columns: Array
    values: Floats
    features: Floats
    """One row for each threshold `x[column] >= value`."""

    def labels(self, x: Floats) -> Array:
        return x[self.columns] >= self.values


def extract_features(
    program: Program, relaxation: Relaxation, neighbours: Neighbours, repairs: Repairs
) -> Thresholds:
    """LP features and the neighbours' votes. A variable that no case has is left unrestricted."""
    integers = np.flatnonzero(program.integer)
    solutions, relaxed = neighbours.solutions[:, integers], relaxation.x[integers]
    known = integers[~np.isnan(solutions).all(axis=0)]
    gap = _likely_gap(relaxation, neighbours, repairs)
    thresholds = lp_features(program, relaxation, known, gap)
    columns, values = np.searchsorted(integers, thresholds.columns), thresholds.values

    def votes(points: Floats) -> Floats:
        """From -1 to 1, and 0 from a case that lacks the variable."""
        return np.nan_to_num(np.clip(2 * (points[:, columns] - values) + 1, -1, 1), copy=False)

    count, weights = len(neighbours), _ridge_weights(neighbours.distances)
    plain = votes(solutions)
    # Each case's offset from its own LP solution, added to today's.
    shifted = solutions - np.nan_to_num(neighbours.relaxed[:, integers] - relaxed)
    filled = np.where(np.isnan(shifted), relaxed, shifted)
    spread = np.sqrt(filled.var(axis=0) + 0.05 + 0.5 / count)

    # Cheap repairs vote, the more firmly the nearer they come to the likely optimum.
    quality = np.exp((repairs.costs[:1] - repairs.costs) / (0.2 * gap))
    trust = np.exp(-max(repairs.costs[0] - relaxation.cost - gap, 0) / gap) if len(quality) else 0
    cheapest = trust * (quality @ votes(repairs.points[:, integers])) / max(quality.sum(), 1)
    features = [
        np.arctanh(plain.sum(axis=0) / (count + 1)),  # A few cases that agree prove little.
        np.clip(weights @ plain, -1.5, 1.5),
        np.arctanh(votes(shifted).sum(axis=0) / (count + 1)),
        np.arcsinh(((weights @ filled)[columns] - values + 0.5) / spread[columns]),
        np.arctanh(0.99 * cheapest),
    ]
    return replace(thresholds, features=np.column_stack([thresholds.features, *features]))


def lp_features(program: Program, relaxation: Relaxation, columns: Array, gap: float) -> Thresholds:
    """The thresholds within the bounds, with features from LP values and reduced costs."""
    values = np.floor(relaxation.x[columns] + 1e-6) + np.array(STEPS)[:, None]
    asked = (values > program.lower[columns]) & (values <= program.upper[columns])
    asked[2:] &= np.cumsum(asked.sum(axis=1))[2:, None] <= Tuning.max_thresholds
    columns, values = columns[np.nonzero(asked)[1]], values[asked]
    margin = relaxation.x[columns] - values + 0.5
    price = -relaxation.reduced_costs[columns] * (np.abs(margin) + 0.5) / gap
    features = [
        np.clip(2 * margin, -1, 1),
        np.sign(margin) * np.log(np.maximum(2 * np.abs(margin), 1)),
        np.tanh(5 * price),
        np.clip(price, -2, 2),
    ]
    return Thresholds(columns, values, np.column_stack(features))


def _likely_gap(relaxation: Relaxation, neighbours: Neighbours, repairs: Repairs) -> float:
    """The estimated absolute gap between optimum and LP bound, which scales all costs."""
    gap = min(neighbours.usual_gap, repairs.costs.min(initial=np.inf) - relaxation.cost)
    size = abs(relaxation.cost)
    return max(gap if gap < np.inf else size, 1e-6 * size, 1e-30)


def _ridge_weights(distances: Floats) -> Floats:
    """Each case's weight in a kernel ridge regression of solutions on the models' data."""
    count = len(distances) - 1
    kernel = np.exp(-distances / max(2 * distances.mean(), 1e-30))
    weights = np.linalg.solve(kernel[1:, 1:] + Tuning.ridge * np.eye(count), kernel[0, 1:])
    return weights + (1 - weights.sum()) / count
