"""The places that the planner has chosen, and each address as the page shows it."""

from collections.abc import Mapping
from typing import Any

from wellworn.addresses.match import Match
from wellworn.addresses.placements import KeptPlaces, Placement
from wellworn.web.folder import as_json, digest
from wellworn.web.kind import Json


class Places:
    """An `AnswerStore` for a reader, with only those of a memory's answers that are places."""

    def __init__(self, answers: Mapping[str, Mapping[str, Any]]) -> None:
        self._by_key = KeptPlaces(answers).by_key
        self.mark = digest(as_json(self._by_key))

    def all(self) -> Mapping[str, Mapping[str, Any]]:
        return self._by_key

    def put(self, key: str, value: dict[str, Any]) -> None:
        """What is said of columns is kept with the work, and not by the reader."""


def shown(placement: Placement) -> Json:
    name, text, match, key, site = placement
    suggestions = list(map(shown_match, match.suggestions))
    own = {"name": name, "text": text, "is_chosen": bool(key), "suggestions": suggestions}
    return shown_match(match) | own | {"site": site or name}


def shown_match(match: Match) -> Json:
    at = [match.lon, match.lat] if match.is_placed else None
    return {"at": at, "address": match.address, "quality": match.quality, "reason": match.reason}
