"""An order, and not its customer, is what has an address and is left out."""

import csv
import json
import re
from pathlib import Path

import pytest

import wellworn as ww
from tests.addresses.test_sheets import BAKERY, INN, keep, read, run  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.filterwarnings("ignore:.* is left out")

SITES = """Customer,Street,Town,Service,Closed on
Depot,1 Station Road,Ashby,,
Bakery,3 High St,Ashby,15,
Farm,Windy Ridge,Ashby,,
Hotel,7 High St,Birkdale,,2027-03-01
"""
HEADER = "Order,Customer,Crates,Delivery date,Street,Town\n"
MON, TUE = "2027-03-01", "2027-03-02"
FLAGS = "--sites sites.csv --speed 40 --capacity 9 --seconds 0.02"


@pytest.fixture
def week(read):
    def week(*lines, sites=SITES, **options):
        fleet = read(HEADER + "\n".join(lines), sites, speed=40, capacity=9, **options)
        return ww.solve(fleet, seconds=0.02)

    return week


def rows(result):
    table = result.table()
    listed = (dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True))
    return {row["order"]: row for row in listed if row["order"]}


def place(row):
    return pytest.approx((float(row["latitude"]), float(row["longitude"])), abs=2e-6)


@pytest.mark.parametrize("step", [1, -1])
def test_an_orders_address_moves_no_other_order(week, step):
    lines = f"1,Bakery,1,{MON},,", f"2,Bakery,1,{TUE},7 High St Birkdale,", f"2,Bakery,3,{TUE},,"
    found = rows(week(*lines[::step]))
    assert [place(found[order]) for order in ("1", "2", "2 #2")] == [BAKERY, INN, INN]
    assert [found["1"][title] for title in ("name", "Town")] == ["Bakery", "Ashby"]
    assert [found["2"][title] for title in ("name", "Town", "Service")] == [
        "Bakery (7 High St Birkdale)",
        "",
        "15",
    ]


def test_without_sites_an_order_with_no_address_is_not_guessed(week):
    result = week(
        ",Depot,,,1 Station Road,",
        f"1,Inn,1,{MON},3 High St,Ashby",
        f"2,Inn,1,{TUE},7 High St,Birkdale",
        f"3,Inn,1,{TUE},3 High Street,ASHBY",
        f"4,Inn,1,{TUE},,",
        sites=None,
    )
    assert result.unassigned == {"4": "it has no address"}
    assert [rows(result)[order]["name"] for order in "123"] == [
        "Inn",
        "Inn (7 High St, Birkdale)",
        "Inn",
    ]


def test_an_unknown_address_leaves_out_only_its_order_until_it_is_placed(week):
    lines = f"1,Bakery,1,{MON},,", f"2,Bakery,5,{TUE},Top Field,"
    result = week(*lines)
    assert [*result.unassigned] == ["2"]
    assert place(rows(result)["1"]) == BAKERY
    assert not (rows(result)["2"]["latitude"] or rows(result)["2"]["Town"])
    with ww.Memory() as memory:
        keep(memory, "Bakery", "Top Field", INN)
        found = rows(week(*lines, answers=memory.answers))
    assert [place(found[order]) for order in "12"] == [BAKERY, INN]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("lost", ["Farm", "Stranger"])
def test_orders_with_no_place_keep_their_lines_in_every_output(week, run, lost, suffix):
    result = week(f"1,Bakery,1,{MON},,", f"3,{lost},4,{MON},,", f"4,{lost},6,{TUE},,")
    titles, expected = ("name", "order", "Crates", "Delivery date"), (lost, "4", "6", TUE)
    assert [*result.unassigned] == ["3", "4"]
    assert tuple(rows(result)["4"][title] for title in titles) == expected

    def solved(line):
        plan = json.loads(run(f"solve {line} {FLAGS} --json --out again.csv", 1).out)
        *_, last = csv.DictReader(Path("again.csv").read_text("utf-8-sig").splitlines())
        assert plan["unassigned"] == result.unassigned
        assert tuple(plan["table"][title][-1] for title in titles) == expected
        assert tuple(last[title] for title in titles) == expected

    plan, map = f"plan.{suffix}", "--addresses valley.osm.pbf"
    solved(f"day.csv {map} --out {plan}")
    solved(f"day.csv {map} --done {plan} --now 'Tue 6:00'")
    solved(plan)
    assert "Plans remembered: 1" in run(f"remember {plan} --sites sites.csv --speed 40").out


