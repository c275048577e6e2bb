"""The fleet engine's settings. A change to one comes with a benchmark."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Tuning:
    """The fleet engine's settings.

    Rates are shares of the steps. A unit of work is about one place weighed for a stop.
    """

    # Neighbourhoods
    neighbours: int = 60
    """How far a ruin can spread from its seed, and the savings method can join."""
    insertion_neighbours: int = 30
    """A stop is tried beside this many."""
    wait_weight: float = 0.3
    """In the proximity of two stops, what waiting counts beside driving."""
    short_route: int = 40
    """A ruined route of up to this many stops is tried in full."""
    reach: float = 3
    """All routes are tried past this many times the distance to the last of those neighbours."""
    far_rate: float = 0.2
    """That is in this share of the steps, and in all that have a missing stop to place."""
    widest_scan: int = 2_000
    """The most places that are tried then."""
    most_dense: int = 2_000
    """Up to this many points get a matrix."""

    # Ruin
    stride: int = 3
    """Each seed is up to this many stops past the last, whose data is still in the cache."""
    mean_removed: float = 7.5
    longest_string: int = 6
    string_share: float = 0.12
    longest_share_string: int = 20
    """Where routes are long, so are the strings: up to that share of a route, and this at most."""
    split_rate: float = 0.25
    """The share of strings that spare some stops in their middle."""
    split_end: float = 0.1
    """The chance that the spared part ends after each stop."""
    most_retried: int = 10
    """Absent stops that one step tries again."""
    tail_swap_rate: float = 0.8
    tail_swap_neighbours: int = 12
    trade_rate: float = 0.1
    route_split_rate: float = 0.01
    route_removal_rate: float = 0.02
    longest_removed_route: int = 20

    longest_chain: int = 8
    """The most routes that one step copies from a recalled plan."""
    most_ejected: int = 14
    """A chain ends early once it leaves few stops ejected: from none up to this many, at random."""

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
    exact_departures: int = 12
    """Up to this many stops, every departure is weighed against the rush hours, and not a few."""
    sending_steps: int = 20
    """For each required vehicle that a first plan leaves at home, whatever the time limit."""

    # Ejection
    dear: float = 0.4
    """A stop that costs more than this many near legs may displace another."""
    dear_with_windows: float = 1.2
    most_ejections: int = 10
    """In one step."""
    ejecting_routes: int = 4
    ejection_neighbours: int = 12
    """Up to that many full routes are looked at, among those of this many neighbours."""
    home_neighbours: int = 14
    """A displaced stop must have room beside one of this many."""

    # Annealing. Temperatures are in the mean cost of a leg to a near stop.
    hottest: float = 3
    coldest: float = 0.08
    slice_work: int = 30_000
    """Between looks at the clock."""
    shortfall_after: float = 0.6
    """With no complete plan by this share of the budget, the rest goes to the fullest one."""

    # The bonus for doing away with the last route too many
    route_bonus: float = 3
    """In the cost of the cheapest trip."""
    fullest: float = 0.97
    """A route is too many if the others could hold its load, filled to this share."""
    coldest_bonus: float = 0.4
    bonus_work: int = 150_000
    """There is none below that temperature, or with less than this work for each stop."""

    # Warm starts. A start's misfit is the share of its cost that a search takes off.
    most_cases: int = 16
    adapting_share: float = 0.06
    """Of the budget, after which no more cases are adapted."""
    adapting_penalty: float = 0.5
    """A warm search begins at this share of the first price of an excess."""
    mending_penalty: float = 0.15
    """And cases are compared at this share, which is about what it costs to carry that load."""
    repair_work: int = 1_000
    """For each stop, unless that is more than `repair_share` of the budget."""
    repair_share: float = 0.2
    repair_temperature: float = 0.1
    warm: float = 0.25
    """The first temperature for a case with no misfit, given `usual_work` for each stop."""
    warmth_per_misfit: float = 7
    usual_work: int = 35_000
    """A plan that was handed in is taken to be worth as much."""
    warmth_growth: float = 0.25
    """The temperature rises with this power of the work."""
    injection_rate: float = 0.2
    injection_stops: int = 500
    """With more stops that rate is less in proportion, as whole routes then rarely fit."""
    injection_warmth: float = 0.4
    """From a first temperature above this, that rate is less in proportion."""
    hottest_injection: float = 0.25
    """In a hotter search, any case's routes would be accepted, and would pull it to that case."""
    learning_rate: float = 0.3
    """What the latest day counts in a series' misfit."""
    settled_unshared: float = 0.01
    """A case all but equals today if no more of the stops differ, and its misfit is small."""
    settled_misfit: float = 0.005
    misfit_per_unshared: float = 2
    """That bound on the misfit rises by this many times the share of stops that differ."""
    settled_credit: float = 0.84
    """Then this share of the work that went into it counts towards the default effort."""
    least_share: float = 0.05
    """Of the default effort, however much work the case brings."""

    # The price of excess load and overtime
    first_penalty: float = 10
    """For a whole vehicle's worth of load, in round trips to the median stop."""
    penalty_step: float = 0.7
    sweep_step: float = 0.5
    """For each slice, no step is more than this over the number of routes."""
    urgency: float = 100
    """With no sound plan for a share s of the anneal, the logarithm rises by this times s² / 2."""
    pressure: float = 0.7
    """A route that costs as much as that round trip pays this share of the price."""
    least_pressure: float = 0.2
    packing_penalty: float = 500
    """While no plan serves every stop, the price is this many times the first."""
    packing_weights: tuple[int, ...] = (1, 10, 0, 0, 1, 0, 0)
    """And these take the place of `order_weights`."""
    overloaded: float = 0.4
    """The price aims at this many routes with an excess, on average."""
    last_overloaded: float = 0.15
    """The same in the last tenth, so that the search ends among plans that can be used."""

    # Orders
    opened_share: float = 0.15
    """Of the effort, for the search in which some of the bundles of orders are opened."""
    few_orders: int = 40
    """On a day with no more rows, all are opened, and that search gets a whole effort."""
    heavy: float = 0.25
    """On a larger day, those that fill more than this share of the largest vehicle."""
    opened_hottest: float = 0.5

    # Steadiness
    steady_hottest: float = 0.7
    first_habit_price: float = 1.5
    """The price of a habit penalty of 1, in the unit of the temperatures."""
    least_habit_price: float = 0.1
    """Below it the territories melt, and the anneal is lost."""
    habit_price_change: float = 8
    """The most that the logarithm of that price moves in one anneal."""
    habit_heat: float = 0.2
    """The share of that price by which the unit of the temperatures grows."""
    most_habit_heat: float = 4
    """In that unit. Where the habit is easily paid for, the search must still cut the cost."""
    strict_penalty: float = 1_000
    """While room is made for corrections, the first price of an excess, in changes of vehicle."""
    correcting_effort: float = 0.25
    """Of the effort with no time limit, for making that room."""

    # Equal days
    evening_hottest: float = 0.3
    """A hotter search more often ends far from equal on a small day."""
    fair_slack: float = 0.25
    """Work has a price from this many of the first plan's standard deviations below the mean."""
    first_balance_price: float = 2
    """At first, the first plan's imbalance costs this many times what may be paid."""
    highest_balance_price: float = 50
    """And never more than this many, so that nothing is paid for a trifle."""
    balance_price_change: float = 12
    """The most that the logarithm of that price moves in one anneal."""
    evening_habit_price: float = 0.5
    tidying_share: float = 0.12
    """Of the effort, for the order of each route once its stops are settled."""
    tidying_rounds: int = 8
    tidying_hottest: float = 0.5
    least_tidying: int = 500
    """The work for each stop with which a round ends, even after a stop or a deadline."""

    # Threads. Each anneals one part of the routes.
    most_parts: int = 16
    """Each has arrays for the whole fleet, and the merge is not shared out."""
    least_routes: int = 2
    """For each part. With too few of these, or of the next three, fewer threads are used."""
    least_stops: int = 20
    least_work: int = 700_000
    least_work_per_stop: int = 300
    pause_work: int = 20_000
    """What a thread could do while the plan is merged and split, with the next for each stop."""
    pause_work_per_stop: int = 20
    waking_work: int = 10_000
    """And what it could do while another wakes."""
    border_loss: float = 15
    """With n rounds in an anneal, the borders waste about this much of it, divided by n."""
    longest_round: int = 20_000_000
    """In work for each part. Progress is told between rounds, and Ctrl-C loses one."""

    # Effort with no time limit
    work_per_stop: int = 550_000
    most_work: int = 3_300_000_000
    work_per_second: int = 150_000_000
    """A rough figure, which only sets the first temperature and the rounds under a time limit."""

    def for_tidying(self) -> "Tuning":
        """These settings, without the steps that serve only to move stops between routes."""
        rates = ("trade_rate", "route_split_rate", "opening_rate", "far_rate", "most_ejections")
        unused: dict[str, Any] = dict.fromkeys(rates, 0)
        return replace(self, longest_string=10, tail_swap_rate=0.2, **unused)
