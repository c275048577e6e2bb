"""The protocol between the memory and a family of problems, and the values that cross it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from wellworn.core.corrections import Correction
from wellworn.core.options import Options

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]
Status: TypeAlias = Literal[
    "optimal", "probably-optimal", "feasible", "infeasible", "unbounded", "unknown"
]
Origin: TypeAlias = Literal["full", "focused", "given"]
USES, FAULTS = "/uses", "/faults"
"""Features that the memory adds: the log of uses, and a mark that the solution breaks rules."""
EXTENT, ORDERED = "extent", "ordered"
"""Features that the memory reads: the box round a problem's places, as its lowest and its highest
coordinates, and a number for each key that changes with what was ordered there."""
DATES = "dates"
"""The feature of a problem that is for certain dates, as their ordinals."""
NOTHING: Array = np.empty(0, np.int32)
LEAST_OVERLAP = 0.1
"""The overlap below which a stored route plan or schedule says nothing about today's."""
Solution = TypeVar("Solution")
Taken = TypeVar("Taken", contravariant=True)


class FeatureRetrieval(NamedTuple):
    """A request for a series' cases by feature vector, where all have the same keys.

    Solutions are integer vectors. A case may hold further optima as the rows of its feature "ties".
    """

    vector: str
    """The name of the feature vector among the description's arrays."""
    similarity: Callable[[Arrays, Array], Array]
    """Given the model state and stored vectors as rows, how similar each is to this problem."""
    prototypes: Callable[[Arrays], Array]
    """Given the model state, the digests of the cases that it needs however old, as byte rows."""
    neighbours: int = 5
    """How many become `Experience.cases`."""


class Examples(NamedTuple):
    """The cases that were compared by feature vector, with a row for each of their solutions."""

    digests: Array
    vectors: Array
    solutions: Array
    similarity: Array


class Match(NamedTuple):
    """A family's own pairing of a case's keys with today's."""

    places: Array
    """For each key of the case, its index among today's keys, or -1."""
    overlap: float
    how: str


@dataclass(frozen=True, slots=True)
class Description:
    """A problem as the memory sees it. Equal kind, keys and arrays mean the same problem."""

    kind: str
    """The family's name. Cases of different kinds never meet."""
    keys: Sequence[str]
    """Distinct names that tie it to earlier days, in an order that ignores the input's."""
    arrays: Arrays
    """All that is needed to solve it again. An array that recurs is stored once."""
    features: Arrays = field(default_factory=dict)
    """Small arrays that come back with the case, to compare problems by."""
    label: str = ""
    maximize: bool = False
    recall: int = 64
    """How many cases the search can use."""
    least_overlap: float = 0.5
    """The Jaccard similarity of keys with a stored case, from which it joins that case's series."""
    accepts: "Callable[[Case], bool] | None" = None
    """Whether a case of this kind is well formed. One that is not is reported and skipped."""
    accepts_model_state: Callable[[Arrays], bool] | None = None
    """Whether its series' model state is well formed."""
    version: int = 1
    """The version of the arrays and of a solution's encoding. To raise it, see `Upgradable`."""
    by_features: FeatureRetrieval | None = None
    """Retrieval by feature vector, in place of that by the overlap of keys."""
    matcher: "Callable[[Case, Array], Match] | None" = None
    """The family's own pairing of keys, given a case and its places by equal keys."""
    recall_given: int = 0
    """The number of cases handed in by users that are recalled as well, to learn habits from."""
    recall_latest: int = 0
    """And that of the newest related cases, which need not be the most similar."""
    day: float | None = None
    """The day that it belongs to, as `Use.day` names it. By default the memory works that out."""
    continues: bool = False
    """Whether it goes on from a plan that was made earlier on its day."""
    has_predictors: bool = False
    """Whether it has several predictors of nested regions, for its series to choose from."""


