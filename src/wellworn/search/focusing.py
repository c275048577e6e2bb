"""Steps (c) and (d) of the paper: search the predicted region, then go outside it if need be."""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Arrays, Evidence, Experience, Outcome, Status, relative_gap
from wellworn.search import local, systematic
from wellworn.search.forecast import Forecast
from wellworn.search.space import Space
from wellworn.search.walk import Area, Method, OutOfWorkError, Walk

EXACT: dict[str, Method] = {
    "iterative-deepening": systematic.iterative_deepening,
    "breadth-first": systematic.breadth_first,
    "best-first": systematic.best_first,
}
LOCAL: dict[str, Method] = {
    "hill-climbing": local.hill_climbing,
    "annealing": local.annealing,
    "tabu": local.tabu,
    "genetic": local.genetic,
}
# What "auto" spends on a proof before it turns to a local search.
PROOF_STATES = 200_000
PROOF_SHARE_OF_TIME = 0.5
NARROWER_REGIONS = 4
FEWEST_CASES = 3


class FocusedSearch:
    """One solve. `engine` is a family's own exact search, which "auto" then uses."""

    def __init__(
        self, space: Space, experience: Experience, options: Options, engine: Method | None = None
    ) -> None:
        if options.steady is not None:
            raise InputError("only routes and sequences can be solved with steady")
        self.space, self.experience, self.options = space, experience, options
        self.exact, self.local = _methods(space, options.method, engine)
        self.forecast = Forecast(space, experience)
        self.walk = Walk(space, options)
        self.whole = Area.whole(space)
        self.radius = experience.radius
        if self.radius is not None and not self.forecast.is_familiar:
            self.radius = None
        region = self.forecast.region if self.radius is None else self.forecast.at(self.radius)
        self.inside = Area.of(region)
        self.proved = self.focused = self.interrupted = self.entered_region = False

    def run(self) -> Outcome:
        evidence = model_state = None
        try:
            self._start_from_same_case()
            if self.exact and not self._is_over:
                self._search_exactly(self.exact)
            if self.local and not self._is_over:
                self._search_locally(self.local)
            finished = self.proved or (self.options.remaining > 0 and not self.interrupted)
            if self.experience.wants_evidence and self.walk.optima and finished:
                evidence, model_state = self._evidence(), self._model_state()
        except KeyboardInterrupt:
            self.interrupted = True
        found = bool(self.walk.optima)
        return Outcome(
            self.walk.optima[0] if found else None,
            self._status,
            bound=self.walk.best if self.proved and found else None,
            notes=self._notes(),
            cited=self.forecast.cited(),
            focused=self.focused,
            interrupted=self.interrupted,
            evidence=evidence,
            model_state=model_state,
        )

    @property
    def _status(self) -> Status:
        if self.walk.optima:
            return "optimal" if self.proved else "feasible"
        return "infeasible" if self.proved else "unknown"

    @property
    def _is_over(self) -> bool:
        return self.proved or self.focused or self.interrupted

    def _start_from_same_case(self) -> None:
        if same := self.experience.same:
            state = tuple(same.solution.tolist())
            if state in self.whole:
                self.walk.cost(state)

    def _search_exactly(self, method: Method) -> None:
        walk, limit = self.walk, self.walk.limit
        if self.local:  # Leave it some of the work and of the time.
            walk.limit = min(limit, PROOF_STATES)
            if self.options.seconds:
                seconds = self.options.seconds * PROOF_SHARE_OF_TIME
                walk.options = replace(self.options, seconds=seconds)
        covered = self._search_inside(method)
        self.focused = covered and self.radius is not None and bool(walk.optima)
        if not self.focused:
            walk.limit += walk.visited  # The states inside do not count against the proof.
            self.proved = _completes(method, walk, self.whole)
        walk.limit, walk.options = walk.visited + limit, self.options

    def _search_locally(self, method: Method) -> None:
        self._search_inside(method)
        if self.walk.optima and self._has_focus:
            _completes(local.polish, self.walk, self.whole)
        else:
            _completes(method, self.walk, self.whole)

    def _search_inside(self, method: Method) -> bool:
        visited = self.walk.visited
        covered = self._has_focus and _completes(method, self.walk, self.inside)
        self.entered_region |= covered or self.walk.visited > visited
        return covered

    @property
    def _has_focus(self) -> bool:
        return self._has_cases and not self.inside.is_empty

    @property
    def _has_cases(self) -> bool:
        return len(self.forecast.predictor) >= FEWEST_CASES

    def _evidence(self) -> Evidence | None:
        """The radius that the optimum needed, and the best that narrower regions held."""
        if not (self.proved and self.exact and self._has_cases):
            return None
        radii, gaps = [min(map(self.forecast.radius_of, self.walk.optima))], [0.0]
        walk = Walk(self.space, replace(self.options, progress=None))
        walk.limit, walk.costs = self.walk.visited, self.walk.costs
        for _ in range(NARROWER_REGIONS):
            area = Area.of(self.forecast.at(radii[-1] * (1 - 1e-9)))
            walk.best, walk.optima = math.inf, []
            if area.is_empty or not _completes(self.exact, walk, area) or not walk.optima:
                break
            radii.append(min(map(self.forecast.radius_of, walk.optima)))
            gaps.append(relative_gap(walk.best, self.walk.best))
        return Evidence(radii, gaps)

    def _model_state(self) -> Arrays:
        optima = np.array(self.walk.optima if self.proved else self.walk.optima[:1])
        tag = np.frombuffer(self.experience.digest, np.uint8)
        predictor = self.forecast.predictor
        return predictor.learn(self.space.features, optima, tag, counts=self.proved).saved()

    def _notes(self) -> list[str]:
        notes = [f"Visited {self.walk.visited:,} states."]
        if self.entered_region:
            where = "stopped at" if self.focused else "began in"
            cases = len(self.forecast.predictor)
            notes.append(f"The search {where} a region predicted from {cases} solutions.")
            if self.radius is None:
                notes.append(self.forecast.verdict())
        if self.proved and len(self.walk.optima) > 1:
            notes.append(f"At least {len(self.walk.optima)} solutions are optimal.")
        return notes


def _methods(space: Space, name: str, engine: Method | None) -> tuple[Method | None, Method | None]:
    """The exact search to try, and the local search to use if there is none or it gives up."""
    if name in EXACT or name in LOCAL:
        return EXACT.get(name), LOCAL.get(name)
    if name != "auto":
        known = ", ".join(["auto", *EXACT, *LOCAL])
        raise InputError(f"there is no method {name!r} for this problem; choose from {known}")
    if engine:
        return engine, None
    whole = Area.whole(space)
    provable = whole.volume <= PROOF_STATES or space.bound(whole.lower, whole.upper) > -math.inf
    return systematic.best_first if provable else None, local.tabu


def _completes(method: Method, walk: Walk, area: Area) -> bool:
    try:
        method(walk, area)
    except OutOfWorkError:
        return False
    return True
