"""Every feature at a small size, a usual one and ten times that, to show how its time grows."""

import json
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import catalogues, feature_days
from benchmarks.harness import Feature, Job, Rows, arguments, command, print_table, scratch, timed
from benchmarks.milp_families import facility
from wellworn.papers import classic
from wellworn.tables.writing import write_table

STOPS, FLEET_STOPS, CASES = (20, 500, 5_000), (20, 200, 2_000), (10, 200, 2_000)
SEARCHES = "iterative-deepening breadth-first best-first hill-climbing annealing tabu genetic"


def degrees(stops: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).uniform((41, -95), (43, -91), (stops, 2)).round(5)


def tour(stops: int, first: int = 0) -> ww.Tour:
    """A tour with a later `first` has lost that many stops and gained as many."""
    return ww.Tour(latlon=degrees(first + stops)[first:], names=range(first, first + stops))


def matrix(stops: int) -> np.ndarray:
    places = degrees(stops)
    detours = np.random.default_rng(1).uniform(1, 1.2, (stops, stops))
    return (1000 * np.linalg.norm(places[:, None] - places, axis=2) * detours).round()


def fleet(stops: int) -> ww.Fleet:
    return ww.Fleet(latlon=degrees(stops), demand=[0] + [1] * (stops - 1), capacity=20)


def stop_file(stops: int, suffix: str = ".csv") -> str:
    path, (lat, lon) = Path(f"stops{suffix}"), degrees(stops).T.tolist()
    if suffix == ".tsp":
        lines = [f"{i + 1} {1000 * lat[i]} {1000 * lon[i]}" for i in range(stops)]
        header = f"TYPE: TSP\nDIMENSION: {stops}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION"
        path.write_text("\n".join([header, *lines]))
    elif suffix == ".geojson":
        points = [{"type": "Point", "coordinates": at} for at in zip(lon, lat, strict=True)]
        features = [{"type": "Feature", "geometry": point, "properties": {}} for point in points]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    else:
        demand = [0] + [1] * (stops - 1)
        write_table(path, {"name": list(range(stops)), "lat": lat, "lon": lon, "demand": demand})
    return str(path)


def matrix_file(stops: int) -> str:
    np.savetxt("matrix.csv", matrix(stops), "%d", ",")
    return "matrix.csv"


@cache
def stored_tours(cases: int) -> bytes:
    with ww.Memory("made.db") as memory:
        for day in range(cases):
            memory.solve(tour(100, 7 * day), seconds=0)
    return Path("made.db").read_bytes()


def history(cases: int) -> ww.Memory:
    """A file of that many tours of 100 stops."""
    Path("wellworn.db").write_bytes(stored_tours(cases))
    return ww.Memory("wellworn.db")


def steadily(stops: int) -> Job:
    memory = ww.Memory()
    memory.solve(tour(stops))
    return partial(memory.solve, tour(stops, stops // 8), steady=0.02)


def searched(method: str, highest: int) -> Job:
    order = catalogues.order(catalogues.demands(1, 0, highest // 2, highest)[0])
    return partial(ww.solve, order, method=method)


def catalogue(components: int) -> Job:
    offers = np.random.default_rng(0).integers(0, 9, (5, components))
    return partial(
        ww.solve, ww.Configuration(offers, offers.sum(0) + np.arange(components) % 7, 20)
    )


def imported(cases: int) -> Job:
    history(cases).export("cases.jsonl")
    return partial(ww.Memory("copy.db").load, "cases.jsonl")


def after_history(cases: int, *words: object) -> Job:
    history(cases).close()
    return command(*words)


def features() -> Iterator[Feature]:
    yield "tour of points", STOPS, lambda n: partial(ww.solve, tour(n))
    yield "tour of an asymmetric matrix", STOPS, lambda n: partial(ww.solve, ww.Tour(matrix(n)))
    yield "tour with `steady`", STOPS, steadily
    for name in classic.METHODS:
        yield (
            f"tour by `{name}`",
            FLEET_STOPS,
            lambda n, m=name: partial(ww.solve, tour(n), method=m),
        )
    yield "fleet", FLEET_STOPS, lambda n: partial(ww.solve, fleet(n))
    yield (
        "integer program, by customers",
        (5, 20, 200),
        lambda n: partial(ww.solve, facility(0, 0, 10, n)),
    )
    yield "configuration, by components", (5, 50, 500), catalogue
    for name in SEARCHES.split():
        yield f"search by `{name}`, by demand", (2, 4, 40), partial(searched, name)
    for suffix in (".csv", ".xlsx", ".geojson", ".tsp"):
        yield f"read {suffix}", STOPS, lambda n, s=suffix: partial(ww.Tour.read, stop_file(n, s))
    yield "read a matrix", FLEET_STOPS, lambda n: partial(ww.Tour.read, matrix_file(n))
    for suffix in (".csv", ".xlsx", ".geojson", ".gpx", ".tour", ".png", ".svg", ".html"):
        yield (
            f"write {suffix}",
            STOPS,
            lambda n, s=suffix: partial(ww.solve(tour(n), seconds=0.1).write, f"plan{s}"),
        )
    yield "export, by cases", CASES, lambda n: partial(history(n).export, "cases.jsonl")
    yield "import, by cases", CASES, imported
    yield "forget a stop, by cases", CASES, lambda n: partial(history(n).forget, stop=50)
    yield (
        "replay at 5 ms, by cases",
        (3, 12, 120),
        lambda n: partial(ww.replay, [tour(100, 7 * d) for d in range(n)], seconds=0.005),
    )
    yield "`wellworn solve`, points", STOPS, lambda n: command("solve", stop_file(n))
    yield "`wellworn solve`, a matrix", FLEET_STOPS, lambda n: command("solve", matrix_file(n))
    yield (
        "`wellworn solve --out` a page",
        STOPS,
        lambda n: command("solve", stop_file(n), "--out", "plan.html"),
    )
    yield (
        "`wellworn solve`, a fleet",
        FLEET_STOPS,
        lambda n: command("solve", stop_file(n), "--capacity", 20),
    )
    yield "`wellworn remember`", STOPS, lambda n: command("remember", stop_file(n))
    yield "`wellworn memory`, by cases", CASES, lambda n: after_history(n, "memory")
    yield from feature_days.features()


def seconds(prepare: Callable[[int], Job], size: int) -> float:
    with scratch() as folder, chdir(folder), feature_days.CLIENTS:
        return timed(prepare(size))[0]


def rows(quick: bool) -> Rows:
    for title, sizes, prepare in features():
        seconds(prepare, sizes[0])  # Imports are no part of a library call.
        sizes = sizes[:1] if quick else sizes
        times = (f"{1e3 * seconds(prepare, size):,.0f} ms" for size in sizes)
        yield title, ", ".join(map(str, sizes)), *times


if __name__ == "__main__":
    quick = arguments(__doc__).quick
    sizes = ["small"] if quick else ["small", "usual", "ten times that"]
    print_table(["feature", "sizes", *sizes], rows(quick), left=2)
