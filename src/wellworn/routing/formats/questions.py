"""Which of the unused columns of stops, vehicles and shipments to ask about."""

from collections.abc import Collection, Mapping

from wellworn.core.errors import option
from wellworn.core.times.days import is_days
from wellworn.routing.fields.forms import FLEET, TOUR, VEHICLES
from wellworn.routing.fields.stops import FLEET_HINTS, LOAD_FIELDS, RULE_FIELDS
from wellworn.routing.fields.vehicles import VEHICLE_FIELDS
from wellworn.tables.cells import sample, stated
from wellworn.tables.field import Field
from wellworn.tables.questions import FLAG, STATUS, TIME, Judge, Question, ask
from wellworn.tables.states import State, state_of
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions, plain

VISITS = "arriv* depart* eta visit* delivered served completed ankunft* abfahrt* date day"
"""In a plan, these tell when it reached a stop."""
STOP_JUDGE = Judge(RULE_FIELDS.values())
OTHER_STOP = Field("site", "link to another stop")

_TIMED = ("earliest", "latest", "not_before", "not_after", "window", "service", "deadline", "time")
_TIMES_ADVICE = (
    f"name the columns of windows with {option('earliest')} and {option('latest')}, or with "
    f"{option('window')} if one holds both ends, and that of service times with {option('service')}"
)
_DAYS_ADVICE = (
    f"name a column of the orders' days with {option('order_days')}, or two with their first and "
    f"last days with {option('first_day')} and {option('last_day')}"
)
_TOUR_ADVICE = (
    f"only a fleet keeps to such rules: for one vehicle, add {option('vehicles', 1)} and "
    f"{option('speed')}, {option('durations')} or {option('roads')}. Jobs on a production line are "
    f"a schedule, which takes {option('lines', 1)}"
)


def ask_about_stops(
    table: Table,
    stops: Collection[str],
    names: Mapping[Field, Collection[str]] | None,
    *,
    planned: bool,
) -> None:
    """`names` are what a fleet's other tables name, such as its vehicles. A tour has None."""
    fields = [*RULE_FIELDS.values(), *(() if names is None else FLEET_HINTS)]
    known = {**(names or {}), OTHER_STOP: stops}
    if planned:  # There, a column of vehicles says who drove.
        fields.remove(RULE_FIELDS["pinned"])
        known.pop(RULE_FIELDS["pinned"], None)
    titles = [t for t in table.unused if not (planned and _tells_of_visit(t))]
    questions = [
        question
        for question in Judge(fields, known).questions(table, titles)
        if not _is_harmless(table, question, planned)
    ]
    doubted = {question.title for question in questions}
    questions += [
        Question(title, LOAD_FIELDS["stop_type"])
        for title in titles
        if title not in doubted and _marks_pickups(stated(table.columns[title]))
    ]
    dated = [own for own in questions if names is not None and _holds_days(table, own.title)]
    keys = {question.seems.key for question in questions if question not in dated}
    advice = [_TIMES_ADVICE] * (not keys.isdisjoint(_TIMED))
    if names is None and keys & {*RULE_FIELDS, *LOAD_FIELDS, TIME.key}:
        advice.append(_TOUR_ADVICE)
    if names is None and "days" in keys:
        advice.append(f"plan one day at a time, or all with {option('vehicles', 1)}")
    elif dated or "days" in keys:
        advice.append(_DAYS_ADVICE)
    ask(table, questions, (TOUR if names is None else FLEET).day, "; ".join(advice))


def ask_about_vehicles(table: Table, sites: Collection[str], skills: Collection[str]) -> None:
    fields = [one for key, one in VEHICLE_FIELDS.items() if key != "name"]
    names = {VEHICLE_FIELDS["start"]: sites, VEHICLE_FIELDS["skills"]: skills}
    advice = f"say what a column holds with {option('vehicle_column', 'WHAT=TITLE')}"
    ask(table, Judge(fields, names, of_resources=True).questions(table), VEHICLES, advice)


def ask_about_shipments(table: Table) -> None:
    advice = "the rules of a shipment's two ends belong in the table of stops"
    ask(table, STOP_JUDGE.questions(table), advice=advice)


def _holds_days(table: Table, title: str) -> bool:
    cells = stated(sample(table.columns[title]))
    return bool(cells) and all(map(is_days, cells))


def _tells_of_visit(title: str) -> bool:
    return plain(title) == "time" or (mentions(title, VISITS) and not mentions(title, "due *est"))


def _is_harmless(table: Table, question: Question, planned: bool) -> bool:
    cells = table.columns[question.title]
    if question.seems is OTHER_STOP:  # A second column of each stop's own name links nothing.
        own = table.title_of("name")
        pairs = zip(cells, table.columns[own], strict=True) if own in table.columns else ()
        return 2 * sum(plain(a) == plain(b) for a, b in pairs) >= sum(map(bool, cells))
    if question.seems is FLAG:  # One crate for each stop but the depot marks nothing.
        return LOAD_FIELDS["demand"].recognises(question.title, cells)
    # That a past day's stops were served is no news.
    states = map(state_of, stated(cells))
    return planned and question.seems is STATUS and State.WITHDRAWN not in states


def _marks_pickups(cells: Collection[str]) -> bool:
    kinds = set(map(plain, cells))
    return "pickup" in kinds or ({"p", "d"} <= kinds and len(kinds) < 4)
