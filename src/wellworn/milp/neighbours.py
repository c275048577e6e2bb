"""The recalled cases nearest to today's model, with their solutions aligned to its columns."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wellworn.core.problem import Array, Arrays, Case, Experience
from wellworn.milp.indicators import Indicators
from wellworn.milp.matching import BY_NAME
from wellworn.milp.program import Floats, Program
from wellworn.milp.tuning import Tuning

SKETCH_SIZE = 128


def sketches(program: Program, keys: Sequence[str], ranks: Array) -> Arrays:
    """Count sketches of costs, coefficients, right-hand sides and bounds.

    They roughly preserve distances (Charikar, Chen and Farach-Colton 2002), and ignore row order.
    One hashes the columns by name, and the other by place, for where the names change.
    """
    by_column = program.magnitudes.T
    kinds = [
        program.c,
        by_column @ np.ones(len(program.row_lower)),
        by_column @ (_finite(program.row_lower) + _finite(program.row_upper)),
        _finite(program.lower) + _finite(program.upper),
    ]

    def sketch(identities: Array) -> Array:
        hashes = identities.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
        buckets, signs = (hashes // 2 % SKETCH_SIZE).astype(int), 1.0 - 2 * (hashes % 2)
        return np.array([np.bincount(buckets, signs * kind, SKETCH_SIZE) for kind in kinds])

    names = np.array([zlib.crc32(key.encode(errors="replace")) for key in keys])
    return {"sketch": sketch(names), "placed_sketch": sketch((ranks.astype(np.uint64) + 1) ** 3)}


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
    proved_gaps: Floats
    """Those of the cases that were searched in full: a row as shares of the cost, and one as is."""
    last_gap: float
    """The absolute gap of the newest of those."""
    unfinished: bool
    """Most of their searches ran out of time."""
    distances: Floats
    """Squared, between every two of today's model (first) and the cases."""
    familiar: bool
    """Today's model is no outlier among the cases, by k-nearest-neighbour distance."""
    matched: Counter[str]
    """How many were matched to today's columns in each way."""

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def usual_gap(self) -> float:
        """Infinite if no case has one."""
        gaps = self.gaps[np.isfinite(self.gaps)]
        return float(np.median(gaps)) if len(gaps) else np.inf

    @property
    def widest_gaps(self) -> tuple[float, float]:
        """The largest gap that is like those of the proved cases, as a share and as an amount."""
        if not self.proved_gaps.size:
            return np.inf, np.inf
        ranked = np.sort(self.proved_gaps)
        share, amount = Tuning.unusual_gap * ranked[:, int(0.9 * ranked.shape[1])]
        return float(share + Tuning.gap_margin), float(amount)


def nearest_neighbours(
    experience: Experience, sketches: Arrays, indicators: Indicators
) -> Neighbours | None:
    matches = experience.matches
    kin = {
        i: c for i, c in enumerate(experience.cases) if experience.overlaps[i] >= Tuning.min_overlap
    }
    by_name = sum(matches[case.id].how == BY_NAME for case in kin.values())
    sketch = "sketch" if 2 * by_name >= len(kin) else "placed_sketch"
    today = sketches[sketch]
    related = {index: case for index, case in kin.items() if _is_well_formed(case, sketch, today)}
    if not related:
        return None
    indices = np.array(list(related))
    distances = _distances([today, *(case.features[sketch] for case in related.values())])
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
        places = matches[case.id].places
        values[0, row, places] = case.solution
        values[1, row, places] = case.features.get("relaxed", np.nan)
    solutions, relaxed = indicators.appended(values[..., :-1])
    gaps, cut_short = np.array([case.features.get("search", (np.nan, 0)) for case in cases]).T
    unfinished = bool(cut_short.mean() >= 0.5)
    kept = np.r_[0, 1 + order]
    costs = np.abs([case.cost for case in cases])
    proved = np.array([case.origin == "full" for case in cases]) & (cut_short == 0) & (costs > 0)
    proved &= np.isfinite(gaps)
    ids = np.array([case.id for case in cases])
    return Neighbours(
        indices[order],
        solutions,
        relaxed,
        gaps,
        np.array([gaps[proved] / costs[proved], gaps[proved]]),
        float(gaps[proved][ids[proved].argmax()]) if proved.any() else np.inf,
        unfinished,
        distances[kept][:, kept],
        familiar,
        Counter(matches[case.id].how for case in cases),
    )


def _is_well_formed(case: Case, sketch: str, today: Array) -> bool:
    features, shape = case.features, case.key_ids.shape
    return (
        case.solution.shape == shape == features.get("relaxed", case.solution).shape
        and np.shape(features.get(sketch, ())) == today.shape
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
