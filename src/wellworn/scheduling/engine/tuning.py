"""Every setting of the scheduling engine.

They were chosen by designed experiments on the public instances that the benchmarks use, and on
made-up plants with other seeds than theirs.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Proposals. A round has one at random, and so many of each other kind where it applies.
    chains: int = 6
    sweeps: int = 2
    even_swaps: int = 8
    leeway: float = 0.7
    """With due dates, a chain may lengthen the changeovers by so many short ones."""
    sweep_reach: int = 50
    """In places, each way."""
    neighbour_rate: float = 0.85
    """The share of random moves whose anchor is a neighbour, and not just a job near in time."""
    reach: int = 30
    """How many places from that time it may be."""
    swap_rate: float = 0.3
    """The share in which the jobs behind the anchor take the block's place."""
    closing_rate: float = 0.6
    """The share in which the block ends with a neighbour of the job that will follow it."""
    family_rate: float = 0.35
    """Where jobs share a setup, the share of blocks that end with their family's run."""
    longest_block: int = 12
    block_skew: float = 1.5
    """Others have a log-uniform length, skewed to short ones by this power."""
    tiny: int = 12
    """Up to so many jobs, no move is turned down on an estimate, and a proof is tried."""
    proof_work: int = 50_000_000

    # Neighbours: for each job, those with the shortest changeovers to it.
    neighbours: int = 16
    window: int = 128
    """They are chosen among so many jobs that run at about its start, or at its due date."""
    renewal_work: int = 250
    """They are chosen anew after this much work for each job in each window."""

    # The first plan. These are the look-ahead parameters k1 and k2 of the dispatching rule.
    slack_lookahead: float = 3.0
    changeover_lookahead: float = 0.3

    # Temperatures. 1 is the cost of a short changeover: see `Search.scale`.
    hottest: float = 3.0
    coldest: float = 0.13
    descent_share: float = 0.05
    """A cooling begins with a descent, as a poor plan would make the scale far too large."""
    scale_change: float = 10.0
    """How many times in a cooling the scale can catch up with the plan."""
    duration_share: float = 0.1
    """How much of a job's price for its own duration counts in the scale."""
    untimed_heat: float = 0.45
    """Of the scale, where only changeovers count."""

    # Prices.
    guide: float = 0.1
    """Of changeovers while they only break ties in tardiness, in the mean weight of a job."""
    waiting_guide: float = 0.025
    most_behind: int = 200
    """Where jobs may wait, this is added for each job of a line, up to so many."""
    makespan_guide: float = 0.5
    """The same for the makespan, over the number of lines."""
    horizon: float = 0.5
    """Lines feel the makespan from so many mean jobs before the best known."""
    overtime_unit: float = 3.0
    """So many mean jobs of time past the hours count as one fault."""
    first_fault_price: float = 10.0
    fault_change: float = 30.0
    """The logarithm of the most that this price can grow in one search."""
    tie_share: float = 0.05
    """Of the budget, for the second objective, unless the first reaches its bound sooner."""
    first_goal_price: float = 0.3
    goal_change: float = 10.0
    """As for faults, of the second objective or the habit penalty, beside the first objective."""

    # The memetic search.
    least_to_evolve: float = 1500.0
    """It is used if the budget has this much work for each pair of jobs."""
    child_work: int = 1000
    """For each job."""
    quench_steps: int = 3
    population: float = 0.68
    """Times the square root of the number of children."""
    largest_population: int = 100
    founders_share: float = 0.2
    founder_hottest: float = 4.0
    child_hottest: float = 0.7
    child_range: float = 6.0
    """A child's temperature is log-uniform, down to this many times less."""
    likeness: float = 0.4
    """At first, plans are rivals unless this share of the jobs follow other jobs in them."""

    # Warm starts.
    most_new: float = 0.5
    """Of today's jobs, the share that may have no place in a case."""
    insertion_guide: float = 2.0
    """Changeovers are so much dearer to a job that is inserted, as they are hard to win back."""
    worst_start: float = 2.0
    """A case is used up to this multiple of the dispatching rule's cost."""
    warm_work: int = 6000
    warm_growth: float = 0.7
    """From this much work a job on, a good start is reheated by this power of the work."""

    # The fullest plan, if no plan of all jobs was found.
    filling_share: float = 0.3
    """Of the time that is left, or of the usual work once more."""
    filling_hottest: float = 0.1
    filling_coldest: float = 0.01
    """Both are in the price of a mean job's time."""
    tiny_filling_heat: float = 1.0
    """The first temperature of a few jobs, in jobs left out."""

    # Threads.
    team_slice_work: int = 250_000
    team_child_work: int = 400_000
    """The least work for a child, so that the threads seldom wait for each other."""

    # Effort, in jobs timed.
    slice_work: int = 100_000
    work_per_job: int = 1_000_000
    """With no time limit. Fewer than `full_effort` jobs get less each."""
    full_effort: int = 40
    most_work: int = 600_000_000
    work_per_second: float = 1.6e8
    """An estimate, which sizes the population under a time limit."""

    # Lists of operations, for factories. A temperature of 1 is what a poor move adds.
    linked: float = 0.45
    """With a precedence for this share of the jobs, they are taken for steps of larger ones."""
    times_share: float = 0.3
    """Of the time for habits, what goes to start times after block moves."""
    jobs_share: float = 0.4
    plain_jobs_share: float = 0.05
    """Of the budget, for the order of whole jobs: before annealing, and before tabu search."""
    relaxed_share: float = 0.5
    """With one stage, the share for a plan without cleaning, resources and waits."""
    job_rate: float = 0.7
    list_swap_rate: float = 0.45
    run_rate: float = 0.3
    """The shares of moves that are of whole jobs, that are swaps, and that take a run along."""
    reach_skew: float = 2.5
    """How far a move goes is log-uniform, and skewed to short ways by this power."""
    most_put_off: int = 12
    """So often in a trial, an operation may put off the step before it to keep its wait."""
    most_retimed: int = 15
    """For that, so many places may be timed again for each that the trial has reached."""
    lookahead: int = 4
    """So many places for each line behind a change, a trial that is worse by then is given up."""
    jobs_hottest: float = 0.03
    list_hottest: float = 0.035
    list_warm: float = 0.005
    list_coldest: float = 0.003
    list_reheat: float = 2e-5
    """A good start is reheated by this much for each unit of work for each pair of operations."""
    list_scale_change: float = 0.1
    tiny_heat: float = 5.0
    restarts: int = 10
    """Of a few operations, from random lists."""
    list_guide: float = 0.3
    flow_guide: float = 2.5
    end_guide: float = 0.01
    """The price of changeovers, and that of the mean end beside tardiness and changeovers."""
    habit_price: float = 0.5
    """The first, in the time of a mean operation."""
    moved_penalty: float = 0.25
    """The habit penalty of an operation that does not start when it did."""
    list_slice_work: int = 100_000
    list_work: int = 10_000
    """With no time limit, for each pair of operations."""
    most_list_work: int = 150_000_000
    list_work_per_second: float = 7e7

    # Tabu search on the critical path. Each tenure is stretched at random, by up to as much again.
    tenure: float = 9
    line_tenure: float = 6
    path_tenure: float = 0.5
    """The tenure of a line that was left grows by this for each operation of the path."""
    load_prices: tuple[float, ...] = (0.1, 0.5, 1.5)
    """Each child draws what it counts that a move makes an operation longer."""
    tabu_work: float = 12
    """For each pair of operations. A child's search ends after so much with no better plan."""
    most_children: int = 2000
    tabu_population: float = 0.6
    """Times the square root of the number of children."""
    tabu_likeness: float = 0.3
