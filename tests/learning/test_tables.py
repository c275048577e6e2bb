"""Telematics and proof-of-delivery exports, as they come."""

import csv
import random
from pathlib import Path

import pytest

import wellworn as ww
from wellworn.cli import main

PLACES = {"Depot": (52.0, 5.0), "Mill": (52.1, 5.0), "Inn": (52.1, 5.1), "Farm": (52.0, 5.1)}
SITES = "Customer,Lat,Lon\n" + "".join(f"{name},{a},{b}\n" for name, (a, b) in PLACES.items())
ROUND = (
    ("Depot", "", "08:00"),
    ("Mill", "08:15", "08:20"),
    ("Inn", "08:30", "09:15"),
    ("Farm", "09:30", "09:35"),
)
OPTIONS = {"sites": "sites.csv", "speed": 44, "service": 5}
FLAGS = "--sites sites.csv --speed 44 --service 5"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sites.csv").write_text(SITES)
    Path("today.csv").write_text("Customer\nMill\nInn\nFarm\n")


def export(header, line, shuffled=False):
    rows = []
    for day in range(13, 18):
        for name, *times in ROUND:
            arrived, left = (own and f"2025-03-{day} {own}" for own in times)
            lat, lon = (own + day * 2e-5 for own in PLACES[name])
            cells = {"name": name, "upper": name.upper(), "lat": lat, "lon": lon, "day": day}
            rows.append(line.format(*times, arrived=arrived, left=left, row=len(rows), **cells))
    if shuffled:
        random.Random(0).shuffle(rows)
    Path("stamps.csv").write_text("\n".join([header, *rows]))


def inn(memory):
    day = memory.with_times(ww.Fleet.read("today.csv", **OPTIONS))
    return day.instance.stops.service[[*day.names].index("Inn")]


EXPORTS = {
    "plain": ("Van,Customer,Arrived,Left", "A,{name},{arrived},{left}"),
    "dates apart": ("Date,Driver,Stop,Time in,Time out", "{day}.03.2025,A,{upper},{0},{1}"),
    "gps": (
        "route_id,latitude,longitude,arrival_time,departure_time",
        "A,{lat},{lon},{arrived},{left}",
    ),
    "order numbers": (
        "Order no,Lat,Lon,Actual arrival,Actual departure",
        "N{row},{lat},{lon},{arrived},{left}",
    ),
    "one stamp": ("Driver,Customer,Delivered at", "A,{name},{left}"),
    "one stamp twice": ("Driver,Customer,Arrived,Left", "A,{name},{left},{left}"),
}


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("kind", EXPORTS)
def test_each_kind_of_export_teaches_the_slow_inn(kind, shuffled):
    export(*EXPORTS[kind], shuffled)
    for _ in range(2):
        assert main(["remember", "stamps.csv", *FLAGS.split()]) == 0
    with ww.Memory("wellworn.db") as memory:
        assert inn(memory) == pytest.approx(45, rel=0.1)
        assert (memory.times().stamps, memory.times().days, memory.corrections()) == (20, 5, [])
        assert all(plan == [["Mill", "Inn", "Farm"]] for _, plan in memory.plans())


@pytest.mark.parametrize("kind", ["plain", "gps"])
def test_an_export_teaches_service_times_with_no_options(kind):
    export(*EXPORTS[kind])
    assert main(["remember", "stamps.csv"]) == 0
    with ww.Memory("wellworn.db") as memory:
        assert inn(memory) == pytest.approx(45, rel=0.1)


def test_a_date_that_lost_its_format_is_a_date():
    Path("stamps.csv").write_text("Date,Customer,Arrived,Left\n45729,Inn,8:30,9:15\n")
    assert [own.label for own in ww.Fleet.read_times("stamps.csv")] == ["2025-03-13"]


@pytest.mark.parametrize("hours", [-8, 5.75])
def test_days_that_are_handed_in_again_from_another_time_zone_count_once(hours):
    export(*EXPORTS["plain"])
    days = ww.Fleet.read_times("stamps.csv", **OPTIONS)
    with ww.Memory() as memory:
        memory.remember_times(days)
        memory.remember_times(own._replace(day=own.day + 3600 * hours) for own in days)
        assert (memory.times().stamps, memory.times().days) == (20, 5)


def test_one_stamp_needs_positions():
    export(*EXPORTS["one stamp"])
    with pytest.raises(ww.InputError, match="it matters where the stops are"):
        ww.Fleet.read_times("stamps.csv")


