"""The tunable numbers of the integer-program search. Tolerances are in `program`."""


class Tuning:
    """A change here alters the search, so it comes with a run of `benchmarks.milp`."""

    # Retrieval. A large model recalls fewer cases, so that comparing them stays cheap.
    recalled_values, min_cases, max_cases = 1_000_000, 10, 128
    min_overlap = 0.5  # Of column names, for a case to count.
    neighbours = 10  # The k of the k-nearest-neighbour distance.
    outlier_distance = 2.0  # Times the usual such distance, from which a model is an outlier.
    min_typical_cases = 7  # Before a solve gives evidence for calibration, or uses it.
    structure_margin = 0.02  # The share of columns by which structure must beat the names.

    # Repair. Each completion solves an LP. Where proofs are in reach, a dive gives a better start.
    completions, hard_completions = 1, 5
    presolved_entries, presolved_rows = 50_000, 3000  # A smaller LP is quicker with no presolve.
    poor_fit = 4  # Times the usual gap to the LP bound, from which repairs guide no search.

    # Prediction.
    max_thresholds = 300_000  # Past it, only values next to the LP value are predicted.
    ridge = 0.3  # The regulariser of the kernel regression over cases.
    retention = 0.97  # The forgetting factor at each update, as early cases had few neighbours.
    newton_steps = 4
    max_shift = 24  # The most steps by which a horizon is taken to have rolled on.
    max_window = 12  # A value so many steps from any change is as sure as it can be.

    # Dives, which look for a start ahead of a proof.
    first_odds, first_votes = 2.5, 2.0  # Their box leaves open all that is less sure than this.
    first_share = 0.4  # It is no larger than this share of the predictions, if it can help it.
    first_nodes = 500
    dive_share = 0.25  # Of a plain proof's time.
    second_dive_share = 0.15  # Of a learned proof's time. With less spent, a second dive follows.
    least_seconds = 0.005  # With less than this, setting the search up takes most of it.

    # Evidence and claims.
    incumbents = 8  # The latest of a search that count as evidence too.
    least_probe, probe_growth = 0.05, 2.0  # The radius of the first probe, and its growth.
    probes, probe_step = 4, 1.3  # Probing ends after so many searches, or within this factor,
    probe_share = 0.4  # or after this share of a plain proof's time, or two learned ones.
    likely_tolerance = 0.005  # Until a confidence is asked for, it aims at this,
    idle_probe_share = 0.15  # and gets only this share of a learned proof's time.
    box_gap_share = 0.4  # Of the tolerance: the gap to which a calibrated box is searched.
    large_box = 0.45  # From this radius it is searched with the options of a proof.
    box_grace_seconds = 1.0  # That search may take so much longer than a proof may.
    unusual_gap = 2.0  # Times the ninth decile of the proved cases' gaps to the LP bound,
    gap_margin = 0.002  # and this share of the cost on top.
    small_box, open_share = 100, 0.6  # Past both, a box is no quicker than a proof at its gap.

    # Racing of parameter sets.
    bound_rows = 0.1  # The share of rows with one entry from which presolve is favoured.
    min_trials, max_trials = 2, 3  # For each set. It gets the more while it is a contender,
    contender = 1.2  # which is to need less than this many times the leader's time.
    doubt = 0.3  # The share by which a set must win after one trial. It halves after two.
    trial_retention = 0.99  # Trials lapse at this rate for each proof, as the series changes.
    trial_time = 1.25  # Times the leader's, after which a rival has lost.
    trial_margin = 3  # Times the leader's time must be saved, and left of any time limit.
    unfinished_penalty, failure_penalty = 1.5, 4  # For a rival, and a leader, that was cut short.

    # The savings, and the way out of a learned set.
    overdraft = 1.5  # How many proofs' time it may lose, before HiGHS's own options take over.
    petty_seconds, petty_debt = 0.004, 0.05  # Of one solve, and in all. These do not count.
    fading, plain_fading = 0.98, 0.9  # Of gains and losses at each proof, and of the baseline.
    spread = 1.0  # The log of the gain that one plain proof could show by chance.
    proofs_per_check = 10  # Below that gain, so many learned proofs come to each plain one.
    longest_check = 3  # Times the usual proof, after which such a plain one gives way.
    patience, min_nodes = 10, 1000  # It may take so many times the most nodes so far, or these.
    hard_day, grace_seconds = 5, 0.1  # Times the usual proof, and seconds, past what is saved.
    hard_day_with_few_cuts = 1  # Such a search is either quick or hopeless.

    # Time limits, as shares of the time that is left.
    relaxation_share, first_completion_share, completion_share, box_share = 0.4, 0.5, 0.1, 0.8
    startless_share = 0.5  # For a learned set with no start, as it has no heuristics to find one.

    # Naming, checking and encoding the answer takes about this many passes over the columns.
    closing_passes = 8
