"""The outputs of a tour or a fleet."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wellworn.core.display import counted, figure, some_of
from wellworn.core.errors import InputError, naming
from wellworn.core.result import Result
from wellworn.plans.table import Aside, PlanTable
from wellworn.plans.violation import verdict
from wellworn.plans.writer import Picture, PlanWriter, fullest_plan
from wellworn.routing.check import check
from wellworn.routing.day.goods import stranded
from wellworn.routing.formats.handout import Handout, require_degrees
from wellworn.routing.formats.plan_costs import costs_by_kind
from wellworn.routing.formats.plan_table import plan_table
from wellworn.routing.formats.tsplib import node_numbers, tour_text
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Evaluation, Route
from wellworn.routing.model.solutions import plan_of, tour_order
from wellworn.routing.model.tours import TourEnds
from wellworn.tables.text import PathLike

if TYPE_CHECKING:
    from wellworn.plans.reports.report import Report
    from wellworn.routing.formats.vroom_day import VroomDay

MAP_HINT = "Scroll to zoom, drag to move, double-click to see it all."


class RouteWriter(PlanWriter):
    def __init__(
        self, instance: Instance, label: str, vroom: "VroomDay | None", aside: Mapping[str, Aside]
    ) -> None:
        self._aside = aside
        self._instance, self._title, self._vroom = instance, label or "Plan", vroom
        own = (".sol", ".json") if instance.is_fleet else (".tour",)
        self.text_suffixes, self.sources = (".geojson", ".gpx", *own), instance.sites.sources

    def check(self, path: PathLike) -> None:
        super().check(path)
        suffix = Path(path).suffix.lower()
        with naming(path):
            if suffix == ".json" and self._vroom is None:
                raise InputError(".json is VROOM's response, and the problem is no VROOM request")
            if suffix in (".geojson", ".gpx"):
                require_degrees(self._instance.sites, "this format")

    def summary(self, result: Result[Any]) -> str:
        return self._summary(result, self._checked(result))

    def table(self, result: Result[Any]) -> PlanTable:
        return plan_table(self._instance, self._checked(result), result.unassigned, self._aside)

    def costs(self, result: Result[Any]) -> dict[str, float]:
        return costs_by_kind(self._instance, self._checked(result))

    def report(self, result: Result[Any]) -> "Report":
        from wellworn.routing.formats.plan_report import report_of

        schedule = self._checked(result)
        return report_of(self._instance, schedule, self._handout(result, schedule), result)

    def plot(self, result: Result[Any], axes: Any) -> Any:
        from wellworn.routing.formats import pictures

        return pictures.plot(self._handout(result), axes)

    def render(self, result: Result[Any], form: str, *, titled: bool = True) -> bytes:
        from wellworn.routing.formats import pictures

        return pictures.render(self._handout(result), form, titled=titled)

    def page_picture(self, result: Result[Any]) -> Picture:
        sites, svg = self._instance.sites, self.render(result, "svg", titled=False).decode()
        if sites.points is None:
            return Picture(svg, "chart")
        hint = MAP_HINT + " Legs are drawn as straight lines." * (not sites.roads)
        return Picture(svg, "map", hint)

    def text(self, result: Result[Any], path: Path) -> str:
        instance, suffix = self._instance, path.suffix.lower()
        schedule = check(instance, plan := plan_of(instance, fullest_plan(result)))
        if suffix == ".tour":
            nodes = node_numbers(instance.sites)
            order = (nodes[row] for row in tour_order(instance, plan).tolist())
            return tour_text(path.name, order, schedule.cost)
        if suffix == ".sol":
            lines = [f"Route #{n}: {' '.join(map(str, rows))}" for n, rows in enumerate(plan, 1)]
            return "\n".join([*lines, f"Cost {schedule.cost:.15g}\n"])
        if suffix == ".json" and self._vroom:
            from wellworn.routing.formats.vroom_response import response

            return json.dumps(response(self._vroom, schedule, result.seconds)) + "\n"
        from wellworn.routing.formats.geo_writing import geojson_text, gpx_text

        return (gpx_text if suffix == ".gpx" else geojson_text)(self._handout(result, schedule))

    def _checked(self, result: Result[Any]) -> Evaluation:
        return check(self._instance, plan_of(self._instance, fullest_plan(result)))

    def _summary(self, result: Result[Any], schedule: Evaluation) -> str:
        instance, sites, routes = self._instance, self._instance.sites, schedule.routes
        is_distance = schedule.cost == math.fsum(route.distance for route in routes)
        total = figure(schedule.cost) + " km" * (sites.in_km and is_distance)
        if instance.is_fleet:
            served = len(sites) - len(instance.depots) - len(schedule.unassigned)
            visits = counted(sum(instance.visit_count(route.visits) for route in routes), "stop")
            parts = [
                visits if instance.orders else counted(served, "stop"),
                counted(len(routes), "vehicle"),
            ]
            if (week := instance.week) and len(week.days) > 1:
                parts[1] = f"{counted(len(routes), 'route')} on {len(week.days)} days"
            parts[1:1] = [counted(_orders_in(instance, routes), "order")] if instance.orders else []
        else:
            shape = "round trip" if TourEnds.of(instance).closed else "open path"
            parts = [counted(len(sites), "step" if sites.family else "stop"), shape]
        if result.unassigned:
            parts.append(f"{len(result.unassigned):,} left out")
        for vehicle, rows in stranded(instance).items():
            goods = some_of([sites.texts[row] for row in rows], 3)
            parts.append(f"goods for {goods} stranded on {instance.vehicle_names[vehicle]}")
        is_partial = result.unassigned and result.solution is None
        parts.append(f"total {total}")
        parts += verdict(schedule.violations, "unknown" if is_partial else result.status)
        return ", ".join(parts)

    def _handout(self, result: Result[Any], schedule: Evaluation | None = None) -> Handout:
        instance, schedule = self._instance, schedule or self._checked(result)
        return Handout(
            title=self._title,
            summary=self._summary(result, schedule),
            sites=replace(instance.sites, names=instance.site_names),
            routes=[route.visits for route in schedule.routes] or [IDLE],
            table=plan_table(instance, schedule, result.unassigned, self._aside),
            numbers=[route.vehicle + 1 for route in schedule.routes if instance.is_fleet],
            labels=[self._label(route) for route in schedule.routes if instance.is_fleet],
        )

    def _label(self, route: Route) -> str:
        vehicle = self._instance.vehicle_names[route.vehicle]
        load = " / ".join(map(figure, route.loads.max(axis=0)))
        return f"{vehicle}: load {load}" if load else vehicle


def _orders_in(instance: Instance, routes: Sequence[Route]) -> int:
    """The number of orders that these routes serve, in whole or in part."""
    assert instance.orders
    rows = (
        row for route in routes for row in route.visits[instance.is_stop[route.visits]].tolist()
    )
    return len({instance.orders.parts.get(row, (instance.sites.names[row],))[0] for row in rows})
