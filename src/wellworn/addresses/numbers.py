"""House numbers and postcodes in folded text."""

import re
from typing import NamedTuple

HOUSE_NUMBER = (
    r"(?P<number>\d{1,6})(?!\d|(?:st|nd|rd|th)\b)"
    r"(?P<suffix> ?(?:bis|ter|quater)\b| 1/2|[ /-]?[a-z](?![^\W\d]|'|-\d{4}|-[a-z]{4}|\.? ?\d{4}-)"
    r"| ?[-/] ?\d{1,3}(?!\d)[a-z]?\b|-\d{4,5}\b)?"
)
POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d"  # Britain, Canada
    r"|\d{4} ?[a-z]{2}(?![\w.'-])|\d{4,5}-\d{3,4}|\d{2}-\d{3}|\d{3} \d{2}|\d{4,6}"
    r"|[a-z]{1,2}\d[a-z\d]?)\b"
)
WITHIN_RANGE = "~"
"""The suffix of 14 in a building that is numbered 12-16."""
LONGEST_RANGE = 40

_HOUSE_NUMBER = re.compile(HOUSE_NUMBER)


class HouseNumber(NamedTuple):
    number: int
    suffix: str = ""
    """Such as "a", "bis", or "-14" for the end of a range or for a flat."""

    @classmethod
    def of(cls, found: re.Match[str]) -> "HouseNumber":
        suffix = (found["suffix"] or "").replace(" ", "").replace("/", "-")
        return cls(int(found["number"]), suffix.lstrip("-") if suffix[1:].isalpha() else suffix)


def numbers_in(label: str) -> list[HouseNumber]:
    """All that a building with this label answers to: "76, 76a" and "12-16" are several."""
    first, *others = re.split(r"\s*[,;+&]\s*", label)
    # What else follows a comma is a floor or a remark.
    matches = [_HOUSE_NUMBER.search(first), *map(_HOUSE_NUMBER.fullmatch, others)]
    numbers = [HouseNumber.of(found) for found in matches if found]
    for number, suffix in list(numbers):
        if suffix[1:].isdecimal() and 0 < (span := int(suffix[1:]) - number) <= LONGEST_RANGE:
            within = range(number, number + span + 1, 1 if span % 2 else 2)
            numbers += [HouseNumber(own, WITHIN_RANGE) for own in within]
    return numbers


def postcode_keys(folded: str) -> list[str]:
    """The postcode without spaces or leading zeros, which spreadsheets drop. Then its district."""
    code = re.sub(r"^[a-z]{1,2}-|\W", "", folded)
    district = re.fullmatch(r"(\d{4})[a-z]{2}|([a-z].{1,3})\d[a-z].|(\d{5})\d{4}", code)
    keys = [code, *filter(None, district.groups() if district else ())]
    return [key.lstrip("0") for key in keys if key.strip("0")]
