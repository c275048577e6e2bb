"""Recognising towns and postcodes. Each of a register's is a *locality*, and has a number."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from wellworn.addresses import vocabulary
from wellworn.addresses.spelling import Name, name_of, spellings, without_qualifier

POSTCODE_SIGN = "#"
"""What the locality of a postcode begins with."""
ONE_SLIP_FROM, TWO_SLIPS_FROM = 4, 11
"""The lengths from which a town's name may have them."""

_FILLERS = {*vocabulary.FILLERS.split()}
_COUNTRIES = [name.strip() for name in vocabulary.COUNTRIES.split(",")]


class Town(NamedTuple):
    localities: frozenset[int]
    may_be_region: bool


class Phrase(NamedTuple):
    towns: Sequence[Town] = ()
    is_unknown: bool = False
    begins_with_town: bool = False


class Towns:
    def __init__(
        self, localities: Sequence[str], aliases: Iterable[tuple[str, int]], regions: Iterable[str]
    ) -> None:
        self._postcodes = {
            name[1:]: number for number, name in enumerate(localities) if name[:1] == POSTCODE_SIGN
        }
        self._by_spelling: dict[str, frozenset[int]] = {}
        for spelling, number in aliases:
            self._by_spelling[spelling] = self._by_spelling.get(spelling, frozenset()) | {number}
        self._spellings = list(self._by_spelling)
        self._regions = {*regions, *(name_of(name).key for name in _COUNTRIES)}
        self.read = lru_cache(1 << 14)(self._read)
        self.has_towns, self.has_postcodes = bool(self._spellings), bool(self._postcodes)

    def postcode(self, keys: Sequence[str]) -> int | None:
        return next((self._postcodes[key] for key in keys if key in self._postcodes), None)

    def is_town(self, name: Name) -> bool:
        return name.key in self._by_spelling

    def _read(self, phrase: str) -> Phrase:
        """The towns in words such as "springfield il usa". One unknown word spoils them all."""
        words, towns = list(name_of(phrase).words), list[Town]()
        count, begins = len(words), False
        while words:
            for length in range(len(words), 0, -1):
                key = name_of(" ".join(words[:length])).key
                if key in self._by_spelling:
                    towns.append(Town(self._by_spelling[key], key in self._regions))
                if key in self._by_spelling or key in self._regions:
                    break
            else:
                is_filler = (
                    len(word := words[0].rstrip(".")) < 3 or word in _FILLERS or word.isdecimal()
                )
                if found := self._mistyped(words):
                    length, localities = found
                    towns.append(Town(localities, False))
                elif not is_filler:
                    short = without_qualifier(phrase)
                    return self.read(short) if short != phrase else Phrase((), True, begins)
            begins |= bool(towns) and len(words) == count
            words = words[length:]
        return Phrase(towns, False, begins)

    def _mistyped(self, words: Sequence[str]) -> tuple[int, frozenset[int]] | None:
        """How many of the first words are a town with a slip, and the towns that are nearest."""
        for length in range(min(len(words), 4), 0, -1):
            typed = name_of(" ".join(words[:length])).letters
            is_numbered = any(map(str.isdecimal, typed))
            if is_numbered or len(typed) + 1 < ONE_SLIP_FROM or (length > 1 and len(words[0]) < 2):
                continue
            most = 1 + (len(typed) >= TWO_SLIPS_FROM)
            near = process.extract(typed, self._spellings, scorer=OSA.distance, score_cutoff=most)
            if nearest := [n for n, edits, _ in near if edits == near[0][1] and n[3:]]:
                return length, frozenset().union(*map(self._by_spelling.__getitem__, nearest))
        return None


def town_spellings(names: Iterable[str]) -> Mapping[str, None]:
    """The keys under which `Towns` looks for a town with these names."""
    folded = [own for name in names for own in spellings(name)]
    forms = map(name_of, [*folded, *map(without_qualifier, folded)])
    return dict.fromkeys(key for form in forms for key in (form.key, form.letters) if key)
