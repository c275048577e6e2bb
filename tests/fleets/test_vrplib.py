"""The variants of VRPLIB, Li and Lim's files, and their solutions."""

import csv
import gzip
import json
import re
from pathlib import Path

import pytest
from vrplib import read_solution

import wellworn as ww
from wellworn.cli import main

HEAD = """NAME: x\nDIMENSION: 5\nEDGE_WEIGHT_TYPE: EUC_2D\n{}
NODE_COORD_SECTION\n1 0 0\n2 0 10\n3 0 20\n4 0 30\n5 0 40\n{}\nEOF\n"""
DEMANDS = "DEMAND_SECTION\n1 0\n2 5\n3 5\n4 5\n5 5\n"
PAIRS = """PICKUP_AND_DELIVERY_SECTION\n1 0 0 999 0 0 0\n2 -5 0 999 1 5 0\n3 5 0 999 1 0 4
4 -5 0 999 1 3 0\n5 5 0 999 1 0 2"""
VARIANTS = {
    "mixed": (
        "TYPE: HFVRP\nVEHICLES: 3",
        f"{DEMANDS}CAPACITY_SECTION\n1 5\n2 20\n3 15\nVEHICLES_FIXED_COST_SECTION\n1 1\n2 90\n3 2\n"
        "VEHICLES_UNIT_DISTANCE_COST_SECTION\n1 2\n2 1\n3 1",
        123,
    ),
    "depots": (
        "TYPE: MDVRPTW\nVEHICLES: 2",
        "VEHICLES_DEPOT_SECTION\n1 1\n2 2\nDEPOT_SECTION\n1\n2",
        60,
    ),
    "allowed": (
        "TYPE: SDVRPTW\nVEHICLES: 2",
        "VEHICLES_ALLOWED_CLIENTS_SECTION\n1 2 3 4\n2 2 4 5",
        120,
    ),
    "prizes": ("TYPE: PCVRPTW\nVEHICLES: 1", "PRIZE_SECTION\n1 0\n2 1\n3 0\n4 25\n5 3", 63),
    "reloads": (
        "TYPE: MTVRPTWR\nVEHICLES: 1\nCAPACITY: 10",
        f"{DEMANDS}RELEASE_TIME_SECTION\n1 0\n2 0\n3 100\n4 100\n5 0\n"
        "TIME_WINDOW_SECTION\n1 0 999\n2 0 50\n3 0 999\n4 0 999\n5 0 50\n"
        "VEHICLES_RELOAD_DEPOT_SECTION\n1 1",
        140,
    ),
    "durations": (
        "VEHICLES: 2\nSERVICE_TIME: 5",
        "VEHICLES_MAX_DURATION_SECTION\n1 50\n2 90",
        120,
    ),
    "backhauls": (
        "TYPE: VRPSPD\nCAPACITY: 20",
        f"{DEMANDS}BACKHAUL_SECTION\n1 0\n2 20\n3 5\n4 0\n5 0",
        100,
    ),
    "pairs": ("TYPE: PDPTW\nVEHICLES: 2\nCAPACITY: 5", PAIRS, 80),
}
LI_LIM = """2\t10\t1\r\n0\t0\t0\t0\t0\t99\t0\t0\t0\r
1\t1\t1\t-4\t0\t99\t1\t2\t0\r\n2\t2\t2\t4\t0\t99\t1\t0\t1\r\n"""
PUBLISHED = {"cvrp": "nearest", "vrptw": "dimacs", "pcvrptw": "dimacs", "mtvrptwr": "dimacs"}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(fields, sections):
    Path("a.vrp").write_text(HEAD.format(fields, sections))
    return "a.vrp"


def routes(path, fleet):
    return [[fleet.names[row] for row in route] for route in read_solution(path)["routes"]]


def pyvrp_cost(instance, solution, rounding="round"):
    pyvrp = pytest.importorskip("pyvrp")
    plan = pyvrp.read_solution(solution, pyvrp.read(instance, rounding))
    assert plan.is_feasible()
    return pyvrp.CostEvaluator([0], 0, 0).cost(plan)


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_has_its_optimum(variant, capsys):
    *text, cost = VARIANTS[variant]
    assert main(["solve", saved(*text), "--json", "--out", "a.sol"]) == 0
    assert json.loads(capsys.readouterr().out)["cost"] == cost
    fleet = ww.Fleet.read("a.vrp")
    assert fleet.evaluate(routes("a.sol", fleet)) == cost


@pytest.mark.parametrize("variant", VARIANTS)
def test_pyvrp_reads_our_solution(variant):
    *text, cost = VARIANTS[variant]
    ww.solve(ww.Fleet.read(saved(*text))).write("a.sol")
    assert pyvrp_cost("a.vrp", "a.sol") == cost


