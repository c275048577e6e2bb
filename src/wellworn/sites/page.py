"""One HTML page with the picture, the list and the changes. It loads nothing from anywhere."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from string import Template

from wellworn.display import html_table
from wellworn.files.writing import xml_safe
from wellworn.sites.handout import Handout
from wellworn.sites.pictures import render


def page_text(handout: Handout) -> str:
    template, script = (
        files("wellworn.sites").joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.js")
    )
    picture = render(handout, "svg", titled=False).decode()
    changes = "".join(f"<li>{escape(line)}</li>" for line in handout.changes)
    mapped = handout.sites.points is not None
    page = Template(template).substitute(
        title=escape(handout.title),
        summary=escape(handout.summary),
        kind="map" if mapped else "chart",
        picture=picture[picture.index("<svg") :],
        changes=f"<h2>Changes from the usual plan</h2><ul>{changes}</ul>" if changes else "",
        table=html_table(handout.table),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return xml_safe(page)
