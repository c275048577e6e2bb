"""A made-up paint works, whose orders are mixed, filled and packed from Monday to Friday."""

import datetime

import numpy as np

import wellworn as ww

COLOURS = ("white", "cream", "yellow", "red", "blue", "black")
STEPS = (("mix", "M", 2, 190), ("fill", "F", 2, 170), ("pack", "P", 1, 85))
"""Each with the letter and the number of its lines in one hall, and its usual minutes."""
FIRST_DAY, ORDERS_A_DAY = "2027-03-01", 7


def working_day(number: int, hour: int) -> datetime.datetime:
    day = np.busday_offset(FIRST_DAY, number).item()
    return datetime.datetime.combine(day, datetime.time(hour))


class PaintWorks:
    """With `all_rules`, paint rests after mixing and spoils, and the lines share a crew."""

    def __init__(self, seed: int, halls: int = 1, *, all_rules: bool = False) -> None:
        self._random, self._halls, self._all_rules = np.random.default_rng(seed), halls, all_rules
        self._orders: dict[str, tuple] = {}
        self._count = 0

    def order(self, count: int) -> None:
        for _ in range(count):
            colour, size = COLOURS[self._random.integers(6)], self._random.uniform(0.6, 1.5)
            steps = [self._operation(size, *step) for step in STEPS]
            due = working_day(self._count // (ORDERS_A_DAY * self._halls), 22)
            self._orders[f"WO{self._count}"] = colour, due, steps
            self._count += 1

    def schedule(self, **more) -> ww.Schedule:
        colours, due, steps = zip(*self._orders.values(), strict=True)
        names = [name for _, letter, lines, _ in STEPS for name in self._lines(letter, lines)]
        return ww.Schedule(
            {
                (a, b): 5 if i == j else 20 if j > i else 30 + 15 * (i - j)
                for i, a in enumerate(COLOURS)
                for j, b in enumerate(COLOURS)
            },
            operations=dict(zip(self._orders, steps, strict=True)),
            families=colours,
            due=due,
            lines=[ww.Line(name=name, hours="Mon-Fri 6:00-22:00") for name in names],
            resources={"crew": 4 * self._halls},
            **{"now": working_day(0, 6), **more},
        )

    def _operation(self, size: float, name: str, letter: str, lines: int, usual: int):
        minutes = round(usual * size * self._random.uniform(0.8, 1.2))
        rules = {"needs": {"crew": 1}, "wait": (15, 240) if name == "fill" else None}
        duration = dict.fromkeys(self._lines(letter, lines), minutes)
        return ww.Operation(name, duration=duration, **rules if self._all_rules else {})

    def _lines(self, letter: str, count: int) -> list[str]:
        return [f"{letter}{number + 1}" for number in range(count * self._halls)]
