"""The predictors of boxes, the choice among them, and a linear program's last basis."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

import wellworn as ww
from tests.milp.test_series import optimum, packing
from wellworn.core.options import Options
from wellworn.core.problem import Evidence
from wellworn.inference.calibration import calibrate
from wellworn.inference.choice import choose, score
from wellworn.milp import horizon
from wellworn.milp.predictors import Predictor
from wellworn.milp.solver import Solver
from wellworn.milp.warm_start import warm_start

pytestmark = pytest.mark.usefixtures("never_stands_aside")

HOURS, UNITS = 16, 2
PRICES = np.random.default_rng(0).normal(size=(UNITS, 80))
NAMINGS = {
    "time last": lambda unit, hour, start: f"on[{unit},{hour}]",
    "time first": lambda unit, hour, start: f"on[{hour},{unit}]",
    "dated": lambda unit, hour, start: f"on[2030-01-01 {start + hour:02}:00,{unit}]",
}


def rolling(start, naming):
    """Each unit is on whenever its price is negative."""
    names = [naming(unit, hour, start) for unit in range(UNITS) for hour in range(HOURS)]
    prices = PRICES[:, start : start + HOURS].ravel()
    return ww.Milp(prices, np.ones((1, len(names))), 0, None, upper=1, integer=True, names=names)


def recalled(memory, model):
    seen = []
    model.search = lambda experience, options: (
        seen.append(experience) or ww.Milp.search(model, experience, options)
    )
    memory.solve(model, remember=False)
    return seen[0]


@pytest.mark.parametrize("steps", [1, 3])
@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
def test_the_last_solution_is_moved_by_the_steps_that_have_passed(naming, steps):
    memory, today = ww.Memory(), rolling(steps, naming)
    memory.solve(rolling(0, naming))
    experience, best = recalled(memory, today), (today.program.c < 0).astype(float)
    columns, values = horizon.shifted(today, experience, experience.cases[0], best)
    known = ~np.isnan(values)
    assert known.sum() == UNITS * (HOURS - steps)
    assert (values[known] == best[columns[known]]).all()


@pytest.mark.parametrize("predictor", Predictor)
def test_each_predictors_boxes_nest_up_to_the_whole_model(predictor):
    memory, model = ww.Memory(), packing(5)
    for day in range(5):
        memory.solve(packing(day))
    warm = warm_start(model, recalled(memory, model), Solver(model.program, Options()))
    boxes = warm.predictions[predictor]
    lower, upper = np.array([boxes.box(radius) for radius in np.linspace(0, 1, 30)]).swapaxes(0, 1)
    assert (np.diff(lower, axis=0) <= 0).all() and (np.diff(upper, axis=0) >= 0).all()
    assert (lower[-1] == 0).all() and (upper[-1] == 1).all()
    if predictor == Predictor.RELAXATION:
        assert (lower[0] == np.floor(warm.relaxation.x + 1e-9)).all()
        assert (upper[0] == np.ceil(warm.relaxation.x - 1e-9)).all()


def gathered(scores):
    """Evidence from a score for each solve and predictor, in the roles that the memory gives."""
    evidence = []
    for radii in scores.tolist():
        chooses = choose(evidence, 0).is_open
        evidence.append(Evidence(radii, [0] * len(radii), range(len(radii)), chooses))
    return evidence


def test_the_predictor_with_the_smallest_regions_is_chosen():
    scores = np.random.default_rng(0).random((40, 4)) * [1, 1, 0.2, 1]
    evidence = gathered(scores)
    assert choose(evidence, 0).predictor == 2
    calibrating = [own for own in evidence if not own.chooses]
    assert calibrate(evidence, 0.9, 0, 2).solves == len(calibrating) > 25


def test_choosing_among_many_predictors_costs_no_coverage():
    """If the same solves chose and calibrated, the luckiest of 30 would cover about 75%."""
    rng, coverage = np.random.default_rng(0), []
    for _ in range(150):
        evidence = gathered(rng.random((15, 30)))
        predictor = choose(evidence, 0).predictor
        coverage.append(calibrate(evidence, 0.9, 0, predictor).radius or 1)
    assert np.mean(coverage) > 0.88


def test_evidence_from_before_there_were_predictors_calibrates_none():
    old = [Evidence([0.1], [0])] * 20
    assert score(old[0], 0) == 0.1
    assert calibrate(old + gathered(np.ones((10, 2))), 0.9, 0, 0).radius is None


def test_a_series_learns_that_only_its_relaxation_tells():
    """The prices are drawn afresh each day, so the cases say nothing."""
    memory, models = ww.Memory(), []
    for day in range(24):
        profits = np.random.default_rng(day).integers(100, 1000, 30)
        weights = [np.random.default_rng(0).integers(50, 100, 30)]
        models.append(ww.Milp(profits, weights, None, 900, upper=1, integer=True, maximize=True))
    results = [memory.solve(model, confidence=0.8, tolerance=0.001) for model in models]
    assert recalled(memory, models[0]).predictor in (Predictor.RELAXATION, Predictor.BOTH)
    claims = [own for own in results if own.status == "probably-optimal"]
    assert len(claims) >= 4
    assert np.mean([own.cost >= 0.999 * optimum(own.problem) for own in claims]) >= 0.6


def shipping(day, dated=False, size=25):
    """A transport problem. Some limits are too loose to matter, and others on each day."""
    fixed, daily = np.random.default_rng(0), np.random.default_rng(day)
    each, ones = sparse.eye_array(size), np.ones((1, size))
    matrix = sparse.vstack([sparse.kron(each, ones), -sparse.kron(ones, each)])
    limits = np.r_[np.full(size, 12.0), -10 * daily.uniform(0.97, 1.03, size)]
    limits[day % size] = 1e6
    names = [f"x[2030-01-{1 + day * dated:02},{j}]" for j in range(size**2)]
    costs = fixed.uniform(1, 9, size**2) * daily.uniform(0.99, 1.01, size**2)
    return ww.Milp(costs, matrix, None, limits, upper=20, names=names)


@pytest.mark.parametrize("dated", [False, True])
def test_a_linear_program_starts_from_the_last_basis(dated, tmp_path):
    def iterations(result):
        return int(result.explain().partition("Finished runs: ")[2].split()[0])

    warm = []
    for day in range(6):
        with ww.Memory(tmp_path / "plans.db") as memory:
            result = memory.solve(model := shipping(day, dated))
        p, cold = model.stated, ww.solve(model)
        best = linprog(p.c, p.matrix, p.row_upper, bounds=(0, 20)).fun
        assert (result.status, result.cost) == ("optimal", pytest.approx(best, rel=1e-9))
        assert result.duals == pytest.approx(cold.duals, abs=1e-6)
        if "from the last basis" in result.explain():
            warm.append(iterations(result) / iterations(cold))
    assert len(warm) >= 4 and np.mean(warm) < 0.5


def test_a_basis_never_changes_a_verdict():
    rng, memory, seen = np.random.default_rng(0), ww.Memory(), set()
    for _ in range(80):
        matrix = rng.integers(-2, 4, (4, 5)) * (rng.random((4, 5)) < 0.7)
        upper = np.where(rng.random(5) < 0.5, np.inf, 5)
        limits = rng.integers(-4, 20, 4)
        model = ww.Milp(rng.integers(-3, 4, 5), matrix, None, limits, upper=upper, names=[*"abcde"])
        warm, cold = memory.solve(model), ww.solve(model)
        assert (warm.status, warm.cost) == (cold.status, pytest.approx(cold.cost, abs=1e-7))
        seen.add(warm.status)
    assert seen == {"optimal", "infeasible", "unbounded"}


def test_one_batch_both_chooses_and_calibrates():
    memory = ww.Memory()
    for day in range(9):
        memory.remember(model := packing(day), ww.solve(model).solution)
    with ThreadPoolExecutor(1) as executor:
        memory.solve_many(map(packing, range(9, 27)), executor)
    assert memory.predict(packing(27), confidence=0.9).confidence == 0.9
