"""The tunable numbers of the integer-program search. Tolerances are in `program`."""


class Tuning:
    """A change here alters the search, so it comes with a run of `benchmarks.milp`."""

    # Retrieval. A large model recalls fewer cases, so that comparing them stays cheap.
    recalled_values, min_cases, max_cases = 1_000_000, 10, 128
    min_overlap = 0.5  # Of column names, for a case to count.
    neighbours = 10  # The k of the k-nearest-neighbour distance.
    outlier_distance = 2.0  # Times the usual such distance, from which a model is an outlier.
    min_typical_cases = 8  # Before a solve gives evidence for calibration, or uses it.

    # Repair. Each completion solves an LP, so a matrix with more nonzeros gets fewer.
    completed_nonzeros, min_completions, max_completions = 12_000, 3, 8
    poor_fit = 4  # Times the usual gap to the LP bound, from which repairs guide no search.

    # Prediction.
    max_thresholds = 300_000  # Past it, only values next to the LP value are predicted.
    ridge = 0.3  # The regulariser of the kernel regression over cases.
    retention = 0.97  # The forgetting factor at each update, as early cases had few neighbours.
    newton_steps = 4
    first_radius = 2.5  # In log-odds: the box searched before calibration, or ahead of a proof.
    first_nodes = 500  # The node limit in that box, where only a good start is wanted.

    # Racing of parameter sets.
    trials = 4  # For each set.
    iterations_per_node = 5  # A node's work, in simplex iterations.
    unfinished_penalty = 4  # An unfinished trial counts as at least this many times the work.

    # Time limits, as shares of the time that is left.
    relaxation_share, first_completion_share, completion_share, box_share = 0.4, 0.5, 0.1, 0.8

    # Naming, checking and encoding the answer takes about this many passes over the columns.
    closing_passes = 8
