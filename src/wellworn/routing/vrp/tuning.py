"""The fleet engine's settings. A change to one comes with a benchmark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Neighbourhoods
    neighbours: int = 60
    """How far a ruin can spread from its seed."""
    insertion_neighbours: int = 18
    """A stop is first tried beside this many."""
    wait_weight: float = 0.2
    """In the proximity of two stops, what waiting counts beside driving."""
    reach: float = 10.0
    """All routes are tried past this many times the distance to the last of those neighbours."""
    widest_scan: int = 2_000
    """The most places that are tried then."""
    short_route: int = 40
    """A ruined route of up to this many stops is tried in full."""
    most_dense: int = 2_000
    """Up to this many points get a matrix."""

    # Ruin
    mean_removed: float = 10
    longest_string: int = 10
    split_rate: float = 0.5
    """The share of strings that spare some stops in their middle."""
    split_end: float = 0.1
    """The chance that the spared part ends after each stop."""
    most_retried: int = 10
    """Absent stops that one step tries again."""
    tail_swap_rate: float = 0.25
    trade_rate: float = 0.1

    # Recreate
    tie_break: float = 1e-7
    """Each vehicle that goes out costs this share of a near leg, so that ties go to fewer."""
    blink_rate: float = 0.01
    prize_leeway: float = 2.0
    """An optional stop may be inserted at a loss of up to this many times its prize."""
    tiny: int = 12
    """Up to this many stops, no step is given up early, and some insert at random."""
    random_rate: float = 0.3

    # Annealing. Temperatures are in the mean cost of a leg to a near stop.
    hottest: float = 3.0
    warm: float = 0.3
    """The first temperature for a recalled plan."""
    coldest: float = 0.05
    feasible_share: float = 0.4
    """The price of overloads follows the share of steps that end with none."""
    last_feasible_share: float = 0.8
    """In the last tenth, so that the search ends among plans that can be used."""
    first_penalty: float = 10
    """For a whole vehicle's worth of overload, in round trips to the median stop."""
    penalty_factor: float = 1.04
    adapting_share: float = 0.15
    """Of the budget, after which no more cases are adapted."""
    first_toll: float = 0.3
    steady_hottest: float = 0.5
    slice_work: int = 30_000
    """Between looks at the clock."""
    shortfall_after: float = 0.6
    """With no complete plan by this share of the budget, the rest goes to the fullest one."""

    # Effort with no time limit
    work_per_stop: int = 600_000
    most_work: int = 4_000_000_000
