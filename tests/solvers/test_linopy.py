import linopy
import numpy as np
import pandas as pd
import pypsa
import pytest

import wellworn as ww
from wellworn.solvers import solve_linopy, solve_pypsa, solve_pypsa_rolling

SIZES = pd.Series([40, 25, 60], pd.Index(["coal", "gas", "wood"], name="unit"))


def dispatch(day="2030-01-01", binary=True):
    model, hours = linopy.Model(), pd.date_range(day, periods=4, freq="h", name="hour")
    kind = {"binary": True} if binary else {"lower": 0, "upper": 1}
    on = model.add_variables(coords=[hours, SIZES.index], name="on", **kind)
    power = model.add_variables(0, coords=[hours, SIZES.index], name="power")
    model.add_constraints(power <= on * SIZES, name="most")
    load = pd.Series([30, 50, 70, 110], hours) + hours[0].day
    model.add_constraints(power.sum("unit") == load, name="load", mask=load > 40)
    model.add_objective((power * (100 / SIZES)).sum() + (on * (SIZES + 7)).sum())
    return model


def test_values_and_duals_are_those_of_linopys_own_solver():
    ours, theirs = dispatch(binary=False), dispatch(binary=False)
    assert solve_linopy(ours) == theirs.solve("highs", output_flag=False) == ("ok", "optimal")
    assert ours.objective.value == pytest.approx(theirs.objective.value)
    np.testing.assert_allclose(ours.solution["power"], theirs.solution["power"], atol=1e-9)
    np.testing.assert_allclose(ours.dual["load"], theirs.dual["load"])


def test_the_next_day_is_matched_by_its_coordinates():
    memory = ww.Memory()
    solve_linopy(dispatch(), memory)
    solve_linopy(model := dispatch("2030-01-02"), memory, gap=0.001)
    result = model.solver.result
    assert result.solution["on[2030-01-02 03:00:00,wood]"] == 1
    assert "by the names' pattern" in result.explain()
    assert model.solver.report.dual_bound == pytest.approx(model.objective.value, rel=0.001)


def test_linopy_can_find_the_infeasibilities():
    model = dispatch(binary=False)
    model.add_constraints(model["on"].sel(unit="wood").isel(hour=3) == 0, name="outage")
    assert solve_linopy(model) == ("warning", "infeasible")
    assert len(model.compute_infeasibilities()) == len(model.solver.result.conflict) == 5


def test_ordered_sets_follow_their_coordinates():
    model, places = linopy.Model(), pd.Index([1, 2, 3], name="place")
    x = model.add_variables(0, 1, coords=[places], name="x")
    model.add_sos_constraints(x, sos_type=2, sos_dim="place")
    model.add_objective((x * pd.Series([5, 1, 4], places)).sum(), sense="max")
    solve_linopy(model)
    assert x.solution.to_numpy().tolist() == [1, 1, 0]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("solve", [solve_pypsa, lambda network: network.optimize()])
def test_a_load_on_an_unknown_bus_is_not_left_out(solve):
    network = pypsa.Network()
    network.add("Bus", "town")
    network.add("Generator", "gas", bus="town", p_nom=200, marginal_cost=70)
    network.add("Load", ["homes", "factory"], bus=["town", "Town"], p_set=[20, 100])
    with pytest.raises(pypsa.consistency.ConsistencyError, match="factory"):
        solve(network)
    network.loads.loc["factory", "bus"] = "town"
    assert (solve(network), network.objective) == (("ok", "optimal"), 8400)


def test_a_quadratic_objective_is_refused():
    model = dispatch()
    model.add_objective((model["power"] * model["power"]).sum(), overwrite=True)
    with pytest.raises(ww.InputError, match="linear"):
        solve_linopy(model)


def town():
    network = pypsa.Network()
    network.set_snapshots(pd.date_range("2030-01-01", periods=7, freq="h"))
    network.add("Bus", "town")
    network.add("Load", "homes", bus="town", p_set=[45, 80, 130, 70, 25, 85, 140])
    coal = {"committable": True, "p_min_pu": 0.4, "start_up_cost": 200, "min_down_time": 2}
    network.add("Generator", "coal", bus="town", p_nom=100, marginal_cost=20, **coal)
    network.add("Generator", "gas", bus="town", p_nom=80, marginal_cost=70 + np.arange(7.0))
    network.add("Store", "tank", bus="town", e_nom=30, e_initial=12, standing_loss=0.02)
    lake = {"state_of_charge_initial": 9, "standing_loss": 0.01, "efficiency_store": 0.9}
    network.add("StorageUnit", "lake", bus="town", p_nom=10, max_hours=2, **lake)
    return network


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_rolling_horizon_is_pypsas_own():
    ours, theirs, memory = town(), town(), ww.Memory()
    verdicts = solve_pypsa_rolling(ours, memory, horizon=5, overlap=1, gap=0)
    theirs.optimize.optimize_with_rolling_horizon(horizon=5, overlap=1, mip_rel_gap=0)
    assert verdicts == [("ok", "optimal")] * 2 and len(memory) == 2
    np.testing.assert_allclose(ours.generators_t.p, theirs.generators_t.p, atol=1e-5)
    np.testing.assert_allclose(ours.stores_t.e, theirs.stores_t.e, atol=1e-5)
    assert ours.stores.e_initial.tolist() == [12]  # So a second run starts as the first did.


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    ("periods", "options", "label"),
    [
        ([], {}, "snapshots 2030-01-01 00:00:00 to 2030-01-01 02:00:00"),
        ([2030], {}, "snapshots 2030 2030-01-01 00:00:00 to 2030 2030-01-01 02:00:00"),
        ([], {"label": "night"}, "night"),
    ],
)
def test_a_window_is_known_by_its_snapshots(periods, options, label):
    network = pypsa.Network()
    network.set_snapshots(pd.date_range("2030-01-01", periods=6, freq="h"))
    network.add("Bus", "town")
    network.add("Load", "homes", bus="town", p_set=[45, 80, 130, 70, 25, 85])
    network.add("Generator", "gas", bus="town", p_nom=200, marginal_cost=70)
    if periods:
        network.set_investment_periods(periods)
    solve_pypsa_rolling(network, horizon=3, multi_investment_periods=bool(periods), **options)
    assert f"  {label} (" in network.model.solver.result.explain()


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_rolling_horizon_ends_at_a_window_with_no_solution():
    network = town()
    network.loads_t.p_set.iloc[1] = 900
    assert solve_pypsa_rolling(network, horizon=3) == [("warning", "infeasible")]
    with pytest.raises(ww.InputError, match="overlap"):
        solve_pypsa_rolling(network, horizon=3, overlap=3)
