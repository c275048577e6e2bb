"""Opening hours that differ by day, as in "Mon-Fri 8:00-17:00, Sat 9:00-12:00, closed Wed"."""

import re
from collections.abc import Mapping
from typing import Any

from wellworn.core.times.days import SOME_DAYS, Day, DayRule
from wellworn.core.times.spans import spans_in

CLOSED, DAILY = "closed", "daily"
_CLOSED = r"(?i)\b(?:closed(?: on)?|shut|off|geschlossen|ruhetag)\b"
_AROUND = " \t\n,;:|"


def is_closed(hours: Any) -> bool:
    is_said = isinstance(hours, str) and re.fullmatch(_CLOSED, hours.strip(_AROUND))
    return hours is False or bool(is_said)


def hours_by_day(text: str) -> dict[str, str] | None:
    """The text of the hours for each text of days. None if it is the same on every day."""
    if is_closed(text):
        return {DAILY: CLOSED}
    if not re.search(r"[^\W\d]{2}", text):
        return None
    before, *parts = (own.strip(_AROUND) for own in re.split(f"(?i)({SOME_DAYS})", text))
    is_dated = all(re.search(r"\d", days) for days in parts[::2])
    if not parts or (is_dated and not re.search(_CLOSED, text)):
        return None  # A window may begin and end with a date.
    if len(parts) == 2 and not parts[1] and not re.search(_CLOSED, before):
        return {parts[0]: before}
    found: dict[str, str] = {}
    texts = [before, *parts[1::2]]
    for at, days in enumerate([DAILY, *parts[::2]]):
        hours, closes_next = texts[at], texts[at + 1 : at + 2] == [""]
        if closes_next and (mark := re.search(f"{_CLOSED}$", hours)):
            hours, texts[at + 1] = hours[: mark.start()].strip(_AROUND), CLOSED
        if at or hours:
            found[days] = CLOSED if is_closed(hours) else hours
    return found


def on_day(hours: Mapping[Any, Any], day: Day) -> Any:
    """The entry for a day, or False if it is closed.

    A date outranks a weekday, and a later entry an earlier one. A day with no entry is closed,
    unless only closed days are listed.
    """
    rules = [(DayRule.of(days), own) for days, own in hours.items()]
    fitting = [(any(one.date for one in rule.only), own) for rule, own in rules if rule.allows(day)]
    if not fitting:
        return None if all(map(is_closed, hours.values())) else False
    _, own = max(reversed(fitting), key=lambda entry: entry[0])
    if is_closed(own):
        return False
    if isinstance(own, str) and (spans := spans_in(own)) is not None:
        return [f"{opens}-{closes}" for opens, closes, _ in spans]
    return own
