"""The columns of time stamps in a telematics or proof-of-delivery table."""

import math
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.times.clock import DAY, SHORT_UNITS, with_colons
from wellworn.core.times.moments import minutes_between, zone_named
from wellworn.routing.fields.stops import HISTORY_FIELDS, STAMP_FIELDS
from wellworn.routing.formats.stop_columns import is_plan_title, is_written_plan
from wellworn.routing.formats.windows import unit_of_moments
from wellworn.tables.cells import clock_times, ranges, sample
from wellworn.tables.table import Table
from wellworn.tables.times import Entry, Moments, order_of_dates, rows_by_day
from wellworn.tables.titles import mentions


class StampColumns(NamedTuple):
    titles: list[str]
    days: dict[str, list[int]]
    """The rows of each day, by its label."""
    arrived: Floats
    left: Floats
    """The minutes since that day's midnight, or NaN."""

    @property
    def first_times(self) -> Floats:
        return np.fmin(self.arrived, self.left)


def stamp_titles(table: Table) -> dict[str, str]:
    """The columns "arrived" and "left". A stop's one stamp counts as made on leaving."""

    def fits(title: str) -> bool:
        cells = sample(table.columns[title])
        is_clock = clock_times(cells) or bool(cells and with_colons(cells))
        is_ours = is_written_plan(table) and is_plan_title(title)
        return is_clock and not (is_ours or ranges(cells))

    found = {key: STAMP_FIELDS[key].take(table, fits) for key in ("arrived", "left")}
    if not (found["left"] or table.named("left") == []):
        found["left"] = STAMP_FIELDS["stamp"].take(table, fits)
    return {key: title for key, title in found.items() if title}


def read_stamp_columns(table: Table, zone: str | None) -> StampColumns | None:
    if not (titles := stamp_titles(table)):
        return None
    cells = [Entry(n, t, cell) for t in titles.values() for n, cell in enumerate(table.columns[t])]
    column, day_title = Moments(table, cells, SHORT_UNITS), HISTORY_FIELDS["date"].find(table)
    day_title = None if day_title in titles.values() else day_title
    order = order_of_dates(table, [*titles.values(), *filter(None, [day_title])])
    unit = None if column.could_be_serial else unit_of_moments(column)
    moments = _local(column, column.moments(unit, order), zone)
    by_key = dict(zip(titles, np.array(moments, object).reshape(len(titles), -1), strict=True))
    arrived, left = (by_key.get(key, [None] * len(table)) for key in ("arrived", "left"))
    dates = [
        next((own.date() for own in pair if isinstance(own, datetime)), None)
        for pair in zip(arrived, left, strict=True)
    ]
    days = {"": list(range(len(table)))}
    if any(dates):
        days = _by_date(dates)
    elif day_title:
        days = rows_by_day(table, table.use(day_title, "day"), order)
    times = [np.array(list(map(_minutes, own, dates))) for own in (arrived, left)]
    if not (times[0] != times[1])[~np.isnan(times[0] + times[1])].any():
        times[0][~np.isnan(times[1])] = math.nan  # The export repeats its one stamp.
    times[1] += DAY * (times[0] - times[1] > DAY / 2)  # A visit that lasts past midnight.
    return StampColumns([*titles.values()], days, *times)


def in_stamp_order(table: Table, zone: str | None) -> Table:
    """A history in the order of its stamps, with their dates as its days if it has none."""
    if is_written_plan(table) or not (stamps := read_stamp_columns(table, zone)):
        return table
    if len(stamps.days) > 1 and not HISTORY_FIELDS["date"].find(table):
        labels = sorted((row, label) for label, rows in stamps.days.items() for row in rows)
        table = replace(table, columns={**table.columns, "date": [label for _, label in labels]})
    if HISTORY_FIELDS["position"].find(table) or np.isnan(times := stamps.first_times).any():
        return table
    return table.take(
        [row for rows in stamps.days.values() for row in sorted(rows, key=times.item)]
    )


def _local(column: Moments, moments: list[Any], name: str | None) -> list[Any]:
    """The moments on the user's own clock, by which rush hours and windows go."""
    zone: tzinfo | None = zone_named(name or "")
    titles = [title for title in column.units if mentions(title, "utc gmt")]
    offsets = {own.utcoffset() for own in moments if isinstance(own, datetime)}
    if zone is None and (titles or offsets == {timedelta(0)}):
        remedy = f"say yours, as in {option('time_zone', 'Europe/Oslo')}"
        raise InputError("the time stamps are in UTC", remedy=remedy, at=column.table.source)
    if zone is None:
        return moments
    return [
        own.replace(tzinfo=own.tzinfo or zone_named("UTC")).astimezone(zone)
        if isinstance(own, datetime) and (own.tzinfo or titles)
        else own
        for own in moments
    ]


def _by_date(dates: list[date | None]) -> dict[str, list[int]]:
    """A row with no stamp is of the same day as the one above."""
    days, day = dict[str, list[int]](), next(filter(None, dates))
    for row, own in enumerate(dates):
        days.setdefault(str(day := own or day), []).append(row)
    return dict(sorted(days.items()))


def _minutes(moment: Any, day: date | None) -> float:
    if isinstance(moment, datetime) and day:
        return minutes_between(day, moment)
    return moment if isinstance(moment, int | float) and 0 <= moment < math.inf else math.nan
