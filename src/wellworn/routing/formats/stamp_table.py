"""A telematics or proof-of-delivery table, as the time stamps of each of its days.

Such a table is no plan: it may lack the depot, visit a stop twice, or be out of order. So each day
is read as a bare list of sites, which gives the user's figures, and the visits are laid over that.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.column_report import ColumnReport
from wellworn.core.display import counted, some_of
from wellworn.core.errors import InputError, naming, option
from wellworn.learning.places import UNKNOWN, nearest
from wellworn.learning.spans import Spans
from wellworn.learning.stamps import Report, Stamps
from wellworn.plans.timed import report_of
from wellworn.routing.day.learning import NEAR_KM, lane_of, on_earth
from wellworn.routing.day.stamping import Stamper
from wellworn.routing.fields.stops import LOAD_FIELDS, RULE_FIELDS
from wellworn.routing.formats.depots import DEPOT_ROLES, with_roles
from wellworn.routing.formats.fleet_reader import FleetReader
from wellworn.routing.formats.load_columns import load_titles
from wellworn.routing.formats.plan_order import ROUTES
from wellworn.routing.formats.reader import ProblemData
from wellworn.routing.formats.rule_columns import VehicleFinder
from wellworn.routing.formats.stamp_columns import StampColumns, read_stamp_columns
from wellworn.routing.formats.stop_columns import CoordinateColumns, is_written_plan, name_columns
from wellworn.routing.formats.vehicle_columns import as_vehicles
from wellworn.routing.formats.visit_table import BREAK, FAILED, TITLES, visit_state
from wellworn.routing.formats.window_columns import WINDOW_KEYS
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.tables.grid import Source, is_path
from wellworn.tables.table import Table, read_table
from wellworn.tables.titles import folded, mentions, plain

ASSUMED_SPEED = 40
"""Without one of the user's. Learning soon leaves it behind."""
GPS_REACH_KM = 1.5 * NEAR_KM
NAMES_SHOWN = 5
LEAST_DOUBTED, MOST_FALSE = 10, 0.3
OF_TIME = ("service", *WINDOW_KEYS)
"""The rules of stops that bear on what a stamp means."""
NO_NAMES = "order* job* shipment* consignment* tracking index"
"""Such a column is new for each visit, so a position tells the customer better."""


class _Row(NamedTuple):
    name: str
    """Empty where only its position is known."""
    is_known: bool
    """Whether the shared files have that name."""
    has_position: bool
    state: str | None
    size: float


