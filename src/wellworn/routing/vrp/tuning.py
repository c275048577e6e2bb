"""The fleet engine's settings. A change to one comes with a benchmark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Rates are shares of the steps. A unit of work is about one place weighed for a stop."""

    # Neighbourhoods
    neighbours: int = 60
    """How far a ruin can spread from its seed."""
    insertion_neighbours: int = 30
    """A stop is tried beside this many. The savings method uses as many."""
    wait_weight: float = 0.2
    """In the proximity of two stops, what waiting counts beside driving."""
    short_route: int = 60
    """A ruined route of up to this many stops is tried in full."""
    reach: float = 3
    """All routes are tried past this many times the distance to the last of those neighbours."""
    widest_scan: int = 2_000
    """The most places that are tried then."""
    most_dense: int = 2_000
    """Up to this many points get a matrix."""

    # Ruin
    mean_removed: float = 10
    longest_string: int = 10
    split_rate: float = 0.25
    """The share of strings that spare some stops in their middle."""
    split_end: float = 0.1
    """The chance that the spared part ends after each stop."""
    most_retried: int = 10
    """Absent stops that one step tries again."""
    tail_swap_rate: float = 0.5
    trade_rate: float = 0.1
    route_split_rate: float = 0.01
    route_removal_rate: float = 0.01

    # Recreate
    order_weights: tuple[int, ...] = (4, 3, 3, 1, 2, 2, 2)
    """Random, largest, farthest and nearest first; then shortest window, earliest and latest."""
    blink_interval: int = 50
    """One in so many of the best places so far is overlooked."""
    opening_rate: float = 0.03
    """The first stop goes on an idle vehicle, whatever that costs."""
    prize_leeway: float = 2
    """An optional stop may be inserted at a loss of up to this many times its prize."""
    tie_break: float = 1e-7
    """Each vehicle that goes out costs this share of a near leg, so that ties go to fewer."""
    tiny: int = 12
    """Up to this many stops, no step is given up early, and some insert at random."""
    random_rate: float = 0.3

    # Annealing. Temperatures are in the mean cost of a leg to a near stop.
    hottest: float = 3
    coldest: float = 0.05
    warm: float = 0.3
    """The first temperature for a recalled plan."""
    slice_work: int = 30_000
    """Between looks at the clock."""
    shortfall_after: float = 0.6
    """With no complete plan by this share of the budget, the rest goes to the fullest one."""
    adapting_share: float = 0.15
    """Of the budget, after which no more cases are adapted."""

    # The price of excess load and overtime
    first_penalty: float = 10
    """For a whole vehicle's worth of load, in round trips to the median stop."""
    penalty_step: float = 0.7
    packing_penalty: float = 500
    """While no plan serves every stop, the price is this many times the first."""
    packing_weights: tuple[int, ...] = (1, 10, 0, 0, 1, 0, 0)
    """And these take the place of `order_weights`."""
    overloaded: float = 0.6
    """The price aims at this many routes with an excess, on average."""
    last_overloaded: float = 0.15
    """The same in the last tenth, so that the search ends among plans that can be used."""

    # Steadiness
    steady_hottest: float = 0.7
    first_toll: float = 1.5
    """The price of one toll, in the unit of the temperatures."""
    toll_change: float = 8
    """The most that the logarithm of that price moves in one anneal."""
    toll_heat: float = 0.2
    """The share of that price by which the unit of the temperatures grows."""

    # Effort with no time limit
    work_per_stop: int = 700_000
    most_work: int = 4_000_000_000
