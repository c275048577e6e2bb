"""A week from its tables to the drivers' sheets, and back."""

import csv
import json
import re
from pathlib import Path

import openpyxl
import pytest

import wellworn as ww

SITES = """Customer,Lat,Lon,Opening hours,Closed on
Depot,52,5,,
Inn,52.1,5,"Mon 14:00-15:00, Tue-Fri 9:00-10:00",
Mill,52.1,5.01,8:00-17:00,2027-03-01
Cafe,51.9,5.1,,
Farm,51.9,5.11,,
"""
VANS = """Name,Capacity,Hours,Working days,Days off
Ann,10,7:00-17:00,Mon-Fri,2027-03-03
Bob,10,7:00-17:00,"Tue, Wed",
"""
ORDERS = """Order No,Customer,Qty,Delivery date
11,Inn,3,2027-03-01 to 2027-03-02
12,Mill,3,2027-03-01 to 2027-03-02
13,Cafe,3,2027-03-01
14,Farm,3,
15,Cafe,3,2027-03-03
"""
WEEK = "--sites sites.csv --vehicles vans.csv --speed 40"


@pytest.fixture(autouse=True)
def files(folder):
    for name, text in {"sites": SITES, "vans": VANS, "week": ORDERS}.items():
        Path(f"{name}.csv").write_text(text)


def read(**options):
    shared = {"sites": "sites.csv", "vehicles": "vans.csv", "speed": 40}
    return ww.Fleet.read("week.csv", **shared | options)


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def save(path, table):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, [*table[0]])
        writer.writeheader()
        writer.writerows(table)


def days_of(path):
    return {row["order"]: row["day"] for row in rows(path) if row["order"]}


def test_a_file_with_several_dates_is_planned_as_those_days(run):
    printed = json.loads(run(f"solve week.csv {WEEK} --json --out plan.csv --out plan.xlsx").out)
    assert [*printed["days"]] == ["2027-03-01", "2027-03-02", "2027-03-03"]
    assert printed["days"]["2027-03-03"].keys() == {"Bob"}
    assert printed["days"]["2027-03-01"].keys() == {"Ann"}
    days = days_of("plan.csv")
    assert [days[order][-1] for order in ("11", "12", "13", "15")] == [*"2213"]
    assert next(row["departure"] for row in rows("plan.csv") if row["name"] == "Inn") == "09:00"
    book = openpyxl.load_workbook("plan.xlsx")
    assert {"Ann on Mon", "Bob on Wed"} <= {*book.sheetnames}
    assert "Monday 2027-03-01" in str(book["Ann on Mon"].oddHeader)


@pytest.mark.parametrize(
    "sites",
    [
        "Mon,Tue,Wed\n,,\n14:00-15:00,9:00-10:00,closed",
        "Hours Mon,Hours Tue-Wed\n,\n14:00-15:00,9:00-10:00",
        "Mon open,Mon close,Tue open,Tue close\n,,,\n14:00,15:00,9:00,10:00",
        "Öffnungszeiten\n\nMo 14:00-15:00; Di 9:00-10:00",
    ],
)
def test_opening_hours_as_sheets_have_them(sites):
    places = ["Customer,Lat,Lon,", "Depot,52,5,", "Inn,52.1,5,"]
    lines = map(str.__add__, places, sites.split("\n"))
    Path("sites.csv").write_text("\n".join(lines), "utf-8")
    Path("vans.csv").write_text("Name,Mon,Tue,Wed\nAnn,x,,x\nBob,no,yes,no\n")
    Path("week.csv").write_text("Customer,Day\nInn,Monday\nInn,Tuesday\n")
    table = ww.solve(read()).table()
    assert table["departure"][1::3] == ["14:00", "09:00"]
    assert table["vehicle name"][1::3] == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("name", "text", "more"),
    [
        ("day.csv", "Customer,Qty\nInn,1\n", "--days 2027-03-01"),
        ("2027-03-01.csv", "Customer,Qty\nInn,1\n", ""),
        ("day.csv", "Customer,Qty,Date\nInn,1,15/03/2027\n", ""),
    ],
)
def test_a_single_day_is_told_by_an_option_its_name_or_its_column(run, name, text, more):
    Path(name).write_text(text)
    assert "14:00" in run(f"solve {name} {WEEK} {more}").out


def test_hours_by_weekday_ask_for_the_day(run):
    Path("day.csv").write_text("Customer,Qty\nInn,1\n")
    assert "--days 'Tue'" in run(f"solve day.csv {WEEK}", expect=2).err


