"""The corrections of a tour or a fleet, in today's rows and vehicles."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.plans.corrections import Rules
from wellworn.plans.violation import Violation
from wellworn.routing.check import check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan, padded
from wellworn.routing.reuse.cases import name_mark
from wellworn.routing.revising import best_place


class RouteRules(Rules):
    def __init__(self, instance: Instance, corrections: Sequence[Correction]) -> None:
        super().__init__(corrections, len(instance), len(instance.vehicles))
        self.instance = instance

    @cached_property
    def keys(self) -> set[int]:
        """Those of the sites that are corrected today."""
        places = self.instance.places
        rows = places.exact_rows([own.key for own in self.corrections])
        return set(places.key_of_row[rows[rows >= 0]].tolist())

    @cached_property
    def _marks(self) -> dict[int, int]:
        return {name_mark(name): n for n, name in enumerate(self.instance.vehicle_names)}

    def _rows(self, correction: Correction) -> Sequence[int]:
        instance = self.instance
        if not correction.is_order:
            rows = self._at_site(correction.key)
        else:
            rows = [row] if (row := instance.sites.find(correction.subject)) is not None else []
        return [row for row in rows if instance.is_stop[row]]

    def _at_site(self, name: str) -> Sequence[int]:
        if (place := self.instance.places.exact_row(name)) is None:
            return []
        return self.instance.orders.rows_at[place] if self.instance.orders else [place]

    def companions(self, row: int) -> Sequence[int]:
        """Both ends of a shipment, or a site's orders that have the same correction or none."""
        instance, lane = self.instance, self.lanes.get(row)
        if ends := self._shipments.get(row):
            return ends
        rows = instance.orders.rows_at[instance.orders.place_of[row]] if instance.orders else [row]
        return [own for own in rows if instance.is_stop[own] and self.lanes.get(own) == lane]

    @cached_property
    def _shipments(self) -> dict[int, Sequence[int]]:
        return {row: own[:2] for own in self.instance.shipments for row in own[:2]}

    def _anchor(self, name: str) -> Sequence[int] | None:
        rows = self._at_site(name)
        return [row for row in rows if self.instance.is_stop[row]] if rows else None

    def _lane(self, name: str) -> int | None:
        return self._marks.get(name_mark(name))

    def obstacle(self, row: int, lane: int) -> str:
        instance, who = self.instance, self.instance.vehicle_names
        if lane in instance.broken_down and row not in instance.done.get(lane, ()):
            return f"{who[lane]} has broken down"
        if (holder := instance.pinned.get(row, lane)) != lane:
            if row in instance.done_rows:
                return f"{who[holder]} has it already"
            return (
                f"it is {'on board of' if row in instance.on_board else 'pinned to'} {who[holder]}"
            )
        if row in instance.done_rows:
            return "" if row in instance.done.get(lane, ()) else "another vehicle has it already"
        if lane in instance.finished:
            return f"{who[lane]} {instance.finished[lane]}"
        if instance.week and (why := instance.week.obstacle(row, lane)):
            return f"it {why}"
        if lacking := instance.stops.skills.get(row, frozenset()) - instance.vehicles[lane].skills:
            return f"it needs {', '.join(sorted(lacking))}, which {who[lane]} lacks"
        return ""

    def faults(self, plan: Plan) -> Sequence[Violation]:
        return check(self.instance, plan).violations

    def with_row(self, plan: Plan, row: int, lane: int) -> Plan:
        plan = [rows[rows != row] for rows in padded(plan, [lane])]
        plan[lane] = np.insert(plan[lane], best_place(self.instance, lane, plan[lane], row), row)
        return plan

    def fixed(self, lane: int) -> int:
        return len(self.instance.done.get(lane, ()))
