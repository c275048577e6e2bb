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


def set_aside(
    stops: Stops, lines: OrderLines | None, *, is_week: bool
) -> tuple[Mapping[str, str], dict[str, Aside]]:
    """The reason for each name that is set aside, and its line for the plan's table.

    A single day without addresses lists only its unknown customers. So does one without
    coordinates, as a plan that is read back tells such lines by their lack of those.
    """
    if not (stops.is_located or (is_week and stops.sites.points is not None)):
        return stops.set_aside, {}
    named = lines.names if lines else {}
    aside, taken = dict[str, Aside](), set() if lines else {*stops.sites.texts}
    for line, own in stops.aside.items():
        name = named.get(line) or order_names([own.customer], [""], {*taken, *aside})[0]
        aside[name] = own
    return {name: own.reason for name, own in aside.items()}, aside
