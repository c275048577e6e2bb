"""A customer's address with its place, and the planner's own places, which a memory keeps."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from wellworn.addresses.match import Match
from wellworn.addresses.numbers import POSTCODE
from wellworn.addresses.spelling import fold, name_of

PREFIX = "place: "
"""What the keys of a memory's answers begin with, if they are places."""
SUGGESTIONS_WORDED = 3


class Placement(NamedTuple):
    name: str
    text: str
    """The address as the sheet has it."""
    match: Match
    key: str = ""
    """That of the memory's answer, if the place is the planner's own."""
    site: str = ""
    """The stop's name in the plan, if this is a further address of its customer."""

    @property
    def why_left_out(self) -> str:
        if not self.text:
            return "it has no address"
        state = "unsure" if self.match.quality == "unsure" else "not found"
        shown = dict.fromkeys(repr(own.address) for own in self.match.suggestions)
        others = " or ".join([*shown][:SUGGESTIONS_WORDED])
        cause = f"its address {self.text!r} is {state}: {self.match.reason}"
        return f"{cause}; did you mean {others}?" if others else cause


class KeptPlaces:
    """A place holds for a customer while the address stays, and for others at the same house."""

    def __init__(self, answers: Mapping[str, Mapping[str, Any]]) -> None:
        self.by_key = {key: own for key, own in answers.items() if key.startswith(PREFIX) and own}
        self._by_house: dict[str, str] = {}
        """The key for each address that has a house number, unless its places differ."""
        for key, own in self.by_key.items():
            if re.search(r"\d", POSTCODE.sub("", fold(own["text"]))):
                first = self._by_house.setdefault(house := plain_address(own["text"]), key)
                if first and any(self.by_key[first][axis] != own[axis] for axis in ("lat", "lon")):
                    self._by_house[house] = ""

    def find(self, name: str, text: str) -> Placement | None:
        if not self.by_key:
            return None
        key = place_key(name, text)
        key = key if key in self.by_key else self._by_house.get(plain_address(text), "")
        if (own := self.by_key.get(key)) is None:
            return None
        match = Match("house", own["lat"], own["lon"], own["address"] or text)
        return Placement(name, text, match, key)


def place_key(name: str, text: str) -> str:
    return f"{PREFIX}{name.casefold()} | {plain_address(text)}"


def place_answer(name: str, text: str, lat: float, lon: float, address: str) -> dict[str, Any]:
    """As a memory keeps it. `forget` goes by its subject."""
    return {"subject": name, "text": text, "lat": lat, "lon": lon, "address": address}


def plain_address(text: str) -> str:
    """The same whatever the case, the accents, the commas and the short forms."""
    return " ".join(mark or part for part, mark in name_of(fold(text)).parts)
