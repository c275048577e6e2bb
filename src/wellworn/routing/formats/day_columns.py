"""The columns that speak of days: an order's, a site's opening hours and a driver's rota."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, reduce
from typing import Any, TypeAlias

from wellworn.core.errors import InputError
from wellworn.core.times.dates import ANY_DATE
from wellworn.core.times.days import SHORT_NAMES, SOME_DAYS, Day, DayRule, is_days
from wellworn.core.times.opening_hours import CLOSED, DAILY, hours_by_day, is_closed, on_day
from wellworn.routing.fields.stops import DAY_FIELDS, RULE_FIELDS
from wellworn.routing.fields.vehicles import VEHICLE_FIELDS
from wellworn.routing.formats.stop_columns import DAY, is_written_plan
from wellworn.routing.formats.window_columns import both
from wellworn.routing.formats.windows import Spans, read_spans
from wellworn.routing.model.week_arguments import BY_DAY
from wellworn.tables.cells import SERIAL_DATE, answer, flags, ranges, sample, stated, times
from wellworn.tables.table import Table
from wellworn.tables.times import from_serial, order_of_dates
from wellworn.tables.titles import mentions

ORDER_DAYS, CLOSED_ON = DAY_FIELDS["order_days"], DAY_FIELDS["closed_on"]
SPAN = DAY_FIELDS["first_day"], DAY_FIELDS["last_day"]
HOURS = "opening hours"
ANY_WEEK = {name: Day.on(date.fromordinal(1 + number)) for number, name in enumerate(SHORT_NAMES)}
"""Dates that no file has, which so stand for their weekdays."""
_BESIDE_DAYS = r"(?i)\b(?:open(?:s|ing)?|clos(?:es?|ing)|from|to|until|hours|times?|works?|on)\b"

Hours: TypeAlias = Mapping[str, str]
"""By a text of days, the text of their windows. It is empty for any time."""


class OrderDays:
    """The column of the days on which each order may go, or the two of its first and last."""

    def __init__(self, table: Table, of_sites: Collection[str], given: Any) -> None:
        """`given` are the days to plan, if anything else names them."""
        own = [title for title in _columns_of_days(table) if title not in of_sites]
        self._titles = _first_and_last(table) or own[:1]
        cells = {cell for title in self._titles for cell in stated(table.columns[title])}
        self.is_one_day = len(cells) == 1 and given is None and _is_one_day(*cells)
        """Whether all are for one day, which then is no rule of theirs."""
        self.has_choice = bool(cells) and not self.is_one_day

    def read(self, table: Table) -> list[DayRule]:
        titles = self._titles
        for field, title in zip(SPAN if titles[1:] else [ORDER_DAYS], titles, strict=False):
            field.use(table, title)
        cells = zip(*(table.columns[title] for title in titles), strict=True)
        spans = [" to ".join(stated(ends)) for ends in cells]
        return read_days(replace(table, columns={titles[0]: spans}), titles[0])


class SiteHours:
    """The columns that say on which days a site is open, and when."""

    def __init__(self, table: Table, of_sites: Collection[str], has_day: bool) -> None:
        """With no day to go by, only the hours count. Its orders show that it is open."""
        named, titles = table.named(ORDER_DAYS.key), _columns_of_days(table)
        self._weekly = [t for t in titles if t in of_sites and (named or not _has_dates(table, t))]
        self._closed = CLOSED_ON.take_all(table, table.states)
        self._by_weekday = _weekday_columns(table)
        windows = table.named("window")
        if windows is None:
            windows = [t for t in table.free if RULE_FIELDS["window"].rank(t) is not None]
        self._texts = [t for t in windows if any(map(hours_by_day, {*table.columns[t]}))]
        for title in self._weekly:
            ORDER_DAYS.use(table, title)
        table.used.update(dict.fromkeys([*self._texts, *self._by_weekday], HOURS))
        if not has_day:
            columns = self._by_weekday.items()
            timed = {
                title: own for title, own in columns if not flags(sample(table.columns[title]))
            }
            self._weekly, self._closed = [], []
            self._by_weekday = self._by_weekday if timed else {}

    def __bool__(self) -> bool:
        return bool(self._weekly or self._closed or self._by_weekday or self._texts)

    def without_hours(self, table: Table) -> Table:
        """The table in which the other windows are read."""
        named = [title for title in table.named("window") or () if title not in self._texts]
        answers = {key: own for key, own in table.answers.items() if key != "window"}
        return (
            replace(table, answers=answers | ({"window": named} if named else {}))
            if self._texts
            else table
        )

    def windows(self, table: Table, spans: Spans | None, clock: bool) -> Any:
        """Each row's `spans` within its hours, by day where it has any."""
        sources = [_from_text(table, title) for title in self._texts]
        sources += [_from_columns(table, self._by_weekday)] * bool(self._by_weekday)
        for title in (*self._weekly, *self._closed):
            state = CLOSED if title in self._closed else ""
            rules = map(str, read_days(table, title))
            sources.append((title, [{rule: state} if rule else {} for rule in rules]))
        for title, _ in sources:
            if any(re.search(ANY_DATE, _with_dates(cell)) for cell in {*table.columns[title]}):
                table.taken.setdefault(BY_DAY, title)
        by_day = [_as_spans(table, title, hours, clock) for title, hours in sources]
        if not by_day:
            return spans
        return [
            _combined(own, [*filter(None, hours)])
            for own, *hours in zip(spans or [[]] * len(table), *by_day, strict=True)
        ]


