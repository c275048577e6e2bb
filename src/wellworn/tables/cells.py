"""Detecting the type of a column (times, ranges, amounts) from a sample of its cells."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from wellworn.core.times.clock import is_hhmm, minutes
from wellworn.core.times.dates import DATE
from wellworn.core.times.days import is_days
from wellworn.core.times.spans import UNTIL
from wellworn.tables.numbers import looks_numeric

SAMPLE = 200
NOTHING = {"0", "0.0", "0,0", "-", "no", "none", "false", "n/a"}
YES = {"yes", "y", "true", "1", "x", "✓", "ja", "oui", "si", "sí"}

# Patterns are compiled when first used, since most runs need none of them.
_CLOCK = r"\d{1,2}(?:[:h][0-5]\d(?::\d\d)?(?: ?[ap]\.?m\.?| uhr)?|(?:\.\d\d)? ?(?:[ap]\.?m\.?|uhr))"
_HAS_CLOCK = rf"(?i)(?<![\d:]){_CLOCK}(?![^\Wz])"
_ONLY_CLOCK = rf"(?i)(?:[\d:]+{UNTIL})?{_CLOCK}(?:{UNTIL}{_CLOCK})?"
_HOUR = r"(?:[01]?\d|2[0-4])(?:\.?[0-5][05])? ?h?"
_VAGUE_TIME = (
    rf"(?i){_HOUR}{UNTIL}{_HOUR}|[^\W\d]{{1,5}} {_HOUR} [^\W\d]{{1,5}} {_HOUR}"
    r"|am|pm|noon|midnight|(?:morning|afternoon|evening|vormittag|nachmittag)s?|matin|ochtend"
)
_DOTTED_TIME = r"(?:0?[5-9]|1\d|2[0-3])\.(00|15|30|45)"
_RANGE = rf"(?i)\d.*(?:{UNTIL}|/)\d"
_AMOUNT = r"[€$£]?\s*\d[\d.,]*\s*[^\s\d]{0,8}3?"
_DAY = (
    r"20\d\d[01]\d[0-3]\d"
    r"|\d\d?[-. ]+(?:jan|feb|m[aä]r|apr|ma[yi]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\w*"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|mo|di|mi|do|fr"
    r"|(?:mon|diens|donners|frei|sams)tag|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di"
)
SERIAL_DATE = r"(?<![\d./-])[45]\d{4}(?![\d./-])"
"""A date of this half century, as a spreadsheet counts it."""
_ZONE = r"(?<=:\d\d:\d\d)[.\d]*[+-]\d\d:?\d\d$"


def sample(cells: Iterable[str]) -> list[str]:
    """The first of the distinct cells that are filled."""
    return list(map(bare_date, islice(filter(None, dict.fromkeys(cells)), SAMPLE)))


def bare_date(cell: str) -> str:
    """A cell without the midnight that many programs put after a date. It shows no clock time."""
    return cell[:-9] if cell.endswith(" 00:00:00") else cell


def stated(cells: Iterable[str]) -> list[str]:
    """The sample, without the cells that say "none"."""
    return [cell for cell in sample(cells) if cell.lower() not in NOTHING]


def answer(cell: str) -> bool | None:
    """Yes, no, or None for any other cell."""
    word = cell.strip().lower()
    return True if word in YES else False if word in {*NOTHING, "n", "nein", "nee", "non"} else None


def anything(cells: Sequence[str]) -> bool:
    return True


def flags(cells: Sequence[str]) -> bool:
    return all(answer(cell) is not None for cell in cells)


def amounts(cells: Sequence[str]) -> bool:
    """Numbers, with or without a unit."""
    return any(looks_numeric(cell) or re.fullmatch(_AMOUNT, cell) for cell in cells)


def cost_in_minutes(cell: str) -> float | None:
    """The minutes in a cell of a matrix that has a unit of time. There, "500 m" is a distance."""
    return None if re.fullmatch(r"(?i)[\d., ]+m\.?", cell) else minutes(cell)


def clock_times(cells: Sequence[str]) -> bool:
    return any(map(re.compile(_HAS_CLOCK).search, cells))


def times(cells: Sequence[str]) -> bool:
    """Times of day or lengths of time, which may be bare numbers."""
    return clock_times(cells) or any(looks_numeric(c) or minutes(c) is not None for c in cells)


def ranges(cells: Sequence[str]) -> bool:
    return any(
        re.search(_RANGE, re.sub(DATE, "", re.sub(_ZONE, "", cell)).replace("T", ""))
        for cell in cells
    )


def only_clock_times(cells: Sequence[str]) -> bool:
    """Whether some cell is a time of day, or two, and nothing else."""
    return any(map(re.compile(_ONLY_CLOCK).fullmatch, cells))


def surely_times(cells: Sequence[str]) -> bool:
    """Times whatever the title is, as 8:30, "by 9 am", 8-12, 0830, 8.30 and "15 min" are."""
    are_round = all(len(cell) == 4 and cell[3] in "05" and is_hhmm(cell) for cell in cells)
    if are_round and "0500" <= min(cells) < "1000":
        return True
    dotted = {match and match[1] for match in map(re.compile(_DOTTED_TIME).fullmatch, cells)}
    if None not in dotted and len(dotted) > 1:
        return True
    timely = [
        c
        for c in cells
        if re.search(_HAS_CLOCK, c) or re.fullmatch(_VAGUE_TIME, c) or _is_length(c)
    ]
    return 2 * len(timely) >= len(cells) or only_clock_times(cells)


def days(cells: Sequence[str]) -> bool:
    """Whether most of the cells that say anything list dates or weekdays."""
    said = stated(cells)
    return 2 * sum(is_days(cell) or bool(re.fullmatch(SERIAL_DATE, cell)) for cell in said) >= len(
        said
    )


def several_days(cells: Sequence[str]) -> bool:
    """Whether the cells are dates or weekdays, and not all the same."""
    days = {cell for cell in cells if re.fullmatch(f"{DATE}|{_DAY}", cell, re.I)}
    days |= {cell for cell in cells if is_days(cell) and not re.search(r"\d", cell)}
    return len(days) > 1 and 2 * len(days) >= len(cells)


def _is_length(cell: str) -> bool:
    """Whether it has a unit of time. But "5 m" may be metres, and "3 days" a shelf life."""
    is_other = re.fullmatch(r"(?i)[\d., ]+(?:[ms]|d\w*|tage)\.?|p\d+d|\d+:\d+", cell)
    return not is_other and minutes(cell) is not None
