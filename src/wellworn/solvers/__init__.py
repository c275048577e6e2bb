"""wellworn as the solver of PuLP, Pyomo, CVXPY, linopy and PyPSA.

Each name imports its library on first use, so only the one that you use has to be installed.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wellworn.core.extras import require

if TYPE_CHECKING:
    from wellworn.solvers._cvxpy import CvxpySolver
    from wellworn.solvers._linopy import solve_linopy, solve_pypsa
    from wellworn.solvers._pulp import PulpSolver
    from wellworn.solvers._pyomo import PyomoSolver

__all__ = ["CvxpySolver", "PulpSolver", "PyomoSolver", "solve_linopy", "solve_pypsa"]

_LIBRARIES = {
    "CvxpySolver": "cvxpy",
    "PulpSolver": "pulp",
    "PyomoSolver": "pyomo",
    "solve_linopy": "linopy",
    "solve_pypsa": "linopy",
}


def __getattr__(name: str) -> Any:
    if (library := _LIBRARIES.get(name)) is None:
        raise AttributeError(f"module 'wellworn.solvers' has no attribute {name!r}")
    require(library, extra=library)
    return getattr(import_module(f"wellworn.solvers._{library}"), name)