def _columns_of_days(table: Table) -> list[str]:
    """Those that were named, or else all that seem so. A written plan's own tells of its routes."""
    titles = table.named(ORDER_DAYS.key)
    if titles is None and not table.title_of("day"):
        titles = table.named("date")
    if titles is None:
        titles = [t for t in ORDER_DAYS.candidates(table) if t != DAY or not is_written_plan(table)]
    return [title for title in titles if table.states(title)]


def _is_one_day(cell: str) -> bool:
    """Told without reading a date, whose order of day and month may not matter."""
    if re.search(r"\d", cell):
        return len(re.findall(ANY_DATE, cell)) < 2
    return not is_days(cell) or len(DayRule.of(cell).only) == 1


def _first_and_last(table: Table) -> list[str]:
    """The columns of both ends of an order's days."""
    first, last = (
        [*filter(table.states, own.candidates(table) if (t := table.named(own.key)) is None else t)]
        for own in SPAN
    )
    return [first[0], last[0]] if first and last else []


def read_days(table: Table, title: str) -> list[DayRule]:
    order, known = _order_of_dates(table, title), dict[str, DayRule]()
    for row, cell in enumerate(table.columns[title]):
        try:
            if cell not in known:
                known[cell] = DayRule.of(stated([_with_dates(cell)]), order)
        except InputError as error:
            raise error.at(table.place(row, title)) from None
    return [known[cell] for cell in table.columns[title]]


class VehicleDays:
    """The columns of a rota: the days of work, the days off, or a yes or no for each weekday."""

    def __init__(self, table: Table) -> None:
        self._works, self._off = (
            VEHICLE_FIELDS[key].take(table, table.states) for key in ("days", "days_off")
        )
        columns = _weekday_columns(table).items()
        self._by_weekday = {t: own for t, own in columns if not ranges(stated(table.columns[t]))}
        table.used.update(dict.fromkeys(self._by_weekday, VEHICLE_FIELDS["days"].noun))

    def read(self, table: Table) -> list[str | None]:
        works, off = (
            read_days(table, title) if title else [DayRule()] * len(table)
            for title in (self._works, self._off)
        )
        weekly = _from_columns(table, self._by_weekday)[1]
        rules = []
        for own, absent, hours in zip(works, off, weekly, strict=True):
            free = (Day(day.weekday) for day in ANY_WEEK.values() if on_day(hours, day) is False)
            rules.append(str(own._replace(but=(*own.but, *absent.only, *free))) or None)
        return rules


def _with_dates(cell: str) -> str:
    """A spreadsheet that has lost its format shows a date as a number."""
    return re.sub(SERIAL_DATE, lambda found: str(from_serial(int(found[0]))), cell)


def _order_of_dates(table: Table, title: str) -> str | None:
    dates = (found for cell in {*table.columns[title]} for found in re.findall(ANY_DATE, cell))
    return order_of_dates(table, [title], sorted(dates))


def _has_dates(table: Table, title: str) -> bool:
    return any(re.search(r"\d", cell) for cell in stated(table.columns[title]))


