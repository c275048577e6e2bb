import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

import wellworn as ww
from wellworn.cli import main
from wellworn.memory import jsonlines, key_retrieval

WORLD = np.random.default_rng(0).uniform(0, 100, (120, 2))
NAMES = np.array([f"stop-{i}-" for i in range(120)])
PLANE = np.hypot(*(WORLD[:, None] - WORLD).T)
SKEW = np.random.default_rng(1).uniform(0, 9, PLANE.shape)


def rows(seed, size=60):
    return np.random.default_rng(seed).choice(120, size, replace=False)


def day(seed, matrix=None, **options):
    chosen = rows(seed)
    if matrix is None:
        return ww.Tour(xy=WORLD[chosen], names=NAMES[chosen], **options)
    return ww.Tour(matrix[np.ix_(chosen, chosen)], names=NAMES[chosen], **options)


def every_family():
    knapsack = [3, 4, 5], [[2, 3, 4]], None, 7
    return [
        day(0, start=NAMES[rows(0)[3]]),
        day(1, PLANE, prefix=NAMES[rows(1)[:2]], end=NAMES[rows(1)[5]]),
        ww.Tour(latlon=WORLD[:12] / 2, closed=False),
        ww.Milp(*knapsack, integer=True, maximize=True, offset=2, names=list("zyx")),
        ww.Milp(*knapsack, integer=True, maximize=True),
        ww.Configuration([[1, 3], [2, 1]], [2, 5], [7, 4], components=["a b", "c"], limits=9),
        ww.Fleet(xy=WORLD[:8], depot=2, demand=[1] * 8, capacity=3, windows=[(0, 900)] * 8),
        ww.Fleet(PLANE[:6, :6], vehicles=2, closed=False),
    ]


def content(problem):
    described = problem.describe()
    return list(described.keys), {name: a.tobytes() for name, a in described.arrays.items()}


def hand_in(memory, tours):
    for tour in tours:
        memory.remember(tour, tour.names)


def test_every_family_comes_back_from_an_export(tmp_path):
    memory, other = ww.Memory(), ww.Memory()
    for problem in every_family():
        memory.solve(problem)
    assert memory.export(tmp_path / "a.jsonl.gz") == other.load(tmp_path / "a.jsonl.gz") == 8
    assert list(map(content, other.problems())) == list(map(content, every_family()))
    other.export(tmp_path / "b.jsonl")
    assert gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()) == (
        (tmp_path / "b.jsonl").read_bytes()
    )
    other.load(tmp_path / "b.jsonl")
    assert len(other) == 8


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("imports", [1, 2])
def test_an_import_keeps_the_order_in_which_plans_were_handed_out_and_in(
    tmp_path, version, imports
):
    def handovers(memory):
        cases = [case for case, _ in memory.solve(days[0], remember=False).helped]
        uses = sorted((use.serial, case.label, use.given) for case in cases for use in case.uses)
        assert len({serial for serial, *_ in uses}) == len(uses)
        return [use[1:] for use in uses]

    memory, other, file = ww.Memory(), ww.Memory(), tmp_path / "a.jsonl"
    days = [ww.Tour(xy=WORLD[: 30 + n], names=NAMES[: 30 + n], label=str(n)) for n in range(3)]
    steps = [("0", False), ("0", True), ("1", False), ("2", False), ("1", True), ("2", True)]
    for label, given in steps:
        tour = days[int(label)]
        memory.remember(tour, tour.names) if given else memory.solve(tour)
    memory.export(file)
    header, *entries = map(json.loads, file.read_text().splitlines())
    if version == 2:
        entries = [{key: entry[key] for key in entry if key != "id"} for entry in entries]
    file.write_text("\n".join(map(json.dumps, [{**header, "version": version}, *entries])))
    for _ in range(imports):
        other.load(file)
    assert handovers(other) == handovers(memory) == steps


def test_long_arrays_are_exported_on_short_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonlines, "BYTES_A_LINE", 200)
    memory, other, file = ww.Memory(), ww.Memory(), tmp_path / "a.jsonl"
    problems = [*every_family(), day(2, np.where(SKEW > 8.9, np.inf, PLANE))]
    costs = [memory.solve(problem).cost for problem in problems]
    assert memory.export(file) == other.load(file) == len(problems)
    assert list(map(content, other.problems())) == list(map(content, problems))
    assert [other.solve(problem).cost for problem in problems] == pytest.approx(costs)
    lines = file.read_text().splitlines()
    assert max(map(len, lines)) < 3000

    first = next(number for number, line in enumerate(lines) if line.startswith("["))
    for spoiled in lines[: first + 1], lines[:first] + lines[first + 1 :]:
        file.write_text("\n".join(spoiled))
        with pytest.raises(ww.InputError, match=r"line \d+: an array"):
            ww.Memory().load(file)


