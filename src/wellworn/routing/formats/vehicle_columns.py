"""A fleet's vehicles, from a table with a row for each type and from options for them all."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.core.times.clock import SHORT_UNITS
from wellworn.routing.fields.vehicles import VEHICLE_FIELDS
from wellworn.routing.formats.breaks import parse_breaks
from wellworn.routing.formats.day_columns import VehicleDays
from wellworn.routing.formats.rule_columns import read_skills
from wellworn.routing.formats.windows import read_spans, read_times
from wellworn.routing.model.vehicles import NOWHERE, Vehicle, VehicleType, vehicle_names
from wellworn.tables.cells import answer, clock_times, ranges, sample, stated, times
from wellworn.tables.field import Type
from wellworn.tables.names import parts_of, without_total
from wellworn.tables.numbers import looks_numeric
from wellworn.tables.questions import ADDRESSES, REMARKS
from wellworn.tables.states import at_work
from wellworn.tables.table import TOTALS, Table
from wellworn.tables.titles import folded, mentions, plain, unit_of, words

KM_IN_MILE = 1.609344
NO_SITE = ("none", "no", "open", "anywhere", "first stop", "last stop")
"""As a start or an end: the route begins at its first stop, or ends at its last."""
AMOUNTS = [k for k, one in VEHICLE_FIELDS.items() if one.type is Type.NUMBER and k != "capacity"]
_OF_A_CAPACITY = {"max", "maximum", "capacity", "cap", "limit", "payload", "in", "of"}


class VehicleTable:
    """The sites are read first, since a day's stops must include them."""

    def __init__(self, table: Table, clock: bool, known: Collection[str], *, today: bool) -> None:
        """`known` are sites. Who is off `today` says nothing of a day in the past."""
        self.table, self._clock = without_total(table), clock
        self._name = self._take("name")
        self._days, self._today = VehicleDays(self.table), today
        if (title := self._take("available")) and today:
            names = self.table.columns[self._name or next(iter(table.columns))]
            self.table = at_work(self.table, title, names)
        self.rows = self.table
        """A row for each of the `vehicles`."""
        self._fields: dict[str, Sequence[Any]] = {}
        for key in ("start", "end", "reload"):
            if title := self._take(key, lambda title: self._names_sites(title, known)):
                self._fields[key] = self._sites(title, key, known)

    @property
    def depots(self) -> list[str]:
        cells = chain.from_iterable(self._fields.values())
        return list(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))

    @property
    def words(self) -> list[str]:
        """What its cells say of a vehicle's equipment, or may say."""
        table = self.table
        titles = [*filter(None, [table.title_of("skills")])]
        titles += [t for t in table.unused if not mentions(t, f"{REMARKS} {ADDRESSES}")]
        parts = {
            part for t in titles for cell in stated(table.columns[t]) for part in parts_of(cell)
        }
        return [part for part in parts if answer(part) is None and not looks_numeric(part)]

    @property
    def has_capacity(self) -> bool:
        titles = self.table.named("capacity") or VEHICLE_FIELDS["capacity"].candidates(self.table)
        return any(map(self.table.states, titles))

    def share_skills(self, titles: Collection[str]) -> None:
        """A column that holds the orders' skills holds the vehicles' too, under the same title."""
        own = [t for t in map(self.table.titled, titles) if t and t in self.table.free]
        if own and self.table.named("skills") is None:
            self.table = replace(self.table, answers={**self.table.answers, "skills": own})

    def limits(self, unit: str) -> str | None:
        """The column of capacities in a unit: its title has the unit's, as "Max pallets" has."""
        wanted, table = set(words(unit)), self.table
        titles = table.named("capacity") or table.free
        said = {title: set(words(title)) - _OF_A_CAPACITY for title in titles}
        alike = [title for title in titles if said[title] == wanted] or [
            title
            for title in titles
            if said[title] and (said[title] < wanted or said[title] > wanted)
            if plain(title) == plain(unit) or {*words(title)} & _OF_A_CAPACITY
        ]
        return alike[0] if len(alike) == 1 else None

    def vehicles(
        self,
        units: Sequence[str],
        shared: Mapping[str, Any],
        distances: str,
        absent: Collection[str],
    ) -> list[Vehicle]:
        """Those that have no site which is `absent`.

        `shared` fills empty cells. `distances` is "km", "minutes" or "" for an unknown unit.
        """
        table, fields = self.table, dict(self._fields)
        # Capacities come first, since one may be titled as a demand is, such as "Quantity".
        limits = self._capacity_titles(units, "capacity" in shared)
        for key in AMOUNTS:
            if title := self._take(key):
                scale = self._scale(key, title, distances)
                amounts = table.numbers(title, empty=math.nan) * scale
                fields[key] = _or_none(amounts.tolist())
                if key == "cost_per_distance" and key not in shared:
                    table.texts(title)  # The default of 1 would be a guess beside real prices.
        fields |= {"breaks": self._breaks(), "hours": self._hours(), "shift": self._shifts()}
        fields["days"] = self._days.read(table) if self._today else []
        fields["skills"] = read_skills(table, VEHICLE_FIELDS["skills"])
        if title := self._take("slowdown"):
            fields["slowdown"] = [cell if stated([cell]) else None for cell in table.columns[title]]
        if title := self._take("required"):
            fields["required"] = self._answers(title)
        if title := self._name:
            fields["name"] = table.columns[title]
            for row, name in enumerate(table.columns[title]):
                if plain(name) in TOTALS:
                    cause = f"{name!r} looks like a sum and no vehicle"
                    raise table.error(row, cause, "delete the row", title)
        if limits:
            fields["capacity"] = _capacities(table, limits, "capacity" in shared)
        rows = {
            row: {key: own[row] for key, own in fields.items() if own and own[row] is not None}
            for row in range(len(table))
        }
        rows = {
            row: own
            for row, own in rows.items()
            if own.get("count") != 0 and not any(own.get(key) in absent for key in self._fields)
        }
        self.rows = table.take(list(rows))
        return [Vehicle(**{**shared, **own}) for own in rows.values()]

    def _take(self, key: str, fits: Callable[[str], bool] | None = None) -> str | None:
        return VEHICLE_FIELDS[key].take(self.table, fits)

    def _names_sites(self, title: str, known: Collection[str]) -> bool:
        """Under "Start" and "End" there may be sites or times of day."""
        cells = sample(self.table.columns[title])
        if mentions(title, "depot site location place home base reload*") or not times(cells):
            return True
        if clock_times(cells) or not all(cell in known for cell in cells):
            return False
        if self._clock:
            raise InputError(
                f"{title!r} could hold sites or times",
                remedy=f"write times as 8:00, or call the column {f'{title} site'!r}",
            )
        return True

    def _sites(self, title: str, key: str, known: Collection[str]) -> list[str | bool | None]:
        spelled = {folded(name): name for name in known}

        def site(row: int, cell: str) -> str | bool | None:
            if key == "reload" and (allowed := answer(cell)) is not None:
                return allowed
            if key == "reload" and cell.isdecimal() and not mentions(title, "at site depot"):
                cause = f"{title!r} is {cell!r}; write yes or no, as reloads are not counted"
                raise self.table.error(row, cause)
            if cell in known or not cell:
                return cell or None
            if folded(cell) in spelled:
                return spelled[folded(cell)]
            return False if folded(cell) in NO_SITE else cell

        return [site(row, cell) for row, cell in enumerate(self.table.columns[title])]

    def _answers(self, title: str) -> list[bool | None]:
        answers = [answer(cell or "no") for cell in self.table.columns[title]]
        if None in answers:
            raise self.table.bad_cell(answers.index(None), title, remedy="write yes or no")
        return answers

    def _scale(self, key: str, title: str, distances: str) -> float:
        """What turns a column's unit of distance into that of the costs."""
        if not key.endswith("distance"):
            return 1
        if distances == "minutes":
            raise InputError(
                f"{title!r} needs distances, and there are only durations",
                remedy=f"give coordinates or {option('matrix')}, or say {option('ignore', title)}",
            )
        if distances != "km":
            self.table.notes[key] = f"{title!r} in the unit of the distances"
        elif mentions(title, "mi mile miles"):
            return KM_IN_MILE if key == "max_distance" else 1 / KM_IN_MILE
        return 1

    def _hours(self) -> list[Any]:
        table = self.table
        if both := self._take("hours", lambda title: ranges(sample(table.columns[title]))):
            titles = both, both
        else:
            titles = self._take("earliest") or "", self._take("latest") or ""
        spans = read_spans(table, [titles], self._clock)
        for row, own in enumerate(spans):
            if len(own) > 1:
                raise table.error(row, f"{both!r} has several spells", "give one, and a break")
        return [tuple(own[0]) if own else None for own in spans]

    def _shifts(self) -> list[Any]:
        if not (title := self._take("shift")):
            return []
        return _or_none(read_times(self.table, title, self._clock, may_be_hours=True).tolist())

    def _breaks(self) -> list[Any]:
        """In one column, or spread over those of a window and a length."""
        table, keys = self.table, ("breaks", "break_earliest", "break_latest", "break_length")
        titles = list(map(self._take, keys))
        if not any(titles):
            return []
        unit = next(
            (unit for t in (titles[3], titles[0]) if t and (unit := unit_of(t, SHORT_UNITS))), 1
        )
        breaks: list[Any] = []
        for row in range(len(table)):
            whole, opens, closes, length = (table.columns[t][row] if t else "" for t in titles)
            text = " ".join(stated([whole, f"{opens}-{closes}".strip("-"), length]))
            try:
                breaks.append(parse_breaks(text, unit) if whole or text else None)
            except InputError as error:
                raise error.at(table.place(row)) from None
        table.notes["breaks"] = "a break with a length as one that begins within its times"
        return breaks

    def _capacity_titles(self, units: Sequence[str], shared: bool) -> list[str]:
        """With several units, a capacity is titled as its demand is, or "Max" and that title."""
        table, field = self.table, VEHICLE_FIELDS["capacity"]
        found, named = list(map(self.limits, units)), table.named("capacity") or []
        if len(named) == len(units) and not all(found):
            found = [*named]
        # Of "Capacity (kg)" and "Capacity (pallets)", the unit tells which is meant.
        is_told = all(found) and len(field.candidates(table)) > 1
        if len(units) < 2 and not (units and is_told) and (title := self._take("capacity")):
            return [title]
        if shared and not any(found):
            return []
        if None in found:
            unit = units[found.index(None)]
            remedy = (
                f"name it with {option('vehicle_column', 'capacity=TITLE')}, once for each unit"
            )
            raise table.missing(f"for the capacity in {unit!r}", remedy)
        return [field.use(table, title) for title in found if title]


