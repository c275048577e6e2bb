"""The guide's files and commands, on a made-up map with the streets that it names."""

import re
import shlex
from pathlib import Path

import openpyxl
import pytest
from starlette.testclient import TestClient

import wellworn as ww
from tests.cli.test_example import GUIDE, commands
from tests.web.conftest import Planner
from tests.web.test_addresses import place
from wellworn.cli import main
from wellworn.web.app import create_app

MAP = "liechtenstein.osm.pbf"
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


@pytest.fixture
def rest(capsys):
    """The guide's last command, once its first has run."""
    write_map(MAP)
    guide = (GUIDE / "addresses.md").read_text("utf-8")
    for name, text in re.findall(r"as `(\S+)`:\n\n```text\n(.*?)```", guide, re.S):
        Path(name).write_text(text, "utf-8")
    first, last = map(shlex.split, commands("addresses.md"))
    assert main(first) == 1
    assert re.findall(r"Left out (\d+)", capsys.readouterr().out) == ["105", "106"]
    return last


def place_and_plan():
    """The guide's steps on the page. Returns the workbook."""
    with ww.Memory("wellworn.db") as memory:
        app = create_app(Path("wellworn-desk"), memory, addresses=ww.Addresses(MAP))
        with TestClient(app, base_url="http://localhost") as client:
            planner = Planner(client)
            planner.upload("vehicles", Path("vans.csv").read_bytes())
            planner.upload("orders", Path("week.csv").read_bytes(), "week.csv")
            place(planner, "Dentist", [9.5, 47.16])
            place(planner, "Farm", [9.52, 47.14])
            planner.plan()
            planner.act("accept")
            return client.get(f"{planner.path}/plan.xlsx").content


def test_an_order_whose_day_has_passed_does_not_condemn_the_rest(rest, capsys):
    place_and_plan()
    assert main(rest) == 1
    printed = capsys.readouterr().out
    assert "Left out 106 for Farm" in printed and "A partial plan: a complete one is" in printed
    assert "infeasible" not in printed and "no solution" not in printed


def test_the_guide_goes_from_an_empty_folder_to_a_weeks_sheets(rest):
    assert {"Ann on Mon", "Bo on Wed"} <= {*openpyxl.load_workbook("plan.xlsx").sheetnames}
    Path("plan.xlsx").write_bytes(place_and_plan())
    assert main(rest) == 0
    for page in "plan.html", "rest.html":
        assert "Feldstrasse 21" in Path(page).read_text("utf-8")
