"""A typed address in its parts: each run of words that may be the street, and what surrounds it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wellworn.addresses import vocabulary
from wellworn.addresses.numbers import HOUSE_NUMBER, POSTCODE, HouseNumber, postcode_keys
from wellworn.addresses.spelling import WORD, Name, fold, name_of
from wellworn.addresses.towns import Towns

MOST_LETTERS = 300
MOST_WORDS = 8
"""In a street's name."""

_FLAT = re.compile(
    rf"\b(?:{'|'.join(vocabulary.FLATS.split())})\b\.? ?#? ?(?:[a-z]?\d{{1,3}}[a-z]?|[a-z])\b(?!')"
    rf"|\b\d{{1,2}}(?:\.|st|nd|rd|th|e|er|eme|o) ?(?:{'|'.join(vocabulary.FLOORS.split())})\b\.?"
    r"|(?:\b(?:apt|suite|ste|unit|lgh|box)\b\.? ?#? ?)\d+|\bc/o\b"
)
_NUMBER_AFTER = re.compile(
    rf"(?P<comma> ?,)?[ -]*(?:(?:no|nr|n|num|numero)\b\.? ?|# ?)?{HOUSE_NUMBER}"
)
_NUMBER_BEFORE = re.compile(rf"(?<![^\W_])(?:\d+[a-z]?/)?{HOUSE_NUMBER}\.?(?P<comma> ?,)?[ -]*$")
_PHRASE = re.compile(r"[^\W\d_][^\d,]*(?:\d+\b)?")
"""Words, and a number after them, which may be a district's: Praha 5."""
_WORDS_AT_END = re.compile(r"[^\W\d_][^\d,]*$")
_WORDS_AT_START = re.compile(rf"[^\w,]*{_PHRASE.pattern}")
_DIRECTIONS = (" n", " s", " e", " w")
"""In "12 N Main St", the letter is the street's and not the house's."""


class Span(NamedTuple):
    start: int
    end: int
    name: Name


class Context(NamedTuple):
    """What the text says besides one span."""

    house: HouseNumber | None
    towns: list[frozenset[int]]
    """For each town that it names, the localities that are called so."""
    regions: list[frozenset[int]]
    """The same for names that may as well be those of a region."""
    postcode: list[str]
    has_unknown_words: bool
    is_whole: bool
    """Whether the span is all of the street: "Church Road" is not, in "Old Church Road"."""


class Query:
    def __init__(self, text: str, towns: Towns) -> None:
        folded = " ".join(fold(text[:MOST_LETTERS]).split())
        self.text = _FLAT.sub(",", re.sub(r"[;|()]| - (?=\D)", ",", folded))
        self._towns, self._contexts = towns, dict[Span, Context]()

    def spans(self, numbers: frozenset[str]) -> Iterator[Span]:
        """Those with no comma, and with no number but the `numbers` that some street has."""
        text, words = self.text, list(WORD.finditer(self.text))
        for first, word in enumerate(words):
            start = word.start()
            for last in words[first : first + MOST_WORDS]:
                if "," in (part := text[start : last.end()]):
                    break
                if last[0].isdecimal() and last[0] not in numbers:
                    break
                if not part.isdecimal():
                    yield Span(start, last.end(), name_of(part))

    def context(self, span: Span) -> Context:
        if span not in self._contexts:
            self._contexts[span] = self._read(span)
        return self._contexts[span]

    def _read(self, span: Span) -> Context:
        before, after = self.text[: span.start], self.text[span.end :]
        is_whole = not re.search(r"\d(?:st|nd|rd|th) $", before)
        house = None
        if found := self._house_number(before, after):
            house = HouseNumber.of(found)
            if found.re is _NUMBER_AFTER:
                after = f",{after[found.end() :]}"
            else:
                before = f"{before[: found.start()]},"
                is_whole &= found["suffix"] not in _DIRECTIONS
        ahead, behind = (POSTCODE.sub(",", own) for own in (before, after))
        if words := _WORDS_AT_END.search(ahead):
            phrase = self._towns.read(words[0])
            is_whole &= phrase.begins_with_town and not phrase.is_unknown
        if words := _WORDS_AT_START.match(behind):
            is_whole &= self._towns.read(words[0]).begins_with_town

        codes = POSTCODE.findall(f"{before},{after}")
        likely = [*filter(self._is_postcode, codes), *(code for code in codes if len(code) > 3)]
        postcode = postcode_keys(likely[0]) if likely else []
        phrases = [self._towns.read(phrase) for phrase in _PHRASE.findall(f"{ahead},{behind}")]
        named = [town for phrase in phrases for town in phrase.towns]
        is_unknown = any(phrase.is_unknown for phrase in phrases)
        if is_unknown and (house is None or self._towns.is_town(span.name)):
            is_whole = False  # The street is more likely among the unknown words.
        if house is None and any(map(str.isdecimal, ahead + behind)):
            is_whole = False
        return Context(
            house,
            [town.localities for town in named if not town.may_be_region],
            [town.localities for town in named if town.may_be_region],
            postcode,
            is_unknown,
            is_whole,
        )

    def _is_postcode(self, text: str) -> bool:
        return self._towns.postcode(postcode_keys(text)) is not None

    def _house_number(self, before: str, after: str) -> re.Match[str] | None:
        """The number next to the street. Beyond a comma, it must not belong to other words."""
        ahead, behind = _NUMBER_BEFORE.search(before), _NUMBER_AFTER.match(after)
        if ahead and ahead["comma"] and before[: ahead.start()].rpartition(",")[2].strip(" no.#"):
            ahead = None
        if behind and POSTCODE.match(after, behind.start("number")):
            is_alone = not after[behind.end() :].partition(",")[0].strip()
            is_code = self._is_postcode(behind["number"]) or (behind["comma"] and not is_alone)
            if ahead or (is_code and not POSTCODE.search(after, behind.end())):
                behind = None
        if ahead and len(ahead["number"]) > 3 and self._is_postcode(ahead["number"]):
            ahead = ahead if POSTCODE.search(after) else None
        if ahead and behind and not behind["comma"] and "#" not in behind[0]:
            is_first = not before[: ahead.start()].rpartition(",")[2].strip()
            return ahead if is_first and len(ahead["number"]) < 4 and not ahead["comma"] else behind
        return ahead or behind