class Use(NamedTuple):
    """One time that a solution was handed out, or handed in."""

    solution: Array
    given: bool
    serial: int
    """A number that rises with each write to the memory, as the cases' ids do."""
    created: float
    day: float
    """The time at which its day was first planned, or its date. Plans of one day share it."""
    accepted: bool = False
    """Whether it is our own plan, handed back with few changes or none."""
    corrected: Array = NOTHING
    """The keys that a correction placed, and that so tell nothing of habits."""
    times: Array = NOTHING
    """When each key was visited, or NaN. It is empty for a plan with no times."""


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """A solved problem. Its arrays come from a file, so check them in `Description.accepts`."""

    id: int
    series: int
    label: str
    created: float
    origin: Origin
    """How `solution` was found: by a full search, by a focused one, or by the user."""
    cost: float
    key_ids: NDArray[np.int32]
    solution: Array
    """The best solution known, as `Problem.encode` gave it."""
    habit: Array
    """The solution in use: the last that the user handed in, or else the last handed out."""
    habit_given: bool
    features: Arrays
    _uses: list[Use] = field(default_factory=list, init=False, repr=False)

    @property
    def uses(self) -> list[Use]:
        """The case's uses, oldest first. Without `Description.recall_given`, only the habit."""
        if USES not in self.features:
            return [Use(self.habit, self.habit_given, self.id, self.created, self.created)]
        if not self._uses:  # Every solve asks each of its cases.
            self._uses[:] = [self._use(*own) for own in enumerate(self.features[USES].tolist())]
        if not self._uses:
            raise ValueError("the log of uses is empty")
        return self._uses

    def _use(self, number: int, facts: list[float]) -> Use:
        given, serial, created, *more = facts
        day, accepted = more or (created, False)  # Format 2 has neither.
        stored, name = self.features.get, f"{USES} {number}"
        corrected, times = (stored(f"{name} {own}", NOTHING) for own in ("corrected", "times"))
        if {corrected.dtype.kind, times.dtype.kind} - {*"if"} or {corrected.ndim, times.ndim} != {
            1
        }:
            raise ValueError("a use has other arrays than lists of numbers")
        when = self.id + int(serial), float(created), float(day)
        return Use(stored(name, self.habit), bool(given), *when, bool(accepted), corrected, times)


@dataclass(frozen=True, slots=True)
class Evidence:
    """A full solve's findings on a family's nested regions, which grow with their radius.

    The region of `radii[i]` held a solution within a relative `gaps[i]` of the full search's.
    The regions must have been fixed before that search's outcome was known.
    """

    radii: Sequence[float]
    gaps: Sequence[float]
    predictors: Sequence[int] = ()
    """If the family has several, the one that gave each region. Their radii must be comparable, and
    the least of the `gaps` must be that to which the search was asked to prove its answer."""
    chooses: bool = False
    """`Experience.chooses`: the solve counts towards the choice, and so calibrates nothing."""


@dataclass(frozen=True, slots=True)
class Experience:
    """The cases and the model recalled for one problem. A cold solve gets an empty one."""

    cases: Sequence[Case] = ()
    """The recalled cases, most similar first. Among equal overlaps, the newest is first."""
    overlaps: Sequence[float] = ()
    """For each case, the Jaccard index of the two problems' keys, or the features' similarity."""
    same: Case | None = None
    """The case of this very problem, if it was solved before."""
    series: int | None = None
    model_state: Arrays = field(default_factory=dict)
    """What the family has learned from this series, such as weights."""
    radius: float | None = None
    """The calibrated region at which the search may stop. None asks for a full search."""
    wants_evidence: bool = False
    """Whether to search in full and report `Evidence`, for calibration."""
    predictor: int | None = None
    """The predictor that the series has chosen, and that `radius` is calibrated for."""
    chooses: bool = False
    """Whether a full search should report on every predictor, for that choice."""
    digest: bytes = b""
    """This problem's identity, for a model that takes its case as a prototype."""
    key_names: Sequence[str] = ()
    """The key that each of a case's `key_ids` stands for."""
    key_places: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    examples: Examples | None = None
    matches: Mapping[int, Match] = field(default_factory=dict)
    """The matches that `Description.matcher` gave, by the case's id."""
    day: float = 0.0
    """The problem's day, as `Use.day` names it."""
    corrections: Sequence[Correction] = ()
    """Those that hold on that day for its keys, the oldest first."""

    def places(self, case: Case) -> NDArray[np.int32]:
        """The index of each of the case's keys among today's keys, or -1."""
        return self.key_places.take(case.key_ids)

    def portable(self) -> Self:
        """A copy to send to a worker, without the names that none of its cases has."""
        cases = [*self.cases, *filter(None, [self.same])]
        if not cases:
            return replace(self, key_names=(), key_places=self.key_places[:0])
        is_used = np.zeros(len(self.key_places), bool)
        for case in cases:
            is_used[case.key_ids] = True
        used, numbers = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        cases = [replace(case, key_ids=numbers[case.key_ids]) for case in cases]
        return replace(
            self,
            cases=cases[: len(self.cases)],
            same=self.same and cases[-1],
            key_names=list(map(self.key_names.__getitem__, used.tolist())),
            key_places=self.key_places[used],
        )


class Analysis(Protocol):
    """The figures that a linear model has beyond its solution. `Result` explains each part."""

    @property
    def duals(self) -> Mapping[Any, float] | None: ...

    @property
    def reduced_costs(self) -> Mapping[Any, float] | None: ...

    @property
    def conflict(self) -> Sequence[Any] | None: ...

    def notes(self) -> list[str]: ...


