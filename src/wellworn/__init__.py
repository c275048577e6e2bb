"""An optimiser with a memory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wellworn.core.corrections import Correction
from wellworn.core.errors import InputError, StoreError
from wellworn.core.problem import Problem
from wellworn.core.result import Result
from wellworn.memory import Memory, solve

if TYPE_CHECKING:
    from wellworn.addresses.finder import Addresses
    from wellworn.configuration import Configuration
    from wellworn.inference.coverage import cases_needed
    from wellworn.milp import Milp
    from wellworn.replaying import replay
    from wellworn.routing.fleet import Fleet
    from wellworn.routing.model.orders import Order
    from wellworn.routing.model.vehicles import Vehicle
    from wellworn.routing.model.visits import Visit
    from wellworn.routing.tour import Tour
    from wellworn.routing.travel.roads.network import Roads
    from wellworn.scheduling.model.shop import Line, Operation, Run
    from wellworn.scheduling.schedule import Schedule
    from wellworn.search import SearchProblem

__all__ = [
    "Addresses",
    "Configuration",
    "Correction",
    "Fleet",
    "InputError",
    "Line",
    "Memory",
    "Milp",
    "Operation",
    "Order",
    "Problem",
    "Result",
    "Roads",
    "Run",
    "Schedule",
    "SearchProblem",
    "StoreError",
    "Tour",
    "Vehicle",
    "Visit",
    "cases_needed",
    "replay",
    "solve",
]

# Loaded on first use, so that no kind of problem waits for another, or for SciPy or HiGHS.
_LAZY = {
    "Addresses": "addresses.finder",
    "Configuration": "configuration",
    "Fleet": "routing.fleet",
    "Line": "scheduling.model.shop",
    "Operation": "scheduling.model.shop",
    "Run": "scheduling.model.shop",
    "Milp": "milp",
    "Order": "routing.model.orders",
    "Roads": "routing.travel.roads.network",
    "Schedule": "scheduling.schedule",
    "SearchProblem": "search",
    "Tour": "routing.tour",
    "Vehicle": "routing.model.vehicles",
    "Visit": "routing.model.visits",
    "cases_needed": "inference.coverage",
    "replay": "replaying",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'wellworn' has no attribute {name!r}")
    return getattr(import_module(f"wellworn.{_LAZY[name]}"), name)
