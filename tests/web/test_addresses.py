"""Placing addresses at the desk. test_browser_addresses.py does it with the mouse."""

import json

import pytest

import wellworn as ww
from tests.addresses import valley
from tests.roads.town import at
from tests.web.conftest import VANS, Planner
from wellworn.cli import main

PIN = [round(own, 6) for own in at(1, -1)[::-1]]


@pytest.fixture
def extract(tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return valley.write(tmp_path / "valley.osm.pbf")


@pytest.fixture
def planner(app, extract):
    return loaded(Planner(app(addresses=ww.Addresses(extract))))


def loaded(planner, orders=valley.MONDAY):
    planner.upload("vehicles", VANS)
    planner.upload("orders", orders)
    return planner


def address(planner, name, key="addresses"):
    return next(own for own in planner.look()["outline"][key] if own["name"] == name)


def place(planner, name, at=PIN):
    return planner.act("place", name=name, text=address(planner, name)["text"], at=at, address="")


def test_a_place_is_planned_with_undone_and_redone(planner):
    planner.plan()
    assert not planner.lane_of("Farm")
    place(planner, "Farm")
    planner.plan()
    assert planner.lane_of("Farm")
    place(planner, "Farm", elsewhere := [PIN[0], PIN[1] + 0.001])
    place(planner, "Farm", None)
    history = [elsewhere, PIN, PIN, None, None]
    for action, places in ("undo", history), ("redo", [*history[-2::-1], None]):
        for expected in places:
            planner.act(action)
            assert address(planner, "Farm")["at"] == expected


def test_a_place_holds_on_the_next_day_whatever_is_undone_there(planner):
    place(planner, "Farm")
    planner.upload("orders", valley.MONDAY.replace(",4", ",5"), "tuesday.csv")
    for action in "undo", "redo":
        planner.act(action)
        assert address(planner, "Farm")["at"] == PIN
    assert "Farm, Windy Ridge, Ashby: a pin" in planner.learned()["answers"][0]["lines"][0]


def test_the_depot_of_a_waiting_day_can_be_placed(planner):
    planner.plan()
    planner.upload("orders", valley.MONDAY.replace("1 Station Road", "The Yard"), "tuesday.csv")
    assert "the day needs 'Depot'" in planner.view["outline"]["error"]
    assert address(planner, "Depot")["at"]
    text = address(planner, "Depot", "waiting_addresses")["text"]
    planner.act("place", name="Depot", text=text, at=PIN, address="")
    planner.act("begin")
    assert address(planner, "Depot")["at"] == PIN


def test_a_late_order_needs_only_its_address_and_may_be_placed_later(planner):
    planner.plan()
    planner.act("add", cells={"Customer": "Mill", "Street": "9 Station Rd", "Crates": "1"})
    planner.act("add", cells={"Customer": "Barn", "Street": "Top Field", "Crates": "1"})
    place(planner, "Barn")
    planner.plan()
    assert planner.lane_of("Mill") and planner.lane_of("Barn") and planner.lane_of("Bakery")
    planner.act("cancel", stop="Barn")
    assert not planner.lane_of("Barn")


@pytest.mark.parametrize("change", [{"name": "Nobody"}, {"at": [0, 91]}, {"at": None}, {"at": "a"}])
def test_a_bad_place_is_refused(planner, change):
    request = {"name": "Farm", "text": "Windy Ridge, Ashby", "at": PIN, "address": ""}
    assert planner.ask("place", **request | change).status_code == 400
    assert address(planner, "Farm")["at"] is None


def test_a_place_that_the_roads_refuse_is_not_kept(app, extract, osrm):
    planner = loaded(Planner(app(addresses=ww.Addresses(extract), roads=ww.Roads(osrm.url))))
    osrm.is_up = False
    request = {"name": "Farm", "text": "Windy Ridge, Ashby", "at": PIN, "address": ""}
    assert planner.ask("place", **request).status_code == 400
    osrm.is_up = True
    assert address(planner, "Farm")["at"] is None


def test_the_command_uses_a_place_until_it_is_forgotten(serve, extract, tmp_path, capsys):
    planner = loaded(Planner(serve("--addresses", extract).client()))
    place(planner, "Farm")
    (tmp_path / "monday.csv").write_text(valley.MONDAY)

    def left_out():
        capsys.readouterr()
        main(["solve", "monday.csv", "--addresses", str(extract), "--seconds", "0.01", "--json"])
        return [*json.loads(capsys.readouterr().out)["unassigned"]]

    assert left_out() == ["Kiosk"]
    assert main(["memory", "forget", "--stop", "Farm"]) == 0
    assert left_out() == ["Kiosk", "Farm"]
    kept = [*tmp_path.glob("wellworn.db*"), *tmp_path.glob("wellworn-desk/**/*.*")]
    assert not any(b"Windy" in path.read_bytes() for path in kept)


SITES = "Customer,Street,Town\nDepot,1 Station Road,Ashby\nBakery,3 High St,Ashby\n"
WEEK = "Order,Customer,Crates,Day\n1,Bakery,1,Mon\n2,Bakery,2,Tue\n"


def test_an_added_order_has_its_own_address_and_the_next_its_number(app, extract):
    planner = Planner(app(addresses=ww.Addresses(extract)))
    planner.upload("orders", WEEK)
    assert "--addresses" not in planner.view["outline"]["error"]
    planner.upload("sites", SITES)
    planner.upload("vehicles", VANS)
    planner.plan()
    cells = {"Customer": "Bakery", "Crates": "1", "Day": "Tue"}
    planner.act("add", cells=cells | {"Order": "3", "Street": "9 Station Rd"})
    planner.act("add", cells=cells | {"Order": "4", "Street": "Top Field"})
    outline = planner.look()["outline"]
    assert "Order" in [own["title"] for own in outline["day"]["form"]]
    [aside] = outline["set_aside"]
    assert (aside["name"], aside["customer"], aside["text"]) == ("4", "Bakery", "Top Field")
    planner.act("place", name="Bakery", text="Top Field", at=PIN, address="")
    planner.plan()
    sites = {own["name"]: own.get("site") for own in planner.view["outline"]["day"]["places"]}
    further = ["Bakery (9 Station Rd)", "Bakery (Top Field)"]
    assert [sites[order] for order in "1234"] == ["Bakery", "Bakery", *further]
    assert all(map(planner.lane_of, "1234"))
