"""A week that is under way. Each day that has begun is resumed by itself, and earlier ones stay."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from wellworn.routing.day.journeys import journeys_of
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.visits import Contradiction

OVER = "has ended its day"
BY_VEHICLE = ("done", "progress", "rested", "finished")
Value = TypeVar("Value")


def resumed_week(stated: Instance, resumed: Callable[[Instance], Instance]) -> Instance:
    """The week with what `resumed` makes of each day. Goods that came back are at the depot."""
    week = stated.week
    assert week
    for number, fact in enumerate(stated.facts):
        if week.day_of[fact.vehicle] > week.today:
            cause = f"{week.names[fact.vehicle]} is out, but it is only {week.days[week.today]}"
            raise Contradiction(cause, [number])
    journeys_of(stated)  # The days must also agree with each other.
    vehicles, pinned = list(stated.vehicles), {**stated.pinned}
    stops, merged = stated.stops, dict[str, Any]({key: {} for key in BY_VEHICLE})
    begun = (*(fact.vehicle for fact in stated.facts), *stated.done, *stated.broken_down)
    merged["finished"] |= {v: OVER for v in range(len(vehicles)) if stated.is_over(v)}
    for day in sorted({week.today, *(week.day_of[v] for v in (*begun, *stated.locked))}):
        own = resumed(_one_day(stated, day))
        for vehicle in np.flatnonzero(np.equal(week.day_of, day)).tolist():
            vehicles[vehicle] = own.vehicles[vehicle]
        for key in BY_VEHICLE:
            merged[key] |= getattr(own, key)
        if day == week.today:
            merged |= {key: getattr(own, key) for key in ("now", "on_board", "turned_round")}
            unloaded = own.unloaded
        pinned = {
            row: vehicle for row, vehicle in pinned.items() if week.day_of[vehicle] != day
        } | {
            row: vehicle
            for row, vehicle in own.pinned.items()
            if day >= week.today or row not in own.on_board or row in own.done_rows
        }
        stops = replace(
            stops,
            late=np.minimum(stops.late, own.stops.late),
            prize=np.where(own.stops.prize != stated.stops.prize, own.stops.prize, stops.prize),
            skills={row: needs for row, needs in stops.skills.items() if row in own.stops.skills},
        )
    served = {row for rows in merged["done"].values() for row in rows.tolist()}
    return replace(
        stated, stops=stops, vehicles=vehicles, pinned=pinned, unloaded=unloaded - served, **merged
    )


def _one_day(stated: Instance, day: int) -> Instance:
    """The week with one day's windows, and only what its vehicles did."""
    week = stated.week
    assert week

    def that_day(by_vehicle: Mapping[int, Value]) -> dict[int, Value]:
        return {vehicle: own for vehicle, own in by_vehicle.items() if week.day_of[vehicle] == day}

    return replace(
        stated.on_day(day),
        facts=[fact for fact in stated.facts if week.day_of[fact.vehicle] == day],
        pinned={row: own for row, own in stated.pinned.items() if week.day_of[own] == day},
        done=that_day(stated.done),
        locked=that_day(stated.locked),
        broken_down=that_day(stated.broken_down),
        now=stated.now if day == week.today else None,
        week=replace(week, hours=None, today=day),
    )
