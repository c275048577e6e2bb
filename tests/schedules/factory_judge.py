"""Small factories with all rules combined, judged by brute force. It shares no product code.

All times are whole numbers, and time passes one unit at a time.
"""

import math
import random
from itertools import pairwise, permutations, product

import wellworn as ww

FAMILIES = ["red", "blue"]


def random_factory(seed, most_operations=5, *, crews=True):
    """The arguments of a `Schedule`."""
    rng = random.Random(seed)

    def sometimes(value, chance=0.5, otherwise=None):
        return value if rng.random() < chance else otherwise

    lines = [
        ww.Line(
            name=f"L{n}",
            first=sometimes(rng.choice(FAMILIES)),
            hours=sometimes([(30 * d + rng.randint(0, 3), 30 * d + 16) for d in range(40)]),
            down=sometimes([(7, 11)], 0.2),
            **sometimes(
                {"clean_after": 7, "cleaning": 2, "since_cleaning": rng.randint(0, 6)}, 0.3, {}
            ),
        )
        for n in range(rng.randint(2, 3))
    ]
    has_crews, has_waits = crews and rng.random() < 0.5, rng.random() < 0.6
    operations, left = {}, rng.randint(most_operations - 2, most_operations)
    while left:
        steps = min(rng.randint(1, 3), left)
        operations[f"j{len(operations)}"] = [
            ww.Operation(
                f"s{step}",
                duration={
                    own.name: rng.randint(1, 9) for own in rng.sample(lines, rng.randint(1, 2))
                },
                family=sometimes(rng.choice(FAMILIES), 0.2),
                wait=sometimes((least := rng.randint(0, 3), sometimes(least + rng.randint(0, 4))))
                if has_waits
                else None,
                needs=sometimes({"crew": rng.randint(1, 2), "tool": rng.randint(0, 1)}, 0.7)
                if has_crews
                else None,
            )
            for step in range(steps)
        ]
        left -= steps
    jobs = list(operations)
    return {
        "changeovers": {a: {b: rng.randint(1, 4) * (a != b) for b in FAMILIES} for a in FAMILIES},
        "operations": operations,
        "families": {job: rng.choice(FAMILIES) for job in jobs},
        "due": {job: rng.randint(3, 30) for job in jobs},
        "weight": {job: rng.randint(1, 3) for job in jobs},
        "release": {job: sometimes(rng.randint(0, 12), 0.3, 0) for job in jobs},
        "after": sometimes({jobs[-1]: jobs[:-1][:1]}, 0.2, {}),
        "pausable": {job: rng.random() < 0.4 for job in jobs},
        "resources": {"crew": 2, "tool": 1},
        "lines": lines,
        "objective": rng.choice(["tardiness", "changeovers", "makespan"]),
    }


