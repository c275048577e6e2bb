"""The name of a street or a town, in the forms in which two spellings of it are compared."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from wellworn.addresses import vocabulary

WORD = re.compile(r"[^\W\d_]+\.?|\d+")
"""A word keeps its full stop, which says that it may be cut short."""

_SIGNS = {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
_SIGNS |= {"’": "'", "´": "'", "`": "'", "–": "-", "—": "-", "‑": "-", "°": "o", "\n": ","}
_PLAIN = str.maketrans(_SIGNS)
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_IDLE = re.compile(r"'(?=s\b)|(?<=ss)s")
"""Signs that people write or leave out as they please: those of "John's" and "Schlossstrasse"."""
_QUALIFIER = re.compile(
    r" ?[(/]| (?:am|an|im|in|ob|bei|aan|upon|on|sur|en) |-(?:upon|on|sur|en)-| \d"
)

_LINES = [[half.split() for half in line.split(":")] for line in vocabulary.KINDS.split("\n")[1:-1]]
FORMS = {short[0]: (*short, *full) for short, full in _LINES}
"""By mark, the ways to write it."""
FORMS |= {
    str(n): (*line.split(),) for n, line in enumerate(vocabulary.ORDINALS.split("\n")[1:-1], 1)
}
_MARKS = {word: mark for mark, words in FORMS.items() for word in words}
_IN_FULL = {
    word for short, full in _LINES if short[0] in vocabulary.AMBIGUOUS.split() for word in full
}
_ENDING = re.compile(rf"(.{{2,}}?)({'|'.join(vocabulary.ENDINGS.split())})")
_PARTICLES = {*vocabulary.PARTICLES.split()}
_ORDINAL_ENDINGS = {*vocabulary.ORDINAL_ENDINGS.split()}


class Name(NamedTuple):
    """A name as its core, in which people slip, and its marks, which must agree.

    A *mark* stands for a kind of street, a direction, a number or a single letter, however that is
    written. "North 5th Avenue" has only marks, and "Hauptstr." has the core "haupt".
    """

    words: tuple[str, ...]
    parts: tuple[tuple[str, str], ...]
    """Each word, or half of a compound, with its mark if it has one."""
    letters: str
    key: str
    """The core and the marks in their order, which is the same for most spellings."""
    core: str
    marks: tuple[str, ...]
    particles: str

    @property
    def in_full(self) -> dict[str, str]:
        """By ambiguous mark, the word that is written out: "Place" is not "Plaza"."""
        return {mark: part for part, mark in self.parts if part in _IN_FULL}


def fold(text: str) -> str:
    """The text without case and accents."""
    text = text.casefold().translate(_PLAIN)
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).lower()
    return _IDLE.sub("", text)


def spellings(name: str) -> list[str]:
    """The folded name, and also with "ue" for "ü", and each half of a name in two languages."""
    halves = dict.fromkeys([name, *re.split(r" [-/] |;", name)])
    written = (own for half in halves for own in (half, half.casefold().translate(_WRITTEN_OUT)))
    return list(dict.fromkeys(map(fold, written)))


def without_qualifier(town: str) -> str:
    """A folded town without its river or region, as "frankfurt" for "frankfurt am main"."""
    return _QUALIFIER.split(town, maxsplit=1)[0]


@lru_cache(maxsize=1 << 14)
def name_of(folded: str) -> Name:
    words = tuple(WORD.findall(folded))
    bare = [word.rstrip(".") for word in words]
    parts: list[tuple[str, str]] = []
    key, core, marks, particles = "", "", [], ""
    for index, word in enumerate(bare):
        if index and word in _ORDINAL_ENDINGS and _is_ordinal(folded, bare[index - 1], word):
            continue
        if word in _PARTICLES and 0 < index < len(bare) - 1 and bare[index + 1] not in _MARKS:
            parts.append((word, ""))
            particles += word
            continue
        for part, mark in parts_of(word):
            parts.append((part, mark))
            key += mark or part
            if mark:
                marks.append(mark)
            else:
                core += part
    letters = "".join(part for part, _ in parts)
    return Name(words, tuple(parts), letters, key, core, tuple(marks), particles)


@lru_cache(maxsize=1 << 14)
def parts_of(word: str) -> tuple[tuple[str, str], ...]:
    if mark := _MARKS.get(word, word if word.isdecimal() or len(word) == 1 else ""):
        return ((word, mark),)
    if compound := _ENDING.fullmatch(word):
        stem, ending = compound.groups()
        return (stem, _MARKS.get(stem, "")), (ending, _MARKS[ending])
    return ((word, ""),)


def _is_ordinal(text: str, number: str, ending: str) -> bool:
    return number.isdecimal() and re.search(rf"{number}{ending}\b", text) is not None
