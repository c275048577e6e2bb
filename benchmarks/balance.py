"""What 3% buys in equal days, on ORTEC's days. Each solve has 2 s in all, and one thread."""

from statistics import fmean

import numpy as np

import wellworn as ww
from benchmarks.fleet_days import in_minutes
from benchmarks.harness import Arguments, Rows, arguments, print_table

SECONDS, BALANCE = 2, 0.03
VARIANTS = {
    "hours, with windows": ("hours", True),
    "stops": ("stops", False),
    "load": ("load", False),
}
DAYS_PER_VARIANT = 3


def fleet(whole: ww.Fleet, by: str, has_windows: bool) -> ww.Fleet:
    """The day with its times in minutes. The cost is the driving."""
    return in_minutes(
        whole,
        windows=whole.windows / 60 if has_windows else None,
        clock=True,
        balance_by=by,
    )


def measured(day: ww.Fleet) -> list[float]:
    """The standard deviations without and with balance, their ratio, and the two prices."""
    plain, equal = (ww.solve(day, seconds=SECONDS, balance=own) for own in (None, BALANCE))
    before, after = (day.spread(own.solution).deviation for own in (plain, equal))
    return [before, after, after / before, equal.balance.extra_cost, equal.cost / plain.cost - 1]


def row(title: str, figures: list[float]) -> list[str]:
    formats = ".2f", ".2f", ".2f", ".1%", ".1%"
    return [title, *map(format, figures, formats)]


def rows(args: Arguments) -> Rows:
    days = sorted(map(ww.Fleet.read, (args.data / "ortec").glob("*.txt.gz")), key=len)
    days, figures = days[: 1 if args.quick else None], []
    for day in days:
        figures.append(measured(fleet(day, "hours", False)))
        yield row(f"hours, {len(day) - 1} stops", figures[-1])
    yield row("hours, mean (target: a ratio of 0.5)", [*map(fmean, np.transpose(figures))])
    for title, variant in () if args.quick else VARIANTS.items():
        figures = [measured(fleet(day, *variant)) for day in days[:DAYS_PER_VARIANT]]
        yield row(
            f"{title}, mean of the {len(figures)} smallest", [*map(fmean, np.transpose(figures))]
        )


if __name__ == "__main__":
    titles = "by", "deviation", "with 3%", "ratio", "price shown", "over a plain solve"
    print_table(titles, rows(arguments(__doc__)))
