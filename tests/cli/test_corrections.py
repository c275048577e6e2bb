"""Corrections through the command, as a planner makes them from one day to the next."""

import csv
import json
import re
import shutil
import time
from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest

WEST, EAST = ([f"{side}{n}" for n in range(15)] for side in "WE")
USUAL = dict.fromkeys(WEST, "Ann") | dict.fromkeys(EAST, "Bob")
FLEET = "--sites sites.csv --vehicles vans.csv --seconds 0.2"
TIMED = f"{FLEET} --speed 40 --hours 7:00-17:00"
SHOP = "--matrix changeovers.csv --lines lines.csv --seconds 0.2"


def write(path, rows):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def save(path, rows):
    write(path, [list(rows[0]), *(row.values() for row in rows)])


def orders(path, seed, customers=USUAL):
    amounts = np.random.default_rng(seed).integers(1, 4, 40)
    write(path, [("Customer", "Qty"), *zip(customers, amounts, strict=False)])


def vans(path, title="vehicle name"):
    return {row["name"]: row[title] for row in read(path) if not row["role"]}


def move(path, name, lane, title="vehicle name", key="name"):
    """Type another vehicle or line into the rows of a stop or job."""
    save(path, [row | {title: lane} if row[key] == name else row for row in read(path)])


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by so many hours. It starts at nine in the morning."""
    real, ahead = time.time, [datetime(2026, 12, 1, 9).timestamp() - time.time()]

    monkeypatch.setattr(time, "time", lambda: real() + ahead[0])
    return lambda hours: ahead.__setitem__(0, ahead[0] + 3600 * hours)


@pytest.fixture
def held(run):
    def held():
        listed = json.loads(run("memory corrections --json").out)["corrections"]
        return [own["text"] for own in listed]

    return held


@pytest.fixture
def firm(run, wait):
    """For 20 days Ann has driven to the west, and Bob to the east."""
    points = np.random.default_rng(0).normal(0, 0.02, (30, 2)) + np.repeat(
        [(52, 4.7), (52, 5.3)], 15, axis=0
    )
    places = [(name, *point) for name, point in zip(USUAL, points.round(4), strict=True)]
    write("sites.csv", [("Customer", "Lat", "Lon"), ("Depot", 52, 5), *places])
    write("vans.csv", [("Name", "Capacity"), ("Ann", 45), ("Bob", 45)])
    amounts = iter(np.random.default_rng(1).integers(1, 4, 600))
    days = [
        (date(2026, 11, day), van, name, next(amounts))
        for day in range(1, 21)
        for name, van in USUAL.items()
    ]
    write("history.csv", [("Date", "Van", "Customer", "Qty"), *days])
    run("remember history.csv --sites sites.csv --vehicles vans.csv")
    orders("today.csv", 2)


@pytest.fixture
def corrected(firm, run):
    """W0 has gone from Ann to Bob."""
    run(f"solve today.csv {FLEET} --steady 5% --out plan.csv")
    move("plan.csv", "W0", "Bob")
    assert "Correction 1 stored: W0 goes with Bob (was Ann)." in run("remember plan.csv").out


@pytest.mark.parametrize("steady", ["", "--steady 5%"])
def test_one_edit_moves_one_customer(corrected, run, wait, steady):
    wait(24)
    orders("tomorrow.csv", 3)
    run(f"solve tomorrow.csv {FLEET} {steady} --out next.csv")
    assert vans("next.csv") == USUAL | {"W0": "Bob"}


@pytest.mark.parametrize("today_only", [False, True])
@pytest.mark.parametrize("name", ["today.csv", "{}.csv", "orders-{}.csv"])
@pytest.mark.parametrize("is_planned_on_the_eve", [False, True])
def test_a_late_order_and_the_next_day(firm, run, wait, name, today_only, is_planned_on_the_eve):
    first, second = (name.format(date(2026, 12, day)) for day in (2, 3))
    wait(9 if is_planned_on_the_eve else 22)
    orders(first, 2, list(USUAL)[:-1])
    run(f"solve {first} {FLEET} --steady 5% --out plan.csv")
    wait(13 * is_planned_on_the_eve)
    move("plan.csv", "W0", "Bob")
    shutil.move("plan.csv", "edited.csv")
    printed = run("remember edited.csv" + " --today-only" * today_only).out
    assert f"stored: W0 goes with Bob{', for one day only' * today_only} (was Ann)" in printed
    wait(1)
    orders(first, 2)
    run(f"solve {first} {FLEET} --steady 5% --out plan.csv")
    assert vans("plan.csv") == USUAL | {"W0": "Bob"}
    wait(23)
    orders(second, 3)
    run(f"solve {second} {FLEET} --steady 5% --out plan.csv")
    assert vans("plan.csv") == USUAL | ({} if today_only else {"W0": "Bob"})


def test_remembering_twice_and_moving_back(corrected, run, held):
    assert "withdrawn" not in run("remember plan.csv").out.replace("stored or withdrawn", "")
    assert held() == ["W0 goes with Bob"]
    move("plan.csv", "W0", "Ann")
    assert re.search(r"Correction \d+ withdrawn: W0 goes with Bob", run("remember plan.csv").out)
    assert held() == []


def test_a_correction_that_was_replaced_holds_again(corrected, run, wait, held):
    wait(24)
    orders("today.csv", 3)
    run(f"solve today.csv {FLEET} --out plan.csv")
    move("plan.csv", "W0", "Ann")
    printed = run("remember plan.csv").out
    assert "1 withdrawn: W0 goes with Bob" in printed and "2 stored: W0 goes with Ann" in printed
    move("plan.csv", "W0", "Bob")
    assert "Correction 1 holds again" in run("remember plan.csv").out
    assert held() == ["W0 goes with Bob"]


def test_a_plan_is_held_against_its_own_day(firm, run, held):
    """Tomorrow has the same customers, and is planned before today's plan comes back."""
    run(f"solve today.csv {FLEET} --steady 5% --out plan.csv")
    orders("tomorrow.csv", 3)
    run(f"solve tomorrow.csv {FLEET} --steady 5% --out next.csv")
    move("plan.csv", "W0", "Bob")
    assert "today.csv: 30 stops" in run("remember plan.csv").out
    assert held() == ["W0 goes with Bob"]


