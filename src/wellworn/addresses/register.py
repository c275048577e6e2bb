"""The register: all addresses of a source as sorted arrays, which load from a file at once.

Points are sorted by street. A *stretch* is the points of one street in one area.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wellworn.addresses.localities import Fit, Ints, Localities
from wellworn.addresses.slips import without_kind
from wellworn.addresses.spelling import FORMS, Name, name_of, spellings
from wellworn.addresses.survey import Numbering, Survey
from wellworn.addresses.towns import POSTCODE_SIGN, Towns, town_spellings

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

FORMAT = 1
"""Raise it whenever the arrays or the spelling change, so that cached registers are made anew."""
CORE, SLIP = "=", "~"
"""What a name's core, and a name with one letter less, are hashed behind."""


class Postings(NamedTuple):
    """A mapping from an integer to several, as two arrays that are sorted by the first."""

    keys: Ints
    values: NDArray[np.int32]

    @classmethod
    def of(cls, keys: Sequence[int], values: Sequence[int]) -> "Postings":
        order = np.argsort(listed := np.asarray(keys, np.int64), kind="stable")
        return cls(listed[order], np.asarray(values, np.int32)[order])

    def between(self, low: int, high: int) -> list[int]:
        return self.values[self.keys.searchsorted(low) : self.keys.searchsorted(high)].tolist()

    def of_texts(self, texts: Iterable[str]) -> set[int]:
        """The values of all these texts' hashes."""
        keys = np.array([*map(_hash, texts)], np.int64)
        starts, ends = self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")
        found = zip(starts.tolist(), ends.tolist(), strict=True)
        return {own for a, b in found if a < b for own in self.values[a:b].tolist()}


