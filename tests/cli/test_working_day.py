"""A day with every kind of rule, from the command: planned, written, edited and planned again."""

import csv
import json
from pathlib import Path

import pytest

import wellworn as ww

ORDERS = """Name,Lat,Lon,Pallets,Window,Service,Late,Skills,Prize,Vehicle
Depot,52,5,,,,,,,
North,52.5,5,,,,,,,
Inn,52.1,5,4,8:00-9:00,10,,,,Bo
Mill,52.1,5.1,4,10:00-11:00,10,,,,
Farm,51.9,5,4,13:00-14:00,10,,,,
Cafe,52.6,5,2,7:00-7:30,10,0.1,fridge,,
Shop,52.6,5.1,2,12:45-15:00,10,,fridge,,
Isle,53.5,6,1,,10,,,5,
"""
VANS = """Name,Capacity,Start,Hours,Break,Skills,Reload
Alice,8,North,8:00-17:00,12:00-12:30,fridge,
Bo,8,Depot,7:00-17:00,11:30-12:30 30 min,,yes
Cy,1,Depot,7:00-17:00,,,
"""
DAY = "--vehicles vans.csv --speed 40"


@pytest.fixture(autouse=True)
def _files(folder):
    Path("orders.csv").write_text(ORDERS)
    Path("vans.csv").write_text(VANS)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def save(path, rows):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def remembered(path):
    """The routes that a memory holds for its latest day, in the order of the vehicles."""
    with ww.Memory(path) as memory:
        *_, day = memory.problems()
        return memory.solve(day, steady=0.99, remember=False).solution


def add_order(line):
    Path("orders.csv").write_text(f"{ORDERS}{line}\n")


def test_the_table_shows_the_whole_day(run):
    printed = run(f"solve orders.csv {DAY} --out plan.csv --json").out
    rows = {row["name"]: row for row in rows_of("plan.csv")}
    assert (rows["Inn"]["vehicle"], rows["Inn"]["vehicle name"]) == ("2", "Bo")
    assert rows["Cafe"]["late by"] == "00:47"
    assert rows["Cafe"]["break"] == "12:00-12:30"
    assert rows["Shop"]["waiting"]
    assert (rows["Isle"]["role"], rows["Isle"]["vehicle"]) == ("left out", "")
    assert "reload" in [row["role"] for row in rows_of("plan.csv")]
    assert json.loads(printed)["routes"]["Alice"] == ["Cafe", "Shop"]
    assert json.loads(printed)["unassigned"] == {"Isle": rows["Isle"]["reason left out"]}


@pytest.mark.parametrize("suffix", [".csv", ".html", ".svg", ".geojson", ".gpx"])
def test_a_day_that_does_not_fit_is_printed_and_written(run, suffix):
    add_order("Quarry,52.2,5,99,,,,,,")
    printed = run(f"solve orders.csv {DAY}", expect=1).out
    assert "Left out Quarry: too heavy" in printed
    assert "reload" in printed
    run(f"solve orders.csv {DAY} --out plan{suffix}", expect=1)
    written = Path(f"plan{suffix}").read_text()
    assert all(
        word in written
        for word in ("Quarry", "Bo", "left out" if suffix != ".html" else "too heavy")
    )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".geojson"])
@pytest.mark.parametrize("options", ["", "--memory new.db", f"--memory new.db {DAY}"])
@pytest.mark.parametrize("fits", [True, False])
def test_a_written_plan_comes_back_as_the_same_plan(run, suffix, options, fits):
    if not fits:
        add_order("Quarry,52.2,5,99,,,,,,")
    printed = run(f"solve orders.csv {DAY} --out plan{suffix} --json", expect=1 - fits).out
    routes = list(json.loads(printed)["routes"].values())[:2]
    run(f"remember plan{suffix} {options}")
    assert remembered("new.db" if options else "wellworn.db") == routes


def test_a_gpx_plan_comes_back_with_its_vehicles(run):
    run(f"solve orders.csv {DAY} --out plan.gpx")
    run("remember plan.gpx")
    assert remembered("wellworn.db")[0] == ["Cafe", "Shop"]


@pytest.mark.parametrize("edit", [{"vehicle": "1"}, {"vehicle name": "Al"}])
def test_a_stop_changes_vehicle_by_number_or_by_name(run, edit):
    Path("orders.csv").write_text("Name,x,y,Qty\nDepot,0,0,\na,1,0,1\nb,-1,0,2\nc,-2,0,2\n")
    Path("vans.csv").write_text("Name,Capacity\nAl,3\nBo,4\n")
    run("solve orders.csv --vehicles vans.csv --out plan.csv")
    save("plan.csv", [row | edit if row["name"] == "b" else row for row in rows_of("plan.csv")])
    run("remember plan.csv")
    assert remembered("wellworn.db")[1] == ["c"]


