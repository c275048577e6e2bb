"""The orders that a day goes without, for want of an address or of a known customer."""

from collections.abc import Mapping

from wellworn.plans.table import Aside
from wellworn.routing.formats.locating import FOUND, Located
from wellworn.routing.formats.master_data import Stops
from wellworn.routing.formats.order_addresses import address_texts, columns_of
from wellworn.routing.formats.order_names import order_names
from wellworn.routing.formats.order_tables import OrderLines
from wellworn.routing.formats.stop_columns import CoordinateColumns


def lines_aside(
    located: Located, title: str, reasons: Mapping[int, str], unknown: Mapping[str, str]
) -> dict[int, Aside]:
    """By line, those of a day's rows that have `reasons`, or whose customers are `unknown`."""
    if not (reasons or unknown):
        return {}
    day, master = located.day, located.master
    joined = master.with_sites(day, title) if master else day
    axes, parts = CoordinateColumns.of(joined), columns_of(joined)
    placeless = dict.fromkeys([FOUND, *(axes.titles if axes else ())], "")
    aside = {}
    for row, name in enumerate(joined.columns[title]):
        if reason := reasons.get(row) or unknown.get(name):
            cells = {own: column[row] for own, column in joined.columns.items()} | placeless
            text = own.text if (own := located.unplaced.get(row)) else None
            if text and [text] == address_texts(day, [row]):  # Then no part is the site's.
                cells |= {t: day.columns[t][row] if t in day.columns else "" for t in parts}
            aside[day.lines[row]] = Aside(name, reason, cells, text)
    return aside


def by_name(stops: Stops, lines: OrderLines | None) -> dict[str, Aside]:
    """The lines that are set aside, named as the day's other stops or orders are.

    A plan that is read back tells them by their lack of coordinates. Where no stop has any, it
    tells them by their lack of cells.
    """
    named, listed = lines.names if lines else {}, [*stops.aside.values()]
    plain = order_names([own.customer for own in listed], [""] * len(listed), stops.sites.texts)
    if stops.sites.points is None:
        listed = [own._replace(cells={}) for own in listed]
    return dict(zip(map(named.get, stops.aside, plain), listed, strict=True))