def test_one_date_and_no_rule_of_days_is_an_ordinary_day():
    Path("day.csv").write_text("Name,Lat,Lon,Date\nDepot,52,5,\nInn,52.1,5,01/03/2027\n")
    assert ww.solve(ww.Fleet.read("day.csv")).days is None


def test_a_day_with_no_date_is_one_on_which_all_work_and_its_customers_are_open():
    Path("sites.csv").write_text("Name,Lat,Lon,Closed\nDepot,52,5,Sun\nInn,52.1,5,Mon\n")
    Path("vans.csv").write_text("Name,Working days\nAnn,Mon-Fri\nBob,Mon-Fri\n")
    Path("week.csv").write_text("Customer\nInn\n")
    assert ww.solve(read()).solution == [["Inn"]]


def test_dates_that_lost_their_format_are_read_and_a_slip_is_named():
    Path("week.csv").write_text("Customer,Qty,Date\nCafe,1,46447\nFarm,1,46448\n")
    assert [*ww.solve(read()).days] == ["2027-03-01", "2027-03-02"]
    Path("week.csv").write_text("Customer,Qty,Days\nCafe,1,Mon-Wed\nFarm,1,Thirsday\n")
    with pytest.raises(ww.InputError, match=r"line 3.*'Thirsday' is no day"):
        read()


@pytest.mark.parametrize("options", ["", WEEK])
@pytest.mark.parametrize("saved", ["2027-03-0{}", "0{}/03/2027"])
def test_an_edited_plan_comes_back_with_its_days(run, options, saved):
    run(f"solve week.csv {WEEK} --out plan.csv")
    table = rows("plan.csv")
    farm = next(row for row in table if row["order"] == "14")
    farm |= {"day": "2027-03-02", "vehicle name": "Bob", "vehicle": "2"}
    save("plan.csv", [row | {"day": saved.format(row["day"][-1])} for row in table])
    order = "--dates day-first" * bool(options)
    assert "Farm is served on Tue" in run(f"remember plan.csv {options} {order}").out
    Path("next.csv").write_text(
        ORDERS.replace("-01", "-08").replace("-02", "-09").replace("3-03", "3-10")
    )
    run(f"solve next.csv {WEEK} --out next-plan.csv")
    assert days_of("next-plan.csv")["14"] == "2027-03-09"


def test_a_workbook_comes_back_with_a_row_moved_to_another_days_sheet(run):
    run(f"solve week.csv {WEEK} --out plan.xlsx")
    book = openpyxl.load_workbook("plan.xlsx")
    sheets = [book[name] for name in book.sheetnames if " on " in name]
    source, at = next((s, n) for s in sheets for n, row in enumerate(s.values, 1) if "Farm" in row)
    target = next(sheet for sheet in sheets if "Tue" in sheet.title)
    target.append([None, *(cell.value for cell in source[at][1:])])
    source.delete_rows(at)
    book.save("plan.xlsx")
    assert "Farm is served on Tue" in run("remember plan.xlsx").out


def test_a_written_week_is_remembered_by_a_memory_that_never_saw_it(run):
    run(f"solve week.csv {WEEK} --out plan.csv --no-memory")
    assert "5 orders" in run("remember plan.csv").out
    run(f"solve week.csv {WEEK} --steady 2% --out again.csv")
    assert days_of("again.csv") == days_of("plan.csv")


def test_the_week_goes_on_from_its_plan_twice(run):
    run(f"solve week.csv {WEEK} --out plan.csv")
    Path("week.csv").write_text(ORDERS + "16,Farm,2,2027-03-01 to 2027-03-03\n")
    run(f"solve week.csv {WEEK} --done plan.csv --now 'Tue 8:50' --out tuesday.csv")
    run(f"solve week.csv {WEEK} --done tuesday.csv --now 2027-03-03 --out wednesday.csv")
    before, *later = map(days_of, ["plan.csv", "tuesday.csv", "wednesday.csv"])
    assert later[0] == later[1] == before | {"16": "2027-03-03"}
    states = {row["order"]: row["state of order"] for row in rows("tuesday.csv")}
    assert [states[order] for order in ("13", "11", "15")] == [
        "delivered",
        "on board",
        "at the depot",
    ]


def test_a_track_with_no_order_numbers_comes_back_unchanged(run):
    run(f"solve week.csv {WEEK} --out plan.gpx")
    assert "No correction" in run("remember plan.gpx").out


