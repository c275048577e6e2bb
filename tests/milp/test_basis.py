"""Which stored row each row of a linear program takes its status from."""

import numpy as np
import pytest
from scipy import sparse

import wellworn as ww
from wellworn.milp.basis import Basis

ROWS = 60
NAMINGS = {
    "the same": lambda day, i: f"limit[{i}]",
    "dated": lambda day, i: f"limit[{(30 + day) % 31 + 1}/{1 + (day > 0)}/2030,{i}]",
    "partly dated": lambda day, i: f"limit[{day * (i % 2)},{i}]",
    "rolling": lambda day, i: f"limit[{7 * day + i}]",
    "none": lambda day, i: None,
}


def packing(day, naming, order, density=0.1):
    fixed, daily = np.random.default_rng(0), np.random.default_rng(day)
    matrix = fixed.random((ROWS, 2 * ROWS)) * (fixed.random((ROWS, 2 * ROWS)) < density)
    limits = fixed.uniform(5, 10, ROWS) * daily.uniform(0.99, 1.01, ROWS)
    return ww.Milp(
        fixed.uniform(1, 2, 2 * ROWS),
        sparse.csr_array(matrix[order]),
        None,
        limits[order],
        upper=50,
        maximize=True,
        names=[f"x{j}" for j in range(2 * ROWS)],
        row_names=[NAMINGS[naming](day, i) for i in order],
    )


def numbered(model):
    """A stored basis that has, in turn, each status for its rows."""
    assert len(model.rows) == ROWS
    basis = Basis(np.zeros(len(model), np.uint8), np.arange(ROWS, dtype=np.uint8) % 5)
    return basis.saved(model)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("naming", NAMINGS)
def test_each_row_gets_its_own_status_back(naming, shuffled):
    state = numbered(packing(0, naming, np.arange(ROWS)))
    order = np.random.default_rng(1).permutation(ROWS) if shuffled else np.arange(ROWS)
    assert (Basis.of(state, packing(1, naming, order)).rows == order % 5).all()


@pytest.mark.parametrize(("naming", "step"), [("the same", -1), ("dated", 1), ("partly dated", 1)])
def test_rows_with_the_same_columns_go_by_name_or_else_by_position(naming, step):
    state, order = numbered(packing(0, naming, np.arange(ROWS), 1)), np.arange(ROWS)[::step]
    assert (Basis.of(state, packing(1, naming, order, 1)).rows == order % 5).all()


@pytest.mark.parametrize("name", ["column_basis", "row_basis", "row_hashes"])
def test_a_damaged_basis_is_not_used(name):
    state = numbered(model := packing(0, "the same", np.arange(ROWS)))
    for damaged in (state[name][1:], state[name].astype(float)):
        assert Basis.of({**state, name: damaged}, model) is None


def test_reordered_rows_start_from_a_good_basis(tmp_path):
    def iterations(result):
        return int(result.explain().partition("Finished runs: ")[2].split()[0])

    for day in range(3):
        model = packing(day, "the same", np.random.default_rng(day).permutation(ROWS))
        with ww.Memory(tmp_path / "plans.db") as memory:
            warm, cold = memory.solve(model), ww.solve(model)
        assert warm.duals == pytest.approx(cold.duals, abs=1e-6)
        assert day == 0 or iterations(warm) < iterations(cold) / 4