def _weekday_columns(table: Table) -> dict[str, str]:
    """The days in each title such as "Mon", "Hours Mon-Fri" or "Sat close"."""
    found = {}
    for title in table.free:
        days = re.sub(_BESIDE_DAYS, "", title.replace("_", " "), count=2).strip(" ():")
        if not re.fullmatch(f"(?i){SOME_DAYS}", days) or re.search(r"\d", days):
            continue
        cells = [c for c in sample(table.columns[title]) if answer(c) is None and not is_closed(c)]
        if not cells or ranges(cells) or (_end_of(title) is not None and times(cells)):
            found[title] = days
    # A lone "Do" or "We" is more likely another word.
    return found if len(found) > 1 or any(len(days) > 2 for days in found.values()) else {}


def _end_of(title: str) -> int | None:
    """Whether a title is that of openings, 0, or of closings, 1."""
    is_end = [mentions(title, words) for words in ("open opens from", "close closes closing until")]
    return is_end.index(True) if any(is_end) else 1 if mentions(title, "to$") else None


def _from_text(table: Table, title: str) -> tuple[str, list[Hours]]:
    order = _order_of_dates(table, title)

    @cache
    def hours(cell: str) -> Hours:
        found = hours_by_day(cell) or ({DAILY: cell} if cell else {})
        return {str(DayRule.of(days, order)): own for days, own in found.items()}

    return title, list(map(hours, table.columns[title]))


def _from_columns(table: Table, titles: Mapping[str, str]) -> tuple[str, list[Hours]]:
    """An empty cell is a closed day, unless all of its row's are empty."""
    found: list[dict[str, str]] = [{} for _ in range(len(table))]
    for title in sorted(titles, key=lambda title: _end_of(title) or 0):
        days = titles[title]
        for hours, cell in zip(found, table.columns[title], strict=True):
            if (said := answer(cell)) is not None and cell:
                hours[days] = "" if said else CLOSED
            elif cell and hours.get(days) != CLOSED:
                is_half = not (is_closed(cell) or ranges([cell]))
                opening = f"{hours.get(days, '-').rpartition('-')[0]}-{cell}"
                hours[days] = (opening if _end_of(title) else f"{cell}-") if is_half else cell
    return next(iter(titles), ""), [{DAILY: CLOSED} | own if own else {} for own in found]


def _as_spans(
    table: Table, title: str, hours: Sequence[Hours], clock: bool
) -> list[Mapping[str, Any]]:
    """For each row, its windows or False on each weekday, and on each date that it names."""
    texts: dict[str, dict[str, Any]] = {}
    rows: dict[str, int] = {}
    for row, own in enumerate(hours):
        if own and repr(own) not in texts:
            dates = {str(day): day for days in own for day in DayRule.of(days).only if day.date}
            by_day = {name: on_day(own, day) for name, day in (ANY_WEEK | dates).items()}
            texts[repr(own)] = {name: _joined(text) for name, text in by_day.items()}
            rows |= {text: row for text in texts[repr(own)].values() if text and text not in rows}
    distinct = replace(table.take([*rows.values()]), columns={title: [*rows]})
    spans = dict(zip(rows, read_spans(distinct, [(title, title)], clock), strict=True))
    read = {
        key: {name: text is not False and spans.get(text, []) for name, text in own.items()}
        for key, own in texts.items()
    }
    return [read.get(repr(own), {}) for own in hours]


def _joined(texts: Any) -> Any:
    """Beside a weekday, 14.00 can only be a time of day."""
    if not isinstance(texts, list):
        return texts
    return re.sub(r"(?<![\d.:])(\d\d?)\.([0-5]\d)(?![\d.])", r"\1:\2", ", ".join(texts))


def _combined(spans: list[list[float]], sources: Sequence[Mapping[str, Any]]) -> Any:
    """One row's windows on each day, which lie within those of all its sources."""
    if not sources:
        return spans

    def on(name: str) -> Any:
        weekday = SHORT_NAMES[DayRule.of(name).only[0].weekday] if name not in ANY_WEEK else name
        windows: Iterable[Any] = (own.get(name, own[weekday]) for own in sources)
        return reduce(_within, windows, spans)

    return {name: on(name) for own in sources for name in own}


def _within(first: Any, second: Any) -> Any:
    if first is False or second is False:
        return False
    return both(first, second) or (False if first and second else [])
