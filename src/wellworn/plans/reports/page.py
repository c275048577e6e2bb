"""A report as one HTML page, which loads nothing from anywhere and prints whole on A4."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

from wellworn.plans.reports.report import Listing, Report, Sheet
from wellworn.plans.reports.values import texts
from wellworn.tables.text import PathLike
from wellworn.tables.writing import write_text, xml_safe

PAGE_WIDTH = 112
"""The characters that fit across A4, in the type that page.html prints tables in."""
WRAPPED_WIDTH = 22
"""Longer text takes several lines of its cell."""
PADDING = 2

_FIGURE = re.compile(r"|-?[\d.,:]{1,20}%?|\d{4}-\d\d-\d\d [\d:]{5,8}")


def write_page(path: PathLike, report: Report, svg: str, kind: str, hint: str) -> None:
    template, script = (
        files("wellworn.plans.reports").joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.js")
    )
    table = {title: texts(cells) for title, cells in report.table.items()}
    for title, rows in report.unprinted.items():
        table[title] = ["" if row in rows else cell for row, cell in enumerate(table[title])]
    page = Template(template).substitute(
        title=escape(report.title),
        summary=escape(report.summary),
        warning=_warning(report),
        overview=_overview(report),
        notes="".join(_list(heading, lines) for heading, lines in report.notes.items()),
        kind=kind,
        picture=svg[svg.index("<svg") :],
        hint=escape(hint),
        sheets="".join(_sheet(report, n, sheet, table) for n, sheet in enumerate(report.sheets))
        + "".join(_listing(report, own) for own in report.lists),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_text(path, xml_safe(page))


def _overview(report: Report) -> str:
    if not report.overview:
        return ""
    first, *others = report.overview
    columns = {title: texts(report.overview[title]) for title in others}
    *names, total = map(escape, report.overview[first])
    labels = [
        f'<a href="#sheet-{number}">{_swatch(sheet)}{name}</a>'
        for number, (sheet, name) in enumerate(zip(report.sheets, names, strict=False))
    ]
    head, rows = _cells(columns, names=())
    body = "".join(
        f"<tr><td>{label}</td>{cells}</tr>\n"
        for label, cells in zip([*labels, total], rows, strict=True)
    )
    return f'<table class="overview"><thead><tr><th>{first}</th>{head}</tr></thead>{body}</table>'


def _list(heading: str, lines: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return items and f"<h2>{heading}</h2><ul>{items}</ul>"


def _sheet(report: Report, number: int, sheet: Sheet, table: Mapping[str, list[str]]) -> str:
    if not sheet.rows:
        return ""
    rows = slice(sheet.rows.start, sheet.rows.stop)
    columns = {heading: table[title][rows] for title, heading in sheet.headings.items()}
    head, lines, width = _rows(columns, names=[sheet.headings.get(title) for title in report.names])
    body = []
    for row, own in zip(sheet.rows, lines, strict=True):
        kinds = ["flagged"] * (row in report.flagged) + ["continued"] * (row in report.continued)
        flag = f' class="{" ".join(kinds)}"' * bool(kinds)
        body.append(f'<tbody id="row-{row + 1}"{flag}>{own}</tbody>\n')
    caption = " · ".join(filter(None, [sheet.caption, report.title])) if report.overview else ""
    name = _swatch(sheet) + escape(sheet.name)
    attributes = f'id="sheet-{number}" data-lane="{escape(sheet.name)}"'
    button = '<button class="print">Print</button>' * bool(report.overview)
    top = f"{button}<h2>{name}</h2><p>{escape(caption)}</p>{_warning(report)}"
    return _section(attributes, top, head, "".join(body), width)


def _listing(report: Report, listing: Listing) -> str:
    columns = {title: texts(cells) for title, cells in listing.columns.items()}
    head, bodies, width = _rows(columns, names=())
    caption = f"{listing.caption} · {report.title}"
    flags = dict.fromkeys(listing.flagged, ' class="flagged"')
    body = "".join(f"<tbody{flags.get(row, '')}>{own}</tbody>\n" for row, own in enumerate(bodies))
    lane = escape(str(listing.shared.get("vehicle", "")))
    top = f"<h2>{escape(listing.name)}</h2><p>{escape(caption)}</p>{_warning(report)}"
    return _section(f'class="listing" data-lane="{lane}"', top, head, body, width)


def _warning(report: Report) -> str:
    return report.warning and f'<p class="warning">{report.warning}.</p>'


def _rows(columns: Mapping[str, list[str]], names: Sequence[object]) -> tuple[str, list[str], int]:
    """The header's cells, the one or two lines of each row, and the number of columns."""
    across, below = _parted({heading: cells for heading, cells in columns.items() if any(cells)})
    head, lines = _cells(across, names)
    rows = []
    for index, cells in enumerate(lines):
        rest = " ".join(
            f"<span><i>{escape(heading)}</i> {escape(own[index])}</span>"
            for heading, own in below.items()
            if own[index]
        )
        rest = rest and f'<tr class="rest"><td colspan="{len(across)}">{rest}</td></tr>'
        rows.append(f"<tr>{cells}</tr>{rest}")
    return head, rows, len(across)


def _section(attributes: str, top: str, head: str, body: str, width: int) -> str:
    """A table. Its name is in the head, so that each printed page has it."""
    return (
        f'<section {attributes}><table><thead><tr><th colspan="{width}" class="name">'
        f"{top}</th></tr><tr>{head}</tr></thead>{body}</table></section>\n"
    )


def _parted(columns: dict[str, list[str]]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The first columns, as far as they fit across the page, and those that go below each row."""
    room, titles = PAGE_WIDTH, list(columns)
    for count, title in enumerate(titles):
        widest = max(map(len, [*title.split(), *columns[title]]))
        if (room := room - min(widest, WRAPPED_WIDTH) - PADDING) < 0:
            return {t: columns[t] for t in titles[:count]}, {t: columns[t] for t in titles[count:]}
    return columns, {}


def _cells(columns: Mapping[str, list[str]], names: Sequence[object]) -> tuple[str, list[str]]:
    """The header's cells, and those of each row."""
    tagged = []
    for title, cells in columns.items():
        is_figures = title not in names and all(map(_FIGURE.fullmatch, cells))
        is_long = max(map(len, [*title.split(), *cells])) > WRAPPED_WIDTH
        kind = "long" if is_long else "figure" if is_figures else "short"
        if kind == "short" and all(len(cell.split()) < 2 for cell in cells):
            kind = "word"
        named = " named" * (title in names[:1])
        own = (f'<td class="{kind}{named}">{escape(cell)}</td>' for cell in cells)
        tagged.append([f'<th class="{kind}">{escape(title)}</th>', *own])
    head, *rows = map("".join, zip(*tagged, strict=True))
    return head, rows


def _swatch(sheet: Sheet) -> str:
    return sheet.colour and f'<span class="swatch" style="border-color:{sheet.colour}"></span>'
