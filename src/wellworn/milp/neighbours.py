"""The recalled cases nearest to today's model, with their solutions aligned to its columns."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wellworn.core.problem import Array, Case, Experience
from wellworn.milp.indicators import Indicators
from wellworn.milp.program import Floats, Program
from wellworn.milp.tuning import Tuning

SKETCH_SIZE = 128


def sketch(program: Program, keys: Sequence[str]) -> Array:
    """A count sketch of costs, coefficients, right-hand sides and bounds, hashed by column name.

    It roughly preserves distances (Charikar, Chen and Farach-Colton 2002), and ignores row order.
    """
    hashes = np.array([zlib.crc32(key.encode(errors="replace")) for key in keys], np.uint64)
    hashes = hashes * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)  # A CRC alone is too regular.
    buckets, signs = (hashes // 2 % SKETCH_SIZE).astype(int), 1.0 - 2 * (hashes % 2)
    by_column = program.magnitudes.T
    kinds = [
        program.c,
        by_column @ np.ones(len(program.row_lower)),
        by_column @ (_finite(program.row_lower) + _finite(program.row_upper)),
        _finite(program.lower) + _finite(program.upper),
    ]
    sums = [np.bincount(buckets, signs * kind, SKETCH_SIZE) for kind in kinds]
    return np.array(sums)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """One row for each case, the nearest first. A value that a case lacks is NaN."""

    indices: Array
    """Into `Experience.cases`."""
    solutions: Floats
    relaxed: Floats
    """The solution of its LP relaxation."""
    gaps: Floats
    """The absolute gap to its LP bound."""
    unfinished: bool
    """Most of their searches ran out of time."""
    distances: Floats
    """Squared, between every two of today's model (first) and the cases."""
    familiar: bool
    """Today's model is no outlier among the cases, by k-nearest-neighbour distance."""

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def usual_gap(self) -> float:
        """Infinite if no case has one."""
        gaps = self.gaps[np.isfinite(self.gaps)]
        return float(np.median(gaps)) if len(gaps) else np.inf


def nearest_neighbours(
    experience: Experience, today: Array, indicators: Indicators
) -> Neighbours | None:
    related = {
        index: case
        for index, case in enumerate(experience.cases)
        if experience.overlaps[index] >= Tuning.min_overlap and _is_well_formed(case, today)
    }
    if not related:
        return None
    indices = np.array(list(related))
    distances = _distances([today, *(case.features["sketch"] for case in related.values())])
    rank = min(Tuning.neighbours, len(related) - 1)
    reach = np.sort(distances[0])[max(rank, 1)]
    usual_reach = np.quantile(np.partition(distances[1:, 1:], rank)[:, rank], 0.75, method="lower")
    familiar = bool(reach <= Tuning.outlier_distance**2 * usual_reach)

    # Another series may use the same names. Its cases are the ones that lie far off.
    order = np.argsort(distances[0, 1:], kind="stable")
    order = order[distances[0, 1 + order] <= 4 * Tuning.outlier_distance**2 * reach]
    size = len(indicators.stated.c)
    cases = [related[index] for index in indices[order].tolist()]
    values = np.full((2, len(cases), size + 1), np.nan)  # Dropped columns land in the last place.
    for row, case in enumerate(cases):
        places = experience.places(case)
        values[0, row, places] = case.solution
        values[1, row, places] = case.features.get("relaxed", np.nan)
    solutions, relaxed = indicators.appended(values[..., :-1])
    gaps, cut_short = np.array([case.features.get("search", (np.nan, 0)) for case in cases]).T
    unfinished = bool(cut_short.mean() >= 0.5)
    kept = np.r_[0, 1 + order]
    return Neighbours(
        indices[order], solutions, relaxed, gaps, unfinished, distances[kept][:, kept], familiar
    )


def _is_well_formed(case: Case, today: Array) -> bool:
    features, shape = case.features, case.key_ids.shape
    return (
        case.solution.shape == shape == features.get("relaxed", case.solution).shape
        and np.shape(features.get("sketch", ())) == today.shape
        and np.shape(features.get("search", (0, 0))) == (2,)
    )


def _distances(sketches: list[Array]) -> Floats:
    """Squared Euclidean distances, with each row of the sketches scaled to a mean norm of 1."""
    stack = np.array(sketches)
    sizes = np.sqrt(np.square(stack).sum(axis=2).mean(axis=0))
    points = ((stack - stack[0]) / np.where(sizes > 0, sizes, 1)[:, None]).reshape(len(stack), -1)
    products = points @ points.T
    lengths = products.diagonal()
    return np.maximum(lengths[:, None] + lengths - 2 * products, 0)


def _finite(bounds: Floats) -> Floats:
    return np.where(np.isfinite(bounds), bounds, 0)
