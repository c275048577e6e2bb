"""A problem that wellworn does not ship: how many people start each shift of a day.

A shift covers two of the day's six periods. Callers who find the desk short of staff wait, and
waiting costs more the longer the queue, which no integer program states directly.
"""

import random

import wellworn as ww

WAGES = [9, 8, 8, 8, 10, 12]


class Rota(ww.SearchProblem):
    def __init__(self, calls):
        super().__init__(features=calls, lower=0, upper=[6] * len(WAGES))
        self.calls = calls

    def cost(self, starts):
        return self.bound(starts, starts)

    def bound(self, fewest, most):
        """Optional: no rota between these two costs less. It makes the proofs short."""
        wages = sum(wage * people for wage, people in zip(WAGES, fewest, strict=True))
        on_duty = [most[period] + most[period - 1] for period in range(len(WAGES))]
        queues = [max(calls - staff, 0) for calls, staff in zip(self.calls, on_duty, strict=True)]
        return wages + sum(4 * queue**2 for queue in queues)


def new_day(chance):
    return Rota([usual + chance.uniform(-1, 1) for usual in (2, 4, 6, 5, 3, 2)])


chance = random.Random(0)
with ww.Memory() as memory:
    for _ in range(60):
        memory.solve(new_day(chance))

    today = new_day(chance)
    print(memory.predict(today, confidence=0.9))
    print(memory.solve(today, method="tabu", remember=False).solution)
    print(memory.solve(today, confidence=0.9).explain())
