import functools
import re
import shutil
import tracemalloc
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from threadpoolctl import threadpool_info, threadpool_limits

import wellworn as ww
from benchmarks.milp_families import configuration, facility, knapsack, lot_sizing
from wellworn.milp import warm_start
from wellworn.milp.blas import one_blas_thread
from wellworn.milp.boxes import PRIOR_WEIGHTS, LogisticModel, NestedBoxes
from wellworn.milp.features import Thresholds
from wellworn.milp.tuning import Tuning

pytestmark = pytest.mark.usefixtures("never_stands_aside")

ITEMS = 18
NAMES = np.array([f"item {number}" for number in range(ITEMS)])
WEIGHTS = np.random.default_rng(0).integers(10, 100, (2, ITEMS))


def packing(day, items=slice(None), room=330, weights=WEIGHTS, kind=ww.Milp):
    profits = np.round(weights.sum(axis=0) * np.random.default_rng(day).uniform(7, 13, ITEMS))
    profits += 40 * np.arange(ITEMS)
    keywords = {"upper": 1, "integer": True, "maximize": True, "names": NAMES[items]}
    return kind(profits[items], weights[:, items], None, room, **keywords)


@functools.cache
def subsets(size):
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(np.float32)


def optimum(model):
    """By enumeration for a packing, and otherwise from SciPy, with none of our search."""
    p = model.program
    if model.maximize and len(model) <= ITEMS:
        totals = np.vstack((p.c, p.matrix.toarray())).astype(np.float32) @ subsets(len(model)).T
        return -float(totals[0, (totals[1:] <= p.row_upper[:, None]).all(axis=0)].min())
    rows = LinearConstraint(p.matrix, p.row_lower, p.row_upper)
    exact = {"mip_rel_gap": 0}
    found = milp(
        p.c, constraints=rows, integrality=p.integer, bounds=(p.lower, p.upper), options=exact
    )
    return model.sign * found.fun


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    path = tmp_path_factory.mktemp("series") / "learned.db"
    with ww.Memory(path) as memory:
        for day in range(50):
            memory.solve(packing(day))
    return path


@pytest.fixture
def memory(learned, tmp_path):
    with ww.Memory(shutil.copy(learned, tmp_path)) as memory:
        yield memory


@pytest.mark.parametrize(
    ("family", "size"),
    [(facility, (6, 10)), (lot_sizing, (3, 5)), (knapsack, (16, 3)), (configuration, (6, 10))],
)
def test_by_default_every_answer_is_proved(family, size):
    memory = ww.Memory()
    for day in range(12):
        model = family(3, day, *size)
        result = memory.solve(model)
        assert (result.status, result.cost) == ("optimal", pytest.approx(optimum(model), rel=1e-4))
    assert result.helped


def test_confidence_stops_at_a_box_and_covers_as_claimed(memory):
    models = [packing(day) for day in range(100, 140)]
    results = [memory.solve(model, confidence=0.9, remember=False) for model in models]
    optima = np.array([optimum(model) for model in models])
    proved = [result for result in results if result.status != "probably-optimal"]
    assert len(proved) <= 6
    assert all("unusually far from the bound" in result.explain() for result in proved)
    assert np.sum([result.cost for result in results] >= optima * (1 - 1e-4)) >= 32
    assert ([result.bound for result in results] >= optima - 1e-6).all()


def test_an_answer_far_from_its_bound_is_not_claimed():
    memory = ww.Memory()
    for day in range(12):
        memory.solve(packing(day))
    with patch.object(NestedBoxes, "box", return_value=(np.zeros(ITEMS), np.eye(ITEMS)[0])):
        tight = packing(100, room=300)
        result = memory.solve(Misled(tight, PRIOR_WEIGHTS, 1.0), remember=False)
    assert "unusually far from the bound" in result.explain()
    assert (result.status, result.cost) == ("optimal", pytest.approx(optimum(tight), rel=1e-4))


def test_a_gap_that_is_wider_than_the_tolerance_is_proved(memory):
    assert memory.solve(packing(100), confidence=0.9, gap=0.01, remember=False).status == "optimal"


def test_a_series_whose_boxes_leave_much_open_is_proved(memory, monkeypatch):
    monkeypatch.setattr(Tuning, "small_box", 1)
    result = memory.solve(Misled(packing(100), PRIOR_WEIGHTS, 0.8), remember=False)
    assert (result.status, "leave so much open" in result.explain()) == ("optimal", True)


