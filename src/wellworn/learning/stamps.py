"""Time stamps as the memory keeps them: a row for each visit or run, beside the user's figures.

A *lane* is a vehicle or a line, and a *site* is a customer or a family of jobs. The *way* to a site
is a leg or a changeover, and the *stay* there is a service or a run.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.names import normalised
from wellworn.core.problem import Array, Arrays

Texts = NDArray[np.str_]
Mask = NDArray[np.bool_]


class Stamp(NamedTuple):
    """One visit. What is not known is NaN."""

    lane: str
    team: str
    """The type of the vehicle, if there are several of it."""
    site: str
    """Empty if only its position tells it from others."""
    arrived: float = math.nan
    left: float = math.nan
    set_off: float = math.nan
    """When the way there began, if not on leaving the site before."""
    opens: float = math.nan
    """The earliest that the stay could begin."""
    way: float = math.nan
    """The user's figure, with no slowdown. It is NaN unless it came from the row before."""
    stay: float = math.nan
    """The user's figure. It is NaN for a stay that teaches nothing, as at a depot."""
    rest_on_way: float = 0.0
    rest_in_stay: float = 0.0
    """The breaks and closed hours that are known to lie within the two."""
    slowdown: float = 1.0
    rush: float = 1.0
    """The user's factors on the way: for its lane, and for its time of day."""
    size: float = math.nan
    x: float = math.nan
    y: float = math.nan
    z: float = math.nan
    near: float = 0.0
    """The distance within which two positions are one place."""
    day: float = 0.0


NAMES = "lane", "team", "site"
LATEST_DAY = 1e12
TIMED_KINDS = "fleet", "schedule"