@dataclass(frozen=True, slots=True)
class Outcome:
    """A search's solution and status. The cycle checks the solution and works out its cost."""

    solution: Any
    status: Status
    bound: float | None = None
    notes: Sequence[str] = ()
    """Sentences for `Result.explain`: what was searched and what is known."""
    helped: Sequence[int] = ()
    """Indices into `Experience.cases`, the most useful first."""
    focused: bool = False
    """Whether the search stopped at the region of `Experience.radius`, having covered it."""
    declined: bool = False
    """Whether it judged that region too large, and chose a full search before any look into it."""
    interrupted: bool = False
    routes: Mapping[str, list[Any]] | None = None
    """Each vehicle's stops. With `unassigned` stops it is a partial plan, and no `solution`."""
    unassigned: Mapping[Any, str] = field(default_factory=dict)
    """Each stop that is in no route, with the reason."""
    best: Any = None
    """A cheaper solution that was passed over for a steadier one."""
    changes: Any = None
    """How the solution differs from the habitual one, in the family's own terms."""
    balance: Any = None
    """How equally the work is shared out, if that was asked for."""
    habits: Callable[[], Sequence[str]] | None = None
    """Sentences for `Result.explain` that take time to work out."""
    analysis: Analysis | None = None
    evidence: Evidence | None = None
    features: Arrays = field(default_factory=dict)
    """Arrays to store with the case, beside the description's."""
    model_state: Arrays | None = None
    """The series' new model state, stored in the same write as the case."""
    unkept: Mapping[Correction, str] = field(default_factory=dict)
    """Each correction that the solution does not keep, with the reason."""
    problem: "Problem[Any] | None" = None
    """The problem with what the memory added to it, if that shows in the result."""


@runtime_checkable
class Problem(Protocol[Taken]):
    """Anything that `solve` and `Memory` can work on."""

    def describe(self) -> Description:
        """The problem in plain arrays."""

    def search(self, experience: Experience, options: Options) -> Outcome:
        """Find a solution within `options.budget()`. If that is interrupted, the best so far."""

    def evaluate(self, solution: Taken) -> float:
        """The cost in the user's own numbers. Raises `InputError` if it is no solution."""

    def encode(self, solution: Taken) -> Array:
        """The solution as one array of numbers, which refers to keys by their index."""


@runtime_checkable
class Lenient(Protocol):
    """A problem that learns from what people did, even where that broke its rules."""

    def review(self, solution: Any) -> tuple[float, Sequence[Any]]:
        """The cost and the broken rules. Raises `InputError` if nothing can be learned from it."""


@runtime_checkable
class Habitual(Protocol):
    """A stored problem that can tell what people did. Its case is `experience.same`."""

    def habits(self, experience: Experience) -> Sequence[str]:
        """The strongest habits in plain words, with their costs in the plan that is in use."""

    def decode(self, experience: Experience, solution: Array) -> Any:
        """The solution that `encode` was given."""

    def usual(self, experience: Experience) -> "Usual | None":
        """What is usual for this problem, or None if nothing is yet. It need not be stored."""


class Usual(Protocol):
    """The habits that bear on one problem, to hold any of its plans against."""

    def changes(self, plan: Any, cheapest: Any = None) -> Any:
        """How a plan differs from the habits, and what it costs beyond the `cheapest`."""

    def habits(self, plan: Any) -> Sequence[str]:
        """The strongest habits in plain words, each with how this plan stands to it."""


class Timed(Protocol):
    """A problem whose plans give times, which later plans may keep to."""

    same_time: float | None

    def visit_times(self, solution: Any) -> Array:
        """For `Use.times`."""

    def with_usual_times(self, experience: Experience) -> Self:
        """The problem as a steady search hands it out."""


class Prediction(Protocol):
    """A region that probably holds the optimum. Test a solution with `solution in region`."""

    @property
    def size(self) -> float:
        """The amount of the search space that the region holds, in the family's own unit."""

    @property
    def confidence(self) -> float:
        """A lower bound on the probability that it holds the optimum. Zero claims nothing."""

    def __contains__(self, solution: Any) -> bool: ...


@runtime_checkable
class Predictable(Protocol):
    """A problem that `Memory.predict` can work on."""

    def predict(self, experience: Experience, options: Options) -> Prediction:
        """The region of `experience.radius`, which has `options.confidence`, if that is set."""


def relative_gap(cost: float, best: float) -> float:
    """The distance from `cost` to `best`, as a share of `best`."""
    if cost == best:
        return 0.0
    return abs(cost - best) / abs(best) if best else math.inf