def test_an_order_that_shares_its_stop_changes_vehicle_by_name_and_position(run):
    # The total at b less its leg rounds to just under the total at a, which has a leg of no length.
    rows = "Depot,0,0,\na,0.1,0,1\na,0.1,0,1\nb,0.4,0.1,1\nb,0.4,0.1,1\nc,-2,0,4\n"
    Path("orders.csv").write_text(f"Name,x,y,Qty\n{rows}")
    Path("vans.csv").write_text("Name,Capacity\nAl,5\nBo,5\n")
    run("solve orders.csv --vehicles vans.csv --out plan.csv")
    plan = rows_of("plan.csv")
    other = next(row["vehicle name"] for row in plan if row["name"] == "c")
    edit = {"vehicle name": other, "position": "1.5"}
    save("plan.csv", [row | edit if row["position"] == "4" else row for row in plan])
    run("remember plan.csv")
    assert sorted(map(len, remembered("wellworn.db"))) == [2, 3]


def test_a_historys_vehicles_are_matched_by_name_and_are_no_pins(run):
    Path("vans.csv").write_text("Name\nZed\nAl\n")
    Path("past.csv").write_text("Driver,Name\nAL,b\nZed,c\nZed,d\n")
    run("remember past.csv --sites square.csv --depot a --vehicles vans.csv")
    assert remembered("wellworn.db") == [["c", "d"], ["b"]]
    with ww.Memory("wellworn.db") as memory:
        assert not next(iter(memory.problems())).instance.pinned


def test_replanning_keeps_what_is_done_and_on_board(run):
    run(f"solve orders.csv {DAY} --out plan.csv")
    add_order("Bar,52.6,5.05,1,,10,,,,")  # Alice passes it, but lacks the goods.
    printed = run(f"solve orders.csv {DAY} --done plan.csv --now 9:00 --json --out again.csv")
    routes = json.loads(printed.out)["routes"]
    assert routes["Alice"] == ["Cafe", "Shop"]
    assert routes["Bo"][0] == "Inn"
    assert "Bar" in routes["Bo"] + routes["Cy"]
    assert {row["name"]: row["role"] for row in rows_of("again.csv")}["Inn"] == "locked"


@pytest.mark.parametrize("now", ["8:50", "10:20", "11:45", "12:40", "16:00"])
def test_replanning_keeps_the_times_of_what_is_done(run, now):
    run(f"solve orders.csv {DAY} --out plan.csv")
    run(f"solve orders.csv {DAY} --done plan.csv --now {now} --out again.csv")
    arrivals = {row["name"]: row["arrival"] for row in rows_of("again.csv")}
    assert arrivals["Inn"] == {row["name"]: row["arrival"] for row in rows_of("plan.csv")}["Inn"]


def test_a_vehicle_that_has_finished_does_not_spoil_the_rest_of_the_day(run):
    Path("orders.csv").write_text(
        "Name,x,y,Window\nDepot,0,0,\na,9,0,5:00-6:00\nb,0,9,13:00-14:00\n"
    )
    Path("vans.csv").write_text("Name,Start,End\nEarly,04:00,09:30\nLate,12:30,18:00\n")
    run(f"solve orders.csv {DAY} --out plan.csv")
    printed = run(f"solve orders.csv {DAY} --done plan.csv --now 11:00 --json").out
    assert json.loads(printed)["routes"] == {"Early": ["a"], "Late": ["b"]}


def test_replanning_from_a_table_of_vehicles_and_stops(run):
    Path("done.csv").write_text("Vehicle,Stop,Status\n2,c,done\n2,b,on board\n")
    printed = run("solve square.csv --vehicles 2 --speed 40 --done done.csv --now 9:00 --json").out
    route = json.loads(printed)["routes"]["vehicle 2"]
    assert route[0] == "c"
    assert "b" in route
    Path("done.csv").write_text("Vehicle,Stop\n2,zz\n")
    assert "must stay" in run("solve square.csv --vehicles 2 --done done.csv", expect=2).err


def test_options_for_all_vehicles(run):
    rules = "--hours 8:00-17:00 --break '8:01-8:02 30min' --max-stops 2 --cost-per-km 2 --reload"
    run(f"solve square.csv --speed 40 {rules} --out plan.csv")
    assert {row["vehicle"] for row in rows_of("plan.csv")} == {"1", "2"}
    assert "8:00-17:00" in run("solve square.csv --speed 40 --hours 8-17", expect=2).err
