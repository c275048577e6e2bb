"""Learned times and promises: on real trips, on a simulated firm, and what they add to a solve."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from statistics import fmean, median

import numpy as np

import wellworn as ww
from benchmarks import time_data
from benchmarks.harness import Arguments, Rows, print_table, run_sections, scratch, timed
from benchmarks.time_data import Trip
from wellworn.samples.traffic import Traffic
from wellworn.samples.wholesaler import Wholesaler

CONFIDENCE, ON_TIME = 0.9, 0.9
TITLES = "figure", "measured", "target"
FACTORS, MINUTES, BUFFERS = (1, 1.1, 1.2, 1.3, 1.45, 1.6), (0, 3, 6), (0, 15, 30, 45)
"""The flat paddings: of all times, of each stop, and before each window's end."""


def later_days(trips: list[Trip], args: Arguments) -> Iterator[tuple[ww.Memory, list, list]]:
    """For each day of the last third, a memory of those before it, their trips, and its own."""
    trips = trips[::40] if args.quick else trips
    trips = sorted(trips, key=lambda trip: trip.day)
    days = sorted({trip.day for trip in trips})
    first = len(days) - (1 if args.quick else len(days) // 3)
    with ww.Memory() as memory:
        memory.remember_times(trip.fleet(driven=True) for trip in trips if trip.day < days[first])
        for day in days[first:]:
            today = [trip for trip in trips if trip.day == day]
            yield memory, [trip for trip in trips if trip.day < day], today
            memory.remember_times(trip.fleet(driven=True) for trip in today)


def planned(memory: ww.Memory, trip: Trip) -> dict[str, list]:
    return memory.with_times(trip.fleet(), confidence=CONFIDENCE).tabulate(trip.plan)


def lorries(args: Arguments) -> None:
    legs, trips = [], []
    for memory, earlier, today in later_days(list(time_data.lorries(args.data)), args):
        lanes, ratios = defaultdict(list), []
        for leg in (leg for trip in earlier for leg in trip.facts):
            lanes[leg["origin"], leg["destination"]].append(float(leg["actual_min"]))
            ratios.append(float(leg["actual_min"]) / float(leg["osrm_min"]))
        factor = median(ratios)
        for trip in today:
            table, start = planned(memory, trip), trip.visits[0].left
            ours = np.subtract(table["arrival"][1:], table["departure"][:-1])
            for leg, own in zip(trip.facts, ours, strict=True):
                osrm, seen = float(leg["osrm_min"]), lanes.get((leg["origin"], leg["destination"]))
                usual = median(seen) if seen else factor * osrm
                legs.append(np.abs(np.array([osrm, usual, own]) - float(leg["actual_min"])))
            trips.append((trip.visits[-1].arrived - start, table["arrival by"][-1] - start))
    (osrm, lane, own), (actual, bounds) = np.mean(legs, axis=0), np.array(trips).T
    rows = [
        (f"{len(legs):,} lorry legs: OSRM's error over ours", f"{osrm / own:.2f}x", "3.5x"),
        ("Their mean error in minutes", f"{own:.1f}", f"the lane's median: {lane:.1f}"),
        (
            f"The 90% bound holds, of {len(trips):,}",
            f"{np.mean(actual <= bounds):.1%}",
            "88 to 93%",
        ),
        ("It lies above the trips by", f"{bounds.sum() / actual.sum() - 1:.1%}", "22%"),
    ]
    print_table(TITLES, rows)


def couriers(args: Arguments) -> None:
    def wait(trip: Trip) -> float:
        return trip.visits[0].left - trip.visits[0].arrived

    errors = []
    for memory, earlier, today in later_days(list(time_data.couriers(args.data)), args):
        usual = median(map(wait, earlier))
        for trip in today:
            table = planned(memory, trip)
            own = table["departure"][0] - table["arrival"][0]
            errors.append((abs(own - wait(trip)), abs(usual - wait(trip))))
    ours, plain = np.mean(errors, axis=0)
    title = f"{len(errors):,} couriers' waits: our error over one median's"
    print_table(TITLES, [(title, f"{ours / plain:.1%}", "92%")])


class Firm:
    """A wholesaler whose customers have windows of two hours. It guesses 50 km/h and 8 minutes."""

    def __init__(self, customers: int, seed: int = 0) -> None:
        self._firm, chance = Wholesaler(customers), np.random.RandomState(seed)
        self._traffic, self._seed = Traffic(self._firm, seed), seed
        self._opens = np.append(420, 30 * chance.randint(16, 31, customers))

    def day(
        self, number: int, factor: float = 1, minutes: float = 0, buffer: float = 0
    ) -> ww.Fleet:
        chance, firm = np.random.RandomState([self._seed, number]), self._firm
        rows = np.append(0, 1 + np.flatnonzero(chance.random_sample(len(firm.names) - 1) < 0.7))
        closes = np.append(1320, self._opens[rows[1:]] + 120 - buffer)
        return ww.Fleet(
            latlon=firm.points[rows],
            names=[firm.names[row] for row in rows],
            demand=np.append(0, chance.randint(1, 9, len(rows) - 1)),
            capacity=100,
            windows=np.column_stack((self._opens[rows], closes)),
            service=np.append(0, np.full(len(rows) - 1, 8 * factor + minutes)),
            speed=50 / factor,
            label=str(date(2025, 1, 1) + timedelta(number)),
        )

    def drive(self, result: ww.Result) -> tuple[list[ww.Visit], list[bool], list[bool]]:
        """The visits, whether each was in its window, and whether by any promise."""
        day, table, visits = result.problem, result.table(), []
        crates = dict(zip(day.names, day.demand.ravel().tolist(), strict=True))
        opens = dict(zip(self._firm.names, self._opens.tolist(), strict=True))
        starts = (
            minutes_in(time)
            for time, role in zip(table["departure"], table["role"], strict=True)
            if role == "start"
        )
        for van, route in result.routes.items():
            visits += self._traffic.drive(van, route, next(starts), crates, opens) if route else []
        arrivals = {own.stop: own.arrived for own in visits if own.stop != day.names[0]}
        promises = zip(table["name"], table.get("arrival by", ()), strict=False)
        kept = [arrivals[name] <= minutes_in(time) for name, time in promises if name in arrivals]
        in_time = [arrivals.get(name, math.inf) <= opens[name] + 120 for name in day.names[1:]]
        return visits, in_time, kept

    def live(
        self, memory: ww.Memory, number: int, **options: object
    ) -> tuple[ww.Result, list, list]:
        """Plan a day, drive it, and hand in its stamps."""
        result = memory.solve(day := self.day(number), **options)
        visits, in_time, kept = self.drive(result)
        memory.remember(day.revised(visits=visits))
        return result, in_time, kept


def minutes_in(text: str) -> float:
    return 60 * int(text[:-3]) + int(text[-2:])


def firm(args: Arguments) -> None:
    def km(result: ww.Result) -> float:
        return sum(own for own in result.table()["leg"] if own)

    def rows() -> Rows:
        padded = {}
        for padding in paddings:
            results = [ww.solve(own.day(number, *padding)) for number in later]
            in_time = [kept for result in results for kept in own.drive(result)[1]]
            padded[padding] = fmean(in_time), fmean(map(km, results))
        yield "The firm's own times", f"{padded[1, 0, 0][0]:.1%}", f"{padded[1, 0, 0][1]:,.0f}", ""
        for confidence in None, CONFIDENCE:
            with ww.Memory() as memory:
                days = [own.live(memory, n, confidence=confidence) for n in range(later.stop)]
            results, in_time, kept = zip(*days[later.start :], strict=True)
            share, held = fmean(np.concatenate(in_time)), np.concatenate(kept)
            title = f"Learned, with `confidence={confidence}`" if confidence else "Learned"
            distance = fmean(map(km, results))
            yield (
                title,
                f"{share:.1%}",
                f"{distance:,.0f}",
                f"{held.mean():.1%}" if len(held) else "",
            )
            for least in dict.fromkeys((ON_TIME, share)[bool(confidence) :]):
                fits = [(km, at, key) for key, (at, km) in padded.items() if at >= least]
                for distance, at, (factor, extra, buffer) in sorted(fits)[:1]:
                    title = f"The best padding for {least:.1%}: {factor}x, {extra} and {buffer} min"
                    yield title, f"{at:.1%}", f"{distance:,.0f}", ""

    own, later = (Firm(15), range(4, 5)) if args.quick else (Firm(140), range(15, 25))
    paddings = [(a, b, c) for a in FACTORS for b in MINUTES for c in BUFFERS][
        : 2 if args.quick else None
    ]
    print_table(("times", "visits in their window", "km a day", "promises kept"), rows())


def overhead(args: Arguments) -> None:
    """The time around the search, which has the same limit with and without stamps."""
    own, days = Firm(20 if args.quick else 715), 5 if args.quick else 1900
    plain = own.day(0)
    plan = ww.solve(plain, seconds=0.3)
    with scratch() as folder:
        with ww.Memory(folder / "stamps.db") as memory:
            drives = [plain.revised(visits=own.drive(plan)[0]).reports()[0] for _ in range(20)]
            first = drives[0].day
            reports = [drives[n % 20]._replace(day=first - 86_400 * n) for n in range(days)]
            count = memory.remember_times(reports)
            memory.times()  # Or the next write would count as one of many, and put learning off.
            learning = timed(memory.remember_times, [drives[1]._replace(day=first + 86_400)])[0]
        size = (folder / "stamps.db").stat().st_size

        def added(name: str, *, reopened: bool) -> float:
            times, memory = [], ww.Memory(folder / name)
            for number in range(1, 10):
                memory = ww.Memory(folder / name) if reopened else memory
                day, options = own.day(number), {"seconds": 0.05, "confidence": CONFIDENCE}
                times.append(timed(memory.solve, day, remember=False, **options)[0])
            return median(times)

        extra = [
            added("stamps.db", reopened=r) - added("none.db", reopened=r) for r in (False, True)
        ]
    title = f"Added to a solve of {len(plain) - 1} stops, with {count:,} stamps"
    rows = [
        (title, f"{1e3 * extra[0]:.0f} ms", "50 ms"),
        ("The same, if the memory is opened for that solve", f"{1e3 * extra[1]:.0f} ms", ""),
        ("Handing in one more day", f"{learning:.1f} s", ""),
        ("The file", f"{size / 1e6:.0f} MB", ""),
    ]
    print_table(TITLES, rows)


if __name__ == "__main__":
    run_sections(__doc__, lorries, couriers, firm, overhead)
