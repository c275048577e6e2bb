import csv
import gzip

import numpy as np
import pytest

from wellworn import InputError, Tour
from wellworn.tours.history import read_plan

MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
POINTS = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: {}\nNODE_COORD_SECTION\n1 {}\n2 {}\nEOF\n"
SOUND = POINTS.format("EUC_2D", "0 0", "3 4")


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "0123104524063560"),
        ("UPPER_ROW", "123456"),
        ("LOWER_COL", "123456"),
        ("LOWER_ROW", "124356"),
        ("UPPER_COL", "124356"),
        ("UPPER_DIAG_ROW", "0123045060"),
        ("LOWER_DIAG_COL", "0123045060"),
        ("LOWER_DIAG_ROW", "0102403560"),
        ("UPPER_DIAG_COL", "0102403560"),
    ],
)
def test_every_format_is_a_stream_of_numbers(save, layout, numbers):
    head = f"DIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : {layout}\n"
    body = f"EDGE_WEIGHT_SECTION\n{' '.join(numbers[:5])}\r\n{' '.join(numbers[5:])}"
    sites = Tour.read(save(head + body, "a.tsp")).sites
    assert (sites.names, sites.matrix.tolist()) == (["1", "2", "3", "4"], MATRIX)


@pytest.mark.parametrize(
    ("kind", "a", "b", "cost"),
    [
        ("EUC_2D", "0 0", "1.5 2", 3),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("MAN_2D", "0 0", "1.2 -2", 3),
        ("MAN_3D", "0 0 0", "1 2 3", 6),
        ("MAX_2D", "0 0", "1 -2.6", 3),
        ("MAX_3D", "0 0 0", "1 2 3", 3),
        ("ATT", "0 0", "30 40", 16),
        ("GEO", "16.47 96.10", "16.47 94.44", 153),  # The first leg of burma14.
        ("XRAY1", "350 0 0", "10 15 3", 2000),
        ("XRAY2", "350 0 0", "10 15 3", 1600),
    ],
)
def test_every_edge_weight_type(save, kind, a, b, cost):
    assert Tour.read(save(POINTS.format(kind, a, b), "a.tsp"), closed=False).evaluate("12") == cost


def test_gzip(tmp_path):
    (tmp_path / "a.tsp.gz").write_bytes(gzip.compress(SOUND.encode()))
    assert Tour.read(tmp_path / "a.tsp.gz").evaluate("12") == 10


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 4", "3 four", "line 5: .*'four'"),
        ("2 3 4\n", "", "line 3: NODE_COORD_SECTION holds 3 numbers"),
        ("2 3 4", "1 3 4", "2 stops are named '1'"),
        (": 2", ": 1000000000", "more than the limit"),
        (": 2", ": many", "DIMENSION must be"),
        ("EUC_2D", "SPECIAL", "no published distance"),
        ("DIM", "TYPE: SOP\nDIM", "TYPE is SOP"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "fixed edges"),
    ],
)
def test_faults_are_named(save, old, new, message):
    with pytest.raises(InputError, match=rf"a\.tsp.*{message}"):
        Tour.read(save(SOUND.replace(old, new), "a.tsp"))


def test_published_tours_have_their_published_lengths(data):
    with (data / "tsplib" / "optima.csv").open() as file:
        optima = {row["file"]: float(row["optimum"]) for row in csv.DictReader(file)}
    plans = list((data / "tsplib").glob("*.opt.tour"))
    assert plans
    for plan in plans:
        name = plan.name.replace(".opt.tour", ".tsp")
        tour = Tour.read(plan.with_name(name))
        assert tour.evaluate(read_plan(plan, tour)) == optima[name]


def test_road_durations_and_steel_changeovers(data):
    roads = Tour.read(next((data / "ortec").glob("*n200*.gz"))).sites
    assert roads.points.shape == (201, 2)
    assert (roads.matrix != roads.matrix.T).any()
    for path in (data / "steel").glob("cgl_*.txt"):
        expected = np.loadtxt(path, delimiter=";")
        expected[expected == -1] = np.inf
        np.fill_diagonal(expected, 0)
        assert (Tour.read(path, forbidden=-1, closed=False).sites.matrix == expected).all()


def test_a_short_line_and_a_long_one_do_not_cancel_out(save):
    text = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 9\n3 5 7 4\n"
    with pytest.raises(InputError, match="line 5: each line needs"):
        Tour.read(save(text))
