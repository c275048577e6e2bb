"""Spans of time in one text, such as "8:00-12:00, 1 to 3 pm" or "Mon-Fri 6:00-14:00"."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from wellworn.core.times.clock import DAY, LONGEST_TEXT, minutes, with_colons
from wellworn.core.times.moments import Dated

UNTIL = r"\s*(?:[-–—~]|\b(?:to|till|until|bis|tot|à|a)\b)\s*"
"""What may stand between the two ends of a span, besides a slash."""

_BETWEEN_SPANS = r"(?i)(?:\s*(?:[,;&|/+\n]|\b(?:and|or|und|et)\b))+\s*|(?<=:\d\d)\s+(?=\d\d?:)"
_WEEKDAYS = r"([^\W\d]+(?: *[-–] *[^\W\d]+)?) +(\d.*)"


class Span(NamedTuple):
    """Its ends as they were given, and any weekdays that stood before them. "" is an open end."""

    opens: Any
    closes: Any
    weekdays: str = ""


def span_in(text: str) -> Span | None:
    """Dashes and slashes stand in dates too, so it is cut where both sides are times."""
    if len(text := text.strip()) > LONGEST_TEXT:
        return None
    for mark in re.finditer(f"(?i){UNTIL}|/", text):
        opens, closes = text[: mark.start()].strip(), text[mark.end() :].strip()
        if _is_end(opens) and _is_end(closes):
            return Span(in_half_of_day(opens, closes), closes)
    if (found := re.fullmatch(_WEEKDAYS, text)) and (span := span_in(found[2])):
        return span._replace(weekdays=found[1])
    return None


def spans_in(text: str) -> list[Span] | None:
    """One span or several. None if anything else stands among them."""
    spans, rest = [], text.strip()
    while rest:
        cuts = [mark.span() for mark in re.finditer(_BETWEEN_SPANS, rest[:LONGEST_TEXT])]
        for end, following in [(len(rest), len(rest)), *reversed(cuts)]:
            if span := span_in(rest[:end]):
                spans.append(span)
                rest = rest[following:]
                break
        else:
            return None
    return spans


def spans_with_colons(groups: Sequence[Sequence[Span]]) -> list[list[Span]]:
    """The same groups of spans, with colons in all ends if they are written as 0800-1200 is."""
    colons = with_colons(end for spans in groups for span in spans for end in span[:2])
    return [
        [Span(colons.get(str(a), a), colons.get(str(b), b), weekdays) for a, b, weekdays in spans]
        for spans in groups
    ]


def clock_span(text: str) -> tuple[float, float] | None:
    """The minutes at both ends of one span of a day, such as "8:00-17:00". It may end at 0:00."""
    if not (span := span_in(text)) or span.weekdays:
        return None
    colons = with_colons(span[:2])
    opens, closes = (minutes(colons.get(end, end)) for end in span[:2])
    return None if opens is None or closes is None else (opens, closes or DAY)


def in_half_of_day(opens: str, closes: str) -> str:
    """In "1:00-3:00 pm" both ends are in the afternoon, and in "11:00-1:00 pm" only one.

    In "8-12 Uhr" both are hours of the day.
    """
    if re.fullmatch(r"(?i)\d\d?([:.]\d\d)? ?uhr", closes) and re.fullmatch(
        r"\d\d?(\.\d\d)?", opens
    ):
        return opens.replace(".", ":") if "." in opens else f"{opens}:00"
    half = re.search(r"(?i)[ap]\.?m\.?$", closes)
    if not (half and re.fullmatch(r"(0?[1-9]|1[0-2])(:\d\d){0,2}", opens)):
        return opens
    if (minutes(alike := f"{opens} {half[0]}") or 0) <= (minutes(closes) or 0):
        return alike
    return f"{opens} {'am' if half[0][0] in 'pP' else 'pm'}"


def _is_end(text: str) -> bool:
    if re.fullmatch(r"(\d+([.,]\d+)*|inf)?", text) or minutes(text) is not None:
        return True
    return (dated := Dated.of(text)) is not None and (
        not dated.clock or dated.time_of_day is not None
    )