def test_imported_cases_are_checked_by_their_family_before_a_search_sees_them(tmp_path):
    memory, other, file = ww.Memory(), ww.Memory(), tmp_path / "a.jsonl"
    hand_in(memory, map(day, range(2)))
    memory.export(file)
    header, first, second, *rest = map(json.loads, file.read_text().splitlines())
    first["solution"], second["series"] = {"type": "<i4", "shape": [1], "values": [0]}, 2
    file.write_text("\n".join(map(json.dumps, [header, first, second, *rest])))
    other.load(file)
    with pytest.warns(UserWarning, match="case 1 is damaged"):
        other.solve(day(5))


@pytest.mark.parametrize("name", ["format-1.db", "format-1.jsonl"])
def test_the_files_of_the_first_release_stay_readable(path, name):
    fixture = Path(__file__).with_name(name)
    if fixture.suffix == ".db":
        shutil.copy(fixture, path)
    with ww.Memory(path) as memory:
        if fixture.suffix == ".jsonl":
            memory.load(fixture)
        problems = list(memory.problems())
        assert [type(p).__name__[0] for p in problems] == list("TTTMMCFF")
        assert [memory.solve(problem).cost for problem in problems][3:6] == [12, 10, 12]
        assert len(memory) == 8


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines[:-1],
        lambda lines: lines[1:],
        lambda lines: lines + lines,
        lambda lines: [*lines[:2], "[1, 2]", *lines[2:]],
        lambda lines: [line.replace('"<f8"', '"O"') for line in lines],
        lambda lines: [line.replace("[60,2]", "[1000000000,2]") for line in lines],
    ],
)
def test_a_bad_export_imports_nothing(tmp_path, spoil):
    memory, other, file = ww.Memory(), ww.Memory(), tmp_path / "a.jsonl"
    hand_in(memory, map(day, range(3)))
    memory.export(file)
    file.write_text("\n".join(spoil(file.read_text().splitlines())))
    with pytest.raises(ww.InputError, match=r"a\.jsonl, line"):
        other.load(file)
    assert len(other) == 0


@pytest.mark.parametrize(
    "matrix",
    [PLANE, PLANE + SKEW, PLANE.round(), (PLANE + SKEW).round(2), np.where(SKEW > 8, np.inf, -0.0)],
    ids=["symmetric", "skewed", "whole", "cents", "forbidden"],
)
def test_slices_of_a_matrix_are_stored_once_and_exactly(path, matrix):
    tours = [day(seed, matrix + (seed == 30)) for seed in range(60)]
    for part in tours[:20], tours[20:]:
        with ww.Memory(path) as memory:
            for tour in part:
                memory.solve(tour, seconds=0.002)
    with ww.Memory(path) as memory:
        stored = list(map(content, memory.problems()))
        assert len(stored) > 50 and all(one in map(content, tours) for one in stored)
        assert path.stat().st_size < 60 * 60**2 * 8 / 3


@pytest.mark.parametrize("matrix", [None, PLANE.astype("f4").astype(float) + 1e-9])
def test_a_forgotten_stop_leaves_the_file(path, matrix):
    tours = [day(seed, matrix) for seed in range(40)]
    kept = [tour for tour in tours if NAMES[7] not in tour.names]
    secrets = [NAMES[7].encode()]
    secrets.append(WORLD[7].tobytes() if matrix is None else matrix[7, 8].tobytes()[:6])

    def found():
        data = b"".join(file.read_bytes() for file in path.parent.iterdir())
        return [secret in data for secret in secrets]

    with ww.Memory(path) as memory, ww.Memory(path) as onlooker:
        hand_in(memory, tours)
        onlooker.solve(tours[0], remember=False)
        assert memory.forget(stop=NAMES[7], dry_run=True) == 40 - len(kept) > 0
        assert found() == [True, True]
        assert memory.forget(stop=NAMES[7]) == 40 - len(kept)
        assert found() == [False, False]
        hand_in(onlooker, [again := next(tour for tour in tours if tour not in kept)])
        assert list(map(content, memory.problems())) == list(map(content, [*kept, again]))


@pytest.mark.parametrize("stored", ["Café Nord", "Cafe\u0301\u00a0Nord "])
@pytest.mark.parametrize("asked", ["Café\u00a0Nord", "Cafe\u0301 Nord", " Café Nord "])
def test_a_name_is_forgotten_however_it_is_spelt(path, stored, asked):
    tour = ww.Tour(xy=WORLD[:3], names=["depot", stored, "b"], start=asked)
    with ww.Memory(path) as memory:
        assert memory.solve(tour).solution[0] == stored
        assert memory.forget(stop=asked) == 1
    assert b"Nord" not in path.read_bytes()