class Judge:
    def __init__(self, day):
        self.day, self.lines = day, {line.name: line for line in day["lines"]}
        self.steps = {
            f"{j}/{own.name}": (j, own) for j, ops in day["operations"].items() for own in ops
        }
        names = {j: [f"{j}/{own.name}" for own in ops] for j, ops in day["operations"].items()}
        self.last = {job: own[-1] for job, own in names.items()}
        self.links = [
            (a, b, *(self.steps[b][1].wait or (0, None)))
            for own in names.values()
            for a, b in pairwise(own)
        ]
        self.links += [
            (self.last[a], names[b][0], 0, None) for b, own in day["after"].items() for a in own
        ]

    def plans(self):
        """Every order on every choice of lines."""
        for choice in product(*(own.duration for _, own in self.steps.values())):
            own = [
                [n for n, at in zip(self.steps, choice, strict=True) if at == line]
                for line in self.lines
            ]
            yield from ([*map(list, plan)] for plan in product(*map(permutations, own)))

    def faults(self, plan, times):
        """The rules that these starts and ends, by operation, break."""
        for name, line, before, change, length in self._turns(plan):
            (start, end), job = times[name], self.steps[name][0]
            free = times[before][1] if before else 0
            if start < max(self._after(line, free, change), self.day["release"][job]):
                yield f"{name} starts too early"
            if self._end(name, line, start, length) != end:
                yield f"{name} does not get its time"
        for a, b, least, most in self.links:
            if not least <= times[b][0] - times[a][1] <= (math.inf if most is None else most):
                yield f"{b} does not keep its wait"
        for resource, running in self._overloads(times):
            yield f"too little {resource} for {running}"

    def optimum(self):
        """The least cost of any plan with any starts, or None."""
        best = math.inf
        for plan in self.plans():
            open_ends = [()]
            while open_ends:
                times = self.earliest(plan, turns := open_ends.pop())
                if times and (cost := self.costs(plan, times)[self.day["objective"]]) < best:
                    # Of operations that need too much together, one must end before another starts.
                    _, running = next(self._overloads(times), (None, ()))
                    open_ends += [(*turns, pair) for pair in permutations(running, 2)]
                    best = best if running else cost
        return best if best < math.inf else None

    def _overloads(self, times):
        resources = self.day["resources"].items()
        for (resource, capacity), (time, _) in product(resources, times.values()):
            needs = {n: (own.needs or {}).get(resource, 0) for n, (_, own) in self.steps.items()}
            running = [n for n, (a, b) in times.items() if a <= time < b and needs[n]]
            if sum(map(needs.get, running)) > capacity:
                yield resource, running

    def earliest(self, plan, pairs=()):
        """The least times that keep all rules but resources, or None if there are none.

        The second operation of each pair waits for the first.
        """
        turns, times = list(self._turns(plan)), dict.fromkeys(self.steps, (0, 0))
        while max(end for _, end in times.values()) < 400:
            earlier = dict(times)
            for name, line, before, change, length in turns:
                floors = [times[name][0], self.day["release"][self.steps[name][0]]]
                floors += [self._after(line, times[before][1] if before else 0, change)]
                floors += [times[a][1] + least for a, b, least, _ in self.links if b == name]
                floors += [times[a][1] for a, b in pairs if b == name]
                limits = [(b, m) for a, b, _, m in self.links if a == name and m is not None]
                start, least_end = max(floors), max([0, *(times[b][0] - m for b, m in limits)])
                while (self._end(name, line, start, length) or -1) < least_end:
                    start += 1
                times[name] = start, self._end(name, line, start, length)
            if times == earlier:
                return times
        return None

    def costs(self, plan, times):
        late = {
            job: max(times[name][1] - self.day["due"][job], 0) for job, name in self.last.items()
        }
        return {
            "tardiness": sum(self.day["weight"][job] * own for job, own in late.items()),
            "changeovers": sum(turn[3] for turn in self._turns(plan)),
            "makespan": max(end for _, end in times.values()),
        }

    def _turns(self, plan):
        """Each operation with its line, the one before it, its changeover and its length."""
        for line, names in zip(self.lines.values(), plan, strict=True):
            state, since = line.first, line.since_cleaning
            for before, name in pairwise([None, *names]):
                job, own = self.steps[name]
                family, length = own.family or self.day["families"][job], own.duration[line.name]
                change, state = self.day["changeovers"][state][family] if state else 0, family
                if line.clean_after:
                    if since and since + length > line.clean_after:
                        change, since = change + line.cleaning, 0
                    since += length
                    while since > line.clean_after:
                        length, since = length + line.cleaning, since - line.clean_after
                yield name, line, before, change, length

    def _works(self, line, time):
        is_open = (
            not line.hours
            or time >= 1200
            or line.hours[int(time) // 30][0] <= time < time // 30 * 30 + 16
        )
        return is_open and not any(a <= time < b for a, b in line.down or ())

    def _after(self, line, time, work):
        while work:
            time, work = time + 1, work - self._works(line, time)
        return time

    def _end(self, name, line, start, length):
        """None if it cannot start then."""
        end = self._after(line, start, length)
        is_whole = end == start + length or self.day["pausable"][self.steps[name][0]]
        return end if self._works(line, start) and is_whole else None
