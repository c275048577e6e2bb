"""Finding a house number on a street, or its place between those that are known."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from wellworn.addresses.localities import KM_A_DEGREE
from wellworn.addresses.match import Match
from wellworn.addresses.numbers import WITHIN_RANGE, HouseNumber
from wellworn.addresses.register import Register
from wellworn.addresses.survey import NO_NUMBER

BUILDING_KM = 0.25
"""Points with one address that lie further apart are two places."""
STREET_KM = 1.5
"""Stretches that lie further apart are two streets."""
GUESS_KM = 2
"""The longest piece of street on which a house is placed by guessing."""
MOST_COMPARED = 50
SAME_SUFFIX = {"bis": "b", "b": "bis", "ter": "t", "t": "ter"}


def km(a: Sequence[float], b: Sequence[float]) -> float:
    """The distance between two points that are not far apart."""
    east = (a[1] - b[1]) * math.cos(math.radians(a[0]))
    return KM_A_DEGREE * math.hypot(a[0] - b[0], east)


class Street:
    """The stretches that an address may lie on, each with a rank. The lowest fits it best."""

    def __init__(self, register: Register, ranks: Mapping[int, int]) -> None:
        self._register, self._ranks = register, ranks
        streets = dict.fromkeys(register.street_of[list(ranks)].tolist())
        self._slices = list(map(register.rows, streets))

    def houses(self, house: HouseNumber) -> list[Match]:
        """A match for each place that has this number."""
        register, rows = self._register, self._rows(house.number)
        suffixes = [register.suffixes[own] for own in register.suffix[rows].tolist()]
        is_lettered = house.suffix[:1].isalpha()
        others = (
            [SAME_SUFFIX.get(house.suffix, house.suffix)] if is_lettered else ["", WITHIN_RANGE]
        )
        others += [own for own in suffixes if own[:1] == "-" and not is_lettered]
        for wanted in house.suffix, *others:
            if chosen := [row for row, own in zip(rows, suffixes, strict=True) if own == wanted]:
                best = min(map(self._rank, chosen))
                places = self._places([row for row in chosen if self._rank(row) == best])
                return [self._match(row, house) for row in places]
        return []

    def parts(self, *, by_town: bool) -> list["Street"]:
        """The streets of this name that do not join, or do not lie in one town."""
        stretches = sorted(self._ranks, key=self._ranks.__getitem__)[: MOST_COMPARED * 4]
        centres = dict(zip(stretches, self._register.centres[stretches].tolist(), strict=True))
        towns, parts = self._register.town_of, []
        while stretches:
            part = [stretches.pop(0)]
            for own in part:
                joined = [
                    other
                    for other in stretches
                    if km(centres[own], centres[other]) < STREET_KM
                    and not (by_town and towns[own] != towns[other])
                ]
                stretches = [other for other in stretches if other not in joined]
                part += joined
            parts.append(Street(self._register, {own: self._ranks[own] for own in part}))
        return parts

    def without_houses(self) -> "Street":
        """The stretches in other towns than those in which the street has house numbers."""
        register, ranks = self._register, self._ranks
        known = [register.stretch[own][register.number[own] != NO_NUMBER] for own in self._slices]
        numbered = np.unique(np.concatenate(known))
        stretches = np.array(list(ranks))
        others = stretches[~np.isin(register.town_of[stretches], register.town_of[numbered])]
        centres = register.centres[numbered].tolist()
        return Street(
            register,
            {
                own: ranks[own]
                for own in others.tolist()
                if all(km(register.centres[own], centre) >= STREET_KM for centre in centres)
            },
        )

    def estimate(self, house: HouseNumber | None) -> tuple[Match, bool]:
        """The likeliest place of a number that is not known, and whether it is a close guess."""
        register, rows = self._register, np.array(self._rows())
        points, numbers = register.points[rows], register.number[rows]
        middle = int(np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin())
        is_short = km(points.min(axis=0), points.max(axis=0)) <= GUESS_KM
        if house is None or not (is_known := numbers != NO_NUMBER).any():
            reason = "the map has no numbers in this street" if house else "it has no house number"
            return self._guess(rows[middle], points[middle], house, reason), is_short
        gaps = numbers - house.number
        # Odd and even numbers may run apart, so the other side of the street counts for less.
        remoteness = np.where(
            is_known, np.abs(gaps) * np.where(gaps % 2, 3, 1) + gaps % 2 * 6, np.inf
        )
        nearest = int(remoteness.argmin())
        point, is_close = points[nearest], is_short or abs(gaps[nearest]) <= 10
        beyond = is_known & (gaps * np.sign(gaps[nearest]) < 0)
        if beyond.any():
            other = int(np.where(beyond, remoteness, np.inf).argmin())
            if km(point, points[other]) <= GUESS_KM:
                share = gaps[nearest] / (gaps[nearest] - gaps[other])
                point, is_close = point + share * (points[other] - point), True
        reason = f"the map has no number {house.number}{house.suffix} in this street"
        return self._guess(rows[nearest], point, house, reason), bool(is_close)

    def _rank(self, row: int) -> int:
        return self._ranks[int(self._register.stretch[row])]

    def _rows(self, number: int | None = None) -> list[int]:
        register, found = self._register, []
        for own in self._slices:
            rows = np.arange(own.start, own.stop)
            rows = rows if number is None else rows[register.number[own] == number]
            pairs = zip(rows.tolist(), register.stretch[rows].tolist(), strict=True)
            found += [row for row, stretch in pairs if stretch in self._ranks]
        return found

    def _places(self, rows: list[int]) -> list[int]:
        """A row for each place: that in the middle of a building's doors and shops."""
        if len(rows) == 1:
            return rows
        rows, places = rows[:MOST_COMPARED], []
        points = dict(zip(rows, self._register.points[rows].tolist(), strict=True))
        while points:
            first = next(iter(points.values()))
            near = {row: own for row, own in points.items() if km(first, own) <= BUILDING_KM}
            places.append(min(near, key=lambda r: sum(km(near[r], own) for own in near.values())))
            points = {row: own for row, own in points.items() if row not in near}
        return places

    def _match(self, row: int, house: HouseNumber) -> Match:
        lat, lon = self._register.points[row].tolist()
        label = self._register.labels[self._register.label[row]]
        label = f"{house.number}{house.suffix}" if "," in label else label
        return Match("house", round(lat, 7), round(lon, 7), self._address(row, label))

    def _guess(self, row: int, at: Sequence[float], house: HouseNumber | None, why: str) -> Match:
        address = self._address(row, f"{house.number}{house.suffix}" if house else "")
        return Match("street", round(float(at[0]), 7), round(float(at[1]), 7), address, why)

    def _address(self, row: int, label: str) -> str:
        register, stretch = self._register, self._register.stretch[row]
        street = register.streets[register.street_of[stretch]]
        postcode = register.postcodes[register.postcode_of[stretch]]
        town = register.town_names[register.town_of[stretch]]
        return ", ".join(filter(None, (f"{street} {label}".strip(), f"{postcode} {town}".strip())))