class Register:
    def __init__(self, arrays: Arrays) -> None:
        def texts(name: str) -> list[str]:
            return arrays[name].tobytes().decode().split("\0")[:-1]

        self.arrays = arrays
        self.streets, self.spellings = texts("streets"), texts("spellings")
        self.labels, self.suffixes = texts("labels"), texts("suffixes")
        self.town_names, self.postcodes = texts("town names"), texts("postcodes")
        self.numbers_in_streets = frozenset(texts("numbers in streets"))
        self.points = arrays["points"]
        self.stretch, self.label, self.number, self.suffix = arrays["houses"]
        self.street_of, self.town_of, self.postcode_of = arrays["stretches"]
        self.centres, self.first_point = arrays["centres"], arrays["first point"]
        self.spelt_street, self.is_alias = arrays["spelt"]
        self.postal_town = arrays["postal town"]
        """By locality, the usual town of a postcode, or -1."""
        self.by_name = Postings(arrays["name keys"], arrays["name values"])
        self._by_locality = Postings(arrays["locality keys"], arrays["locality values"])
        aliases = zip(texts("town spellings"), arrays["spelt town"].tolist(), strict=True)
        self.towns = Towns(texts("localities"), aliases, texts("regions"))

    def within(self, locality: int, street: int) -> dict[int, int]:
        """The street's stretches in a locality, each with its `Fit`."""
        key = locality << 32 | street
        return dict(divmod(own, len(Fit)) for own in self._by_locality.between(key, key + 1))

    def streets_in(self, locality: int) -> list[int]:
        found = self._by_locality.between(locality << 32, locality + 1 << 32)
        return np.unique(self.street_of[np.array(found, int) // len(Fit)]).tolist()

    def rows(self, street: int) -> slice:
        return slice(*self.first_point[street : street + 2].tolist())


def exact_keys(name: Name) -> set[str]:
    return {name.letters, name.key}


def slip_keys(keys: Iterable[str]) -> set[str]:
    """Two keys that are one slip apart share one of these (the symmetric delete method)."""
    return {SLIP + key[:cut] + key[cut + 1 :] for key in keys for cut in range(len(key) + 1)}


def _keys(name: Name) -> set[str]:
    """All by which a known name is found. A slip may lie in any usual form of its last mark."""
    keys, last = exact_keys(name), name.marks[-1] if name.marks else ""
    head, _, tail = name.key.rpartition(last or " ")
    others = {head + form + tail for form in FORMS.get(last, ())[1:3]}
    others.add("".join(mark or part for part, mark in name.parts))
    return keys | slip_keys(keys | others) | {CORE + name.core, without_kind(name)} - {""}


def indexed(survey: Survey) -> Arrays:
    points = np.frombuffer(survey.points).reshape(-1, 2)
    street, stated, *of_house = np.frombuffer(survey.facts, np.intc).reshape(-1, 5).T
    localities = Localities(survey, points, stated)
    stretch = street.astype(np.int64)
    for column in localities.columns:
        if (count := int(column.max()) + 2) > 1:
            stretch = np.unique(stretch * count + column + 1, return_inverse=True)[1]
    order = np.argsort(stretch, kind="stable")
    firsts = np.unique(stretch, return_index=True)[1]
    sums = [np.bincount(stretch, axis) for axis in points.T]
    return {
        "points": points[order],
        "houses": np.array([stretch, *of_house], np.int32).take(order, axis=1),
        "first point": np.searchsorted(street[order], np.arange(len(survey.streets) + 1)),
        "centres": np.column_stack(sums) / np.bincount(stretch)[:, None],
        "labels": _joined(survey.labels),
        "suffixes": _joined(survey.suffixes),
        "line points": np.array(survey.line_points, np.float32).reshape(-1, 2),
        "lines": np.array(survey.lines, np.int32).reshape(-1, 2),
        **_street_index(survey),
        **_locality_index(survey, localities, firsts, street[firsts].tolist()),
    }


def _street_index(survey: Survey) -> Arrays:
    folded, spelt, numbers = list[str](), list[tuple[int, bool]](), set[str]()
    keys, values = array("q"), array("i")
    for street, number in survey.streets.items():
        own = spellings(street)
        aliases = sorted(survey.street_aliases.get(street, ()))
        for spelling in dict.fromkeys([*own, *(s for alias in aliases for s in spellings(alias))]):
            name = name_of(spelling)
            keys.extend(map(_hash, _keys(name)))
            values.extend([len(folded)] * (len(keys) - len(values)))
            numbers.update(filter(str.isdecimal, name.marks))
            folded.append(spelling)
            spelt.append((number, spelling not in own))
    by_name = Postings.of(keys, values)
    return {
        "streets": _joined(survey.streets),
        "spellings": _joined(folded),
        "spelt": np.array(spelt, np.int32).T,
        "numbers in streets": _joined(numbers),
        "name keys": by_name.keys,
        "name values": by_name.values,
    }


def _locality_index(
    survey: Survey, localities: Localities, firsts: Ints, streets: Sequence[int]
) -> Arrays:
    numbers, towns, postcodes = Numbering[str](), Numbering[str]({"": 0}), Numbering[str]({"": 0})
    keys, values, shown = array("q"), array("i"), list[tuple[int, int, int]]()
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    area_of = cache(localities.area)
    facts = zip(*(column[firsts].tolist() for column in localities.columns), strict=True)
    for stretch, (street, area) in enumerate(zip(streets, map(area_of, facts), strict=True)):
        shown.append((street, towns[area.town], postcodes[area.postcode]))
        for name, fit in area.localities.items():
            keys.append(numbers[name] << 32 | street)
            values.append(stretch * len(Fit) + fit)
            if area.postcode and area.town in area.localities and name[0] == POSTCODE_SIGN:
                votes[name][area.town] += 1
    for place in survey.places:  # A town with no streets here is still not any other.
        _ = numbers[place.name]
    spelt = [
        (spelling, number)
        for name, number in numbers.items()
        if name[0] != POSTCODE_SIGN
        for spelling in town_spellings([name, *survey.town_aliases.get(name, ())])
    ]
    postal = [
        numbers[votes[name].most_common(1)[0][0]] if name in votes else -1 for name in numbers
    ]
    by_locality = Postings.of(keys, values)
    return {
        "stretches": np.array(shown, np.int32).T,
        "town names": _joined(towns),
        "postcodes": _joined(postcodes),
        "localities": _joined(numbers),
        "postal town": np.array(postal, np.int32),
        "town spellings": _joined(spelling for spelling, _ in spelt),
        "spelt town": np.array([number for _, number in spelt], np.int32),
        "regions": _joined(town_spellings(survey.regions)),
        "locality keys": by_locality.keys,
        "locality values": by_locality.values,
    }


def _hash(text: str) -> int:
    return crc32(text.encode())


def _joined(texts: Iterable[str]) -> NDArray[np.uint8]:
    joined = "".join(text.replace("\0", " ") + "\0" for text in texts)
    return np.frombuffer(joined.encode(errors="replace"), np.uint8)
