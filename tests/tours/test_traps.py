"""Inputs that other solvers get wrong. Sizes above 16 reach the engine, and the rest are exact."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wellworn as ww

SIZES = pytest.mark.parametrize("size", [9, 60])


def circle(size, seed=0):
    """Shuffled points on a circle, and the length of the polygon, which is their best tour."""
    angles = np.random.default_rng(seed).permutation(size) * 2 * math.pi / size
    return np.column_stack((np.cos(angles), np.sin(angles))), 2 * size * math.sin(math.pi / size)


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def planted(size, others, seed=0):
    """A directed matrix whose one loop of legs of cost 1 is the best, and that loop from 0."""
    rng = np.random.default_rng(seed)
    costs = rng.choice(others, (size, size)).astype(float)
    loop = np.array([0, *rng.permutation(range(1, size))])
    costs[loop, np.roll(loop, -1)] = 1
    return costs, loop.tolist()


def test_unit_square():
    result = ww.solve(ww.Tour(xy=[(0, 0), (1, 1), (1, 0), (0, 1)]))
    assert (result.cost, result.status) == (4.0, "optimal")


@SIZES
@pytest.mark.parametrize("unit", [1e-300, 1e-9, 1e-3, 1, 1e15, 1e90])
def test_no_result_depends_on_the_unit(size, unit):
    points, length = circle(size)
    for tour in ww.Tour(xy=points * unit), ww.Tour(distances(points) * unit):
        assert ww.solve(tour).cost / unit == pytest.approx(length, rel=1e-12)


@pytest.mark.parametrize(
    ("points", "closed", "open"),
    [
        ([(3, 4)], 0, 0),
        ([(0, 0), (3, 4)], 10, 5),
        ([(0, 0), (3, 4), (3, 0)], 12, 7),
        ([(0.1, 0), (0.3, 0), (0.2, 0), (0.5, 0), (0.4, 0)], 0.8, 0.4),
    ],
)
def test_a_handful_of_stops(points, closed, open):
    for cost, result in (
        (closed, ww.solve(ww.Tour(xy=points))),
        (open, ww.solve(ww.Tour(xy=points, closed=False))),
    ):
        assert (result.cost, result.status) == (pytest.approx(cost), "optimal")


@SIZES
@pytest.mark.parametrize("never", [2147483647, 1e30, 1e300, math.inf])
def test_small_costs_count_beside_never(size, never):
    costs, loop = planted(size, [2, 5, 9, never, never, never])
    assert ww.solve(ww.Tour(costs)).solution == loop
    points, length = circle(size)
    costs = np.where(distances(points) > 1.5, never, distances(points))
    assert ww.solve(ww.Tour(costs)).cost == pytest.approx(length)


def test_small_costs_count_when_never_is_unavoidable():
    costs, loop = planted(60, [2, 5, 9])
    costs[:, loop[7]] += 2147483647
    assert ww.solve(ww.Tour(costs)).cost == 2147483647 + 60


@pytest.mark.parametrize("gap", [None, math.nan])
def test_an_empty_cell_names_its_stops(gap):
    with pytest.raises(ww.InputError, match="from 'b' to 'c' is missing"):
        ww.Tour([[0, 1, 2], [1, 0, gap], [2, 1, 0]], names="abc")


def test_a_stop_that_nothing_reaches_is_named():
    costs = np.ones((4, 4))
    costs[:, 2] = math.inf
    with pytest.raises(ww.InputError, match="to stop 'c' is forbidden"):
        ww.Tour(costs, names="abcd")
    assert ww.solve(ww.Tour(costs, names="abcd", closed=False)).solution[0] == "c"


@SIZES
def test_stops_on_one_point(size):
    points, length = circle(size)
    result = ww.solve(ww.Tour(xy=np.tile(points, (25, 1))))
    assert sorted(result.solution) == list(range(25 * size))
    assert result.cost == pytest.approx(length)
    for tour in ww.Tour(xy=np.ones((size, 2)), start=3, end=5), ww.Tour(np.zeros((size, size))):
        result = ww.solve(tour)
        assert (sorted(result.solution), result.cost) == (list(range(size)), 0)


@SIZES
def test_asymmetry_needs_no_flag(size):
    costs, loop = planted(size, range(2, 50))
    assert ww.solve(ww.Tour(costs)).solution == loop


@SIZES
def test_across_the_date_line(size):
    longitudes = (np.linspace(179, 181, size) + 180) % 360 - 180
    tour = ww.Tour(latlon=[(0, lon) for lon in np.random.default_rng(0).permutation(longitudes)])
    assert ww.solve(tour).cost == pytest.approx(4 * 111.195, rel=1e-5)


@SIZES
@pytest.mark.parametrize("diagonal", [9999, math.nan, -9999])
def test_negative_costs_and_any_diagonal(size, diagonal):
    costs, _ = planted(size, range(2, 50))
    points, length = circle(size)
    for matrix, best in (costs, size), (distances(points), length):
        np.fill_diagonal(matrix, diagonal)
        assert ww.solve(ww.Tour(matrix - 100)).cost == pytest.approx(best - 100 * size)


def test_yesterday_plus_a_stop_and_minus_a_stop():
    points, _ = circle(300)
    around = np.argsort(np.arctan2(*points.T)).tolist()
    memory = ww.Memory()
    memory.remember(ww.Tour(xy=points[1:], names=range(1, 300)), [s for s in around if s != 0])
    today = ww.Tour(xy=points[:-1])
    result = memory.solve(today, seconds=0)
    assert result.cost == pytest.approx(today.evaluate([s for s in around if s != 299]))
    assert (result.changes.added, result.changes.dropped) == ([0], ["299"])


@pytest.mark.parametrize("shift", [0, 1e-6])
def test_never_worse_than_a_given_plan(shift):
    points = np.random.default_rng(1).random((400, 2))
    plan = ww.solve(ww.Tour(xy=points)).solution
    memory = ww.Memory()
    memory.remember(ww.Tour(xy=points), plan)
    memory.remember(ww.Tour(xy=points + 1), range(400))
    today = ww.Tour(xy=points + shift)
    assert memory.solve(today, seconds=0).cost <= today.evaluate(plan) * (1 + 1e-12)


def test_our_own_output_is_a_plan():
    tour = ww.Tour(xy=circle(30)[0], names=[f"s{i}" for i in range(30)], start="s4")
    result = ww.solve(tour)
    ww.Memory().remember(tour, result.solution)
    assert tour.evaluate([*result.solution, "s4"]) == result.cost


def test_the_limit_covers_set_up(monkeypatch):
    from wellworn.routing.tsp import alpha_candidates

    def too_late(*_):
        raise AssertionError("the set-up went on after the deadline")

    monkeypatch.setattr(alpha_candidates, "OneTree", too_late)
    tour = ww.Tour(xy=np.random.default_rng(0).random((30_000, 2)))
    assert len(set(ww.solve(tour, seconds=0).solution)) == 30_000


@pytest.mark.parametrize("threads", [1, 2])
def test_threads_with_one_seed_repeat_their_result(threads):
    lattice = ww.Tour(xy=[divmod(i, 16) for i in range(256)])  # It has very many best tours.
    with ThreadPoolExecutor(2) as pool:
        seeds = pool.map(lambda s: ww.solve(lattice, seed=s, threads=threads), [5, 5, 5, 6])
        first, second, third, other = (result.solution for result in seeds)
    assert first == second == third != other


# With two threads, the second report may be the best of a whole population, so no third is due.
@pytest.mark.parametrize(("threads", "reports"), [(1, 1), (1, 3), (2, 1), (2, 2)])
def test_another_thread_stops_the_search(threads, reports):
    tour = ww.Tour(xy=np.random.default_rng(0).random((20_000, 2)))
    stop, reported = threading.Event(), threading.Semaphore(0)
    options = {"seconds": 1e6, "threads": threads, "progress": lambda _: reported.release()}
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(ww.solve, tour, stop=stop, **options)
        under_way = all(reported.acquire(timeout=60) for _ in range(reports))
        stop.set()
    result = solving.result()
    assert (under_way, result.interrupted, result.status) == (True, True, "feasible")
    assert result.cost == tour.evaluate(result.solution)


def test_names_that_look_like_numbers_stay_apart(tmp_path):
    (tmp_path / "stops.csv").write_text("name,x,y\n007,0,0\n7,1,0\nNA,0,1\n")
    assert sorted(ww.solve(ww.Tour.read(tmp_path / "stops.csv")).solution) == ["007", "7", "NA"]


def test_wrapped_tsplib_rows(tmp_path):
    header = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX"
    (tmp_path / "a.atsp").write_text(f"{header}\nEDGE_WEIGHT_SECTION\n0 9\n1 2 0 9 9\n3 0\nEOF\n")
    result = ww.solve(ww.Tour.read(tmp_path / "a.atsp"))
    assert (result.solution, result.cost) == (["1", "3", "2"], 6)


@SIZES
def test_todays_numbers_rule(size):
    memory = ww.Memory()
    for seed in range(4):
        points, length = circle(size, seed)
        assert memory.solve(ww.Tour(xy=points * (seed + 1))).cost == pytest.approx(
            length * (seed + 1)
        )
        costs, loop = planted(size, range(2, 50), seed)
        assert memory.solve(ww.Tour(costs)).solution == loop


@SIZES
def test_vast_costs_that_every_plan_pays(size):
    costs, loop = planted(size, range(2, 50))
    memory = ww.Memory()
    memory.remember(ww.Tour(costs + 1e13), range(size))
    assert memory.solve(ww.Tour(costs + 1e13)).solution == loop
    costs[:, 0] = 1e30
    assert ww.solve(ww.Tour(costs)).solution == loop


def test_the_largest_float_means_never():
    costs, loop = planted(30, [5, np.finfo(float).max])
    memory = ww.Memory()
    memory.remember(ww.Tour(np.ones((30, 30))), range(30))
    assert memory.solve(ww.Tour(costs), steady=0.02).solution == loop
    with pytest.raises(ww.InputError, match="forbidden"):
        ww.Tour(np.full((3, 3), 1e308))


def test_a_prefix_cannot_take_a_forbidden_leg():
    costs = np.ones((4, 4))
    costs[1, 2] = math.inf
    with pytest.raises(ww.InputError, match="prefix goes from 1 to 2"):
        ww.Tour(costs, prefix=[0, 1, 2])