def test_boxes_that_are_too_wide_gather_the_evidence_that_narrows_them(memory, monkeypatch):
    def full_solves():
        notes = memory.solve(packing(99), confidence=0.999, remember=False).explain()
        return int(re.search(r"the evidence is (\d+) of", notes)[1])

    before = full_solves()
    monkeypatch.setattr(Tuning, "small_box", -1)
    monkeypatch.setattr(Tuning, "open_share", -1)
    results = [memory.solve(packing(day), confidence=0.9) for day in range(100, 112)]
    assert {result.status for result in results} == {"optimal"}
    assert full_solves() >= before + 8


def test_days_at_a_wide_gap_do_not_put_off_claims_at_a_fine_tolerance():
    memory = ww.Memory()
    for day in range(30):
        memory.solve(packing(day), gap=0.03)
    results = [memory.solve(packing(day), confidence=0.9, tolerance=0.001) for day in range(30, 52)]
    statuses = [result.status for result in results]
    assert set(statuses[:9]) == {"optimal"}  # Nor do they support any.
    assert "probably-optimal" in statuses


def test_solves_that_overlap_leave_the_threads_of_blas_as_they_found_them():
    def threads():
        # By library, since the copy that comes with CVXPY's solvers is built with one thread.
        return {own["filepath"]: own["num_threads"] for own in threadpool_info()}

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        before = threads()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert any((before[own], count) == (2, 1) for own, count in threads().items())
        assert threads() == before


def test_too_little_evidence_proves():
    memory = ww.Memory()
    assert {memory.solve(packing(day), confidence=0.9).status for day in range(12)} == {"optimal"}


def test_the_order_of_the_columns_changes_nothing(memory):
    shuffled = packing(100, np.random.default_rng(1).permutation(ITEMS))
    first, second = (
        memory.solve(m, confidence=0.9, remember=False) for m in (packing(100), shuffled)
    )
    assert (first.solution, first.status) == (second.solution, second.status)


def test_columns_may_be_dropped_and_added():
    memory = ww.Memory()
    for day in range(12):
        model = packing(day, slice(day % 4, ITEMS - 3 + day % 4))
        result = memory.solve(model)
        assert result.cost == pytest.approx(optimum(model), rel=1e-4)
    assert "matched by name: 11 of the cases" in result.explain()
    assert memory.predict(packing(12, slice(2, None))).size < ITEMS - 2


@pytest.mark.parametrize("change", [{"room": 900}, {"weights": WEIGHTS[:, ::-1]}])
def test_a_relaxed_row_or_another_model_with_the_same_names_gets_its_own_optimum(memory, change):
    model = packing(100, **change)
    result = memory.solve(model, confidence=0.9, remember=False)
    assert (result.status, result.cost) == ("optimal", pytest.approx(optimum(model), rel=1e-4))


def test_a_strange_model_gives_no_evidence_even_beside_few_cases():
    class Watched(ww.Milp):
        def search(self, experience, options):
            outcomes.append(super().search(experience, options))
            return outcomes[-1]

    memory, outcomes = ww.Memory(), []
    for day in range(9):
        memory.solve(packing(day))
    memory.solve(packing(9, room=700, kind=Watched))
    memory.solve(packing(10, kind=Watched))
    assert [outcome.evidence is not None for outcome in outcomes] == [False, True]


def test_unnamed_models_of_another_structure_are_never_recalled():
    memory = ww.Memory()
    memory.solve(configuration(0, 0, 6, 10))
    assert not memory.solve(configuration(1, 0, 6, 10)).helped
    assert not memory.solve(knapsack(0, 0, 10, 6)).helped
    assert len(memory.solve(configuration(0, 1, 6, 10)).helped) == 1


class Misled:
    """A model whose search gets forged state, and a forged radius if one is given."""

    def __init__(self, model, weights, radius):
        self.model, self.weights, self.radius = model, weights, radius

    def __getattr__(self, name):
        return getattr(self.model, name)

    def search(self, experience, options):
        state = LogisticModel(self.weights, np.eye(len(self.weights))).saved()
        return self.model.search(
            replace(experience, model_state=state, radius=self.radius, predictor=0), options
        )


