"""Habits in a week: a stop that cannot have its usual vehicle still keeps its day or its driver."""

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.model.sites import Rows
from wellworn.routing.model.week import driver_and_day
from wellworn.routing.reuse.history import ABSENT, History
from wellworn.routing.reuse.territories import Territories

OTHER_DRIVER, OTHER_DAY = 0.5, 0.75
"""Of the penalty for changing both. A customer minds another day more than another driver."""
MOST_VEHICLES = 24
"""For one stop. Any further ones count as a change of both."""


def with_weekdays(history: History, learned: Territories) -> Territories:
    """The territories, with a lesser penalty for the vehicles that keep half of a stop's habit."""
    instance, week, owners = history.instance, history.instance.week, {*learned.owners.tolist()}
    assert week
    on_day: dict[str, list[int]] = {}
    for vehicle, kind in enumerate(instance.vehicles):
        if not kind.is_unlimited or vehicle in owners:
            on_day.setdefault(week.labels[week.day_of[vehicle]], []).append(vehicle)
    names = {owner: driver_and_day(history.name_of(owner)) for owner in owners - {ABSENT}}
    listed, others = {}, {}
    for row in np.flatnonzero(learned.owners != ABSENT).tolist():
        (driver, day), (*voted, whole) = names[learned.owners[row]], learned.penalties[row].tolist()
        moved = OTHER_DAY * whole if day in week.labels else 0.0
        own = dict.fromkeys(week.vehicles_of.get(driver, {}).values(), moved)
        own |= dict.fromkeys(on_day.get(day, ()), OTHER_DRIVER * whole)
        for vehicle, penalty in zip(learned.vehicles[row].tolist(), voted, strict=True):
            own |= {vehicle: min(penalty, own.get(vehicle, whole))} if vehicle >= 0 else {}
        able = sorted((v for v in own if instance.may_serve(row, v)), key=own.__getitem__)
        listed[row], others[row] = {v: own[v] for v in able[:MOST_VEHICLES]}, whole
    return learned.listing(listed, others)


def keeps_driver(history: History, owners: Rows, vehicles: Rows) -> NDArray[np.bool_]:
    """Whether each stop has its usual driver, where its usual day is unknown or not in the week."""
    week = history.instance.week
    assert week
    names = {owner: driver_and_day(history.name_of(owner)) for owner in {*owners.tolist()}}
    drivers = {owner: own for owner, (own, day) in names.items() if day not in week.labels}
    pairs = zip(owners.tolist(), vehicles.tolist(), strict=True)
    return np.array([drivers.get(owner) == week.drivers[own] for owner, own in pairs], bool)
