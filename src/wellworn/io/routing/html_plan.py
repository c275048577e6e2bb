"""One HTML page with the picture, the list and the changes. It loads nothing from anywhere."""

import base64
import hashlib
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from wellworn.core.display import html_table
from wellworn.io.routing.handout import Handout
from wellworn.io.routing.pictures import render
from wellworn.io.writing import xml_safe


def page_text(handout: Handout) -> str:
    template, script = (
        files("wellworn.io.routing").joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.js")
    )
    picture = render(handout, "svg", titled=False).decode()
    left_out = [f"{handout.sites.texts[row]}: {why}" for row, why in handout.left_out.items()]
    mapped = handout.sites.points is not None
    page = Template(template).substitute(
        title=escape(handout.title),
        summary=escape(handout.summary),
        kind="map" if mapped else "chart",
        picture=picture[picture.index("<svg") :],
        lists=_list("Left out", left_out) + _list("Changes from the usual plan", handout.changes),
        table=html_table(handout.table),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return xml_safe(page)


def _list(heading: str, lines: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return items and f"<h2>{heading}</h2><ul>{items}</ul>"