def test_a_visit_to_a_customer_serves_only_its_orders_of_that_day(run):
    Path("visits.csv").write_text("Day,Driver,Customer,Time\nMon,Ann,Cafe,15:00\n")
    run(f"solve week.csv {WEEK} --done visits.csv --now Tue --out plan.csv")
    assert [order for order, day in days_of("plan.csv").items() if day == "2027-03-01"] == ["13"]


def test_a_history_is_still_one_plan_a_day_and_teaches_weekdays(run):
    lines = (
        f"2021-03-{day:02},{who},Farm,1\n2021-03-{day:02},{who},Inn,1"
        for day, who in [(2, "Bob"), (9, "Bob")]
    )
    Path("history.csv").write_text("\n".join(["Date,Driver,Customer,Qty", *lines]))
    assert "Plans remembered: 2." in run(f"remember history.csv {WEEK}").out
    Path("week.csv").write_text("Customer,Qty\nFarm,1\nInn,1\n")
    printed = run(f"solve week.csv {WEEK} --days '2027-03-08 to 2027-03-12' --steady 2% --json").out
    assert {*json.loads(printed)["routes"]["Bob on Tue"]} == {"Farm", "Inn"}


def test_an_orders_days_may_stand_in_two_columns():
    lines = "Inn,1,01.03.2027,02.03.2027\nMill,1,02.03.2027,03.03.2027\nCafe,1,,01.03.2027"
    Path("week.csv").write_text(f"Customer,Qty,Earliest date,Latest date\n{lines}\n")
    days = ww.solve(read()).days
    served = {day[-1]: {o for route in own.values() for o in route} for day, own in days.items()}
    assert served == {"1": {"Cafe"}, "2": {"Inn", "Mill"}, "3": set()}


def test_two_weeks_under_one_name_are_two_plans(run):
    for first in 8, 15:
        Path("week.csv").write_text(
            re.sub(r"03-0(\d)", lambda day, n=first: f"03-{n + int(day[1]) - 1:02}", ORDERS)
        )
        for _ in range(2):
            run(f"solve week.csv {WEEK} --seconds 0.02 --out plan.csv")
        run(f"remember plan.csv {WEEK}")
    assert "on 2 days" in run("memory").out


def test_a_time_with_no_day_is_refused(run):
    run(f"solve week.csv {WEEK} --seconds 0.02 --out plan.csv")
    assert "--now 'Tue 11:00'" in run(f"solve week.csv {WEEK} --done plan.csv --now 11:00", 2).err


def test_a_driver_may_fall_sick_for_routes_that_have_not_begun(run):
    Path("vans.csv").write_text(
        VANS.replace("Mon-Fri,2027-03-03", "Mon-Fri,").replace("Tue, Wed", "Fri")
    )
    run(f"solve week.csv {WEEK} --seconds 0.02 --out plan.csv")
    Path("vans.csv").write_text(VANS)
    for now in "Tue 11:00", "Wed 6:00":
        again = json.loads(run(f"solve week.csv {WEEK} --done plan.csv --now '{now}' --json").out)
        assert "15" in again["routes"]["Bob on Wed"]
    assert "'Ann on Wed'" in run(f"solve week.csv {WEEK} --done plan.csv --now 'Wed 12:00'", 2).err


def test_a_date_among_weekdays_is_reported_where_it_stands(run):
    Path("week.csv").write_text("Customer,Qty,Day\nInn,1,Mon\nMill,1,Tue\n")
    error = run(f"solve week.csv {WEEK}", 2).err
    assert "sites.csv, line 4" in error and "'Closed on'" in error


@pytest.mark.parametrize("title", ["Latest date", "Liefertermin"])
def test_a_column_of_days_gets_advice_on_days(run, title):
    Path("week.csv").write_text(f"Customer,Qty,{title}\nCafe,1,2027-03-02\nFarm,1,2027-03-03\n")
    error = run(f"solve week.csv {WEEK}", 2).err
    assert "--last-day" in error and "--order-days" in error and "--earliest" not in error


@pytest.mark.parametrize("hours", ["Mo-Fr 8-12 Uhr", "Mo-Fr 8.00-12.00", "8-12 Uhr"])
def test_german_hours_are_times_of_day(hours):
    Path("sites.csv").write_text(
        f"Customer,Lat,Lon,Opening hours\nDepot,52,5,\nInn,52.1,5,{hours}\n"
    )
    Path("week.csv").write_text("Customer,Qty,Date\nInn,1,2027-03-01\n")
    assert read().windows[1].tolist() == [480, 720]
