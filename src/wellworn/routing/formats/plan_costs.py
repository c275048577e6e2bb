"""A plan's cost, parted by what it is paid for."""

import math

from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation

KINDS = ("distance", "vehicles", "hours", "overtime", "lateness", "left out")


def costs_by_kind(instance: Instance, schedule: Evaluation) -> dict[str, float]:
    """They add up to the plan's cost."""
    costs: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for route in schedule.routes:
        kind = instance.vehicles[route.vehicle]
        costs["distance"].append(kind.cost_per_distance and kind.cost_per_distance * route.distance)
        costs["vehicles"].append(kind.fixed_cost)
        if times := route.timetable:
            pay = kind.cost_per_hour / 60 * times.duration
            costs["hours"].append(pay)
            costs["overtime"].append(kind.time_cost(times.starts[0], times.departures[-1]) - pay)
            costs["lateness"].append(times.lateness_cost)
    costs["left out"] = list(filter(math.isfinite, instance.stops.prize[schedule.unassigned]))
    return {kind: math.fsum(own) for kind, own in costs.items()}