def test_listing_and_dropping(corrected, run, held, wait):
    stored = Path("wellworn.db").read_bytes()
    assert re.search(r"1 +2026-12-01 09:00 +W0 goes with Bob +Ann", run("memory corrections").out)
    assert re.search(r"Corrections: 1\..*W0 goes with Bob", run("memory").out, re.S)
    before = json.loads(run("memory --json").out)
    assert "would be dropped: W0" in run("memory forget --correction 1 --dry-run").out
    assert before["corrections"] == 1 and Path("wellworn.db").read_bytes() == stored
    assert "no correction 7" in run("memory forget --correction 7", expect=2).err
    assert "dropped: W0 goes with Bob" in run("memory forget --correction 1").out
    assert held() == [] and json.loads(run("memory --json").out)["cases"] == before["cases"]
    wait(24)
    orders("today.csv", 3)
    run(f"solve today.csv {FLEET} --steady 5% --out plan.csv")
    assert vans("plan.csv") == USUAL


def test_dropping_a_correction_spares_the_pages_steps(corrected, run, held, monkeypatch):
    erased = []
    monkeypatch.setattr("wellworn.cli.serve.forget_steps", erased.append)
    assert "by itself" in run("memory forget --correction 1 --stop W0", expect=2).err
    assert erased == [] and held() == ["W0 goes with Bob"]


def test_a_correction_that_cannot_be_kept_is_told(corrected, run, wait):
    wait(24)
    write("vans.csv", [("Name", "Capacity"), ("Ann", 45), ("Cy", 45)])
    why = "Bob is not there today"
    printed = run(f"solve today.csv {FLEET} --out plan.html --out plan.xlsx").out
    assert f"Correction 1 (W0 goes with Bob) was not kept: {why}" in printed
    assert f"W0 goes with Bob: {why}" in Path("plan.html").read_text("utf-8")
    summary = openpyxl.load_workbook("plan.xlsx").worksheets[0]
    assert any(f"W0 goes with Bob: {why}" in row for row in summary.values)
    [unkept] = json.loads(run(f"solve today.csv {FLEET} --json").out)["unkept"]
    assert (unkept["id"], unkept["subject"], unkept["reason"]) == (1, "W0", why)


