"""Corrections: noting them when a plan is handed in, and finding those that hold."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import cast

import numpy as np

from wellworn.core.corrections import Correction, Layout
from wellworn.core.families import CompoundKeys, Correctable, class_of
from wellworn.core.problem import NOTHING, Array, Case, Description
from wellworn.memory.days import OPEN_SECONDS
from wellworn.memory.store.tables import Tables

DAY_SECONDS = 86_400
ONE_DAY_KEPT = timedelta(30)
"""A correction for one day is stored this long, as that day may lie ahead."""


def correctable(kind: str) -> Correctable | None:
    cls = class_of(kind)
    return cast(Correctable, cls) if hasattr(cls, "layout") else None


def stored_for(tables: Tables, description: Description) -> list[Correction]:
    """The corrections of this problem's customers, jobs and families, the oldest first."""
    if not tables.corrections.has_any(description.kind):
        return []
    if not (family := correctable(description.kind)):
        return []
    places, found = family.places(description), tables.corrections
    return [
        own
        for own in found.about(description.kind, _names(description))
        if own.is_at(places.get(own.key))
    ]


def holding(stored: Iterable[Correction], day: float) -> list[Correction]:
    """The latest word on each topic, of those that last or are for that day."""
    latest: dict[object, Correction] = {}
    for own in stored:
        if own.lasting or own.day == day:
            latest.pop(own.topic, None)
            latest[own.topic] = own
    return list(latest.values())


def in_force(stored: Sequence[Correction]) -> list[Correction]:
    """Those that no later one has replaced. One for a single day counts until that day is over."""
    by_topic: dict[object, list[Correction]] = {}
    for own in stored:
        by_topic.setdefault(own.topic, []).append(own)

    def is_current(own: Correction) -> bool:
        if not own.lasting:
            return time.time() < max(own.day + DAY_SECONDS, own.made.timestamp() + OPEN_SECONDS)
        others = by_topic[own.topic]
        return not replaced_by(own, others[others.index(own) + 1 :])

    return list(filter(is_current, stored))


def corrected_keys(description: Description, corrections: Sequence[Correction]) -> Array:
    """For `Use.corrected`."""
    if not corrections:
        return NOTHING
    subjects = {own.subject if own.about == "family" else own.key for own in corrections}
    return np.flatnonzero([name in subjects for name in _names(description)]).astype(np.int32)


def replaced_by(later: Correction, stored: Iterable[Correction]) -> list[Correction]:
    """The lasting corrections that a later one takes the place of."""
    return [
        own
        for own in stored
        if own.lasting
        and own.topic == later.topic
        and own.id != later.id
        and own.is_at(later.place)
    ]


def layout_of(tables: Tables, kind: str, case: Case, solution: Array) -> Layout:
    keys = list(map(tables.names.texts.__getitem__, case.key_ids.tolist()))
    family = cast(Correctable, class_of(kind))
    return family.layout(Description(kind, keys, {}, case.features), solution)


@dataclass(frozen=True)
class Revision:
    """A plan that a person handed in, beside what we had on its day."""

    plan: Layout
    proposal: Layout
    latest: Layout | None
    """The day's last plan before it, be it ours or theirs."""
    day: float
    made: datetime
    lasting: bool | Sequence[str] = True
    with_family: bool | Sequence[str] = False
    is_exact: bool = False
    """Whether the caller knows each move, as it gave the proposal and named those that last."""
    placed: Sequence[str] | None = None
    """The names that were moved within their lane, if the caller knows them."""


def note_corrections(tables: Tables, description: Description, revision: Revision) -> None:
    """Store what was moved. What goes back to where its day had it leaves no trace."""
    from wellworn.plans.moves import aligned, holds

    records, stored = tables.corrections, stored_for(tables, description)
    new, plan, today = _moved(description, revision), revision.plan, revision.day
    remade = {_what_moved(own): own for own in new}
    latest = revision.latest and aligned(revision.latest, plan)
    is_lasting, ended = any(own.lasting for own in new), []
    superseded = _superseded([own for own in stored if own.day == today], new, revision)
    for own in stored:
        if own.day == today and (again := remade.get(_what_moved(own))):
            remade[_what_moved(own)] = replace(again, previous=own.previous)
            ended.append(own)
        elif own in superseded:
            ended.append(own)
        elif own.day == today or (own.about == "position" and is_lasting):
            is_undone = latest and holds(own, latest) and holds(own, plan) is False
            if is_undone and (own.day == today or _what_moved(own) not in remade):
                ended.append(own)
    records.delete(ended)
    for own in remade.values():
        if own.choice != own.previous:
            records.write(own)
            # The last of them stays, in case this one is withdrawn.
            records.delete(replaced_by(own, [old for old in stored if old not in ended])[:-1])
    records.delete(
        own for own in stored if not own.lasting and revision.made - own.made > ONE_DAY_KEPT
    )


def _superseded(
    todays: Iterable[Correction], new: Sequence[Correction], revision: Revision
) -> set[Correction]:
    """The day's earlier corrections that a new move of the same site replaces.

    A whole site's lane replaces those of its orders. Where the caller knows each move, any of them
    replaces the site's position.
    """
    whole = {(own.key, own.about) for own in new if not own.is_order}
    named = [] if revision.placed is None else [*revision.placed, *(own.key for own in new)]
    moved = {revision.plan.sites.get(name, name) for name in named}
    return {
        own
        for own in todays
        if (own.is_order and (own.key, own.about) in whole)
        or (own.about == "position" and own.key in moved)
    }


def _moved(description: Description, revision: Revision) -> list[Correction]:
    from wellworn.plans.moves import moves_between

    plan, kind = revision.plan, description.kind
    moves = moves_between(
        revision.proposal, plan, is_exact=revision.is_exact, placed=revision.placed
    )
    places = cast(Correctable, class_of(kind)).places(description) if moves else {}

    def is_chosen(choice: bool | Sequence[str], site: str) -> bool:
        if isinstance(choice, bool):
            return choice
        return any(plan.sites.get(name, name) == site for name in choice)

    found = []
    for subject, key, choice, previous, about, is_order, is_cover in moves:
        family = plan.families.get(key, "")
        if family and about == "lane" and is_chosen(revision.with_family, key):
            subject, about = family, "family"
        may_last = not is_order and (revision.is_exact or not is_cover)
        lasting = may_last and is_chosen(revision.lasting, key)
        correction = Correction(
            subject,
            choice,
            previous,
            about,
            lasting,
            revision.made,
            kind=kind,
            key=key,
            is_order=is_order,
            family=family,
            place=places.get(key),
            day=revision.day,
        )
        found.append(correction)
    return found


def _what_moved(correction: Correction) -> tuple[str, str]:
    name = correction.key if correction.about == "family" else correction.subject
    return name, "lane" if correction.about == "family" else correction.about


def _names(description: Description) -> Sequence[str]:
    cls = class_of(description.kind)
    has_prefixes = hasattr(cls, "name_in_key")
    return (
        [*map(cast(CompoundKeys, cls).name_in_key, description.keys)]
        if has_prefixes
        else description.keys
    )
