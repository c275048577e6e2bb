"""How a stored kind finds its class, and the optional parts of the protocol for stored cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from wellworn.core.corrections import Layout, Place
from wellworn.core.problem import Array, Arrays, Description, Problem


@dataclass(frozen=True, slots=True)
class Family:
    """The class of one kind of problem."""

    cls: type | str
    """A class given as "module:name" is imported when a stored case first needs it."""
    version: int = 1
    """The version of its `Description`. Older cases are upgraded."""
    is_alike: bool = False
    """Most numbers of a case stand where they stood in the last, so only changes are stored."""


FAMILIES = {
    "tour": Family("wellworn:Tour"),
    "fleet": Family("wellworn:Fleet"),
    "schedule": Family("wellworn:Schedule"),
    "milp": Family("wellworn:Milp", is_alike=True),
    "configuration": Family("wellworn:Configuration"),
}

RESTORERS: dict[str, Callable[[Description], Problem[Any]]] = {}
"""The user's own replacements for `restore`, by kind, such as one that adds their functions."""


@runtime_checkable
class Restorable(Protocol):
    """A class whose cases `Memory.refine` and `Memory.problems` can solve again."""

    def restore(self, description: Description) -> Problem[Any]:
        """The inverse of `describe`, as a class method."""


@dataclass(frozen=True, slots=True)
class Upgrade:
    """A function that turns a stored case into its family's next version. The keys stay."""

    arrays: Callable[[Description], Arrays]
    """The very arrays that the next version's `describe` gives for that problem, in any order."""
    solution: Callable[[Description, Array], Array] = lambda _, solution: solution
    """The new encoding of a solution or habit, given the old description and the old encoding."""


@runtime_checkable
class Upgradable(Protocol):
    """A class whose description has changed."""

    upgrades: Mapping[int, Upgrade]
    """For each outdated version, the step to the next."""


@runtime_checkable
class CompoundKeys(Protocol):
    """A class whose keys hold more than a name, as "component rack" does."""

    def name_in_key(self, key: str) -> str:
        """The name by which `Memory.forget` finds the key, as a static method."""


@runtime_checkable
class Correctable(Protocol):
    """A class whose plans people correct. Both are static methods, and work on a stored case."""

    def layout(self, description: Description, solution: Array) -> Layout:
        """An encoded plan by name. The description may lack its arrays."""

    def places(self, description: Description) -> Mapping[str, Place]:
        """Where each key lies, if that is known."""


def class_of(kind: str) -> object:
    """The class of a kind of problem, or None for a kind that is not in `FAMILIES`."""
    from pkgutil import resolve_name

    cls = FAMILIES[kind].cls if kind in FAMILIES else None
    return resolve_name(cls) if isinstance(cls, str) else cls


def restorer(description: Description) -> Callable[[Description], Problem[Any]] | None:
    # A large configuration is stored as an integer program, with its resources beside it.
    is_configuration = description.kind == "milp" and "resources" in description.features
    cls = class_of("configuration" if is_configuration else description.kind)
    return RESTORERS.get(description.kind, cls.restore if isinstance(cls, Restorable) else None)


def upgrade_from(kind: str, version: int) -> Upgrade | None:
    is_outdated = kind in FAMILIES and version < FAMILIES[kind].version
    cls = class_of(kind) if is_outdated else None
    return cls.upgrades.get(version) if isinstance(cls, Upgradable) else None