@pytest.mark.parametrize("factor", [-1e6, -1, 1e6])
def test_a_misleading_memory_never_gives_a_false_verdict(factor):
    memory, fell_short, empty = ww.Memory(), 0, 0
    for day in range(12):
        memory.remember(packing(day), {NAMES[0]: 1})
    for day in range(100, 105):
        model = packing(day)
        best = optimum(model)
        proved = memory.solve(Misled(model, factor * PRIOR_WEIGHTS, None), remember=False)
        assert (proved.status, proved.cost) == ("optimal", pytest.approx(best, rel=1e-4))
        boxed = memory.solve(Misled(model, factor * PRIOR_WEIGHTS, 0.0), remember=False)
        assert boxed.bound >= best - 1e-6
        assert boxed.status == "feasible" or boxed.cost == pytest.approx(best, rel=1e-4)
        fell_short += boxed.cost < best * (1 - 1e-4)
        empty += "it held no solution" in boxed.explain()
    # Reversed weights empty the box, and inflated ones shut the optimum out of it.
    assert empty if factor < 0 else fell_short


def test_an_empty_box_widens(memory):
    result = memory.solve(Misled(packing(100), -PRIOR_WEIGHTS, 0.0), remember=False)
    assert "it held no solution" in result.explain()
    assert result.status in ("feasible", "optimal")


def test_the_predicted_box_fixes_variables_and_usually_holds_the_optimum(memory):
    models = [packing(day) for day in range(100, 120)]
    boxes = [memory.predict(model, confidence=0.9) for model in models]
    assert {box.confidence for box in boxes} == {0.9}
    assert np.mean([box.size for box in boxes]) < ITEMS * 0.75
    held = [
        memory.solve(model, remember=False).solution in box
        for model, box in zip(models, boxes, strict=True)
    ]
    assert sum(held) >= 15
    assert dict.fromkeys(NAMES, 1) not in boxes[0]


def test_boxes_nest_and_a_points_radius_is_that_of_the_first_to_hold_it():
    rng = np.random.default_rng(0)
    program = ww.Milp(np.ones(5), upper=4, integer=True).program
    columns, values = np.repeat(np.arange(5), 4), np.tile(np.arange(1.0, 5), 5)
    boxes = NestedBoxes(program, Thresholds(columns, values, None), rng.normal(size=20), 1.0)
    for x in rng.integers(0, 5, (50, 5)):
        needed = boxes.radius(x)
        for radius in (needed - 1e-9, needed, needed + 1):
            lower, upper = boxes.box(radius)
            assert ((lower <= x) & (x <= upper)).all() == (radius >= needed)


def test_the_learner_finds_the_feature_that_matters():
    rng, logistic = np.random.default_rng(0), LogisticModel.of({})
    for _ in range(30):
        features = rng.normal(size=(100, len(PRIOR_WEIGHTS)))
        x = (rng.random(100) < 1 / (1 + np.exp(2 * features[:, 0]))).astype(float)
        logistic = logistic.updated(Thresholds(np.arange(100), np.ones(100), features), x)
    assert logistic.weights == pytest.approx(-2 * np.eye(len(PRIOR_WEIGHTS))[0], abs=0.25)


def test_100_000_columns_need_no_dense_matrix():
    size, memory = 100_000, ww.Memory()
    pairs = sparse.kron(sparse.eye_array(size // 2), [[1, 1]], format="csc")
    prices = np.random.default_rng(0).integers(1, 100, (2, size))
    memory.remember(
        ww.Milp(prices[0], pairs, 1, 1, integer=True), dict.fromkeys(range(0, size, 2), 1)
    )
    tracemalloc.start()
    result = memory.solve(ww.Milp(prices[1], pairs, 1, 1, upper=1, integer=True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.cost == pytest.approx(prices[1].reshape(-1, 2).min(axis=1).sum(), rel=1e-4)
    assert result.helped
    assert peak < 200e6


def test_unproved_cases_that_fit_badly_do_not_steer_the_search(monkeypatch):
    memory = ww.Memory()
    for day in range(10):
        memory.solve(packing(day))
    nearest_neighbours = warm_start.nearest_neighbours
    monkeypatch.setattr(
        warm_start,
        "nearest_neighbours",
        lambda *all: replace(nearest_neighbours(*all), unfinished=True),
    )
    alike, roomy = packing(10), packing(10, room=700)
    assert "predicted box" in memory.solve(alike, seconds=20).explain()
    result = memory.solve(roomy, seconds=20)
    assert "predicted box" not in result.explain()
    assert result.cost == pytest.approx(optimum(roomy), rel=1e-4)
