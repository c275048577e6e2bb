"""Whether a typed street is a known one with a slip, or another street.

Edit distance alone cannot tell: "Mill Road" is as near to "Hill Road" as "Hlil Road" is. So edits
are weighed by how readily fingers make them, and a short name is allowed less.
"""

import math
from collections.abc import Iterator
from itertools import product, starmap

from rapidfuzz.distance import OSA

from wellworn.addresses.spelling import FORMS, Name, parts_of
from wellworn.addresses.vocabulary import LEADING_KINDS

SHORTENED = 0.5
SWAPPED = DOUBLED = 0.9
DROPPED = 1.0
NEXT_KEY = STRAY = 1.25
REPLACED = 1.5
FIRST_REPLACED = 1.75
"""Milton and Hilton: a typist seldom misses the first letter."""
ALLOWANCE = (0, 0, 0, DROPPED, NEXT_KEY, REPLACED, REPLACED, FIRST_REPLACED, 2, 2.25, 2.25, 2.75)
"""By the length of a name's core, the most that its slips may weigh."""
ANOTHER_NAME = math.inf
WRITTEN_OUT = 4

_KEYBOARD = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_KEYS = {key: (x + y / 2, y) for y, row in enumerate(_KEYBOARD) for x, key in enumerate(row)}
_NEIGHBOURS = {a + b for a, b in product(_KEYS, _KEYS) if math.dist(_KEYS[a], _KEYS[b]) < 1.2}
_NEIGHBOURS |= {"yz", "zy", "iy", "yi", "ck", "kc"}  # Other keyboards, and letters of one sound.
_NEIGHBOURS |= {
    "".join(own) for pair in product("aeiou", "bcdfghjklmnpqrstvwxz") for own in (pair, pair[::-1])
}
"""Two real names rarely differ by a vowel for a consonant, so that too is likely a slip."""
_LEADING = {*LEADING_KINDS.split()}


def difference(typed: Name, known: Name) -> float:
    """The weight of the slips that make the one name of the other, or `ANOTHER_NAME`."""
    if typed.letters == known.letters:
        return 0
    if any(known.in_full.get(mark, own) != own for mark, own in typed.in_full.items()):
        return ANOTHER_NAME
    if typed.key == known.key and typed.particles == known.particles:
        is_cut = any(word.endswith(".") for word in typed.words)
        if is_cut or typed.marks[-1:] == known.marks[-1:]:  # "Forest" is not "Fore St".
            return 0
    if _is_shortened(typed, known):
        return SHORTENED
    if typed.marks == known.marks:
        weight = _weight(typed.core, known.core) + _of_particles(typed, known)
        if weight <= max(_allowance(known.core), SHORTENED):
            return weight
    if _has_other_marks(typed, known):
        return ANOTHER_NAME
    # A slip may lie in the word for a mark, which then went unrecognised.
    pairs = [(typed.letters, form) for form in _forms(known, typed)]
    pairs += [(a.replace("ss", "s"), b.replace("ss", "s")) for a, b in pairs if "ss" in b]  # ß
    weight = min(starmap(_weight, pairs), default=ANOTHER_NAME)
    weight = weight or SHORTENED
    return weight if weight <= _allowance_in_all(typed, known) else ANOTHER_NAME


def without_kind(name: Name) -> str:
    """The key of "Calle de Alcalá" as "Alcalá". It is empty unless the kind comes first."""
    mark = name.parts[0][1] if name.parts else ""
    return name.key.removeprefix(mark) if mark in _LEADING and name.core else ""


def _has_other_marks(typed: Name, known: Name) -> bool:
    """Whether it has marks that the known name lacks, but for those that a slip may have made."""
    others = {*typed.marks} - {*known.marks}
    if others and len(typed.words) == len(known.words):
        for word, full in zip(typed.words, known.words, strict=True):
            *stem, (ending, mark) = parts_of(word.rstrip("."))
            is_remnant = len(word) == 1 and word in full and not parts_of(full)[0][1]  # "m" of "Im"
            is_chance = stem and len(ending) == 2 and len(word) >= len(full)  # "ln" in "Mouiln"
            others -= {mark} if is_remnant or is_chance else set()
    return bool(others)


def _allowance(core: str) -> float:
    return ALLOWANCE[min(len(core), len(ALLOWANCE) - 1)]