@pytest.mark.parametrize(
    ("rounding", "cost"), [(None, 32**0.5), ("none", 32**0.5), ("dimacs", 5.6), ("nearest", 5)]
)
def test_li_and_lim_are_exact_unless_rounded(rounding, cost, capsys):
    Path("a.txt").write_text(LI_LIM)
    assert main(["solve", "a.txt", "--json", *(["--rounding", rounding] if rounding else [])]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["solution"], printed["cost"]) == ([["2", "1"]], pytest.approx(cost))


@pytest.mark.parametrize(
    ("fields", "sections", "options", "message"),
    [
        ("TYPE: VRPB", "", {}, "TYPE is VRPB"),
        ("TYPE: VRPSPD", PAIRS, {}, "PICKUP_AND_DELIVERY_SECTION is not supported"),
        ("VEHICLES_MAX_RELOADS: 1", "", {}, "VEHICLES_MAX_RELOADS is not supported"),
        ("", "MUTUALLY_EXCLUSIVE_GROUP_SECTION\n1 2 3", {}, "GROUP_SECTION is not supported"),
        ("", "DEPOT_SECTION\n1\n2", {}, "no vehicle starts at the depot 2"),
        ("", PAIRS.replace("1 0 4", "1 0 2"), {}, "must name each other"),
        ("VEHICLES: 2", "CAPACITY_SECTION\n1 5", {}, "a line for each of 2 vehicles"),
        ("VEHICLES: 1", "VEHICLES_RELOAD_DEPOT_SECTION\n1 1 2", {}, "only one value"),
        ("VEHICLES: 1", "VEHICLES_ALLOWED_CLIENTS_SECTION\n1 9", {}, "no stop named '9'"),
        (*VARIANTS["mixed"][:2], {"vehicles": 9}, "vehicles= does not apply"),
        ("", "", {"rounding": "up"}, "rounding must be one of"),
    ],
)
def test_a_refusal_names_its_cause(fields, sections, options, message):
    with pytest.raises(ww.InputError, match=message):
        ww.Fleet.read(saved(fields, sections), **options)


def test_a_table_takes_no_rounding():
    with pytest.raises(ww.InputError, match="rounding="):
        ww.Fleet.read({"id": [*"ab"], "x": [0, 1], "y": [0, 1]}, rounding="none")


def test_published_solutions_have_their_published_costs(data):
    """Those of exact distances were published with each leg, or their sum, rounded."""
    paths = sorted(data.glob("fleets/*/*.sol"))
    assert paths
    for path in paths:
        rounding = PUBLISHED.get(path.parent.name, "none")
        fleet = ww.Fleet.read(path.with_suffix(".vrp.gz"), rounding=rounding)
        cost = fleet.evaluate(routes(path, fleet))
        published = float(re.search(r"Cost:? *([\d.]+)", path.read_text())[1])
        deviation = min(abs(published * scale / cost - 1) for scale in (1, 0.1, 100, 0.001))
        assert deviation < (5e-6 if rounding == "none" else 1e-12), path.name


@pytest.mark.parametrize(
    "name",
    [
        *("cvrp/X-n101-k25", "hfvrp/X139-HD", "mdvrptw/PR11A", "mtvrptwr/R201R0.5"),
        *("pcvrptw/C1_10_1", "sdvrptw/PR04", "vrptw/R2_10_5"),
    ],
)
def test_pyvrp_reads_our_solutions_of_published_instances(name, data):
    rounding = PUBLISHED.get(name.split("/")[0], "none")
    Path("a.vrp").write_bytes(gzip.decompress((data / f"fleets/{name}.vrp.gz").read_bytes()))
    result = ww.solve(ww.Fleet.read("a.vrp", rounding=rounding))
    result.write("a.sol")
    theirs, scale = {"nearest": ("round", 1), "dimacs": ("dimacs", 10)}.get(
        rounding, ("exact", 1000)
    )
    assert pyvrp_cost("a.vrp", "a.sol", theirs) / scale == pytest.approx(result.cost, rel=1e-5)


def test_li_and_lims_best_known_cost_is_reached(data):
    with (data / "fleets/pdptw/best.csv").open() as file:
        best = {row["file"]: float(row["cost"]) for row in csv.DictReader(file)}
    fleets = {name: ww.Fleet.read(data / "fleets/pdptw" / name) for name in best}
    assert ww.solve(fleets["lc101.txt"]).cost == pytest.approx(best["lc101.txt"], abs=0.005)
