"""Histories as they were driven, and the plans that follow from them."""

import json
from pathlib import Path

import pytest

import wellworn as ww

SITES = {
    "depot": (0, 0),
    **{"w1": (-10, 20), "w2": (-10, 30), "w3": (-4, 30), "w4": (-11, 25)},
    **{"e1": (10, 20), "e2": (10, 30), "e3": (4, 30), "e4": (11, 25)},
    "inn": (0.6, 25),
}
WEST, EAST = "w1 w2 w3", "e1 e2 e3"
READ = "--sites sites.csv"


@pytest.fixture(autouse=True)
def sites(folder):
    write("sites.csv", "name,x,y", [(name, *point) for name, point in SITES.items()])
    write("vans.csv", "name,capacity", [("West van", 6), ("East van", 7)])


def write(path, header, rows):
    Path(path).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def history(*days, first=1):
    rows = [
        (f"2025-03-{day:02}", driver, stop, 1)
        for day, routes in enumerate(days, first)
        for driver, stops in routes.items()
        for stop in stops.split()
    ]
    write("history.csv", "date,driver,name,demand", rows)


def plan(run, stops, options):
    write("today.csv", "name,demand", [(stop, 1) for stop in stops.split()])
    return json.loads(run(f"solve today.csv {READ} {options} --steady 2% --json").out)


def served(printed):
    return {name: " ".join(sorted(stops)) for name, stops in printed["routes"].items()}


@pytest.mark.parametrize("options", ["--vehicles vans.csv", "--capacity 6", "--vehicles 2"])
def test_drivers_are_found_by_name_in_any_order_and_case(run, options):
    history({"East van": EAST, "West van": WEST}, {"WEST VAN": WEST, "east van": EAST})
    assert "broken" not in run(f"remember history.csv {READ} {options}").out
    write("vans.csv", "name,capacity", [("West van", 3), ("East van", 4)])
    printed = plan(run, f"{EAST} {WEST}", "--vehicles vans.csv")
    assert served(printed) == {"West van": WEST, "East van": EAST}
    assert printed["changes"]["customers_kept"] == 1


def test_numbered_vehicles_find_the_drivers_although_one_had_days_off(run):
    history({"A van": EAST, "B van": WEST}, *[{"B van": WEST}] * 4)
    run(f"remember history.csv {READ} --capacity 3")
    printed = plan(run, f"{WEST} {EAST}", "--vehicles 2 --capacity 3")
    assert served(printed) == {"vehicle 1": EAST, "vehicle 2": WEST}
    assert printed["changes"]["customers_kept"] == 1


def test_an_edit_outlasts_a_week_with_no_order(run):
    options = "--vehicles 2 --capacity 5"
    history({1: "w1 w4 w2 w3 inn", 2: EAST})
    run(f"remember history.csv {READ} {options}")
    plan(run, f"{WEST} {EAST} e4", options)
    assert "inn" in plan(run, f"{WEST} {EAST} e4 inn", options)["routes"]["vehicle 1"]


def test_one_days_cover_is_no_habit(run):
    options = "--vehicles 2 --capacity 5"
    history(*[{1: f"{WEST} inn", 2: EAST}] * 9, {1: WEST, 2: f"{EAST} inn"})
    run(f"remember history.csv {READ} {options}")
    assert "inn" in plan(run, f"{WEST} {EAST} inn", options)["routes"]["vehicle 1"]


def test_broken_rules_are_counted_by_kind_and_the_days_learned(run):
    write("vans.csv", "name,capacity", [("West van", 3), ("East van", 3)])
    history(
        {"West van": f"{WEST} w4", "East van": EAST},
        {"West van": f"{WEST} inn", "Hired van": EAST},
        {"West van": "w1 w2 depot w3 w4", "East van": "e1 e2 e1"},
    )
    printed = run(f"remember history.csv {READ} --vehicles vans.csv").out
    assert "Overloads: 2, in 2 plans (2025-03-01: West van carries 4 and holds 3)" in printed
    assert "not among the vehicles: 1, in 1 plan ('Hired van')" in printed
    assert "Stops visited twice: 1" in printed
    assert "Returns to the depot on the way: 1" in printed
    assert "Plans remembered: 3" in printed


@pytest.mark.parametrize("drivers", ["123", "ABC"])
@pytest.mark.parametrize("vehicles", ["2", "types.csv"])
def test_more_routes_than_vehicles(run, drivers, vehicles):
    write("types.csv", "name,count,capacity", [("van", 2, 9)])
    history(dict(zip(drivers, (WEST, EAST, "inn"), strict=True)))
    printed = run(f"remember history.csv {READ} --vehicles {vehicles}").out
    assert "More routes than vehicles: 1" in printed


def test_a_late_visit(run):
    write("late.csv", "driver,name,latest", [("A", "w1", "0:10"), ("A", "w2", "9:00")])
    assert "Late visits: 1" in run(f"remember late.csv {READ} --speed 30").out


def test_a_tour_with_second_visits_is_priced_as_driven(run):
    write("round.csv", "name", "abcbada")
    printed = run("remember round.csv --sites square.csv --start a").out
    assert "4 stops, total 6" in printed
    assert "Stops visited twice: 1" in printed
    assert "Returns to the depot on the way: 1" in printed


def test_days_that_are_not_parted_are_refused(run):
    write("rounds.csv", "name", "abcd" * 3)
    assert "'a' is in line 2 too" in run("remember rounds.csv --sites square.csv", expect=2).err


@pytest.mark.parametrize("family", [ww.Tour, ww.Fleet])
def test_a_zone_is_taken_unasked_and_a_postcode_when_named(family):
    sites = {"name": ["a", "b"], "x": [0, 1], "y": [0, 0], "Zone": ["", "N"], "ZIP": ["1", "2"]}

    def zones(**options):
        found = family.read({"name": ["a", "b"]}, sites=sites, **options).instance.zones
        return None if found is None else found.tolist()

    assert (zones(), zones(zone="zip"), zones(zone="")) == (["", "N"], ["1", "2"], None)
    assert zones(ignore="Zone") is None


def test_many_plans_are_kept_all_or_none():
    tour = ww.Tour.read("square.csv")
    with ww.Memory() as memory:
        with pytest.raises(ww.InputError, match="leaves out"):
            memory.remember_many([(tour, list("abcd")), (tour, list("abc"))])
        assert len(memory) == 0
        faults = memory.remember_many([(tour, list("abcd")), (tour, list("abcbd"))])
    assert [[fault.rule for fault in own] for own in faults] == [[], ["repeated"]]