def _allowance_in_all(typed: Name, known: Name) -> float:
    """What the core may have, and one more slip in a mark that is written out."""
    core, letters = known.core, typed.letters
    if not core:  # "Worth Street" is not "North Street".
        return FIRST_REPLACED if typed.marks and typed.marks == known.marks[:-1] else NEXT_KEY
    lengths = range(max(len(core) - 1, 1), len(core) + 2)
    ends = [end for length in lengths for end in (letters[:length], letters[-length:])]
    in_core = 0 if core in letters else min(_weight(end, core) for end in ends)
    is_written_out = len(letters) - len(core) >= WRITTEN_OUT and len(core) >= WRITTEN_OUT
    if not in_core or (
        is_written_out and typed.marks != known.marks and in_core <= _allowance(core)
    ):
        return max(in_core + FIRST_REPLACED, _allowance(core))
    return _allowance(core)


def _of_particles(typed: Name, known: Name) -> float:
    if typed.particles == known.particles:
        return 0
    return DROPPED if typed.particles and known.particles else SHORTENED


def _is_shortened(typed: Name, known: Name) -> bool:
    """Whether it lacks only its kind, or the ends of words, as "Joh.-Seb.-Bach-Str." does."""
    if typed.key == without_kind(known):
        return True
    if len(typed.words) != len(known.words) or typed.key == known.key or len(typed.core) < 4:
        return False
    for word, full in zip(typed.words, known.words, strict=True):
        short, full = word.rstrip("."), full.rstrip(".")
        is_kind = short in ("n", "s", "e", "w") or (len(short) > 1 and parts_of(short)[0][1])
        is_cut = word.endswith(".") and not is_kind and full.startswith(short)
        if not (is_cut or _keys(short) == _keys(full)):
            return False
    return True


def _keys(word: str) -> list[str]:
    return [mark or part for part, mark in parts_of(word)]


def _forms(known: Name, typed: Name) -> Iterator[str]:
    """The known name with each way to write the marks that the typed one lacks."""
    as_typed = {mark: part for part, mark in typed.parts if mark}

    def ways(part: str, mark: str) -> list[str]:
        if not mark:
            return [part]
        if mark in as_typed:
            return [as_typed[mark]]
        # To lose a single letter is to lose its meaning: "Main St" is not "N Main St".
        is_last = (part, mark) == known.parts[-1]
        return [
            form
            for form in FORMS.get(mark, ())
            if len(form) > 1
            or (is_last and form in typed.words[-1][-3:] and typed.words[-1][-1] in (".", form))
            if len(form) < 4 or known.in_full.get(mark, form) == form
        ]

    return map("".join, product(*(ways(*own) for own in known.parts)))


def _weight(typed: str, known: str) -> float:
    """That of one slip, or of two that lie apart. Two together make another word."""
    if (edits := OSA.distance(typed, known, score_cutoff=2)) in (0, 3):
        return edits and ANOTHER_NAME
    at = _first_difference(typed, known)
    weights = [ANOTHER_NAME]
    for taken, given, weight in _slips_at(typed, known, at):
        rest, known_rest = typed[at + taken :], known[at + given :]
        if rest == known_rest:
            weights.append(weight)
        elif edits == 2 and rest[:1] == known_rest[:1] and OSA.distance(rest, known_rest) == 1:
            weights.append(weight + _weight(rest, known_rest))
    return min(weights)


def _first_difference(a: str, b: str) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((index for index, (x, y) in pairs if x != y), min(len(a), len(b)))


def _slips_at(typed: str, known: str, at: int) -> Iterator[tuple[int, int, float]]:
    """Each slip that could stand there: the letters that it takes of each text, and its weight."""
    wrong, right, before = typed[at : at + 1], known[at : at + 1], known[at - 1 : at]
    if right:
        yield 0, 1, DOUBLED if right == before else DROPPED
    if wrong:  # A letter before or after a name often makes another: Park and Parks.
        yield 1, 0, DOUBLED if wrong == before else STRAY if before and right else REPLACED
    if wrong and right:
        yield 1, 1, NEXT_KEY if wrong + right in _NEIGHBOURS else REPLACED if at else FIRST_REPLACED
        if typed[at : at + 2] == known[at : at + 2][::-1]:
            yield 2, 2, SWAPPED