def test_utc_needs_the_users_zone():
    export("Van,Customer,Left", "A,{name},2025-03-{day}T{1}:00Z")
    with pytest.raises(ww.InputError, match="are in UTC"):
        ww.Fleet.read_times("stamps.csv", **OPTIONS)
    days = ww.Fleet.read_times("stamps.csv", time_zone="Europe/Amsterdam", **OPTIONS)
    assert days[0].stamps.left[0] == 9 * 60


def test_unknown_stops_failures_and_breaks_teach_no_service():
    Path("stamps.csv").write_text(
        "Van,Customer,Status,Arrived,Left\n"
        "A,Mill,failed,8:15,8:16\nA,Garage,done,8:20,8:50\nA,Inn,done,9:00,9:40\n"
        "A,,break,9:05,9:35\nA,Farm,done,9:55,10:00\nA,Mill,done,10:20,10:25\n"
    )
    [day] = ww.Fleet.read_times("stamps.csv", **OPTIONS)
    stamps = day.stamps
    assert stamps.site.tolist() == ["mill", "inn", "farm", "mill"]
    assert (stamps.stay > 0).tolist() == [False, True, True, True]
    assert (stamps.way > 0).tolist() == [False, False, True, True]
    assert stamps.rest_in_stay.tolist() == [0, 30, 0, 0]


def test_our_own_plan_teaches_only_the_actual_times_that_were_added_to_it(capsys):
    assert (
        main(["solve", "today.csv", *FLAGS.split(), "--depot", "Depot", "--out", "plan.csv"]) == 0
    )
    assert main(["remember", "plan.csv"]) == 0
    assert "Time stamps" not in capsys.readouterr().out
    header, *rows = Path("plan.csv").read_text("utf-8-sig").splitlines()
    times = [",8:00", "8:15,8:20", "8:30,9:15", "9:30,9:35", "9:50,"]
    rows = [f"{row},{own}" for row, own in zip(rows, times, strict=True)]
    Path("plan.csv").write_text("\n".join([f"{header},Actual arrival,Actual departure", *rows]))
    assert main(["remember", "plan.csv"]) == 0
    assert "Time stamps remembered: 5." in capsys.readouterr().out


def test_a_plan_with_learned_times_goes_on_and_comes_back(capsys):
    export(*EXPORTS["plain"])
    solve = ["solve", "today.csv", *FLAGS.split(), "--hours", "8:00-17:00"]
    assert main(["remember", "stamps.csv", *FLAGS.split()]) == 0
    assert main([*solve, "--out", "plan.xlsx"]) == 0
    assert "the service at Inn: 45 min, not 5 (5 visits)" in capsys.readouterr().out
    assert main([*solve, "--done", "plan.xlsx", "--now", "9:00", "--out", "rest.csv"]) == 0
    assert "09:35" in Path("rest.csv").read_text("utf-8")
    assert main(["remember", "rest.csv"]) == 0
    assert main([*solve, "--no-learn-times"]) == 0
    assert "45 min" not in capsys.readouterr().out
    assert main(["memory", "forget", "--stop", "Inn"]) == 0
    assert "Time stamps forgotten: 5." in capsys.readouterr().out


def test_days_that_nothing_tells_apart_are_refused():
    rows = (f"A,{name},8:{n:02},9:{n:02}" for n, name in enumerate(["Mill", "Inn", "Farm"] * 5))
    Path("stamps.csv").write_text("\n".join(["Van,Customer,Arrived,Left", *rows]))
    with pytest.raises(ww.InputError, match="add or name a column of dates"):
        ww.Fleet.read_times("stamps.csv", **OPTIONS)


@pytest.mark.parametrize("service", [1, 5, 90])
def test_planning_again_and_again_moves_no_learned_time(service):
    def arrivals(path):
        with Path(path).open(encoding="utf-8-sig") as file:
            return [row["arrival"] for row in csv.DictReader(file)]

    export(*EXPORTS["plain"])
    flags = [*FLAGS.split()[:-1], str(service)]
    solve = ["solve", "today.csv", *flags, "--hours", "8:00-17:00", "--steady", "50%"]
    assert main(["remember", "stamps.csv", *flags]) == 0
    assert main([*solve, "--out", "0.csv"]) == 0
    for step, now in enumerate(["8:10", "8:17", "8:35", "9:00", "9:20", "9:32"]):
        assert (
            main([*solve, "--done", f"{step}.csv", "--now", now, "--out", f"{step + 1}.csv"]) == 0
        )
        assert arrivals(f"{step + 1}.csv") == arrivals("0.csv")