@dataclass(frozen=True, eq=False)
class Stamps:
    """`Stamp`s as columns. Those of one lane and day stand together, in their order."""

    lane: Texts
    team: Texts
    site: Texts
    arrived: Floats
    left: Floats
    set_off: Floats
    opens: Floats
    way: Floats
    stay: Floats
    rest_on_way: Floats
    rest_in_stay: Floats
    slowdown: Floats
    rush: Floats
    size: Floats
    x: Floats
    y: Floats
    z: Floats
    near: Floats
    day: Floats

    @classmethod
    def of(cls, rows: Sequence[Stamp]) -> Self:
        columns: list[Any] = [*zip(*rows, strict=True)] or [()] * len(Stamp._fields)
        names, numbers = columns[: len(NAMES)], np.array(columns[len(NAMES) :], float)
        columns = [*map(keys_of, names), *numbers]
        return cls(*columns)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The inverse of `arrays`. Raises `ValueError` or `KeyError` for anything else."""
        columns = [arrays[name] for name in Stamp._fields]
        names, numbers = columns[: len(NAMES)], columns[len(NAMES) :]
        kinds = {own.dtype.kind for own in names}, {own.dtype for own in numbers}
        shapes = {own.shape for own in columns}
        if kinds != ({"U"}, {np.dtype(float)}) or shapes != {(names[0].size,)}:
            raise ValueError("the stamps are no table of names and numbers")
        stamps, factors = cls(*columns), np.append(arrays["slowdown"], arrays["rush"])
        lengths = np.append(stamps.way, stamps.stay)
        if np.isinf(numbers).any() or not (factors > 0).all() or (lengths < 0).any():
            raise ValueError("a stamp has an impossible figure")
        if np.isnan(stamps.first_times).any() or not np.isnan(stamps.way[:1]).all():
            raise ValueError("a stamp has no time, or comes from nowhere")
        return stamps

    @classmethod
    def joined(cls, parts: Iterable["Stamps"]) -> Self:
        listed: list[Stamps] = [cls.of([]), *parts]
        columns = zip(*(own.arrays().values() for own in listed), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.day)

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in Stamp._fields}

    @property
    def points(self) -> Floats:
        return np.column_stack((self.x, self.y, self.z))

    @property
    def first_times(self) -> Floats:
        return np.fmin(self.arrived, self.left)

    @property
    def last_times(self) -> Floats:
        return np.fmax(self.arrived, self.left)

    def on(self, day: float) -> Self:
        return replace(self, day=np.full(len(self), float(day)))

    def where(self, is_kept: Mask) -> Self:
        """Those rows. A way from one that is dropped goes too."""
        ways = np.where(previous(is_kept, False), self.way, math.nan)
        return type(self)(**{k: own[is_kept] for k, own in (self.arrays() | {"way": ways}).items()})

    def updated(self, news: "Stamps") -> "Stamps":
        """A day's stamps with a later report, which wins for the spell that it covers of a trip.

        A trip that has mostly other sites in that spell stays, as another vehicle's of that name.
        So does one with both stamps of each visit, where the report has only one.
        """
        is_kept, trip = np.ones(len(self), bool), np.cumsum(np.isnan(self.way))
        lengths, is_taken = np.bincount(trip), np.ones(len(news), bool)
        for lane in {*news.lane.tolist()}:
            is_new = news.lane == lane
            first, last = news.first_times[is_new].min(), news.last_times[is_new].max()
            is_covered = (self.last_times >= first) & (self.first_times <= last)
            rows, sites = np.flatnonzero(is_covered & (self.lane == lane)), {*news._sites(is_new)}
            is_met, of_trip = [site in sites for site in self._sites(rows)], trip[rows]
            met, covered = (np.bincount(of_trip, own)[of_trip] for own in (is_met, None))
            # One shared site may be only the depot that both set out from.
            least = min(is_new.sum(), 2)
            rows = rows[(2 * met > covered) & (met >= np.minimum(lengths[of_trip], least))]
            is_poorer = self._have_both(rows) and not news._have_both(is_new)
            if is_poorer and 2 * len(rows) >= is_new.sum():
                is_taken[is_new] = False
                continue
            # Times that were corrected may have moved the trip's other visits into that spell.
            others = np.flatnonzero(np.isin(trip, trip[rows]) & ~np.isnan(self.stay))
            is_kept[rows] = is_kept[others[[own in sites for own in self._sites(others)]]] = False
        return Stamps.joined([self.where(is_kept), news.where(is_taken)])

    def is_start_of(self, later: "Stamps") -> bool:
        """Whether another report has each of these times, as one from later that day would."""
        return self._moments() <= later._moments()

    def _have_both(self, rows: Array) -> bool:
        return bool((self.left[rows] > self.arrived[rows]).any())

    def _sites(self, rows: Array) -> list[object]:
        """Each one's name or, with none, its position."""
        columns = (own[rows].tolist() for own in (self.site, self.x, self.y))
        return [site or (x, y) for site, x, y in zip(*columns, strict=True)]

    def _moments(self) -> set[tuple[str, str, float]]:
        lanes, sites = self.lane.tolist() * 2, self.site.tolist() * 2
        times = np.append(self.arrived, self.left).tolist()
        return {own for own in zip(lanes, sites, times, strict=True) if not math.isnan(own[2])}


class Report(NamedTuple):
    """The stamps that were handed in for one day."""

    kind: str
    """That of the problem, such as "fleet"."""
    day: float | None
    """As `Use.day` names it, if it is known."""
    label: str
    stamps: Stamps
    is_whole: bool = False
    """Whether it takes the place of all that was reported for that day."""

    def as_entry(self) -> dict[str, Any]:
        """As an export and the inbox hold it."""
        return self._asdict() | {"stamps": self.stamps.arrays()}

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Self:
        day, stamps = entry["day"], Stamps.from_arrays(entry["stamps"])
        if day is not None and not abs(day := float(day)) < LATEST_DAY:
            raise ValueError("its day is impossible")
        return cls(str(entry["kind"]), day, str(entry["label"]), stamps, bool(entry["is_whole"]))


def previous(values: Array, first: object = math.nan) -> Array:
    """For each row, the value of the one before."""
    return np.concatenate((np.array([first], values.dtype), values))[:-1]


def following(values: Array, last: object = math.nan) -> Array:
    return previous(values[::-1], last)[::-1]


def keys_of(names: Iterable[object]) -> Texts:
    """Names as they are compared: exports and order books seldom agree on capitals."""
    listed = list(names)
    keys = {name: normalised(str(name)).casefold() for name in {*listed}}
    return np.array([keys[name] for name in listed], str)
