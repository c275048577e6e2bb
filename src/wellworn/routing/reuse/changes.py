"""How the plan of a tour or a fleet differs from the habit."""

from dataclasses import replace

import numpy as np

from wellworn.plans.changes import Changes, Handover
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.vehicles import FIRST_STOP
from wellworn.routing.reuse.habit import Habit
from wellworn.routing.reuse.history import ABSENT
from wellworn.routing.reuse.territories import learn_territories
from wellworn.routing.reuse.weekdays import keeps_driver


def changes_from(habit: Habit, plan: Plan, extra: float) -> Changes:
    changes = _changes(habit, plan, extra)
    if not (keeping := habit.time_keeping):
        return changes
    missed, regulars = keeping.misses(plan)
    return replace(changes, times_kept=1 - missed / max(regulars, 1), waiting=keeping.waiting(plan))


def _changes(habit: Habit, plan: Plan, extra: float) -> Changes:
    instance, usual, names = habit.instance, habit.usual, habit.instance.sites.names
    rows = np.concatenate([IDLE, *plan])
    is_kept = instance.is_stop.take(rows)
    share, handovers = 1.0 if instance.is_fleet else None, {}
    territories = habit.territories
    if territories is None and instance.vehicles[0].name:  # Alone today, it may cover for others.
        territories = learn_territories(habit.history)
    if territories is not None:
        vehicles = np.repeat(np.arange(len(plan)), list(map(len, plan)))
        owners = territories.owners[rows]
        is_handed = (owners != ABSENT) & (owners != vehicles)
        if instance.has_days:
            is_handed[is_handed] = ~keeps_driver(
                habit.history, owners[is_handed], vehicles[is_handed]
            )
        sites = instance.orders.place_of[rows] if instance.orders else rows
        handed, owned = (len({*sites[own].tolist()}) for own in (is_handed, owners != ABSENT))
        share = 1 - handed / max(owned, 1)
        handovers = {
            names[row]: Handover(habit.history.name_of(owner), instance.vehicle_names[vehicle])
            for row, owner, vehicle in np.array([rows, owners, vehicles]).T[is_handed].tolist()
        }
        is_kept &= ~is_handed
    places = usual.places.take(rows := rows[is_kept])
    if instance.vehicles[0].end == FIRST_STOP and places[0] > 0:  # It may begin anywhere.
        places = np.where(places < 0, places, (places - places[0]) % len(usual.plan[0]))
    share = share if share is None else float(share)
    return Changes(
        usual.dropped, usual.kept(plan), extra, instance.site_names, rows, places, share, handovers
    )
