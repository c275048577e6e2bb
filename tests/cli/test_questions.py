"""A column that may state a rule is read or asked about, whatever its title."""

import json
from pathlib import Path

import pytest

PLACES = ["Depot,52.4,-1.3", "Bakery,52.41,-1.3", "School,52.5,-1.35", "Inn,52.3,-1.35"]
FLEET = "solve orders.csv --no-memory --seconds 0.02 --speed 40"
JOBS = "solve jobs.csv --no-memory --seconds 0.02 --now 6:00"


def orders(**columns):
    """The depot and three stops, with more columns. Their cells are parted by bars."""
    cells = zip(PLACES, *(own.split("|") for own in columns.values()), strict=True)
    titles = ["Name,Lat,Lon", *(title.replace("_", " ") for title in columns)]
    Path("orders.csv").write_text("\n".join(map(",".join, [titles, *cells])))


def jobs(title, cells):
    rows = [f"{job},60,7:00,{cell}" for job, cell in zip("ABCD", cells.split("|"), strict=True)]
    Path("jobs.csv").write_text("\n".join([f"Job,Duration (min),Due,{title}", *rows]))


def routes(run, line, expect=0):
    return json.loads(run(f"{line} --json", expect).out)["routes"]


def served(run, line, expect=0):
    return {stop for route in routes(run, line, expect).values() for stop in route}


@pytest.mark.parametrize(
    ("cells", "seems"),
    [
        ("|Cancelled|Open|Open", "status"),
        ("|storniert|offen|offen", "status"),
        ("|Delivered||", "status"),
        ("|20/12/2027|21/12/2027|20/12/2027", "choice of day"),
        ("|Credit hold|paid|paid", "status"),
        ("|20270104|20270105|", "choice of day"),
        ("|Mo|Di|Di", "choice of day"),
        ("|4-Jan|5-Jan|", "choice of day"),
        ("|nein|ja|nein", "mark on one row"),
        ("ja|ja|nein|ja", "mark on one row"),
        ("|Ann or Bo||", "choice of vehicle"),
        ("||x|", "mark on one row"),
        ("0|0|1|0", "mark on one row"),
        ("|Bo||ann", "choice of vehicle"),
        ("|cold||", "need of skills"),
        ("|School||Bakery", "link to another stop"),
        ("|D|P|D", "pickup or delivery"),
    ],
)
def test_a_column_of_stops_is_judged_by_its_cells(run, cells, seems):
    orders(Qty="|1|1|1", Xyzzy=cells)
    Path("vans.csv").write_text("Name,Capacity,Skills\nAnn,9,\nBo,9,cold\n")
    assert f"'Xyzzy' looks like a {seems}," in run(f"{FLEET} --vehicles vans.csv", 2).err
    assert len(served(run, f"{FLEET} --vehicles vans.csv --ignore Xyzzy")) == 3


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Notes", "|cancelled twice last year|ask for Ann|"),
        ("Phone", "|0115 4960 001|0115 4960 002|1"),
        ("Price", "|1||"),
        ("Netto", "|12.30|8.15|9.45"),
        ("Picking_status", "|Completed|open|Completed"),
        ("Cancelled", "|no|nein|"),
        ("Xyzzy", "|12.50|8.99|140"),
        ("Status", "|open|Open|confirmed"),
        ("Order_date", "|1/12/2027|20/12/2027|"),
        ("Date", "|20/12/2027|20/12/2027|20/12/2027"),
        ("Town", "Inn|Inn|Inn|Inn"),
        ("Billed_to", "|Bakery|School|Inn"),
        ("Newsletter", "|yes|yes|no"),
    ],
)
def test_what_binds_no_plan_passes_without_a_question(run, title, cells):
    orders(**{title: cells})
    assert f"carried along '{title.replace('_', ' ')}'" in run(FLEET).err


def test_dates_are_seen_before_a_customers_lines_are_joined(run):
    orders()
    Path("day.csv").write_text("Promised,Name\n2027-01-04,Inn\n2027-01-06,Inn\n")
    line = "solve day.csv --sites orders.csv --speed 40"
    assert "'Promised' looks like" in run(line, 2).err
    assert "2 routes on 2 days" in run(f"{line} --order-days Promised").out


def test_orders_that_are_cancelled_or_delivered_are_passed_over(run):
    orders(Status="|Cancelled|Open|Delivered")
    assert "--status 'Status'" in run(FLEET, 2).err
    assert served(run, f"{FLEET} --status Status") == {"School"}
    assert "Bakery (Cancelled), Inn (Delivered)" in run(f"{FLEET} --status Status").err


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Cancelled", "|yes|no|yes"),
        ("Gesperrt", "|ja||ja"),
        ("Cancelled_at", "|2027-01-01||2027-01-01"),
        ("Active", "|no|yes|no"),
        ("Freigabe", "|nein|ja|nein"),
        ("Not_cancelled", "|no|yes|no"),
    ],
)
def test_a_yes_answers_the_title_of_a_status(run, title, cells):
    orders(**{title: cells})
    assert "looks like a status" in run(FLEET, 2).err
    assert served(run, f"{FLEET} --status '{title.replace('_', ' ')}'") == {"School"}


@pytest.mark.parametrize(("cells", "skipped"), [("|Z9|A1|Z8", "z9,z8"), ("|no|yes|no", "no")])
def test_a_firms_own_states_are_listed_once(run, cells, skipped):
    orders(Status=cells)
    line = "solve orders.csv --seconds 0.02 --speed 40"
    assert "--skip" in run(f"{line} --status Status", 2).err
    assert served(run, f"{line} --status Status --skip {skipped}") == {"School"}
    assert served(run, line) == {"School"}


