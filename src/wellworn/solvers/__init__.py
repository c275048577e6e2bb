"""wellworn as the solver of PuLP, Pyomo, CVXPY, linopy and PyPSA.

Each name imports its library on first use, so only the one that you use has to be installed.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wellworn.core.errors import InputError
from wellworn.core.extras import require

if TYPE_CHECKING:
    from wellworn.memory import Memory
    from wellworn.solvers._cvxpy import CvxpySolver
    from wellworn.solvers._linopy import solve_linopy
    from wellworn.solvers._pulp import PulpSolver
    from wellworn.solvers._pyomo import PyomoSolver
    from wellworn.solvers._pypsa import solve_pypsa, solve_pypsa_rolling

__all__ = [
    "CvxpySolver",
    "PulpSolver",
    "PyomoSolver",
    "register",
    "solve_linopy",
    "solve_pypsa",
    "solve_pypsa_rolling",
]

_LIBRARIES = {
    "CvxpySolver": "cvxpy",
    "PulpSolver": "pulp",
    "PyomoSolver": "pyomo",
    "solve_linopy": "linopy",
    "solve_pypsa": "pypsa",
    "solve_pypsa_rolling": "pypsa",
}
_WITH_NAMES = "cvxpy", "pulp", "pyomo"


def register(library: str, memory: "Memory | None" = None, **options: Any) -> None:
    """Let "cvxpy", "pulp" or "pyomo" find a solver named "wellworn", with this memory.

    The options are those of its solver class, and a program's own overrule them.
    """
    if library not in _WITH_NAMES:
        raise InputError(
            f"a solver can be registered with {', '.join(_WITH_NAMES)}, but not with {library!r}",
            remedy="linopy and PyPSA know only their own, so call solve_linopy or solve_pypsa",
        )
    _module(library).register(memory, options)


def __getattr__(name: str) -> Any:
    if (library := _LIBRARIES.get(name)) is None:
        raise AttributeError(f"module 'wellworn.solvers' has no attribute {name!r}")
    return getattr(_module(library), name)


def _module(library: str) -> Any:
    needed = "linopy" if library == "pypsa" else library  # Whoever has a network has PyPSA.
    require(needed, extra=needed)
    return import_module(f"wellworn.solvers._{library}")
