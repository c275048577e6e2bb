"""The learner's settings."""

VERSION = 1
"""Stored lessons of another are learned anew. Raise it with any change to the learner."""

HALF_LIFE_DAYS = 14
MOST_UNDATED_AGE, LONGEST_PAUSE = 60, 7
"""In days: the age of the oldest day with no date, and the most between two days."""
LEAST_WEIGHT = 1 / 256
MOST_STAMPS = 100_000
"""Older days stay stored, but teach nothing while there are so many later stamps."""

DOUBT = {"overall": 1.0, "subject": 1.0, "origin": 3.0, "target": 3.0, "hour": 2.0, "lane": 3.0}
"""The k of n / (n + k), by level."""
DOUBT_OF_OTHERS = 6.0
MOST_DOUBT = 4
"""The limit on the k of subjects, which is measured once some have been seen twice."""
PASSES = 3
UNIT = 0.03
"""`Effects.unit`, as a share of the median time."""
CURVE_STEP, CURVE_ZERO = 0.5, 1000
"""The distance between a curve's knots, in logarithms, and the key of the one at 0."""

LEAST_NOISE, LEAST_FOR_NOISE = 0.1, 20
FAR, LEAST_FAR = 4, 0.7
"""A time is set aside beyond this many standard deviations, and a factor of about 2."""
LEAST_TO_DOUBT = 3
"""With fewer times of a subject, there is no telling which is the odd one."""

RESPONSE_DOUBT = 0.2
LEAST_COMPARED = 3
LEAST_SHIFT, MOST_SHIFT = 0.1, 1.5
"""Of the logarithm of all the user's figures. Beyond that, one was changed by itself."""

LONGEST_IN_ONE_HOUR = 60
"""A drive whose figure is longer tells nothing of any one hour."""
STEP = 0.06
"""Of the logarithm of a vehicle's or an hour's factor."""
CLEAR = 3
"""The least of such an effect, in standard deviations of its mean."""

CHECKED_SHARE, LEAST_CHECKED_DAYS, MOST_CHECKED_DAYS = 1 / 3, 3, 28
"""The latest days, on which promises are calibrated."""
FOLDS = 3
FEW_STAMPS = 1000
MOST_CHECKED_STAMPS = 20_000