@pytest.mark.parametrize("lost", ["Farm", "Stranger"])
def test_the_days_of_an_order_with_no_place_are_still_planned(week, lost):
    result = week(f"1,Bakery,1,{MON},,", "2,Hotel,1,,,", f"3,{lost},1,{TUE},,")
    assert result.solution is not None
    assert rows(result)["2"]["day"] == TUE


def test_a_town_alone_is_no_address(week):
    assert place(rows(week(f"1,Bakery,1,{MON},,Ashby", f"2,Hotel,1,{TUE},,"))["1"]) == BAKERY


def test_sites_with_no_streets_are_not_blamed_on_the_map(read):
    with pytest.raises(ww.InputError, match="name a column of streets"):
        read("Customer\nBakery\n", "Customer,Town\nDepot,Ashby\nBakery,Ashby\n")


def test_a_drivers_sheet_has_the_address_in_its_columns_and_once(week):
    week(f"1,Bakery,1,{MON},,", f"2,Hotel,1,{TUE},5 High Street,Ashby").write("plan.html")
    monday, tuesday = re.findall(
        r'<section id="sheet.*?</section>', Path("plan.html").read_text("utf-8"), re.S
    )
    assert re.search(r"<td[^>]*>3 High St</td>", monday)
    assert monday.index("Street") < monday.index("Delivery date")
    assert "latitude" not in monday and "address found" not in monday
    assert "latitude" in tuesday and "along the street" in tuesday


@pytest.mark.parametrize("condition", ["--stop Farm", "--older-than 0"])
def test_forget_names_the_places(run, condition):
    with ww.Memory("wellworn.db") as memory:
        keep(memory, "Farm", "Windy Ridge", INN)
    line = f"memory forget {condition}"
    assert "places that would be forgotten: 1 (Farm)" in run(f"{line} --dry-run").out
    assert "places forgotten: 1 (Farm)" in run(line).out
    assert "places" not in run(line).out


@pytest.mark.parametrize(
    ("text", "is_placed"),
    [
        ("9 Queens Road", True),
        ("9 Wellignton Road", False),
        ("1 Wellingon Road", True),
        ("9 Wellingon Road", False),
    ],
)
def test_a_slip_is_believed_only_at_a_known_house(text, is_placed):
    streets = ["Queens Road", "Wellington Road"]
    houses = {"street": streets, "number": [1, 1], "lat": [52.0, 52.1], "lon": [5.0, 5.0]}
    [match] = ww.Addresses(houses).find([text])
    assert match.is_placed == is_placed
    assert is_placed or match.suggestions


@pytest.mark.parametrize(("street", "is_other"), [("3 HIGH STREET", False), ("7 High St", True)])
def test_it_is_said_when_a_sites_coordinates_win_over_another_address(
    run, extract, street, is_other
):
    sites = (
        "Customer,Street,Town,Lat,Lon\nDepot,1 Station Road,Ashby,,\nBakery,3 High St,Ashby,{},{}"
    )
    Path("sites.csv").write_text(sites.format(*BAKERY))
    Path("day.csv").write_text(f"{HEADER}1,Bakery,1,{MON},{street},")
    printed = run(f"solve day.csv {FLAGS} --addresses {extract}")
    assert ("'Bakery' at the site's coordinates" in printed.out + printed.err) == is_other


def test_an_orders_coordinates_win_over_its_sites(read):
    sites = "Customer,Street,Lat,Lon\nDepot,1 Station Road,,\nBakery,3 High St,{},{}".format(
        *BAKERY
    )
    day = "Order,Customer,Street,Lat,Lon\n1,Bakery,7 High St,{},{}".format(*INN)
    assert read(day, sites).sites.points[-1].tolist() == pytest.approx(INN, abs=2e-6)
