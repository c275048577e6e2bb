"""A road network as tours and fleets use it: a table of all legs, and the line of a route."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from itertools import compress, product
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.display import some_of
from wellworn.core.errors import InputError, option
from wellworn.routing.travel.metrics import great_circle, signed_degrees
from wellworn.routing.travel.roads.service import Service, TooBigError

T = TypeVar("T")

CAR = "car"
ROUTE_SIZE = 200
"""The legs that one request for a line is first tried with."""
STRANDED_SHARE = 0.25
"""Of `max_snap`: how much farther than its own, cut-off road a stop may be served from."""
STOPS_SHOWN = 200
CLOSE_KM = 0.1
"""Between places on the road that are this close, OSRM may give a little less than 0."""


class Legs(NamedTuple):
    """By origin and target, along the quickest way. Where there is none, `inf`."""

    km: Floats
    minutes: Floats


class Roads:
    """An .osm.pbf file, which is prepared unless it has been, or the URL of an OSRM server.

    A stop may lie up to `max_snap` km from a road. While a file is prepared, `progress` is called
    with the share that is done. `profile` names the kind of vehicle that a server was set up for.
    docs/reference/roads.md has the rest.
    """

    _stop: Event | None = None

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        max_snap: float = 1.0,
        progress: Callable[[float], object] | None = None,
        profile: str = CAR,
    ) -> None:
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"roads are a file or a URL, not {type(source).__name__}")
        if not (isinstance(max_snap, int | float) and max_snap > 0):
            raise InputError(f"{option('max_snap')} must be km above 0, not {max_snap!r}")
        self._source, self.max_snap, self.profile = os.fspath(source), max_snap, profile
        if profile != CAR and "://" not in self._source:
            raise InputError(f"a map file is driven by car, so {option('profile')} needs a server")
        self._service = _opened(self._source, progress)

    @classmethod
    def of(cls, roads: "str | os.PathLike[str] | Roads") -> "Roads":
        return roads if isinstance(roads, Roads) else cls(roads)

    @property
    def file(self) -> str | None:
        """The extract, unless the roads are a server's."""
        return None if "://" in self._source else self._source

    def __repr__(self) -> str:
        return f"<Roads of {self._service}>"

    def __getstate__(self) -> dict[str, Any]:
        """A worker that is sent a problem has its legs already, and need not have the extract."""
        return {"_source": self._source, "max_snap": self.max_snap, "profile": self.profile}

    @cached_property
    def _service(self) -> Service:
        return _opened(self._source, None)

    def until(self, stop: Event) -> "Roads":
        """The same roads, which ask OSRM nothing more once `stop` is set."""
        roads = copy(self)
        roads._service, roads._stop = self._service, stop
        return roads

    def legs(self, latlon: Floats, names: Sequence[object]) -> Legs:
        """One error names all the stops that are far from a road, or that no road leads to."""
        points = _lonlat(latlon)
        with self._checked_responses():
            legs, snaps = _halving(self._service.table_size, lambda n: self._table(points, n))
            own_roads = snaps.copy()
            for row in np.flatnonzero(snaps > self.max_snap * STRANDED_SHARE):
                nearest = self._asked().nearest(points[row].tolist())
                own_roads[row] = nearest["waypoints"][0]["distance"] / 1000
        # OSRM moves a stop on a small island to the mainland. Only its nearest service does not.
        is_stranded = (snaps - own_roads > self.max_snap * STRANDED_SHARE) | (snaps > self.max_snap)
        is_far = own_roads > self.max_snap
        is_cut_off = (is_stranded | _outside_largest_component(legs)) & ~is_far
        far = compress(zip(names, own_roads, strict=True), is_far)
        self._refuse(
            [f"{name!r} ({km:,.2f} km)" for name, km in far],
            [repr(name) for name in compress(names, is_cut_off)],
        )
        return legs

    def line(self, latlon: Floats) -> Floats:
        """The latitudes and longitudes of the way through two or more points, in their order."""
        points = _lonlat(latlon)
        with self._checked_responses():
            return _halving(ROUTE_SIZE, lambda size: self._line(points, size))[:, ::-1]

    def _table(self, points: Floats, size: int) -> tuple[Legs, Floats]:
        """In tiles of that size. With the legs comes each point's distance to its road, in km."""
        count = len(points)
        metres, seconds, snaps = np.empty((count, count)), np.empty((count, count)), np.zeros(count)
        tiles = [slice(first, first + size) for first in range(0, count, size)]
        for rows, columns in product(tiles, repeat=2):
            origins, targets = points[rows].tolist(), points[columns].tolist()
            both = range(len(origins) + len(targets))
            table = self._asked().table(
                origins + targets, both[: len(origins)], both[len(origins) :]
            )
            for matrix, name in (metres, "distances"), (seconds, "durations"):
                tile = np.array([list(row) for row in table[name]], float)
                matrix[rows, columns] = tile.reshape(len(origins), len(targets))
            # A stop on an island stays there in a tile of its own, and is moved in any other.
            snaps[rows] = np.maximum(snaps[rows], [own["distance"] for own in table["sources"]])
        self._refuse_negative(points, snaps / 1000, (metres < 0) | (seconds < 0))
        return Legs(in_thousandths(metres / 1000), in_thousandths(seconds / 60)), snaps / 1000

    def _line(self, points: Floats, size: int) -> Floats:
        line: list[list[float]] = []
        for first in range(0, len(points) - 1, size):
            route = self._asked().route(points[first : first + size + 1].tolist())["routes"][0]
            line[-1:] = [list(point) for point in route["geometry"]["coordinates"]]
        return np.array(line, float)

    def _asked(self) -> Service:
        if self._stop and self._stop.is_set():
            raise InputError("it was stopped")
        return self._service

    def _refuse_negative(self, points: Floats, snaps: Floats, legs: NDArray[np.bool_]) -> None:
        origins, targets = np.nonzero(legs)
        apart = great_circle(points[origins, ::-1], points[targets, ::-1])
        if (apart > snaps[origins] + snaps[targets] + CLOSE_KM).any():
            raise InputError(f"{self._service} gives a time or a distance below 0 for a leg")

    def _refuse(self, far: list[str], cut_off: list[str]) -> None:
        faults = []
        if far:
            faults.append(
                f"no road is within {self.max_snap:g} km of {some_of(far, STOPS_SHOWN)}: check "
                f"the coordinates and the map's area, or raise the roads' {option('max_snap')}"
            )
        if cut_off:
            faults.append(f"no road leads to {some_of(cut_off, STOPS_SHOWN)} and back")
        if faults:
            raise InputError(f"in {self._service}, {'; '.join(faults)}")

    @contextmanager
    def _checked_responses(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{self._service} does not answer as OSRM does: {error!r}") from error


def in_thousandths(values: Floats) -> Floats:
    """Rounded so, the memory stores them in two or four bytes each. A null becomes `inf`."""
    rounded = np.maximum(values, 0).round(3)
    rounded[np.isnan(rounded)] = math.inf
    np.fill_diagonal(rounded, 0)
    return rounded


def _opened(source: str, progress: Callable[[float], object] | None) -> Service:
    if "://" in source:
        from wellworn.routing.travel.roads.server import Server

        return Server(source)
    from wellworn.routing.travel.roads.extract import Extract

    return Extract(Path(source).expanduser(), progress)


def _lonlat(latlon: Floats) -> Floats:
    """To OSRM's six decimals, so that a file and a server are asked about the same places."""
    return signed_degrees(latlon)[:, ::-1].round(6)


def _halving(size: int, ask: Callable[[int], T]) -> T:
    """A server does not tell its limits, so requests shrink until it takes them."""
    while size > 1:
        try:
            return ask(size)
        except TooBigError:
            size //= 2
    return ask(1)


def _outside_largest_component(legs: Legs) -> NDArray[np.bool_]:
    has_way = np.isfinite(legs.km) & np.isfinite(legs.minutes)
    there_and_back = has_way & has_way.T
    return ~there_and_back[there_and_back.sum(axis=1).argmax()]
