"""The guide's files and commands, on a made-up map with the streets that it names."""

import re
import shlex
from pathlib import Path

import openpyxl

from tests.cli.test_example import GUIDE, commands
from wellworn.cli import main

HOUSES = [
    ("Landstrasse", 342, 9495, "Triesen", 47.100, 9.520),
    ("Feldstrasse", 19, 9495, "Triesen", 47.110, 9.530),
    ("Feldstrasse", 34, 9495, "Triesen", 47.111, 9.530),
    ("Gapetschstrasse", 8, 9494, "Schaan", 47.160, 9.500),
]


def write_map(path):
    import osmium

    keys = "addr:street", "addr:housenumber", "addr:postcode", "addr:city"
    with osmium.SimpleWriter(path) as writer:
        for number, (*parts, lat, lon) in enumerate(HOUSES, 1):
            tags = dict(zip(keys, map(str, parts), strict=True))
            writer.add(osmium.osm.mutable.Node(id=number, location=(lon, lat), tags=tags))


def test_the_guide_goes_from_an_empty_folder_to_a_weeks_sheets(capsys):
    write_map("liechtenstein.osm.pbf")
    guide = (GUIDE / "addresses.md").read_text("utf-8")
    for name, text in re.findall(r"as `(\S+)`:\n\n```text\n(.*?)```", guide, re.S):
        Path(name).write_text(text, "utf-8")
    for command in commands("addresses.md"):
        assert main(shlex.split(command)) == 1
        assert re.findall(r"Left out (\d+)", capsys.readouterr().out) == ["105", "106"]
    assert {"Ann on Mon", "Bo on Wed"} <= {*openpyxl.load_workbook("plan.xlsx").sheetnames}
    for page in "plan.html", "rest.html":
        assert "Feldstrasse 21" in Path(page).read_text("utf-8")
