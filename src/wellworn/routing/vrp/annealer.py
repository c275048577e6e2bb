"""A plan and the kernels that anneal it. Each thread has its own."""

from typing import NamedTuple

from wellworn.core.arrays import Floats
from wellworn.core.kernels.rng import Rng
from wellworn.routing.vrp.encoding import Encoding
from wellworn.routing.vrp.kernels.accepted_plans import AcceptedPlans
from wellworn.routing.vrp.kernels.annealing import RuinAndRecreate
from wellworn.routing.vrp.kernels.insertion import Insertion
from wellworn.routing.vrp.kernels.ruin import StringRemoval
from wellworn.routing.vrp.kernels.solution import Solution
from wellworn.routing.vrp.tuning import Tuning


class Thresholds(NamedTuple):
    """What a stop may cost beside its neighbours before more is tried."""

    ejection: float
    idle_vehicles: Floats
    all_routes: Floats


class Annealer:
    def __init__(
        self, encoding: Encoding, thresholds: Thresholds, orders: Floats, seed: int, tuning: Tuning
    ) -> None:
        self.encoding, self.seed, self.tuning = encoding, seed, tuning
        self._thresholds = thresholds
        self.rng, neighbours = Rng(seed), encoding.travel.neighbours
        self.accepted = AcceptedPlans(Solution(encoding.data))
        self.insertion = Insertion(self.accepted, neighbours, thresholds, self.rng, tuning)
        removal = StringRemoval(self.accepted, neighbours, self.rng, tuning)
        self.kernel = RuinAndRecreate(removal, self.insertion, orders, thresholds.ejection, tuning)

    def retune(self, tuning: Tuning) -> None:
        """Go on with steps of other settings."""
        old, neighbours = self.kernel, self.encoding.travel.neighbours
        removal = StringRemoval(self.accepted, neighbours, self.rng, tuning)
        new = RuinAndRecreate(
            removal, self.insertion, old.orders, self._thresholds.ejection, tuning
        )
        new.weights, new.weight_rise = old.weights, old.weight_rise
        new.credit(old.work() - new.work(), old.steps)
        self.kernel = new

    def twin(self, number: int) -> "Annealer":
        """An empty annealer with the same settings, for another thread."""
        kernel = self.kernel
        seed = hash((self.seed, kernel.steps, number))
        twin = Annealer(self.encoding, self._thresholds, kernel.orders, seed, self.tuning)
        twin.kernel.weights, twin.kernel.weight_rise = kernel.weights, kernel.weight_rise
        twin.kernel.injection.follow(kernel.injection)
        return twin
