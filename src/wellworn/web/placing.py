"""Placing an address by hand: looking it up, the map around it, and keeping the choice.

The choice is the memory's at once. Its step records the answer before and after, for undo and redo.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from wellworn.addresses.finder import Addresses
from wellworn.addresses.placements import Placement, place_answer, place_key
from wellworn.core.errors import InputError
from wellworn.memory import Memory
from wellworn.web.edits import MOST_LETTERS, NOT_UNDERSTOOD
from wellworn.web.kind import Json
from wellworn.web.places import Places, shown_match
from wellworn.web.work import Work


def placed(work: Work, request: Json, known: Iterable[Placement], places: Places) -> Work:
    """The work after a request to place an address at a longitude and a latitude, or at None."""
    asked = request.get("name"), request.get("text")
    if (own := next((own for own in known if own[:2] == asked), None)) is None:
        raise InputError(NOT_UNDERSTOOD)
    match request:
        case {"at": None} if own.key:
            key, answer, deed = own.key, None, f"Forgot the place of {own.name}"
        case {"at": [int(lon) | float(lon), int(lat) | float(lat)], "address": str(address)} if (
            abs(lat) <= 90 and abs(lon) <= 180 and len(address) <= 2 * MOST_LETTERS
        ):
            answer = place_answer(own.name, own.text, round(lat, 6), round(lon, 6), address)
            key, deed = place_key(own.name, own.text), f"Placed {own.name}"
        case _:
            raise InputError(NOT_UNDERSTOOD)
    if (before := places.all().get(key)) == answer:
        return replace(work, deed=deed)
    # The count tells this step from an earlier one that made the same change.
    count = work.placing[0] + 1 if work.placing else 0
    return replace(work, placing=[count, key, before, answer], deed=deed)


def undo(memory: Memory, undone: Work, earlier: Work) -> None:
    if undone.placing and undone.placing != earlier.placing:
        _keep(memory, undone.placing[1], undone.placing[2])


def redo(memory: Memory, earlier: Work, done: Work) -> None:
    if done.placing and done.placing != earlier.placing:
        _keep(memory, done.placing[1], done.placing[3])


def _keep(memory: Memory, key: str, answer: Json | None) -> None:
    if answer is None:
        memory.answers.drop(key)
    else:
        memory.answers.put(key, answer)


def looked_up(addresses: Addresses | None, text: object) -> Json:
    if not (addresses and isinstance(text, str) and len(text) <= MOST_LETTERS):
        raise InputError(NOT_UNDERSTOOD)
    (match,) = addresses.find([text])
    return {"suggestions": [*map(shown_match, [match] if match.is_placed else match.suggestions)]}


def surroundings(addresses: Addresses | None, box: Any) -> Json:
    """The streets and houses between a west, south, east and north. With no box, all of them."""
    is_box = isinstance(box, list) and len(box) == 4 and all(type(n) in (int, float) for n in box)
    if not (addresses and (box is None or is_box)):
        raise InputError(NOT_UNDERSTOOD)
    if (register := addresses.register) is None:
        return {"streets": [], "houses": []}
    from wellworn.addresses.sketch import sketch

    return sketch(register, box or [-180, -90, 180, 90])
