"""Days whose sheets have addresses, in Python and in the command."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import wellworn as ww
from tests.addresses.valley import MONDAY
from tests.roads.town import at
from wellworn.addresses.placements import place_answer, place_key
from wellworn.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.* is left out")

DEPOT, BAKERY, INN = at(0.01, 0.3), at(0.3, 0.02), at(4.7, 0.02)


@pytest.fixture
def read(extract):
    def read(day, sites=None, **options):
        Path("day.csv").write_text(day, "utf-8")
        if sites:
            Path(options.setdefault("sites", "sites.csv")).write_text(sites, "utf-8")
        return ww.Fleet.read("day.csv", addresses=extract, **options)

    return read


@pytest.fixture
def run(extract, capsys):
    Path("monday.csv").write_text(MONDAY)

    def run(line, expect=0):
        code, printed = main(shlex.split(line)), capsys.readouterr()
        assert code == expect, printed.err
        return printed

    return run


def assert_at(fleet, *points):
    assert fleet.sites.points.tolist() == [pytest.approx(own, abs=2e-6) for own in points]


@pytest.mark.parametrize(
    "day",
    [
        'Name,Address\nDepot,"1 Station Road, Ashby"\nBakery,3 High Street Ashby\n',
        "Kunde;PLZ;Ort;Straße;Nr.\nDepot;;Ashby;Station Road;1\nBakery;;Ashby;High St;3\n",
        "No,Company,Street,City\n8,Depot,1 Station Road,Ashby\n9,Bakery,3 High St,Ashby\n",
        "Name,Address,Delivery address\nDepot,x,1 Station Road\nBakery,y,3 High St Ashby\n",
        "Name,Address,Lat,Lon\nDepot,1 Station Road,,\nBakery,nowhere,{},{}\n".format(*BAKERY),
        'Name,Address,GPS\nDepot,1 Station Road,\nBakery,nowhere,"{}, {}"\n'.format(*BAKERY),
        "Orders\nName,Address,Order no\nDepot,1 Station Road,\nBakery,,1\nBakery,3 High St Ashby,2",
    ],
)
def test_an_address_may_stand_in_one_column_or_several(read, day):
    fleet = read(day)
    assert [fleet.site_of(name) for name in fleet.names[:2]] == ["Depot", "Bakery"]
    assert fleet.sites.points[:2].tolist() == [pytest.approx(p, abs=2e-6) for p in (DEPOT, BAKERY)]


def test_stops_with_no_names_are_called_by_their_addresses(read):
    fleet = read("Street,House number,Town\nHigh St,3,Ashby\nHigh St,7,Birkdale\n")
    assert list(fleet.names) == ["High St 3, Ashby", "High St 7, Birkdale"]


def test_columns_with_other_titles_can_be_named(read):
    day = "Name,Where,Parish\nDepot,1 Station Road,Ashby\nInn,7 High St,Birkdale\n"
    assert_at(read(day, address=["Where", "Parish"]), DEPOT, INN)


def test_sites_have_the_addresses_and_a_new_customer_brings_its_own(read):
    sites = "Name,Address\nDepot,1 Station Road\nBakery,3 High St Ashby\nMill,?\nOld,?\n"
    fleet = read("Name,Address\nbakery,\nInn,7 High St Birkdale\nMill,\nBarn,\n", sites)
    assert_at(fleet, DEPOT, BAKERY, INN)
    assert fleet.set_aside.keys() == {"Mill", "Barn"}
    sites = "Name,Lat,Lon\nDepot,{},{}\nBakery,{},{}\n".format(*DEPOT, *BAKERY)
    day = "Name,Address\nBakery,1 High St Ashby\nInn,7 High St Birkdale\n"
    assert_at(read(day, sites), DEPOT, BAKERY, INN)


def test_the_depot_cannot_be_left_out(read):
    with pytest.raises(ww.InputError, match=r"line 2: the day needs 'Depot'.*did you mean"):
        read(MONDAY.replace("1 Station Road", "1 Station Lane"))


def test_the_rest_is_planned_and_the_plan_is_read_back_with_no_map(run):
    printed = run("solve monday.csv --addresses valley.osm.pbf --capacity 5 --out plan.csv", 1)
    assert "'School' along the street" in printed.err
    assert "Left out Kiosk: its address '3 High Street' is unsure" in printed.out
    table = pd.read_csv("plan.csv").set_index("name")
    assert "did you mean 'High Street 3, Ashby' or" in table.at["Kiosk", "reason left out"]
    assert "along the street" in table.at["School", "address found"]
    assert {*table.index[table["role"] == "left out"]} == {"Kiosk", "Farm"}
    assert "Plans remembered: 1" in run("remember plan.csv --capacity 5").out
    assert "give --addresses" in run("solve monday.csv --capacity 5", 2).err
    assert "is an input" in run("solve monday.csv --addresses plan.csv --out plan.csv", 2).err


def test_the_file_of_the_roads_is_the_default_and_their_server_is_not(extract, monkeypatch):
    monkeypatch.setattr("wellworn.routing.travel.roads.network._opened", lambda *_: None)
    monkeypatch.setattr("wellworn.routing.model.sites.Sites.along", lambda sites, _: sites)
    Path("day.csv").write_text(MONDAY)
    assert len(ww.Tour.read("day.csv", roads=extract)) == 5
    with pytest.raises(ww.InputError, match="addresses="):
        ww.Tour.read("day.csv", roads="http://127.0.0.1:1")


def keep(memory, name, text, point):
    memory.answers.put(place_key(name, text), place_answer(name, text, *point, ""))


def test_a_chosen_place_wins_while_the_address_stays(read):
    with ww.Memory() as memory:
        keep(memory, "Bakery", "3 High Street, Ashby", INN)
        keep(memory, "Farm", "Windy Ridge", BAKERY)
        day = "Name,Address\nDepot,1 Station Road\nBakery,3 HIGH ST ASHBY\nFlat,3 High St. Ashby\n"
        fleet = read(day + "Farm,Windy Ridge\nBarn,Windy Ridge\n", answers=memory.answers)
        assert_at(fleet, DEPOT, INN, INN, BAKERY)
        assert [*fleet.set_aside] == ["Barn"]
        moved = "Name,Address\nDepot,1 Station Road\nFarm,7 High St Birkdale\n"
        assert_at(read(moved, answers=memory.answers), DEPOT, INN)


def test_a_place_is_forgotten_by_name_or_with_the_last_case_of_its_customer():
    with ww.Memory() as memory:
        for name in "Farm", "Inn", "Mill":
            keep(memory, name, "Windy Ridge", INN)
        memory.solve(ww.Tour(latlon=[DEPOT, INN], names=["Depot", "Inn"]))
        memory.forget(stop="farm")
        assert [own["subject"] for own in memory.answers.all().values()] == ["Inn", "Mill"]
        memory.forget(older_than=1)
        assert len(memory.answers.all()) == 2
        with memory._cases.store.transaction(write=True):
            memory._cases.tables.answers.keep_only(
                [own._replace(created=0.0) for own in memory._cases.tables.answers.all()]
            )
        memory.forget(older_than=1)
        assert [own["subject"] for own in memory.answers.all().values()] == ["Inn"]


def test_json_has_the_plans_table_and_costs_that_add_up(run):
    flags = "--addresses valley.osm.pbf --capacity 5 --speed 30 --fixed-cost 20 --seconds 0.05"
    printed = run(f"solve monday.csv {flags} --cost-per-hour 60 --json --out plan.csv", 1)
    plan, written = json.loads(printed.out), pd.read_csv("plan.csv")
    assert list(plan["table"]) == list(written)
    assert plan["table"]["name"] == list(written["name"])
    km = written["leg"].sum()
    paid = {"distance": km, "vehicles": 40, "hours": 2 * km, "overtime": 0, "lateness": 0}
    assert plan["costs"] == pytest.approx(paid | {"left out": 0})
    assert sum(plan["costs"].values()) == pytest.approx(plan["cost"])
