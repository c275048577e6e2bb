"""The other solvers. Preparing their input, in whole numbers, is not counted in their time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

import wellworn as ww
from benchmarks.harness import timed
from benchmarks.race import Solver, time_limit
from benchmarks.workloads import Instance

RESOLUTION = 60_000
FAST_TSP_LIMIT = 65_535
LKH_SHORT_ASCENT = "INITIAL_PERIOD = 100, MOVE_TYPE = 3"
LKH_FOR_POINTS = {
    "Delaunay": f"{LKH_SHORT_ASCENT}, CANDIDATE_SET_TYPE = DELAUNAY",
    "Delaunay and quadrants": f"{LKH_SHORT_ASCENT}, CANDIDATE_SET_TYPE = DELAUNAY, "
    "EXTRA_CANDIDATES = 4",
    "POPMUSIC": "INITIAL_PERIOD = 100, CANDIDATE_SET_TYPE = POPMUSIC, POPMUSIC_SOLUTIONS = 10, "
    "POPMUSIC_TRIALS = 1",
}
LKH_FOR_MATRICES = {
    "3-opt": f"{LKH_SHORT_ASCENT}, MAX_CANDIDATES = 8",
    "patching": f"{LKH_SHORT_ASCENT}, MAX_CANDIDATES = 6, PATCHING_C = 3, PATCHING_A = 2",
}


@cache
def whole_costs(instance: Instance) -> np.ndarray:
    tour = instance.build()
    rows = np.arange(len(tour))
    costs = np.array([tour.sites.legs(rows[row : row + 1], rows) for row in rows])
    if instance.optimum is None and tour.sites.matrix is None:
        costs *= RESOLUTION / costs.max()
    np.fill_diagonal(costs, 0)
    return np.rint(costs).astype(np.int32)


@cache
def short_costs(instance: Instance) -> np.ndarray:
    """In the 16 bits that fast-tsp takes. Legs too long to be used are capped, for detail."""
    tour, costs = instance.build(), whole_costs(instance)
    rows = tour.sites.rows(ww.solve(tour).solution)
    scale = min(1, FAST_TSP_LIMIT / (2 * costs[rows, np.roll(rows, 1)].max()))
    return np.minimum(np.rint(costs * np.float32(scale)), FAST_TSP_LIMIT).astype(np.uint16)


def _timed(instance: Instance, solve: Callable[[], list[int]]) -> tuple[float, float]:
    """Its rows are priced by the true costs, off the clock."""
    seconds, rows = timed(solve)
    tour = instance.build()
    return seconds, tour.evaluate(tour.sites.named(np.array(rows)))


@dataclass(frozen=True)
class FastTsp(Solver):
    candidates: str
    is_peer = True
    efforts = tuple(8 * 2 ** (step / 1.5) for step in range(-2, 30))

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        import fast_tsp

        costs = short_costs(instance)
        seconds = time_limit(effort, len(costs))
        return _timed(instance, lambda: fast_tsp.find_tour(costs, seconds, 1, self.candidates))


class OrTools(Solver):
    """It is far from 1% by the time that the others are done, so one effort shows enough."""

    is_peer = True
    efforts = (500,)

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        from ortools.constraint_solver import pywrapcp, routing_enums_pb2

        costs = whole_costs(instance)
        indices = pywrapcp.RoutingIndexManager(len(costs), 1, 0)
        model = pywrapcp.RoutingModel(indices)
        model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(costs.tolist()))
        settings = pywrapcp.DefaultRoutingSearchParameters()
        settings.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
        guided = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
        settings.local_search_metaheuristic = guided
        settings.time_limit.FromMicroseconds(int(1e6 * time_limit(effort, len(costs))))

        def solve() -> list[int]:
            if (answer := model.SolveWithParameters(settings)) is None:
                return list(range(len(costs)))
            rows, index = [], model.Start(0)
            while not model.IsEnd(index):
                rows.append(indices.IndexToNode(index))
                index = answer.Value(model.NextVar(index))
            return rows

        return _timed(instance, solve)


@dataclass(frozen=True)
class Lkh(Solver):
    """LKH-3. Its effort is trials for each 1,000 stops."""

    settings: str
    is_peer = True
    efforts = (1, *(8 * 3**step for step in range(10)))

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        from elkai._elkai import solve_problem

        problem, stops = _tsplib_text(instance)
        trials = max(1, round(effort * stops / 1000))
        own = self.settings.split(", ")
        if "NODE_COORD_SECTION" not in problem:  # These settings need coordinates.
            own = [line for line in own if "DELAUNAY" not in line and "EXTRA" not in line]
        lines = [
            "PROBLEM_FILE = :stdin:",
            "RUNS = 1",
            f"MAX_TRIALS = {trials}",
            f"SEED = {seed + 1}",
        ]
        settings = "\n".join([*lines, *own, ""])
        return _timed(instance, lambda: [node - 1 for node in solve_problem(settings, problem)])


@cache
def _tsplib_text(instance: Instance) -> tuple[str, int]:
    """With coordinates where there are any, since LKH reads those far faster than a matrix."""
    tour = instance.build()
    if instance.text:
        return instance.text, len(tour)
    if tour.sites.points is not None:
        return _coordinates(tour), len(tour)
    costs = whole_costs(instance)
    header = (
        f"TYPE : {'TSP' if (costs == costs.T).all() else 'ATSP'}\nDIMENSION : {len(costs)}\n"
        "EDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
    )
    return header + "\n".join(" ".join(map(str, row)) for row in costs.tolist()) + "\n", len(tour)


def _coordinates(tour: ww.Tour) -> str:
    points = tour.sites.points
    if tour.sites.metric == "great-circle":
        # Stereographic about the centre: over Iowa, lengths are true to a few parts in 10,000.
        lat, lon = np.radians(points - (0, points[:, 1].mean())).T
        sine, cosine = np.sin(lat.mean()), np.cos(lat.mean())
        north = cosine * np.sin(lat) - sine * np.cos(lat) * np.cos(lon)
        scale = 1 + sine * np.sin(lat) + cosine * np.cos(lat) * np.cos(lon)
        points = np.column_stack((np.cos(lat) * np.sin(lon), north)) / scale[:, None]
    points = (points - points.min(axis=0)) * RESOLUTION / np.ptp(points, axis=0).max()
    header = (
        f"TYPE : TSP\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
    )
    return header + "".join(f"{i} {x:.2f} {y:.2f}\n" for i, (x, y) in enumerate(points, 1))
