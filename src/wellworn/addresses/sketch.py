"""A register's streets and houses in one area, for a map that needs no server of tiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.addresses.register import Register
from wellworn.addresses.survey import NO_NUMBER

MOST_STREETS = 2500
MOST_HOUSES = 1500
MARGIN = 0.003
"""In degrees. A street may cross a small area and have no point in it."""


def sketch(register: Register, box: Sequence[float]) -> dict[str, Any]:
    """Points are a longitude and a latitude. Of too many, the longest streets and some houses."""
    points, (streets, ends) = register.arrays["line points"], register.arrays["lines"].T
    starts = np.append(0, ends[:-1])
    lines = np.unique(ends.searchsorted(_rows_in(points, box, MARGIN), "right"))
    lines = lines[np.argsort(starts[lines] - ends[lines], kind="stable")[:MOST_STREETS]]
    rows = _rows_in(register.points, box, 0)
    rows = rows[register.number[rows] != NO_NUMBER]
    return {
        "streets": [
            [register.streets[streets[own]], _lonlat(points[starts[own] : ends[own]])]
            for own in lines.tolist()
        ],
        "houses": [
            [
                register.streets[register.street_of[register.stretch[row]]],
                register.labels[register.label[row]].partition(",")[0],
                *_lonlat(register.points[row : row + 1]),
            ]
            for row in rows[:: len(rows) // MOST_HOUSES + 1].tolist()
        ],
    }


def _rows_in(points: NDArray[Any], box: Sequence[float], margin: float) -> NDArray[np.intp]:
    west, south, east, north = box
    lat, lon = points.T
    is_between = (south - margin <= lat) & (lat <= north + margin)
    return np.flatnonzero(is_between & (west - margin <= lon) & (lon <= east + margin))


def _lonlat(points: NDArray[Any]) -> list[list[float]]:
    return points[:, ::-1].astype(float).round(6).tolist()
