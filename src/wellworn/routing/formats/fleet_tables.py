"""A fleet from its tables: the orders, and any vehicles and shipments."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import Any

from wellworn.core.errors import InputError, naming, option
from wellworn.core.times.dates import day_of
from wellworn.routing.fields.forms import SHIPMENTS, VEHICLES
from wellworn.routing.fields.stops import AMOUNTS, LOAD_FIELDS, RULE_FIELDS, SHIPMENT_FIELDS
from wellworn.routing.fields.vehicles import VEHICLE_FIELDS
from wellworn.routing.formats.day_columns import OrderDays, SiteHours
from wellworn.routing.formats.depots import (
    DEPOT_ROLES,
    called_depot,
    depot_names,
    marked_depot,
    rows_with_depots_once,
    with_roles,
    written_vehicles,
)
from wellworn.routing.formats.fleet_options import BY_STOP, FleetOptions
from wellworn.routing.formats.load_columns import (
    Loads,
    add_shipments,
    load_titles,
    read_loads,
    shipment_ends,
)
from wellworn.routing.formats.master_data import Stops
from wellworn.routing.formats.order_names import has_orders
from wellworn.routing.formats.order_tables import OrderLines, order_lines
from wellworn.routing.formats.plan_days import has_days, written_days
from wellworn.routing.formats.plan_order import left_out
from wellworn.routing.formats.questions import ask_about_vehicles
from wellworn.routing.formats.reader import ProblemData
from wellworn.routing.formats.rule_columns import (
    read_amounts,
    read_pins,
    read_priorities,
    read_skills,
)
from wellworn.routing.formats.setting_aside import by_name
from wellworn.routing.formats.site_reader import SiteReader
from wellworn.routing.formats.stop_columns import (
    is_plan_title,
    is_written_plan,
    name_columns,
    read_zones,
    refuse_degrees_as_plane,
)
from wellworn.routing.formats.vehicle_columns import VehicleTable, as_vehicles, names_of
from wellworn.routing.formats.window_columns import WINDOW_KEYS, read_windows
from wellworn.routing.model.sites import Sites
from wellworn.routing.model.vehicles import Vehicle
from wellworn.routing.model.week_arguments import days_named
from wellworn.tables.cells import stated
from wellworn.tables.field import Field, titles_of
from wellworn.tables.names import unknown_names
from wellworn.tables.sheets import Sheets
from wellworn.tables.table import Table


class FleetTables:
    """Reads any number of days. The table of vehicles is read once."""

    def __init__(self, options: FleetOptions, sheets: Sheets) -> None:
        self._options, self._given, self._sheets = options, options.values, sheets

    def read(
        self, day: Table, reader: SiteReader, *, planned: bool, by_durations: bool
    ) -> ProblemData:
        """With `by_durations`, the costs are minutes, since nothing gives distances."""
        with naming(day.source):
            listed, day = day, reader.orders(day, planned=planned)
            title = reader.name_title(day)
            names = day.columns[title] if title else list(map(str, range(len(day))))
            depot = self._depot(day, names, reader)
        fleet = self._vehicle_table({*names}, reader, is_past := planned and not has_days(day))
        shipments, ends = self._shipment_table()
        depots = [*filter(None, [depot]), *(fleet.depots if fleet else ())]
        shipped = [name for column in ends for name in column]
        found: dict[str, Any] = {"depot": depot, "vehicles": self._given.get("vehicles")}
        missed = {day.lines[row] for row in left_out(day)} if planned else set()
        if is_written_plan(day):
            found["closed"] = "return" in day.columns["role"]
            found["vehicles"] = found["vehicles"] or written_vehicles(day, planned) or None
            depots += with_roles(day, DEPOT_ROLES)
        with naming(day.source):
            if title and (planned or is_written_plan(day)):
                day = day.take(rows_with_depots_once(day.columns[title], depots))
            stops = self._stops(day, reader, depot, [*depots, *shipped], planned)
            by_stop = {"stop": stops.table}
            found |= read_zones(stops.table)
            # A history's lines are added up, as are those of a program that gives the loads.
            is_merged = (planned and not has_orders(day)) or {"demand", "pickup"} & {*self._given}
            given = self._given.get("days") or written_days(day) or None
            by_line = stops.lines or stops.table
            # An order that is set aside still says which days there are to plan.
            dated = day if stops.aside else by_line
            days = OrderDays(dated, stops.of_sites, given)
            has_choice = days.has_choice and not is_past
            has_day = not is_past and bool(
                given or has_choice or days.is_one_day or self._is_dated(day)
            )
            hours = SiteHours(by_line, stops.of_sites, has_day)
            homes = depots or stops.sites.texts[:1]
            lines = None if is_merged else order_lines(listed, stops, homes, has_choice)
            if has_choice and not lines:
                raise day.missing("of names and loads, which orders with days need")
            stops = stops._replace(table=lines.table) if lines else stops
            sites = lines.rows if lines else stops.sites
            table = self._without_overruled(stops.table)
            wanted = [*map(str, days.read(table))] if has_choice else []
            if has_choice and stops.aside and not given:
                given = days_named(days.read(dated))
            limits, of_sites = fleet.limits if fleet else None, lines.site_names if lines else ()
            loads = read_loads(table, sites.texts, self._limits_loads, limits, of_sites)
        if shipments:
            with naming(shipments.source):
                _require_stops(shipped, stops.sites, day.source)
                add_shipments(shipments, ends, loads)
        if fleet and fleet.has_capacity:
            self._require_loads(table, loads)
        if fleet:
            with naming(fleet.table.source):
                if not planned:
                    _require_stops(fleet.depots, stops.sites, day.source)
                found["vehicles"] = self._vehicles(fleet, loads.units, stops, by_durations)
        with naming(day.source):
            rotas = {own.days for own in found["vehicles"]} if fleet else set()
            if fleet and len(rotas) == 1 and not has_day:  # Today is one of the days that all work.
                found["vehicles"] = [replace(own, days=None) for own in found["vehicles"]]
            if days.is_one_day and not is_past and (hours or any(rotas)):
                given = next(filter(any, days.read(dated))).only
            found |= self._loads(table, stops.sites, loads, found)
            found |= self._rules(table, stops.of_sites, hours)
            vehicles = names_of(found["vehicles"], len(sites))
            pinned = RULE_FIELDS["pinned"]
            if (table.named("pinned") or not planned) and (
                pins := pinned.take(table, table.states)
            ):
                rows = {row: name for row, name in enumerate(sites.texts) if name not in depots}
                found["pinned"] = read_pins(table, pins, rows, vehicles)
            known = {pinned: vehicles, RULE_FIELDS["skills"]: fleet.words if fleet else ()}
            reports = reader.reports(day, stops, known, planned=planned)
        if fleet:
            ask_about_vehicles(fleet.table, stops.sites.texts, {*chain(*found.get("skills", ()))})
        if missed:  # To be a plan of its day, it must be free to leave them out.
            prizes = zip(table.lines, found.get("prize", [math.inf] * len(sites)), strict=True)
            found["prize"] = [0 if n in missed and p == math.inf else p for n, p in prizes]
        if lines:
            ruled = found.keys() - (self._given.keys() - {"late"})
            unloaded = self._unloaded_depots(lines, loads, found)
            lines = replace(lines, depots=unloaded, days=wanted, ruled=ruled)
            by_stop["order"] = table.take(lines.order_rows)
        found |= {"days": given} if given else {}
        aside = by_name(stops, lines)
        return ProblemData(
            replace(sites, load_titles=loads.units),
            found,
            reports=reports + [one.report() for one in (fleet and fleet.table, shipments) if one],
            tables=by_stop | ({"vehicle": fleet.rows} if fleet else {}),
            set_aside={name: own.reason for name, own in aside.items()},
            aside=aside,
            lines=lines,
        )

    def _is_dated(self, day: Table) -> bool:
        """Whether its label begins with a date, as that of a history's day does."""
        label = self._given.get("label", Path(day.source.file or "").name)
        return bool(day.title_of("day") or day_of(label, ahead=True))

    def _unloaded_depots(self, lines: OrderLines, loads: Loads, found: dict[str, Any]) -> set[str]:
        """The depots, but for any further one that has a load. The model refuses that order."""
        vehicles = as_vehicles(found["vehicles"], self._options.of_all_vehicles)
        loaded = compress(lines.site_names, (loads.demand + loads.pickup).sum(axis=1))
        depots = depot_names(lines.sites, found | {"vehicles": vehicles})
        return depots - ({*loaded} - {found["depot"]})

    def _depot(self, day: Table, names: Sequence[str], reader: SiteReader) -> str | None:
        if "depot" in self._given:
            return str(self._given["depot"])
        if is_written_plan(day) and (starts := with_roles(day, ["start"])):
            return min(starts, key=lambda name: name.lower() != "depot")
        marked = marked_depot(day, names)
        if (master := reader.master) and (titles := name_columns(master)):
            marked = marked or marked_depot(master, master.columns[titles[0]])
        return marked or called_depot(names, reader.known)

    def _stops(
        self, day: Table, reader: SiteReader, depot: str | None, others: list[str], planned: bool
    ) -> Stops:
        """The master data gives the depots and the ends of shipments that the day lacks."""
        has_pairs = day.named("shipment") or LOAD_FIELDS["shipment"].candidates(day)

        def needed(row: int) -> bool:
            """A first row may be the depot, and a shipment would lose one of its ends."""
            return planned or bool(has_pairs) or not (row or depot or others)

        first, last = [depot] if depot else [], list(dict.fromkeys(others))
        stops = reader.stops(day, first, last, planned=False, needed=needed)
        if "speed" in self._given and not (stops.table.named("x") or stops.table.named("y")):
            refuse_degrees_as_plane(stops.sites)
        if not is_written_plan(day):
            return stops
        own = {t: cells for t, cells in stops.sites.columns.items() if not is_plan_title(t)}
        table = replace(stops.table, columns={"name": stops.sites.texts, **own})
        return stops._replace(sites=replace(stops.sites, columns=own), table=table)

    def _without_overruled(self, stops: Table) -> Table:
        """An option with values overrules its column, but a price of lateness fills empty cells."""
        keys = self._given.keys() & {*BY_STOP} - {"late", "demand"}
        keys |= {*WINDOW_KEYS} if "windows" in self._given else set()
        return replace(stops, answers={**stops.answers, **dict.fromkeys(keys, ())})

    @cached_property
    def _vehicle_rows(self) -> Table:
        titles = titles_of(VEHICLE_FIELDS[key] for key in ("name", "count", "capacity"))
        table = self._sheets.read(VEHICLES, self._options.files["vehicles"], titles)
        self._sheets.require_named(VEHICLES, [table], VEHICLE_FIELDS)
        return table

    def _vehicle_table(
        self, names: set[str], reader: SiteReader, planned: bool
    ) -> VehicleTable | None:
        if "vehicles" not in self._options.files:
            return None
        table = self._sheets.opened.tables["vehicles"] = self._vehicle_rows.apart()
        names |= {cell for cell in chain(*table.columns.values()) if cell in reader.known}
        with naming(table.source):
            return VehicleTable(table, self._options.clock, names, today=not planned)

    def _vehicles(
        self, fleet: VehicleTable, units: list[str], stops: Stops, by_durations: bool
    ) -> list[Vehicle]:
        in_km = stops.sites.in_km or "roads" in self._given
        distances = "km" if in_km else "minutes" if by_durations else ""
        capacity = {"capacity": self._given["capacity"]} if "capacity" in self._given else {}
        fleet.share_skills(stops.table.named("skills") or ())
        # A plan lacks the depots of vehicles that stayed at home.
        absent = {*fleet.depots} - {*stops.sites.texts}
        return fleet.vehicles(units, self._options.of_all_vehicles | capacity, distances, absent)

    def _shipment_table(self) -> tuple[Table | None, list[list[str]]]:
        if "shipments" not in self._options.files:
            return None, []
        titles = titles_of(SHIPMENT_FIELDS[key] for key in ("origin", "destination"))
        table = self._sheets.read(SHIPMENTS, self._options.files["shipments"], titles)
        with naming(table.source):
            return table, shipment_ends(table)

    @property
    def _limits_loads(self) -> bool:
        """Demands are no rule until a vehicle may have a limit, or goods may be on board."""
        given, files = self._given, self._options.files
        described = "vehicles" in files or not isinstance(given.get("vehicles", 0), int)
        return (described or "capacity" in given or "done" in files) and "demand" not in given

    def _require_loads(self, stops: Table, loads: Loads) -> None:
        if not (loads.units or {"demand", "pickup", "shipments"} & self._given.keys()):
            raise stops.missing("of demands", f"name it with {option('demand')}")

    def _loads(
        self, stops: Table, sites: Sites, loads: Loads, found: dict[str, Any]
    ) -> dict[str, Any]:
        if "capacity" in self._given:
            self._require_loads(stops, loads)
        starts = {own.start for own in as_vehicles(found["vehicles"], {})}
        if found["depot"] is None and starts & {None, sites.texts[0]}:
            has_order = any(stated(stops.columns[title][:1]) for title in load_titles(stops))
            if has_order or loads.demand[0].any() or loads.pickup[0].any():
                cause = f"{sites.texts[0]!r} has a demand, so it is no depot"
                raise stops.error(
                    0, cause, f"add a row called Depot, or name the depot with {option('depot')}"
                )
        arguments: dict[str, Any] = {"shipments": loads.shipments} if loads.shipments else {}
        if loads.demand.size:
            arguments["demand"] = loads.demand
        if loads.pickup.any():
            arguments["pickup"] = loads.pickup
        return arguments

    def _rules(self, stops: Table, of_sites: Collection[str], hours: SiteHours) -> dict[str, Any]:
        clock = self._options.clock
        # "Ready" may be a release, and "Late" a closing, so they take their columns in this order.
        found: dict[str, Any] = {"release": self._amounts(stops, AMOUNTS["release"])}
        found["windows"] = hours.windows(
            stops, read_windows(hours.without_hours(stops), of_sites, clock), clock
        )
        found["priority"] = read_priorities(stops, self._options.priority_one)
        found |= {key: self._amounts(stops, AMOUNTS[key]) for key in AMOUNTS if key not in found}
        found["skills"] = read_skills(stops, RULE_FIELDS["skills"]) or None
        return {key: value for key, value in found.items() if value is not None}

    def _amounts(self, stops: Table, field: Field) -> Any:
        empty = self._given.get(field.key) if field.key == "late" else None
        if not isinstance(empty, int | float | None):
            return None
        return read_amounts(stops, field, self._options.clock, empty)


def _require_stops(names: Iterable[str], sites: Sites, where: object) -> None:
    known = set(sites.texts)
    if missing := [name for name in names if name not in known]:
        raise InputError(unknown_names(missing, where, known))
