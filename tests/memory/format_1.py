"""What the files of format 1 hold. With release 0.1.0, `python format_1.py` writes them."""

from pathlib import Path

import numpy as np

import wellworn as ww

DATABASE, EXPORT = (Path(__file__).with_name(f"format-1-full.{end}") for end in ("db", "jsonl.gz"))
STEPS = np.arange(36)
POINTS = np.column_stack([STEPS * 37 % 101, STEPS * STEPS * 11 % 97]).astype(float)
NAMES = np.array([f"stop {i}" for i in STEPS])
MATRIX = np.abs(POINTS[:, None] - POINTS).sum(axis=2) + STEPS % 3


def tour(first):
    return ww.Tour(xy=POINTS[first : first + 20], names=NAMES[first : first + 20])


def fleet(**options):
    return ww.Fleet(xy=POINTS[:8], names=NAMES[:8], demand=[0, *[1] * 7], **options)


def knapsack(room, **options):
    return ww.Milp([3, 4, 5], [[2, 3, 4]], None, room, integer=True, maximize=True, **options)


def order(demand):
    return ww.Configuration([[1, 3], [2, 1]], [2, 5], [demand, 4], components=["a b", "c"])


def large_order():
    offers = [STEPS[:13] % 5 + 1, (STEPS[:13] * 3 % 7) * 4]
    parts = [f"part {i}" for i in range(13)]
    return ww.Configuration(offers, STEPS[:13] + 3, [17, 44], components=parts, limits=4)


def solved():
    types = [ww.Vehicle(count=1, capacity=5, fixed_cost=9), ww.Vehicle(count=2, capacity=2)]
    return [
        *map(tour, range(3)),
        ww.Tour(MATRIX[:34, :34], names=NAMES[:34]),
        ww.Tour(MATRIX[2:, 2:], names=NAMES[2:], prefix=NAMES[4:6], end=NAMES[9]),
        ww.Tour(latlon=POINTS[:9] / 2, closed=False),
        fleet(capacity=3),
        fleet(capacity=4, windows=[(0, 900)] * 8, service=5),
        fleet(vehicles=types),
        ww.Fleet(MATRIX[:9, :9], durations=MATRIX[:9, :9] / 2, vehicles=2, closed=False),
        knapsack(7),
        *(knapsack(room, names=list("zyx"), offset=2) for room in (7, 9, 11)),
        *map(order, (7, 9, 12)),
        large_order(),
    ]


def handed_in():
    """Problems, each with a plan that is far from the cheapest."""
    return [
        (tour(10), NAMES[10:30].tolist()),
        (fleet(capacity=5, vehicles=2), [NAMES[1:4].tolist(), NAMES[4:8].tolist()]),
    ]


if __name__ == "__main__":
    DATABASE.unlink(missing_ok=True)
    with ww.Memory(DATABASE) as memory:
        for problem in solved():
            memory.solve(problem, confidence=None if isinstance(problem, ww.Fleet) else 0.9)
        for problem, plan in handed_in():
            memory.remember(problem, plan)
        memory.export(EXPORT)
        print(*memory.series(), sep="\n")
