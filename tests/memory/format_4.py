"""A series of integer programs in format 4. `python format_4.py` wrote it before format 5."""

from pathlib import Path

import numpy as np

import wellworn as ww

DATABASE, EXPORT = (Path(__file__).with_name(f"format-4.{end}") for end in ("db", "jsonl.gz"))
DAYS = 20


def packing(day):
    weights = np.arange(70) * 37 % 61 + 20
    profits = weights + np.arange(70) * (day + 3) % 7 + day * (np.arange(70) == 0)
    names = [f"crate {number}" for number in range(70)]
    return ww.Milp(profits, [weights], None, 150, upper=1, integer=True, maximize=True, names=names)


if __name__ == "__main__":
    DATABASE.unlink(missing_ok=True)
    with ww.Memory(DATABASE) as memory:
        for day in range(DAYS):
            memory.solve(packing(day))
        memory.export(EXPORT)