@pytest.mark.parametrize("size", [2, 13])
@pytest.mark.parametrize("name", ["part 1", "power"])
def test_a_configuration_comes_back_as_itself_and_is_forgotten_by_its_names(path, size, name):
    parts, offers = [f"part {i}" for i in range(size)], np.arange(2.0 * size).reshape(2, -1) * 3
    order = ww.Configuration(offers, 1, [7, 90], components=parts, resources=["space", "power"])
    with ww.Memory(path) as memory:
        cost = memory.solve(order).cost
        [back] = memory.problems()
        assert isinstance(back, ww.Configuration) and ww.solve(back).cost == cost
        assert back.catalogue.keys == order.catalogue.keys
        assert memory.forget(stop="1") == 0
        assert memory.forget(stop=name) == 1
    assert name.encode() not in path.read_bytes()
    assert name.encode("utf-32-le") not in path.read_bytes()


@pytest.mark.parametrize("count", [1, 200])
def test_a_name_in_an_array_of_text_is_forgotten(probe, path, count):
    class Staffed(probe):
        def describe(self):
            drivers = np.array([f"driver {self.number}"] * count)
            return replace(super().describe(), arrays={"drivers": drivers})

    with ww.Memory(path) as memory:
        memory.solve(Staffed(1))
        memory.solve(Staffed(2))
        assert memory.forget(stop="driver 1") == 1
    found = [f"driver {n}".encode("utf-32-le") in path.read_bytes() for n in (1, 2)]
    assert found == [False, True]


def test_forgetting_again_removes_what_a_failed_try_left(path):
    with ww.Memory(path) as memory:
        hand_in(memory, [day(0)])
        with closing(sqlite3.connect(path)) as other:
            other.executescript(
                "PRAGMA secure_delete = OFF; CREATE TABLE rest AS SELECT 'left behind'; "
                "DROP TABLE rest"
            )
        assert b"left behind" in path.read_bytes()
        assert memory.forget(stop="left behind") == 0
        assert b"left behind" not in path.read_bytes()