class StampReader:
    """Takes the options of a fleet. `build` makes a day's instance from its reader's data."""

    def __init__(self, build: Callable[[ProblemData], Instance], **options: Any) -> None:
        self._build, self._own = build, FleetReader(**options)
        given = self._own.options
        others = (key for key, one in (LOAD_FIELDS | RULE_FIELDS).items() if one.help)
        quiet = {key: "" for key in others if key not in OF_TIME} | {"demand": 0}
        speed = {} if given.keys() & {"speed", "durations", "roads"} else {"speed": ASSUMED_SPEED}
        dropped = {"arrived", "left", "date", "route", "position", "status", "done", "now"}
        dropped |= {"shipments", "broken_down", "visits", "days"}
        if not self._own.sites.joins:
            dropped |= {"depot", "name"}
        kept = {key: own for key, own in given.items() if key not in dropped}
        self._days = FleetReader(**kept | speed | quiet)

    def require(self, source: Source) -> list[Report]:
        if (found := self.read(source)) is None:
            remedy = f"name them with {option('arrived')} and {option('left')}"
            raise InputError("there is no column of time stamps", remedy=remedy, at=source)
        return found[0]

    def read(self, source: Source) -> tuple[list[Report], list[ColumnReport]] | None:
        """The days, and what was made of the columns. None if the table has no stamps."""
        table = self._own.table(grid := self._own.sites.grid(source)).apart()
        with naming(grid.source):
            self._own.sheets.require_named(self._own.form.day, [table], ["arrived", "left"])
            if not (columns := read_stamp_columns(table, self._own.options.get("time_zone"))):
                return None
            log = _Log(table, columns, self._own)
            labelled = ((own or self._own.label(source), n) for own, n in columns.days.items())
            reports = [
                report_of("fleet", label, self._stamps(log, rows, source, label))
                for label, rows in labelled
            ]
            log.require_sense(Stamps.joined(own.stamps for own in reports))
        return [own for own in reports if len(own.stamps)], [replace(table.report(), carried=())]

    def _stamps(self, log: "_Log", rows: list[int], source: Source, label: str) -> Stamps:
        routes = [*log.routes(rows)]
        site_of = log.sites([route for _, route in routes])
        if not (firsts := {site: row for row, site in reversed(site_of.items())}):
            return Stamps.of([])
        data = self._days.from_table(log.as_sites(firsts), source, planned=True)
        day = self._build(replace(data, arguments=data.arguments | {"label": label}))
        texts = day.sites.texts
        names = [log.rows[firsts[site]].name if site in firsts else site for site in texts]
        kinds = as_vehicles(data.arguments.get("vehicles"), {})
        depots = {*log.depots, data.arguments.get("depot")}
        depots |= {site for own in kinds for site in (own.start, own.end, own.reload)}
        homes = [row for row, own in enumerate(names) if {own, folded(own), texts[row]} & depots]
        stamper = Stamper(replace(day, depots=homes), names, log.is_placed)
        find, stamps = VehicleFinder(day.vehicle_names), []
        is_named = any(kind.name for kind in day.types)
        log.note_strangers(label for label, _ in routes if is_named and not find.get(label))
        for label, route in routes:
            known = find.get(label) if is_named else None
            vehicle = day.vehicle_number(known) if known else 0
            lane = lane_of(day, vehicle) if known else (label, "")
            # A stop that cannot be placed parts the route, as the drives round it are unknown.
            for is_placed, part in groupby(route, lambda n: n in site_of or log.is_break(n)):
                calls = [log.call(row, day.sites.find(site_of.get(row, ""))) for row in part]
                stamps += stamper.route(*lane, day.vehicles[vehicle], calls * is_placed)
        return Stamps.of(stamps)


