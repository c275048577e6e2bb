"""A plan in the form that every output is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wellworn.errors import InputError
from wellworn.sites.metrics import Floats, tsplib_radians
from wellworn.sites.sites import Rows, Sites


@dataclass(frozen=True)
class Handout:
    title: str
    summary: str
    sites: Sites
    routes: Sequence[Rows]
    """The rows that each vehicle visits, with the way home if it returns."""
    table: Mapping[str, Sequence[Any]]
    """One row a visit, route after route, with at least a position, a name and a leg."""
    changes: Sequence[str] = ()


def degrees(sites: Sites) -> Floats | None:
    """Each stop's latitude and longitude, the latter from -180 to 180, if they are on Earth."""
    if sites.points is None or sites.metric not in ("great-circle", "GEO"):
        return None
    points = np.degrees(tsplib_radians(sites.points)) if sites.metric == "GEO" else sites.points
    return np.where(points > 180, points - 360, points)


def require_degrees(sites: Sites, form: str) -> Floats:
    if (points := degrees(sites)) is None:
        raise InputError(f"{form} needs stops with a latitude and a longitude")
    return points
