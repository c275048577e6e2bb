"""The routes of several vehicles in each file."""

from typing import Any, cast

from wellworn.cli.families.routing import Routing
from wellworn.core.display import Columns
from wellworn.core.result import Result
from wellworn.plans.table import without_left_out
from wellworn.plans.violation import too_late
from wellworn.routing.check import check
from wellworn.routing.fleet import Fleet
from wellworn.routing.formats.fleet_reader import FleetReader
from wellworn.routing.formats.stop_columns import FACTS, ORDER, PART, is_plan_title
from wellworn.routing.model.solutions import plan_of


class Fleets(Routing):
    problem_type, reader_type = Fleet, FleetReader

    def table(self, result: Result[Any]) -> Columns:
        table = without_left_out(result.table())
        hidden = {
            "vehicle type",
            FACTS,
            *(() if {"reload", "locked", "failed"} & {*table["role"]} else ["role"]),
        }
        orders = (ORDER, PART) if cast(Fleet, result.problem).instance.orders else ()
        shown = (title for title in table if is_plan_title(title) or title in orders)
        return {title: table[title] for title in shown if title not in hidden}

    def fields(self, result: Result[Any]) -> dict[str, Any]:
        days = {str(day): routes for day, routes in (result.days or {}).items()}
        balance = {"balance": result.balance and result.balance.as_dict()}
        return super().fields(result) | balance | ({"days": days} if days else {})

    def remarks(self, result: Result[Any]) -> list[str]:
        day = cast(Fleet, result.problem).instance
        if not (day.progress and result.routes):
            return []
        return too_late(check(day, plan_of(day, result.routes)).unavoidable)


FAMILY = Fleets