class _Log:
    """What each row of the table says."""

    def __init__(self, table: Table, stamps: StampColumns, reader: FleetReader) -> None:
        self._table, self._stamps, self._sites = table, stamps, reader.sites_for(table.grid)
        self._strangers: dict[str, None] = {}
        self._lanes = _lanes(table, reader.options.get("vehicles"))
        status = table.find("status", TITLES["state"], table.answer("status"))
        states = [cell and visit_state(cell) for cell in _cells(table, status, "status")]
        loads = _cells(table, next(iter(load_titles(table)), None), "load")
        sizes = np.nan_to_num(np.abs(table.grid.notation(loads).parse(loads)))
        self._axes = axes = CoordinateColumns.of(table)
        is_placed = [bool(axes)] * len(table)
        for title in axes.titles if axes else ():
            is_placed = [
                own and bool(cell)
                for own, cell in zip(is_placed, table.columns[title], strict=True)
            ]
        self._name_title, names, known = self._names(is_placed)
        self.is_placed = bool(axes) or self._sites.joins
        if not {"matrix", "durations"}.isdisjoint(reader.options):
            is_placed = [False] * len(table)
        self.rows = list(map(_Row, names, known, is_placed, states, sizes.tolist()))
        self.depots = {"depot", folded(str(reader.options.get("depot", "depot")))}
        self.depots |= {*with_roles(table, DEPOT_ROLES)} if is_written_plan(table) else set()
        self._explain()

    def is_break(self, row: int) -> bool:
        own = self.rows[row]
        return own.state == BREAK or (not own.is_known and visit_state(own.name or "-") == BREAK)

    def routes(self, rows: Sequence[int]) -> Iterator[tuple[str, list[int]]]:
        """Each vehicle's rows in the order of their stamps."""
        times, routes = self._stamps.first_times, dict[str, list[int]]()
        for row in rows:
            routes.setdefault(self._lanes[row], []).append(row)
        for lane, route in routes.items():
            timed = [row for row in route if not math.isnan(times[row])]
            is_in_order = (np.diff(times[timed]) >= 0).all()
            # Rows with no stamp can only be left where they stand.
            if lane:
                yield lane, route if is_in_order else sorted(timed, key=times.item)

    def sites(self, routes: Sequence[Sequence[int]]) -> dict[int, str]:
        """For each row that can be placed, what the day's list calls its site."""
        found: dict[int, str] = {}
        for route in routes:
            for before, row in zip([None, *route], route, strict=False):
                own = self.rows[row]
                if self.is_break(row):
                    continue
                if own.is_known or (own.name and not self.is_placed):
                    found[row] = own.name
                elif own.name and before in found and self.rows[before].name == own.name:
                    found[row] = found[before]
                elif own.has_position:  # GPS puts no two visits at just the same place.
                    found[row] = f"{own.name} (line {self._table.lines[row]})".lstrip()
        return found

    def as_sites(self, firsts: dict[str, int]) -> Table:
        """A list of these sites, each with what one of its rows says of its place and its times."""
        table = self._table.take(rows := [*firsts.values()]).apart()
        timed = (table.named(key) or RULE_FIELDS[key].candidates(table) for key in OF_TIME)
        columns = {title: table.columns[title] for titles in timed for title in titles}
        columns = {self._name_title or "name": [*firsts], **columns}
        for title in self._axes.titles if self._axes else ():
            cells = zip(rows, table.columns[title], strict=True)
            columns[title] = [cell * (not self.rows[row].is_known) for row, cell in cells]
        if not self.is_placed:
            columns |= {"x": ["0"] * len(rows), "y": ["0"] * len(rows)}
        answers = {key: own for key, own in table.answers.items() if key not in LOAD_FIELDS}
        answers["name"] = [self._name_title or "name"]
        return replace(table, columns=columns, answers=answers, used={}, taken={})

    def call(self, row: int, site: int | None) -> tuple[Fact, float]:
        times = self._stamps.arrived[row], self._stamps.left[row]
        arrived, left = (None if math.isnan(own) else float(own) for own in times)
        is_failed = self.rows[row].state == FAILED
        fact = Fact(0, NOWHERE if site is None else site, None, arrived, None, left, is_failed)
        return fact, self.rows[row].size

    def require_sense(self, stamps: Stamps) -> None:
        """Refuse stamps of several days or vehicles that nothing tells apart."""
        table = self._table
        lacking = [f"of dates ({option('date')})"] * ("" in self._stamps.days)
        lacking += [f"of vehicles ({option('route')})"] * (not table.title_of("vehicle"))
        if (
            lacking
            and len(stamps) >= LEAST_DOUBTED
            and Spans.of(stamps).is_false.mean() > MOST_FALSE
        ):
            cause = "its time stamps overlap, so they are not those of one vehicle on one day"
            raise InputError(cause, remedy=f"add or name a column {' or '.join(lacking)}")

    def note_strangers(self, labels: Iterable[str]) -> None:
        self._strangers |= dict.fromkeys(labels)
        if self._strangers:
            names = some_of([*map(repr, self._strangers)], NAMES_SHOWN)
            self._table.notes["drivers"] = f"{names} as none of your vehicles"

    def _names(self, is_placed: list[bool]) -> tuple[str | None, list[str], list[bool]]:
        """The column of names, each row's name as the shared files have it, and whether they do."""
        table, sites = self._table, self._sites
        free = replace(table, columns={t: table.columns[t] for t in table.unused})
        titles = [t for t in name_columns(free) if not (self._axes and self._is_no_name(t))]
        title, known = next(iter(titles), None), dict[str, str]()
        if sites.joins and free.columns:
            known = {folded(name): name for name in sites.known_for(free)}
            shared = sites.name_title(free)
            title = (
                shared if any(folded(cell) in known for cell in _cells(table, shared)) else title
            )
        if not (title or self._axes):
            raise table.missing("of names or coordinates", f"name it with {option('name')}")
        names = [known.get(folded(cell), cell) for cell in _cells(table, title, "name")]
        unknown = [n for n, name in enumerate(names) if is_placed[n] and folded(name) not in known]
        if self._axes and unknown:
            points = self._axes.points(table.take(unknown))
            for row, name in zip(unknown, self._nearest(points), strict=False):
                names[row] = name or names[row]
        return title, names, [folded(name) in known for name in names]

    def _is_no_name(self, title: str) -> bool:
        """Whether a column numbers the visits, and not the customers."""
        firsts = dict(zip(self._lanes[::-1], self._table.columns[title][::-1], strict=True))
        is_count = {*firsts.values()} <= {"0", "1"}
        return not self._table.named("name") and (is_count or mentions(title, NO_NAMES))

    def _nearest(self, points: Floats) -> list[str]:
        """The name of the site that each of these positions lies at, or ""."""
        master, axes = self._sites.master, self._axes
        if not (master and axes and axes.degrees and (own := CoordinateColumns.of(master))):
            return []
        row_of = self._sites.known_for(self._table) if own.degrees else {}
        listed = {row: name for name, row in row_of.items() if master.columns[own.titles[0]][row]}
        if not listed:
            return []
        sites, reach = (
            on_earth(own.points(master.take([*listed]))),
            np.full(len(listed), GPS_REACH_KM),
        )
        found, texts = nearest(on_earth(points), sites, reach, reach > 0), [*listed.values()]
        return ["" if row == UNKNOWN else texts[row] for row in found.tolist()]

    def _explain(self) -> None:
        """Tell of the rows that teach nothing, or refuse a table of which none would."""
        table, stamps = self._table, self._stamps
        if np.isnan(stamps.arrived).all():
            table.notes["one stamp"] = "each stop's one stamp as made on leaving"
        if not self.is_placed:
            remedy = f"give their positions with {option('sites')}"
            if np.isnan(stamps.arrived + stamps.left).all():
                cause = "with one time stamp for each stop, it matters where the stops are"
                raise InputError(cause, remedy=remedy)
            table.notes["ways"] = "no driving times, as it does not say where the stops are"
            return
        lost = [
            own.name
            for row, own in enumerate(self.rows)
            if not (own.is_known or own.has_position or self.is_break(row))
        ]
        names = some_of([*map(repr, dict.fromkeys(lost))], NAMES_SHOWN)
        if len(lost) == len(table):
            raise InputError(f"none of its stops is among the sites: {names}")
        if lost:
            table.notes["unknown"] = (
                f"without {counted(len(lost), 'row')} at no known site: {names}"
            )


def _cells(table: Table, title: str | None, noun: str = "") -> Sequence[str]:
    if title and noun:
        table.use(title, noun)
    return table.columns[title] if title else [""] * len(table)


def _lanes(table: Table, vehicles: Any) -> Sequence[str]:
    """Each row's vehicle: by the column with the most of the fleet's names, and by a route last."""
    spellings = [*map(plain, ROUTES), "fahrzeug", "fahrer", "plate", "registration", "rider"]
    titles = table.named("route") or [t for t in table.unused if plain(t) in spellings]
    fleet = read_table(vehicles).columns.values() if is_path(vehicles) else ()
    known = {folded(cell) for cells in fleet for cell in cells if not cell.isdecimal()}

    def merit(title: str) -> tuple[int, bool, bool]:
        shared = len(known & {*map(folded, {*table.columns[title]})})
        return shared, not mentions(title, "route tour round trip"), mentions(title, "name")

    if not titles:
        return ["vehicle 1"] * len(table)
    return list(map(folded, _cells(table, max(titles, key=merit), "vehicle")))
