"""PyPSA's `optimize`, once or along a rolling horizon, through the solver for linopy."""

from inspect import signature
from numbers import Integral
from typing import Any

from wellworn.core.errors import InputError
from wellworn.memory import Memory
from wellworn.solvers._linopy import solve_linopy

STORAGE = (
    ("stores", "e_initial", "e"),
    ("storage_units", "state_of_charge_initial", "state_of_charge"),
)
"""Each component that stores energy, with its level at the start and its level over time."""


def solve_pypsa(
    network: Any,
    memory: Memory | None = None,
    snapshots: Any = None,
    *,
    extra_functionality: Any = None,
    assign_all_duals: bool = False,
    **options: Any,
) -> tuple[str, str]:
    """In place of `network.optimize()`. It takes the keywords of `create_model` too."""
    from pypsa.consistency import check_for_unknown_buses  # linopy's users need no PyPSA.

    for component in network.components:  # `create_model` would warn, and leave their loads out.
        check_for_unknown_buses(network, component, strict=True)
    optimize = network.optimize
    known = signature(optimize.create_model).parameters.keys() & options.keys()
    keywords = {**options.pop("model_kwargs", {}), **{name: options.pop(name) for name in known}}
    model = optimize.create_model(snapshots, **keywords)
    window = model.parameters.snapshots.to_index()
    if extra_functionality:
        extra_functionality(network, window)
    options.setdefault("label", _label(window))
    options = {**(options.pop("solver_options", None) or {}), **options}
    status, condition = solve_linopy(model, memory, **options)
    if status == "ok":
        optimize.assign_solution()
        optimize.assign_duals(assign_all_duals)
        optimize.post_processing()
    return status, condition


def solve_pypsa_rolling(
    network: Any,
    memory: Memory | None = None,
    snapshots: Any = None,
    *,
    horizon: int = 100,
    overlap: int = 0,
    **options: Any,
) -> list[tuple[str, str]]:
    """In place of `network.optimize.optimize_with_rolling_horizon()`.

    Returns each window's status and condition. It ends at the first that has no solution, as the
    next would have no state to start from. With no memory, the windows share one in RAM.
    """
    if not (
        isinstance(horizon, Integral) and isinstance(overlap, Integral) and 0 <= overlap < horizon
    ):
        raise InputError(
            f"horizon and overlap must be counts of snapshots, with the overlap the smaller, not "
            f"{horizon!r} and {overlap!r}"
        )
    memory = Memory() if memory is None else memory
    snapshots = network.snapshots if snapshots is None else snapshots
    storage = [(network.components[name], *columns) for name, *columns in STORAGE]
    given = [own.static[initial].copy() for own, initial, _ in storage]
    verdicts = []
    try:
        for start in range(0, len(snapshots), horizon - overlap):
            # PyPSA reads ramps and commitments from the earlier results, but not these levels.
            for own, initial, level in storage if start else ():
                own.static[initial] = (
                    own.dynamic[level]
                    .loc[snapshots[start - 1]]
                    .reindex(own.static.index)
                    .fillna(own.static[initial])
                )
            window = snapshots[start : start + horizon]
            verdicts.append(solve_pypsa(network, memory, window, **options))
            if verdicts[-1][0] != "ok":
                break
    finally:
        for (own, initial, _), levels in zip(storage, given, strict=True):
            own.static[initial] = levels
    return verdicts


def _label(window: Any) -> str:
    """The first and last snapshot. With investment periods, each is a period and a time."""
    ends = (end if isinstance(end, tuple) else [end] for end in window[[0, -1]].unique())
    return "snapshots " + " to ".join(" ".join(map(str, end)) for end in ends)