@pytest.mark.parametrize("history", ["driven.csv", "days", "days/a.csv days/b.csv"])
def test_what_was_driven_corrects_nothing(firm, run, held, history):
    shutil.copy("today.csv", "2026-12-01.csv")
    run(f"solve 2026-12-01.csv {FLEET} --steady 5%")
    driven = [{"Van": (USUAL | {"W0": "Bob"})[own["Customer"]]} | own for own in read("today.csv")]
    driven.sort(key=lambda row: row["Van"])
    save("driven.csv", [{"Date": "2026-12-01"} | row for row in driven])
    for name in "ab":
        save(f"days/{name}.csv", driven)
    command = f"remember {history} --sites sites.csv --vehicles vans.csv"
    assert "a history makes none" in run(f"{command} --today-only", expect=2).err
    assert "makes no corrections" in run(command).out
    assert held() == []


def test_order_lines_move_with_their_customer(firm, run, wait):
    def lines(seed):
        orders("today.csv", seed, [*USUAL, "W0"])
        save("today.csv", [{"Order": f"{seed}-{n}"} | o for n, o in enumerate(read("today.csv"))])
        run(f"solve today.csv {FLEET} --steady 5% --out plan.csv")

    lines(2)
    move("plan.csv", "W0", "Bob")
    assert "stored: W0 goes with Bob (was Ann)" in run("remember plan.csv").out
    wait(24)
    lines(3)
    assert vans("plan.csv") == USUAL | {"W0": "Bob"}


def test_a_workbook_is_corrected_too(firm, run, held):
    run(f"solve today.csv {FLEET} --steady 5% --out plan.xlsx")
    run("remember plan.xlsx")
    assert held() == []
    book = openpyxl.load_workbook("plan.xlsx")
    titles, *rows = book["Plan"].rows
    name, van = ([cell.value for cell in titles].index(t) for t in ("name", "vehicle name"))
    next(row for row in rows if row[name].value == "W0")[van].value = "Bob"
    book.save("plan.xlsx")
    run("remember plan.xlsx")
    assert held() == ["W0 goes with Bob"]


def test_vehicles_with_no_names(firm, run, wait):
    options = "--sites sites.csv --vehicles 2 --capacity 45 --seconds 0.2 --memory other.db"
    run(f"solve today.csv {options} --out plan.csv")
    first = vans("plan.csv", "vehicle")
    move("plan.csv", "W0", first["E0"], "vehicle")
    assert "1 stored: W0 goes with" in run("remember plan.csv --memory other.db").out
    wait(24)
    orders("today.csv", 3)
    run(f"solve today.csv {options} --out plan.csv")
    assert vans("plan.csv", "vehicle") == first | {"W0": first["E0"]}


@pytest.mark.parametrize("today_only", [False, True])
@pytest.mark.parametrize("name", ["today.csv", "2026-12-0{}.csv"])
def test_a_stop_of_a_tour_keeps_its_place(run, wait, name, today_only):
    def planned(day, count):
        ring = [(f"s{n}", np.cos(n / 2), np.sin(n / 2)) for n in range(count)]
        write(name.format(day), [("name", "x", "y"), *ring])
        run(f"solve {name.format(day)} --start s0 --closed --out plan.csv")
        order = [row["name"] for row in read("plan.csv")]
        return order[order.index("s3") - 1]

    planned(1, 11)
    rows = {row["name"]: row for row in read("plan.csv")}
    move("plan.csv", "s3", f"{rows['s7']['position']}.5", "position")
    printed = run("remember plan.csv --start s0 --closed" + " --today-only" * today_only).out
    assert "1 stored: s3 comes after s7" in printed
    assert planned(1, 12) == "s7"
    wait(24)
    assert (planned(2, 10) == "s7") != today_only