def test_an_export_with_sorted_keys_holds_the_same_problems(probe, tmp_path, monkeypatch):
    class Unsorted(probe):
        def describe(self):
            return replace(super().describe(), arrays={"z": np.ones(99), "a": np.zeros(99)})

    monkeypatch.setattr(jsonlines, "BYTES_A_LINE", 200)
    memory, file = ww.Memory(), tmp_path / "a.jsonl"
    for problem in (problems := [*every_family(), Unsorted()]):
        memory.solve(problem)
    memory.export(file)
    lines = file.read_text().splitlines()
    file.write_text("\n".join(json.dumps(json.loads(line), sort_keys=True) for line in lines))
    assert memory.load(file) == len(memory) == len(problems)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_export_leaves_nothing(path):
    with ww.Memory(path) as memory:
        hand_in(memory, [day(0)])
    script = """
import json, os, sys, wellworn as ww
memory = ww.Memory(sys.argv[1])
json.JSONEncoder = lambda **_: os._exit(9)
memory.export(sys.argv[1] + ".jsonl")"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert list(path.parent.iterdir()) == [path]


def test_forgetting_a_series_clears_what_it_taught_and_no_other(probe):
    memory = ww.Memory()
    for number in range(12, 0, -1):
        for keys in "abc", "xyz":
            memory.solve(probe(number, keys, changes={"model_state": {"x": np.ones(1)}}))
    memory.solve(probe(1, "abcd"))
    assert memory.forget(stop="d") == 1
    touched, other = (probe(50, keys).recalled(memory, confidence=0.9) for keys in ("abc", "xyz"))
    assert (touched.model_state, touched.radius, len(touched.cases)) == ({}, None, 4)
    assert other.model_state and other.radius
    assert memory.forget(series=other.series) == 12
    assert [series.cases for series in memory.series()] == [12]
    with pytest.raises(ww.InputError):
        memory.forget()


def test_history_is_as_old_as_its_date():
    memory = ww.Memory()
    labels = ["2020-03-01", "25/03/2021 north", str(date.today()), "route 7"]
    hand_in(memory, [day(seed, label=label) for seed, label in enumerate(labels)])
    assert memory.forget(before=date(2021, 3, 25)) == 1
    assert memory.forget(older_than=timedelta(30)) == 1
    assert [tour.label for tour in memory.problems()] == labels[2:]
    assert [tour.label for tour in memory.problems(latest_first=True)] == labels[2:][::-1]


def test_an_old_case_is_found_after_it_has_left_the_working_set(probe, path, monkeypatch):
    monkeypatch.setattr(key_retrieval, "MAX_CASES", 64)
    rng = np.random.default_rng(0)
    rosters = [list(map(str, rng.choice(600, 40, replace=False))) for _ in range(400)]
    with ww.Memory(path) as memory, ww.Memory(path) as onlooker:
        for number, keys in enumerate(rosters):
            memory.solve(probe(keys=keys, answer=number))
            if number == 50:
                probe().recalled(onlooker)
        memory.solve(probe(keys=rosters[3], answer=-3))
        memory.forget(stop=next(k for k in rosters[9] if all(k not in r for r in rosters[:9])))
        for viewer in memory, onlooker, ww.Memory(path):
            for number in range(9):
                recalled = probe(keys=[*rosters[number][:30], "new"]).recalled(viewer)
                assert (abs(recalled.cases[0].cost), recalled.overlaps[0]) == (number, 30 / 41)
            assert probe(keys=rosters[3]).recalled(viewer).same.cost == -3
            assert probe(keys=rosters[9]).recalled(viewer).same is None


def test_refine_improves_and_audits_but_keeps_habits_and_dates(tmp_path, counted_clock):
    def cases():
        memory.export(tmp_path / "a.jsonl")
        entries = map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines())
        return [entry for entry in entries if "solution" in entry]

    memory = ww.Memory()
    hand_in(memory, map(day, range(3)))
    memory.remember(ww.Configuration([[1]], [1], [3], feasible=lambda parts: True), {0: 5})
    before, report, after = cases(), memory.refine(seconds=2), cases()
    assert report.improved >= 3 and report.audits >= 1 and report.skipped == 1
    for old, new in zip(before[:3], after, strict=False):
        assert new["cost"] < old["cost"] / 2
        assert all(new[name] == old[name] for name in ("habit", "habit_given", "created"))
    assert memory.series()[0].audits == report.audits


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", [0, 1, 3, 5, 6])
def test_wrong_arrays_under_a_right_checksum_give_a_right_answer(tmp_path, family):
    memory, file, problem = ww.Memory(), tmp_path / "a.jsonl", every_family()[family]
    cost = memory.solve(problem).cost
    memory.export(file)
    header, case, series, end = map(json.loads, file.read_text().splitlines())
    size = len(case["solution"]["values"])
    wrong = [
        ("<i4", [size], [2**31 - 1] * size),
        ("<i4", [size], [-5] * size),
        ("<i4", [0], []),
        ("<f8", [size], ["nan"] * size),
        ("<U1", [size], ["x"] * size),
        ("<i8", [], [1]),
    ]
    for array in (dict(zip(("type", "shape", "values"), one, strict=True)) for one in wrong):
        for entries in [
            ({**case, "solution": array, "habit": array}, series),
            ({**case, "features": dict.fromkeys(case["features"], array)}, series),
            (case, {**series, "lessons": dict.fromkeys(series["lessons"], array)}),
        ]:
            file.write_text("\n".join(map(json.dumps, [header, *entries, end])))
            other = ww.Memory()
            other.load(file)
            assert other.solve(problem).cost == pytest.approx(cost, rel=0.02)


def test_the_commands(tmp_path, monkeypatch, capsys):
    def run(*words, code=0):
        assert main(words) == code
        return "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    assert "no memory" in run("memory", code=2)
    run("example", "--save", ".")
    sites = "--sites", "customers.csv"
    replay = "replay", "history.csv", *sites, "--last", "3"
    assert "shorter than driven" in run(*replay)
    assert "speed-up" in run(*replay, "--against", "cold", "--out", "a.svg")
    assert not Path("wellworn.db").exists() and Path("a.svg").exists()
    run("remember", "history.csv", *sites)
    before = Path("wellworn.db").read_bytes()
    assert (
        len(json.loads(run("replay", "--last", "2", "--against", "cold", "--json"))["steps"]) == 2
    )
    assert "is an input" in run("memory", "export", "wellworn.db", code=2)
    assert "is an input" in run("memory", "export", "wellworn.db-wal", code=2)
    assert Path("wellworn.db").read_bytes() == before
    assert "Solutions improved" in run("refine", "--seconds", "0.1")
    assert "20 cases in 1 series" in run("memory")
    run("memory", "export", "a.jsonl")
    assert "imported: 20" in run("memory", "import", "a.jsonl", "--memory", "b.db")
    assert "left: 0" in run("memory", "--memory", "b.db", "forget", "--series", "1")
    assert json.loads(run("memory", "show", "--json"))["cases"] == 20
