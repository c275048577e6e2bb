"""The tunable numbers of the integer-program search. Tolerances are in `program`."""


class Tuning:
    """A change here alters the search, so it comes with a run of `benchmarks.milp`."""

    # Retrieval. A large model recalls fewer cases, so that comparing them stays cheap.
    recalled_values, min_cases, max_cases = 1_000_000, 10, 128
    min_overlap = 0.5  # Of column names, for a case to count.
    neighbours = 10  # The k of the k-nearest-neighbour distance.
    outlier_distance = 2.0  # Times the usual such distance, from which a model is an outlier.
    min_typical_cases = 8  # Before a solve gives evidence for calibration, or uses it.
    structure_margin = 0.02  # The share of columns by which structure must beat the names.

    # Repair. Each completion solves an LP, so a matrix with more nonzeros gets fewer.
    completed_nonzeros, min_completions, max_completions = 12_000, 3, 8
    presolved_entries = 50_000  # A smaller LP is solved in less time than presolve takes.
    poor_fit = 4  # Times the usual gap to the LP bound, from which repairs guide no search.

    # Prediction.
    max_thresholds = 300_000  # Past it, only values next to the LP value are predicted.
    ridge = 0.3  # The regulariser of the kernel regression over cases.
    retention = 0.97  # The forgetting factor at each update, as early cases had few neighbours.
    newton_steps = 4
    first_radius = 2.5  # In log-odds: the box searched before calibration, or ahead of a proof.
    first_nodes = 500  # The node limit in that box, where only a good start is wanted.
    incumbents = 8  # The latest of a search that count as evidence too.
    fence = 1.5  # Tukey's, in interquartile ranges: a gap to the LP bound past it is unusual,
    gap_margin = 0.002  # if it is so by more than this share of the cost.

    # A calibrated box is quicker than a proof only if it leaves few predictions open.
    small_box, open_share = 100, 0.25
    large_tree, open_share_of_large_trees = 500, 0.45  # The first is the usual nodes of a proof.
    size_step = 0.2  # The weight of the latest box in the usual size.

    # Racing of parameter sets. Work is counted in simplex iterations.
    iterations_per_node, entries_per_iteration = 5, 50  # The second is for setting a run up.
    min_trials, max_trials = 2, 5  # For each set. It gets the more while it is a contender,
    contender = 1.5  # which is to need less than this many times the leader's work.
    trial_retention = 0.997  # Trials lapse at this rate for each proof, as the series changes.
    trial_margin = 3  # Times the leader's work must be saved, and left of any time limit.
    trial_nodes = 50  # A trial may take these, and twice the leader's.
    unfinished_penalty = 4  # An unfinished search counts as at least this many times the work.

    # The way out of a learned set.
    patience = 10  # It may take this many times its usual nodes,
    work_per_node = 10  # or the usual work of HiGHS's own options at this rate,
    min_nodes = 1000  # or these.
    grace_seconds = 3.0  # The clock counts from here, in case the root is what takes too long.
    overdraft = 2  # How many proofs' work it may lose, before HiGHS's own options take over.
    fading = 0.97  # The forgetting factor of gains and losses, at each proof.

    # Time limits, as shares of the time that is left.
    relaxation_share, first_completion_share, completion_share, box_share = 0.4, 0.5, 0.1, 0.8
    startless_share = 0.5  # For a learned set with no start, as it has no heuristics to find one.

    # Naming, checking and encoding the answer takes about this many passes over the columns.
    closing_passes = 8