@pytest.mark.parametrize("options", ["", "--with-family", "--with-family --today-only"])
def test_a_job_moves_alone_or_with_its_family(run, wait, options):
    def planned(numbers):
        jobs = [(f"J{n}", ("red", "blue")[n % 2], 20) for n in numbers]
        write("jobs.csv", [("Job", "Family", "Duration (min)"), *jobs])
        run(f"solve jobs.csv {SHOP} --objective changeovers --out plan.csv")
        return {row["job"] for row in read("plan.csv") if row["line"] == "South"}

    write("changeovers.csv", [("From", "red", "blue"), ("red", 0, 30), ("blue", 30, 0)])
    write("lines.csv", [("Line", "Current family"), ("North", "red"), ("South", "blue")])
    assert planned(range(8)) == {"J1", "J3", "J5", "J7"}
    move("plan.csv", "J0", "South", "line", "job")
    printed = run(f"remember plan.csv {options}").out
    assert ("All red jobs run on South" if options else "J0 runs on South") in printed
    assert planned(range(9)) & {"J0", "J2", "J8"} == ({"J0", "J2", "J8"} if options else {"J0"})
    wait(24)
    assert ("J10" in planned(range(10, 18))) == (options == "--with-family")


def test_only_jobs_have_families(corrected, run):
    assert "applies to schedules" in run("remember plan.csv --with-family", expect=2).err


@pytest.mark.parametrize("written", ["plan.csv", "plans/2026-12-01.csv"])
def test_a_plan_that_comes_back_with_its_options(firm, run, written):
    Path("plans").mkdir()
    run(f"solve today.csv {FLEET} --steady 5% --out {written}")
    move(written, "W0", "Bob")
    stored = "stored: W0 goes with Bob, for one day only"
    assert (
        stored in run(f"remember {written} --sites sites.csv --vehicles vans.csv --today-only").out
    )
    orders("today.csv", 2, list(USUAL)[:-1])
    run(f"solve today.csv {FLEET} --steady 5% --out late.csv")
    assert vans("late.csv")["W0"] == "Bob"


def test_choosing_an_earlier_trial_corrects_nothing(firm, run, held):
    """E0 has long gone with Ann, which only the steady plan keeps to."""
    days = [own | {"Van": "Ann"} if own["Customer"] == "E0" else own for own in read("history.csv")]
    save("history.csv", sorted(days, key=lambda own: (own["Date"], own["Van"])))
    Path("wellworn.db").unlink()
    run("remember history.csv --sites sites.csv --vehicles vans.csv")
    for name, steady in ("steady", "90%"), ("short", "1%"):
        run(f"solve today.csv {FLEET} --steady {steady} --out {name}.csv")
    assert (vans("steady.csv")["E0"], vans("short.csv")["E0"]) == ("Ann", "Bob")
    run("remember steady.csv")
    assert held() == []
    move("steady.csv", "W0", "Bob")
    run("remember steady.csv")
    assert held() == ["W0 goes with Bob"]


@pytest.mark.parametrize("out", ["plan.csv", "plan.xlsx"])
def test_regulars_keep_their_time_of_day(firm, run, out):
    def arrivals(path):
        return {own["name"]: minutes(own["arrival"]) for own in read(path) if own["name"] in USUAL}

    def minutes(time):
        return 60 * int(time[:2]) + int(time[3:])

    # With no time limit the effort is counted, so a busy machine finds the same plan.
    day = f"today.csv {TIMED} --service 10".replace(" --seconds 0.2", "")
    assert "needs --steady" in run(f"solve {day} --same-time 0:15", expect=2).err
    shutil.copy("today.csv", "2026-11-30.csv")
    run(f"solve {day.replace('today', '2026-11-30')} --steady 5% --out before.csv")
    run("remember before.csv")
    before = arrivals("before.csv")
    early = sorted(before, key=before.get)[:8]
    save("today.csv", [own for own in read("today.csv") if own["Customer"] not in early])
    day += " --steady 5% --same-time '15 min'"
    printed = json.loads(run(f"solve {day} --json --out times.csv --out {out} --out plan.html").out)
    times = arrivals("times.csv")
    assert printed["changes"]["times_kept"] == 1
    assert max(abs(times[name] - before[name]) for name in times) <= 15
    assert "100% of the regular customers keep their" in Path("plan.html").read_text("utf-8")

    printed = run(f"solve {day} --done {out} --now 9:00 --out rest.csv").out
    assert re.search(r"100% of the regular customers .* adds (no|(?!0\.0)[\d.]+) working", printed)
    done = {name: time for name, time in times.items() if time < 9 * 60}
    assert 0 < len(done) < len(times) and done.items() <= arrivals("rest.csv").items()
