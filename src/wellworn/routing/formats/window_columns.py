"""Finding the columns of time windows, among the orders and among the sites."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import product, zip_longest
from typing import TypeAlias

from wellworn.core.errors import InputError, option
from wellworn.routing.fields.stops import RULE_FIELDS
from wellworn.routing.formats.windows import Spans, read_spans
from wellworn.tables.table import Table
from wellworn.tables.titles import mentions, words

WINDOW_KEYS = ("earliest", "latest", "window")
WHOLE = "deadline due by not_before not_after"
"""A column with such a title needs no other for the second end of its windows."""

Ends: TypeAlias = tuple[str, str]
"""The titles of openings and of closings, with "" for none. One that has both stands twice."""


class HalfWindowError(InputError):
    """A column of openings or of closings that has no partner."""


def read_windows(stops: Table, of_sites: Collection[str], clock: bool) -> Spans | None:
    """Any of an order's windows will do, within any of its site's, which are under `of_sites`."""
    own = {title: cells for title, cells in stops.columns.items() if title not in of_sites}
    shared = {title: cells for title, cells in stops.columns.items() if title in of_sites}
    sheets = replace(stops, columns=own), replace(stops, columns=shared)
    if shared and _each_has_windows(sheets):
        spans = _within_sites(stops, _titles(sheets[0]), _titles(sheets[1]), clock)
    else:
        spans = read_spans(stops, _titles(stops), clock)
    return spans if any(spans) else None


def _each_has_windows(sheets: Iterable[Table]) -> bool:
    try:
        titles = [_titles(sheet.apart()) for sheet in sheets]
    except HalfWindowError:  # Its other half may be in the other sheet.
        return False
    return all(titles)


def _within_sites(stops: Table, of_orders: list[Ends], of_sites: list[Ends], clock: bool) -> Spans:
    ordered, hours = read_spans(stops, of_orders, clock), read_spans(stops, of_sites, clock)
    stops.notes["windows"] = "each order's window within that of its site"
    spans = list(map(both, ordered, hours))
    for row, (order, shared) in enumerate(zip(ordered, spans, strict=True)):
        if order and not shared:
            title, theirs = (opens or closes for opens, closes in (of_orders[0], of_sites[0]))
            where = stops.place(row, theirs)._replace(column=None)
            fault = f"which lies outside {theirs!r} in {where}"
            raise stops.bad_cell(row, title, fault, "change one of the two")
    return spans


def both(first: list[list[float]], second: list[list[float]]) -> list[list[float]]:
    """The times that lie in one window of each list. An empty list is no rule, and NaN no end."""
    if not (first and second):
        return first or second
    overlaps = (
        [max(_given(a[0], b[0]), default=0), min(_given(a[1], b[1]), default=math.inf)]
        for a, b in product(first, second)
    )
    return [span for span in overlaps if span[0] <= span[1]]


def _given(*times: float) -> list[float]:
    return [time for time in times if not math.isnan(time)]


def _titles(table: Table) -> list[Ends]:
    """The columns of each of a stop's windows that hold anything."""
    opens, closes, whole = (
        RULE_FIELDS[key].take_all(table) if table.named(key) is not None else []
        for key in WINDOW_KEYS
    )
    titles = [(title, title) for title in whole]
    if len(opens) > 1 or len(closes) > 1:
        titles += zip_longest(opens, closes, fillvalue="")
    elif opens or closes:
        titles.append(_end_titles(table))
    elif not whole:
        titles = [_whole_title(table) or _end_titles(table), *_numbered_titles(table)]
    return [ends for ends in titles if any(any(table.columns[title]) for title in ends if title)]


def _whole_title(table: Table) -> Ends | None:
    if table.named("earliest") == table.named("latest") == []:
        table = replace(table, answers={**table.answers, "window": ()})
    title = RULE_FIELDS["window"].take(table)
    return (title, title) if title and any(table.columns[title]) else None


def _end_titles(table: Table) -> Ends:
    def end(key: str, other: str) -> str:
        if table.named(key) == []:
            table.ignored.update(RULE_FIELDS[other].candidates(table))
        return RULE_FIELDS[key].take(table) or RULE_FIELDS[other].take(table) or ""

    opens, closes = end("earliest", "not_before"), end("latest", "not_after")
    alone = "" if opens and closes else opens or closes
    unasked = table.named("earliest") is None and table.named("latest") is None
    if alone and unasked and any(table.columns[alone]) and not mentions(alone, WHOLE):
        own, missing = ("earliest", "latest") if opens else ("latest", "earliest")
        others = f" among {', '.join(map(repr, table.free))}" if table.free else ""
        raise HalfWindowError(
            f"{alone!r} is half a window",
            remedy=f"name the other half{others} with {option(missing)}, say "
            f"{option(own, alone)} if there is none, or plan without it: "
            f"{option('ignore', alone)}",
            at=table.place(0, alone)._replace(row=None),
        )
    return opens, closes


def _numbered_titles(table: Table) -> list[Ends]:
    """Columns such as "Window 2", or "From 2" with "To 2". Half a window is left unused."""
    groups: dict[str, dict[str, str]] = {}
    for title in table.free:
        if len(numbers := [word for word in words(title) if word.isdecimal()]) == 1:
            groups.setdefault(numbers[0], {})[title.replace(numbers[0], "")] = title
    pairs = []
    for titles in groups.values():
        view = Table(
            table.grid, {bare: table.columns[t] for bare, t in titles.items()}, table.lines
        )
        opens, closes, both = (RULE_FIELDS[key].take(view) for key in WINDOW_KEYS)
        if (first := both or opens) and (last := both or closes):
            table.used.update({titles[bare]: view.used[bare] for bare in (first, last)})
            pairs.append((titles[first], titles[last]))
    return pairs