def test_a_cancelled_row_of_a_history_was_not_driven(run):
    orders(Driver="Ann|Ann|Ann|Ann", Stage="|delivered|cancelled|delivered")
    assert "2 stops" in run("remember orders.csv --depot Depot --status Stage").out


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Status", ["sick", "ok"]),
        ("Available", ["no", "yes"]),
        ("Status", ["on leave until 5 Jan", "active"]),
        ("Absent", ["yes", "no"]),
        ("Krank", ["ja", "nein"]),
        ("Not available", ["x", ""]),
        ("Aktiv", ["nein", "ja"]),
    ],
)
def test_a_driver_who_is_off_stays_at_home(run, title, cells):
    orders(Qty="|1|1|1")
    Path("vans.csv").write_text(f"Name,Capacity,{title}\nAnn,9,{cells[0]}\nBo,9,{cells[1]}\n")
    line = f"{FLEET} --vehicles vans.csv"
    if cells not in (["sick", "ok"], ["no", "yes"]):
        assert f"--vehicle-column 'available={title}'" in run(line, 2).err
        line += f" --vehicle-column 'available={title}'"
    assert list(routes(run, line)) == ["Bo"]


def test_a_driver_who_is_off_is_seen_under_any_title(run):
    orders(Qty="|1|1|1")
    Path("vans.csv").write_text("Name,Capacity,Xyzzy\nAnn,9,sick\nBo,9,\n")
    line = f"{FLEET} --vehicles vans.csv"
    assert "--vehicle-column 'available=Xyzzy'" in run(line, 2).err
    assert list(routes(run, f"{line} --vehicle-column available=Xyzzy")) == ["Bo"]


def test_a_flag_marks_the_depot(run):
    orders(is_depot="||1|")
    assert served(run, FLEET) == {"Depot", "Bakery", "Inn"}
    assert json.loads(run("solve orders.csv --no-memory --json").out)["solution"][0] == "School"


def test_a_word_that_orders_and_vehicles_share_is_a_skill(run):
    orders(Qty="|1|1|1", Types="|fridge||")
    Path("vans.csv").write_text("Name,Capacity,Types\nAnn,9,\nBo,1,fridge\n")
    line = f"{FLEET} --vehicles vans.csv"
    assert "--skills 'Types'" in run(line, 2).err
    assert routes(run, f"{line} --skills Types")["Bo"] == ["Bakery"]


@pytest.mark.parametrize(
    ("title", "cells"), [("Order_type", "|D|P|T"), ("Pickup", "|FALSE|TRUE|FALSE")]
)
def test_pickups_are_told_from_deliveries(run, title, cells):
    orders(Qty="|4|4|0", **{title: cells})
    assert len(served(run, f"{FLEET} --vehicles 1 --capacity 4")) == 3


@pytest.mark.parametrize(
    "titles", [("completeAfter", "completeBefore"), ("Open_From", "Open_To")], ids="".join
)
def test_other_programs_titles_of_windows_are_read(run, titles):
    orders(**dict(zip(titles, ["|11:00|9:00|10:00", "|11:05|9:05|10:05"], strict=True)))
    assert [*routes(run, f"{FLEET} --vehicles 1").values()] == [["School", "Inn", "Bakery"]]


@pytest.mark.parametrize("title", ["Workstation", "Work Ctr"])
def test_a_workstation_is_a_line(run, title):
    jobs(title, "Line 1|Line 1|Line 1|Line 1")
    assert [len(own) for own in routes(run, f"{JOBS} --lines 2").values()] == [4, 0]


@pytest.mark.parametrize(
    ("cells", "seems"),
    [
        ("Line 1|line 2||Line 1", "choice of line"),
        ("TECO|REL|REL PRT|REL", "status"),
        ("|A||C", "list of earlier jobs"),
        ("2027-03-01|2027-03-02||", "due date"),
    ],
)
def test_a_column_of_jobs_is_judged_by_its_cells(run, cells, seems):
    jobs("Xyzzy", cells)
    assert f"'Xyzzy' looks like a {seems}," in run(f"{JOBS} --lines 2", 2).err


def test_closed_orders_of_sap_take_no_time(run):
    jobs("System Status", "TECO|REL|REL PRT|CLSD CNF")
    assert served(run, f"{JOBS} --status 'System Status'") == {"B", "C"}


@pytest.mark.parametrize("title", ["Operation", "Step", "Xyzzy"])
def test_the_steps_of_an_order_are_not_run_at_once(run, title):
    jobs(f"Ref,{title}", "W1,10|W1,20|W2,10|W2,20")
    assert f"{title!r} looks like a step of an order" in run(f"{JOBS} --lines 2", 2).err


def test_jobs_of_no_length_are_asked_about(run):
    Path("jobs.csv").write_text("Job,Xyzzy,Due\nA,90,7:00\nB,45,7:00\n")
    assert "--duration 'Xyzzy'" in run(JOBS, 2).err
    assert "1 late" in run(f"{JOBS} --duration Xyzzy").out
    assert "none late" in run(f"{JOBS} --duration ''").out


def test_a_line_that_is_down_gets_no_job(run):
    jobs("Notes", "|||")
    Path("lines.csv").write_text("Line,Status\nNorth,maintenance\nSouth,ok\n")
    assert list(routes(run, f"{JOBS} --lines lines.csv")) == ["South"]


def test_a_tour_with_one_crate_for_each_stop_asks_nothing(run):
    orders(Crates="0|1|1|1")
    assert "4 stops" in "".join(run("solve orders.csv --no-memory"))
