"""Matching one typed address to a register. A wrong place is worse than none.

Any run of its words may be the street. Streets are looked for in three rounds, each wider and
slower than the last: spelt the same, one slip away, and alike at all. Each find is then held
against the rest of the text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from wellworn.addresses import slips
from wellworn.addresses.houses import Street, km
from wellworn.addresses.match import Match
from wellworn.addresses.narrowing import everywhere, narrowed
from wellworn.addresses.query import Context, Query, Span
from wellworn.addresses.register import CORE, Register, exact_keys, slip_keys
from wellworn.addresses.spelling import Name, name_of

MOST_SUGGESTIONS = 5
LEAST_LIKENESS, LESS_IF_CUT = 70, 8
"""Of 100, for a street to be suggested, and how much less for each word with a full stop."""
MOST_SCANNED = 20_000
"""Without a town, a register with more streets is not searched for those that are merely alike."""
CLEARLY_BETTER = 0.7
"""The lead in the weight of slips at which one street rules out another."""
OTHER_LANGUAGE = 0.01
LONG_CORE = 6
SAME_PLACE_KM = 0.03

NO_STREET = "no such street is known"
ALIKE = "only streets with other names are known there"
ELSEWHERE = "the street is not known in that town or postcode"
SEVERAL = "several places fit it"
PARTLY = "only a part of it names a known street"
TOO_LONG = "the house is not known, and the street is too long to guess"


class Finding(NamedTuple):
    """What one reading of the text leads to. With a `doubt`, its matches are only suggestions."""

    weight: float
    matches: Sequence[Match]
    doubt: str
    likeness: float
    """It orders suggestions whose names are no slip away."""

    @property
    def is_house(self) -> bool:
        return self.matches[0].quality == "house"


class Matcher:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._spellings_in = lru_cache(1024)(self._list_spellings)

    def match(self, text: str) -> Match:
        query = Query(text, self._register.towns)
        spans = [own for own in query.spans(self._register.numbers_in_streets) if own.name.key]
        findings: list[Finding] = []
        seen: dict[Span, set[int]] = defaultdict(set)
        for search in self._spelt_so, self._one_slip_away, self._alike:
            for span in spans:
                if found := search(span, query) - seen[span]:
                    seen[span] |= found
                    findings += self._findings(span, query.context(span), found)
            if match := _decided(findings):
                return match
        return _undecided(findings)

    def _spelt_so(self, span: Span, query: Query) -> set[int]:
        return self._register.by_name.of_texts(exact_keys(span.name))

    def _one_slip_away(self, span: Span, query: Query) -> set[int]:
        return self._register.by_name.of_texts(slip_keys(exact_keys(span.name)))

    def _alike(self, span: Span, query: Query) -> set[int]:
        register, context = self._register, query.context(span)
        if not context.is_whole or register.towns.is_town(span.name):
            return set()
        postcode = register.towns.postcode(context.postcode)
        towns = [*context.towns, *context.regions, frozenset({postcode} - {None})]
        numbers, letters = self._spellings_in(towns[0])
        typed = span.name.letters
        least = LEAST_LIKENESS - LESS_IF_CUT * min(sum("." in own for own in span.name.words), 2)
        alike = process.extract(typed, letters, scorer=fuzz.ratio, score_cutoff=least, limit=4)
        namesakes = register.by_name.of_texts([CORE + span.name.core] if span.name.core else [])
        return {numbers[index] for *_, index in alike} | namesakes

    def _list_spellings(self, localities: frozenset[int]) -> tuple[list[int], list[str]]:
        register = self._register
        if localities:
            streets = [own for locality in localities for own in register.streets_in(locality)]
            is_there = np.zeros(len(register.streets), bool)
            is_there[streets] = True
            numbers = np.flatnonzero(is_there[register.spelt_street]).tolist()
        else:
            numbers = list(range(len(register.spellings))) * (len(register.streets) < MOST_SCANNED)
        return numbers, [register.spellings[own].replace(" ", "") for own in numbers]

    def _findings(self, span: Span, context: Context, found: Iterable[int]) -> Iterator[Finding]:
        """One for each name among these spellings. A map may spell one street in several ways."""
        register, typed = self._register, span.name
        groups: dict[tuple[float, str], list[int]] = defaultdict(list)
        names: dict[str, Name] = {}
        for spelling in sorted(found):
            street = int(register.spelt_street[spelling])
            is_exact = register.spellings[spelling] == " ".join(typed.words)
            if not (is_exact or narrowed(register, [street], context) or len(groups) < 3):
                continue
            known = name_of(register.spellings[spelling])
            weight = slips.difference(typed, known) + OTHER_LANGUAGE * register.is_alias[spelling]
            names[key := known.key if weight else ""] = known
            groups[float(weight), key].append(street)
        for (weight, key), streets in groups.items():
            ranks = narrowed(register, streets, context)
            stretches = Street(register, ranks or everywhere(register, streets))
            matches, doubt = _on_street(stretches, context)
            if not context.is_whole:
                doubt = PARTLY
            elif self._is_another_name(typed, names[key], weight, matches[0]):
                doubt = ALIKE
            elif not ranks:
                doubt = ELSEWHERE
            if ranks or weight < slips.ANOTHER_NAME:
                likeness = fuzz.ratio(typed.core, names[key].core) + (
                    typed.marks == names[key].marks
                )
                yield Finding(weight, matches, doubt, likeness)

    def _is_another_name(self, typed: Name, known: Name, weight: float, match: Match) -> bool:
        """A slip in a name is not believed if the house is unknown too, or the name is real."""
        if weight <= OTHER_LANGUAGE:
            return False
        if weight < slips.SWAPPED:  # "Kaivok." may be cut from many words.
            return match.quality != "house" and typed.core != known.core
        if weight == slips.ANOTHER_NAME:
            return True
        is_in_kind = bool(known.core) and known.core in typed.letters and weight <= slips.DROPPED
        if match.quality != "house" and not (is_in_kind and len(typed.core) >= LONG_CORE):
            return True
        if weight <= slips.SWAPPED or typed.core == known.core:
            return False
        register = self._register
        namesakes = register.by_name.of_texts([CORE + typed.core]) if typed.core else ()
        names = (name_of(register.spellings[own]) for own in namesakes)
        return any(own.core == typed.core for own in names)


def _on_street(street: Street, context: Context) -> tuple[list[Match], str]:
    """The places on a street that fit the house number, and any doubt about them."""
    says_where = bool(context.towns or context.regions or context.postcode)
    if houses := street.houses(context.house) if context.house else []:
        if says_where or houses[1:]:
            return houses, SEVERAL * bool(houses[1:])
        # A namesake with no numbers on the map may have this one too.
        blank = street.without_houses().parts(by_town=True)
        rivals = [part.estimate(context.house)[0] for part in blank[:MOST_SUGGESTIONS]]
        return houses + rivals, SEVERAL * bool(rivals)
    parts = street.parts(by_town=not says_where)[:MOST_SUGGESTIONS]
    matches, are_close = zip(*(part.estimate(context.house) for part in parts), strict=True)
    return list(matches), SEVERAL if parts[1:] else "" if are_close[0] else TOO_LONG


def _decided(findings: Sequence[Finding]) -> Match | None:
    """The match, once some street in the right town may be the one that was typed."""
    fitting = [own for own in findings if own.doubt in ("", SEVERAL, TOO_LONG)]
    if not fitting:
        return None
    best = min(fitting, key=lambda own: (own.weight, not own.is_house))
    rivals = [own for own in fitting if own.weight < best.weight + CLEARLY_BETTER]
    if best.weight <= OTHER_LANGUAGE:
        rivals = [own for own in rivals if own.weight == best.weight]
    rivals = [own for own in rivals if own.is_house] or rivals
    first = min(rivals, key=lambda own: own.weight)
    if not first.doubt and all(_coincide(first.matches[0], own.matches[0]) for own in rivals):
        return first.matches[0]
    return Match("unsure", reason=first.doubt or SEVERAL, suggestions=_suggestions(fitting))


def _undecided(findings: Sequence[Finding]) -> Match:
    if not findings:
        return Match("none", reason=NO_STREET)
    best = min(findings, key=_promise)
    if best.weight == slips.ANOTHER_NAME:
        return Match("none", reason=NO_STREET, suggestions=_suggestions(findings))
    return Match("unsure", reason=best.doubt, suggestions=_suggestions(findings))


def _promise(finding: Finding) -> tuple[bool, float, float, bool]:
    is_stray = finding.doubt == PARTLY and not finding.is_house
    return is_stray, finding.weight, -finding.likeness, not finding.is_house


def _suggestions(findings: Iterable[Finding]) -> tuple[Match, ...]:
    matches = (match for own in sorted(findings, key=_promise) for match in own.matches)
    return tuple(dict.fromkeys(matches))[:MOST_SUGGESTIONS]


def _coincide(a: Match, b: Match) -> bool:
    return km((a.lat or 0, a.lon or 0), (b.lat or 0, b.lon or 0)) < SAME_PLACE_KM
