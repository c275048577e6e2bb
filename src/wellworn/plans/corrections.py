"""Corrections as the rules of one day: which apply, whether a plan keeps them, and why not."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from wellworn.core.corrections import FIRST, Correction
from wellworn.core.named import Name, Rows
from wellworn.core.problem import Experience
from wellworn.plans.violation import Violation

Plan: TypeAlias = list[Rows]
ABSENT = -1
RULE_PENALTY = 10_000
"""For breaking a correction, where a change of lane has a penalty of about 1."""
NO_OBSTACLE = "it would undo another correction, or needs a longer search"


class AnyOf(int):
    """The first of several lanes, each of which would keep a row's corrections."""

    lanes: Sequence[int]

    def __new__(cls, lanes: Sequence[int]) -> Self:
        first = super().__new__(cls, lanes[0])
        first.lanes = lanes
        return first


def lanes_in(lane: int) -> Sequence[int]:
    return lane.lanes if isinstance(lane, AnyOf) else [lane]


class Rules(ABC):
    """The corrections of one problem, in its rows and lanes. Of two on a row, the later holds."""

    def __init__(self, corrections: Sequence[Correction], size: int, lane_count: int) -> None:
        self.corrections, self.size, self.lane_count = corrections, size, lane_count

    @abstractmethod
    def _rows(self, correction: Correction) -> Sequence[int]:
        """Those that it is about."""

    @abstractmethod
    def _anchor(self, name: str) -> Sequence[int] | None:
        """The rows that a position follows. They are none for a lane's start, or None if absent."""

    @abstractmethod
    def _lane(self, name: str) -> int | None: ...

    @abstractmethod
    def obstacle(self, row: int, lane: int) -> str:
        """Why no plan has the row in that lane, if that is plain without a search."""

    @abstractmethod
    def faults(self, plan: Plan) -> Sequence[Violation]: ...

    @abstractmethod
    def with_row(self, plan: Plan, row: int, lane: int) -> Plan:
        """The plan with the row moved to its best place in that lane."""

    @abstractmethod
    def fixed(self, lane: int) -> int:
        """How many rows of the lane are done or locked."""

    def companions(self, row: int) -> Sequence[int]:
        """The rows that change lane together with this one, itself among them."""
        return [row]

    @cached_property
    def of_row(self) -> dict[int, Correction]:
        """The correction that says which lane a row has."""
        on_lanes = (own for own in self.corrections if own.about in ("lane", "family"))
        return {row: own for own in on_lanes for row in self._rows(own)}

    @cached_property
    def wanted(self) -> dict[int, int]:
        """Each corrected row's lane, where today has that lane."""
        lanes = {name: self._lane(name) for name in {own.choice for own in self.of_row.values()}}
        found = ((row, lanes[own.choice]) for row, own in self.of_row.items())
        return {row: lane for row, lane in found if lane is not None}

    @cached_property
    def lanes(self) -> dict[int, int]:
        """The same, where nothing plainly stands in the way."""
        return {row: lane for row, lane in self.wanted.items() if not self.obstacle(row, lane)}

    @cached_property
    def positions(self) -> dict[Correction, tuple[Sequence[int], Sequence[int]]]:
        """For each correction of a position, its rows and those that they follow."""
        found: dict[Correction, tuple[Sequence[int], Sequence[int]]] = {}
        for own in self.corrections:
            if own.about == "position" and (rows := self._rows(own)):
                anchor = () if own.choice == FIRST else self._anchor(own.choice)
                found |= {} if anchor is None else {own: (rows, anchor)}
        return found

    def broken(self, plan: Plan) -> set[int]:
        """The rows of `lanes` that a plan has in another lane."""
        lanes = self.lanes and lanes_of(plan, self.size).tolist()
        return {
            row for row, own in self.lanes.items() if lanes[row] not in (*lanes_in(own), ABSENT)
        }

    def kept(self, plan: Plan) -> dict[int, int]:
        broken = self.broken(plan)
        return {row: lane for row, lane in self.lanes.items() if row not in broken}

    def in_position(self, plan: Plan) -> Plan:
        """The plan with each corrected position, as far as that breaks no rule.

        A second pass brings along the rows that follow one that has moved.
        """
        for correction in [*self.positions] * 2:
            moved = self._positioned(plan, correction)
            if moved and not self.new_faults(plan, moved):
                plan = moved
        return plan

    def unkept(self, plan: Plan) -> dict[Correction, str]:
        """Each correction that a plan does not keep, with the reason."""
        lanes = lanes_of(plan, self.size).tolist() if self.of_row else []
        reasons: dict[Correction, str] = {}
        for row, own in self.of_row.items():
            lane = self.wanted.get(row)
            if lanes[row] in (lane, ABSENT) or own in reasons:
                continue
            if lane is None:
                reasons[own] = f"{own.choice} is not there today"
            else:
                reasons[own] = self.obstacle(row, lane) or self._why(
                    plan, self.with_row(plan, row, lane)
                )
        return reasons | self.unkept_positions(plan)

    def unkept_positions(self, plan: Plan) -> dict[Correction, str]:
        moved = ((own, self._positioned(plan, own)) for own in self.positions)
        return {own: self._why(plan, corrected) for own, corrected in moved if corrected}

    def _why(self, plan: Plan, corrected: Plan) -> str:
        if faults := self.new_faults(plan, corrected):
            return f"no plan was found that has room for it, as then {faults[0].message}"
        return NO_OBSTACLE

    def new_faults(self, plan: Plan, changed: Plan) -> list[Violation]:
        known = {(own.rule, own.vehicle, own.stop, own.amount) for own in self.faults(plan)}
        faults = self.faults(changed)
        return [own for own in faults if (own.rule, own.vehicle, own.stop, own.amount) not in known]

    def _positioned(self, plan: Plan, correction: Correction) -> Plan | None:
        """The plan with that position, or None if it has it, or if the two are in other lanes."""
        (rows, anchor), lanes = self.positions[correction], lanes_of(plan, self.size)
        if (lane := int(lanes[rows[0]])) == ABSENT or (len(anchor) and lane not in lanes[anchor]):
            return None
        route = plan[lane]
        is_moved = np.isin(route, rows)
        rest = route[~is_moved]
        place = int(np.flatnonzero(np.isin(rest, anchor))[-1]) + 1 if len(anchor) else 0
        moved = np.insert(rest, place, route[is_moved])
        if min(place, int(is_moved.argmax())) < self.fixed(lane) or (moved == route).all():
            return None
        return [*plan[:lane], moved, *plan[lane + 1 :]]


def lanes_of(plan: Plan, size: int) -> Rows:
    """Each row's lane, or `ABSENT`."""
    lanes = np.full(size, ABSENT)
    for lane, rows in enumerate(plan):
        lanes[rows] = lane
    return lanes


def with_moves(experience: Experience, moved: Mapping[Name, str], kind: str) -> Experience:
    """The experience with a planner's moves that are not yet handed in, as the latest word."""
    moves = [
        Correction(str(name), lane, lasting=False, kind=kind, is_order=True)
        for name, lane in moved.items()
    ]
    return (
        replace(experience, corrections=[*experience.corrections, *moves]) if moves else experience
    )
