"""Recalled cases, lined up with today's columns and ranked by how like today's their data was."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wellworn.core.problem import Array, Case, Experience
from wellworn.milp.program import Floats, Program
from wellworn.milp.switches import Switches

SKETCH_SIZE = 128
KINSHIP = 0.5
NEIGHBOURS = 10
STRANGE = 2.0
"""A model is strange when its neighbours are this many times further off than is usual."""


def sketch(program: Program, keys: Sequence[str]) -> Array:
    """Each kind of data, hashed by column name into a few sums that keep distances roughly.

    This is a count sketch (Charikar, Chen and Farach-Colton 2002). Rows are seen through their
    columns, so their order and names do not matter.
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
class Precedents:
    """One row for each case, the nearest first. A value that a case lacks is NaN."""

    indices: Array
    """Into `Experience.cases`."""
    solutions: Floats
    relaxed: Floats
    """The optimum of its linear relaxation."""
    gaps: Floats
    """How much more than that its solution cost."""
    unfinished: bool
    """Most of their searches ran out of time."""
    distances: Floats
    """Squared, between every two of today's model (first) and the cases."""
    familiar: bool
    """Today's model is as like the cases as they are like each other."""

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def usual_gap(self) -> float:
        """Infinite if no case has one."""
        gaps = self.gaps[np.isfinite(self.gaps)]
        return float(np.median(gaps)) if len(gaps) else np.inf


def line_up(
    experience: Experience, today: Array, switches: Switches, size: int
) -> Precedents | None:
    kin = {
        index: case
        for index, case in enumerate(experience.cases)
        if experience.overlaps[index] >= KINSHIP and _is_sound(case, today)
    }
    if not kin:
        return None
    indices = np.array(list(kin))
    distances = _distances([today, *(case.features["sketch"] for case in kin.values())])
    rank = min(NEIGHBOURS, len(kin) - 1)
    reach = np.sort(distances[0])[max(rank, 1)]
    usual_reach = np.quantile(np.partition(distances[1:, 1:], rank)[:, rank], 0.75, method="lower")
    familiar = bool(reach <= STRANGE**2 * usual_reach)

    # Another series may use the same names. Its cases are the ones that lie far off.
    order = np.argsort(distances[0, 1:], kind="stable")
    order = order[distances[0, 1 + order] <= 4 * STRANGE**2 * reach]
    cases = [kin[index] for index in indices[order].tolist()]
    values = np.full((2, len(cases), size + 1), np.nan)  # Dropped columns land in the last place.
    for row, case in enumerate(cases):
        places = experience.places(case)
        values[0, row, places] = case.solution
        values[1, row, places] = case.features.get("relaxed", np.nan)
    solutions, relaxed = switches.appended(values[..., :-1])
    gaps, cut_short = np.array([case.features.get("search", (np.nan, 0)) for case in cases]).T
    unfinished = bool(cut_short.mean() >= 0.5)
    kept = np.r_[0, 1 + order]
    return Precedents(
        indices[order], solutions, relaxed, gaps, unfinished, distances[kept][:, kept], familiar
    )


def _is_sound(case: Case, today: Array) -> bool:
    features, shape = case.features, case.key_ids.shape
    return (
        case.solution.shape == shape == features.get("relaxed", case.solution).shape
        and np.shape(features.get("sketch", ())) == today.shape
        and np.shape(features.get("search", (0, 0))) == (2,)
    )


def _distances(sketches: list[Array]) -> Floats:
    """Each kind of data counts in proportion to its own size."""
    stack = np.array(sketches)
    sizes = np.sqrt(np.square(stack).sum(axis=2).mean(axis=0))
    points = ((stack - stack[0]) / np.where(sizes > 0, sizes, 1)[:, None]).reshape(len(stack), -1)
    products = points @ points.T
    lengths = products.diagonal()
    return np.maximum(lengths[:, None] + lengths - 2 * products, 0)


def _finite(bounds: Floats) -> Floats:
    return np.where(np.isfinite(bounds), bounds, 0)