def as_vehicles(given: Any, shared: Mapping[str, Any]) -> Any:
    """A count or some `Vehicle`s as a list, with `shared` wherever a vehicle says nothing."""
    several = given if isinstance(given, Iterable) else [given]
    plain_one = Vehicle()
    return [
        replace(
            own, **{k: v for k, v in shared.items() if getattr(own, k) == getattr(plain_one, k)}
        )
        for own in (one if isinstance(one, Vehicle) else Vehicle(count=one) for one in several)
    ]


def names_of(vehicles: Any, stops: int) -> list[str]:
    """What the fleet will call each vehicle. It is left to refuse a count that is no count."""
    kinds: list[VehicleType] = []
    for own in as_vehicles(vehicles, {}):
        kind = VehicleType(start=NOWHERE, end=NOWHERE, name=own.name, is_unlimited=not own.count)
        kinds += repeat(kind, int(min(own.count or stops, max(stops, 1000))))
    by_day = (own.name for own in as_vehicles(vehicles, {}) if own.days and own.count == 1)
    return list(dict.fromkeys([*vehicle_names(kinds), *filter(None, by_day)]))


def _capacities(table: Table, titles: Sequence[str], shared: bool) -> list[list[float] | None]:
    capacities = table.matrix(titles, empty=math.inf).tolist()
    given = [any(table.columns[title][row] for title in titles) for row in range(len(table))]
    if not (shared or all(given)):
        raise table.bad_cell(given.index(False), titles[0], remedy="write inf for no limit")
    return [capacity if own else None for capacity, own in zip(capacities, given, strict=True)]


def _or_none(values: Iterable[float]) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values]
