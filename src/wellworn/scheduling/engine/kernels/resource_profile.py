"""How much of each resource is in use, as a step function of time."""

import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.scheduling.engine.kernels.factory_data import FactoryData


class ResourceProfile:
    """`used[resource, step]` holds from `times[resource, step]` until the next step."""

    def __init__(self, data: FactoryData) -> None:
        self.data = data
        resources = self.data.capacity.shape[0]
        self.times, self.used = np.zeros((2, resources, 2 * self.data.needs.shape[0] + 3))
        self.sizes = np.zeros(resources, np.int32)

    def clear(self) -> None:
        for resource in range(self.sizes.shape[0]):
            self.times[resource, 0], self.times[resource, 1] = -INFINITY, INFINITY
            self.used[resource, 0], self.used[resource, 1], self.sizes[resource] = 0, 0, 2

    def hold(self, operation: int, start: float, end: float) -> None:
        for resource in range(self.sizes.shape[0] if end > start else 0):
            need = self.data.needs[operation, resource]
            if need:
                first = self._split(resource, start)
                for step in range(first, self._split(resource, end)):
                    self.used[resource, step] += need

    def free_from(self, operation: int, start: float, end: float) -> float:
        """The start itself if the operation fits until the end, or else the next worth trying."""
        for resource in range(self.sizes.shape[0] if end > start else 0):
            need = self.data.needs[operation, resource]
            if need:
                spare, step = self.data.capacity[resource] - need, self._step(resource, start)
                while self.times[resource, step] < end and self.used[resource, step] <= spare:
                    step += 1
                if self.times[resource, step] < end:
                    while self.used[resource, step] > spare:
                        step += 1
                    return self.times[resource, step]
        return start

    def _step(self, resource: int, time: float) -> int:
        """The step that a time lies in. It is mostly one of the last."""
        step = self.sizes[resource] - 2
        while self.times[resource, step] > time:
            step -= 1
        return step

    def _split(self, resource: int, time: float) -> int:
        """The step that begins at that time."""
        step = self._step(resource, time)
        if self.times[resource, step] == time:
            return step
        for later in range(self.sizes[resource], step, -1):
            self.times[resource, later] = self.times[resource, later - 1]
            self.used[resource, later] = self.used[resource, later - 1]
        self.times[resource, step + 1] = time
        self.sizes[resource] += 1
        return step + 1
