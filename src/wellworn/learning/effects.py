"""Robust estimates of how far times lie from the user's figures, by median polish (Tukey 1977).

The logarithm of a time is that of the user's figure, plus an effect at each level: overall, of the
driver, of the area, and so on down to its *subject*, the place or the leg itself. Each effect is a
weighted median of what the other levels leave, shrunk towards 0 by n / (n + k).

A user may change a figure, perhaps because of what was learned. So each subject keeps the figure
that its effect was measured from, its *anchor*, and a new one counts only as far as such changes
have shown in the actual times.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wellworn.core.arrays import Floats, median
from wellworn.core.problem import Array
from wellworn.learning import tuning
from wellworn.learning.places import UNKNOWN
from wellworn.learning.stamps import Mask

OVERALL, FIGURE, SIZE, SUBJECT = "overall", "figure", "size", "subject"
TEAM, LANE, HOUR = STEPPED = "team", "lane", "hour"
"""A search pays for each vehicle or hour that differs, so these keep only their clear effects."""
CURVES = FIGURE, SIZE
"""These levels go by a logarithm, and their effects are joined by straight lines."""


class Level(NamedTuple):
    """The groups of one level, in the order of their keys."""

    keys: Array
    effect: Floats
    trust: Floats
    """From 0 to 1, how far the evidence has taken over from the user's figure."""
    stamps: Array
    anchor: Floats
    """The logarithm of the user's figure or factor for it, when it was measured."""

    def at(self, keys: Array) -> "Level":
        """The groups with these keys. An unknown one has zeros."""
        if not len(self.keys):
            return Level(keys, *np.zeros((4, *keys.shape)))
        found = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        is_known = self.keys[found] == keys
        return Level(keys, *(own[found] * is_known for own in self[1:]))

    @property
    def knots(self) -> Floats:
        return (self.keys - tuning.CURVE_ZERO) * tuning.CURVE_STEP

    def along(self, values: Floats) -> Floats:
        if not len(self.keys):
            return np.zeros(values.shape)
        return np.where(np.isnan(values), 0, np.interp(values, self.knots, self.effect))

    def factor(self, given: Floats) -> Floats:
        """The factor of each group, for which the user now gives these."""
        return given * np.exp(self.effect + stepped(self.trust * (self.anchor - np.log(given))))


NO_LEVEL = Level(np.zeros(0, int), *np.zeros((4, 0)))


class Sample(NamedTuple):
    """Observed times, with what is known of each."""

    actual: Floats
    given: Floats
    weight: Floats
    day: Array
    keys: Mapping[str, Array]
    """By level, coarse to fine, each one's group or `UNKNOWN`. A curve has logarithms instead."""
    factors: Mapping[str, Floats] = {}
    """By level, the logarithm of the user's factor."""
    expected: Floats | None = None
    """What the user's figure would usually be, going by the distance alone."""


@dataclass(frozen=True, eq=False)
class Effects:
    levels: Mapping[str, Level]
    unit: float = 1.0
    """What is added to a time before its logarithm is taken, so that a figure of 0 can grow."""
    response: float = 0.0
    """How much of a change in the user's figure for a subject shows in its actual time."""
    usual_figure: float = 0.0

    @classmethod
    def fit(cls, sample: Sample, response: float) -> tuple[Self, Mask]:
        """The effects, and which times are far from them. `response` holds until data tell."""
        if not len(sample.actual):
            return cls({}), np.zeros(0, bool)
        blank = cls({}, tuning.UNIT * median(sample.actual) or 1.0)
        actual, given = blank.logged(sample.actual), blank.logged(sample.given)
        subjects = np.unique(sample.keys[SUBJECT], return_inverse=True)[1]
        expected = None if sample.expected is None else blank.logged(sample.expected)
        response = _response(actual, given, subjects, response)
        given -= (1 - response) * _daily_shifts(given, expected, sample, subjects)
        anchors = _means(subjects, given, sample.weight)[subjects]
        base = anchors + response * (given - anchors)
        first = {name: own for name, own in sample.keys.items() if name in STEPPED}
        keys = {OVERALL: np.zeros(len(base), int), **first, FIGURE: base, **sample.keys}
        stated = {SUBJECT: anchors, **sample.factors}
        levels, is_far = _polished(actual - base, sample, keys, stated, subjects)
        return cls(levels, blank.unit, response, median(given)), is_far

    def logged(self, times: Floats) -> Floats:
        return np.log(times + self.unit)

    def level(self, name: str) -> Level:
        return self.levels.get(name, NO_LEVEL)

    @property
    def overall(self) -> Level:
        return self.level(OVERALL).at(np.zeros((), int))

    def shift(self, given: Floats, subjects: Level, otherwise: float) -> float:
        """How far all the user's figures have moved, as when the speed is changed."""
        changes = (self.logged(given) - subjects.anchor)[subjects.stamps > 0]
        changes = changes[np.abs(changes) < tuning.MOST_SHIFT]
        shift = median(changes) if len(changes) >= tuning.LEAST_COMPARED else otherwise
        return (1 - self.response) * float(self.overall.trust) * shift

    def estimate(
        self, given: Floats, shift: float, keys: Mapping[str, Array], subjects: Level | None
    ) -> Floats:
        """The times, by these levels and the subjects. All arrays broadcast."""
        logs, is_news = self.logged(given) - shift, np.zeros((), bool)
        if subjects:
            is_news = (subjects.stamps > 0) & (logs - subjects.anchor > tuning.LEAST_FAR)
            logs -= (1 - self.response) * subjects.trust * (logs - subjects.anchor)
        logs += self.level(FIGURE).along(logs) + (subjects.effect if subjects else 0)
        logs += self.overall.effect
        for name, own in keys.items():
            level = self.level(name)
            logs += level.along(own) if name in CURVES else level.at(own).effect
        times = np.maximum(np.exp(logs) - self.unit, 0)
        # A figure that was raised far, and past what was learned, tells of something new.
        is_given = (np.abs(times - given) < 1e-9 * self.unit) | (is_news & (given > times))
        return np.where(is_given, given, times)


def _polished(
    rest: Floats,
    sample: Sample,
    keys: Mapping[str, Array],
    stated: Mapping[str, Floats],
    subjects: Array,
) -> tuple[dict[str, Level], Mask]:
    """The levels, each fitted in turn to what the others leave, and the times far from them."""
    groups = {name: _Groups(name, own, subjects) for name, own in keys.items()}
    for name, factors in sample.factors.items():
        rest -= groups[name].spread(groups[name].means(factors, sample.weight))
    is_repeated = np.bincount(subjects)[subjects] >= tuning.LEAST_TO_DOUBT
    levels, shares = dict[str, Level](), dict.fromkeys(keys, np.zeros(len(rest)))
    is_far, noise = np.zeros(len(rest), bool), _noise(rest)
    for _ in range(tuning.PASSES):
        weight = np.where(is_far, 1e-9, 1) * sample.weight
        for name, own in groups.items():
            rest += shares[name]
            levels[name] = level = own.level(rest, weight, is_far, noise, stated.get(name))
            shares[name] = level.along(keys[name]) if name in CURVES else own.spread(level.effect)
            rest -= shares[name]
        noise = _noise(rest[is_repeated] if is_repeated.sum() > tuning.LEAST_FOR_NOISE else rest)
        is_far = is_repeated & (np.abs(rest) > max(tuning.FAR * noise, tuning.LEAST_FAR))
    return levels, is_far


class _Groups:
    """The rows of a sample, by their keys at one level."""

    def __init__(self, name: str, keys: Array, subjects: Array) -> None:
        if name in CURVES:
            steps = np.round(keys / tuning.CURVE_STEP) + tuning.CURVE_ZERO
            keys = np.nan_to_num(steps, nan=UNKNOWN).astype(np.int64)
        self.name, self.size = name, len(keys)
        self.rows = rows = np.flatnonzero(keys != UNKNOWN)
        self.keys, self.group = np.unique(keys[rows], return_inverse=True)
        if name == SUBJECT:
            order = np.argsort(self.group, kind="stable")
            is_repeat = np.diff(self.group[order]) == 0
            self.repeats = rows[order[:-1][is_repeat]], rows[order[1:][is_repeat]]
            return
        # One slow inn says nothing of its area or its driver, however often it is seen. Other
        # subjects do, and so does that inn with another driver.
        width = subjects.max() + 1
        pairs, pair, counts = np.unique(
            self.group * width + subjects[rows], return_inverse=True, return_counts=True
        )
        elsewhere = np.bincount(subjects[rows], minlength=width)[pairs % width] - counts
        evidence = 1 + np.minimum(counts, elsewhere) / 2
        self.evidence = np.bincount(pairs // width, evidence, len(self.keys)) - 1
        self.dilution = (evidence / counts)[pair]

    def spread(self, values: Floats) -> Floats:
        """For each row, its group's value."""
        spread = np.zeros(self.size)
        spread[self.rows] = values[self.group]
        return spread

    def means(self, values: Floats, weight: Floats) -> Floats:
        return _means(self.group, values[self.rows], weight[self.rows])

    def level(
        self, rest: Floats, weight: Floats, is_far: Mask, noise: float, stated: Floats | None
    ) -> Level:
        rows = self.rows
        if not len(rows):
            return NO_LEVEL
        count = np.bincount(self.group, ~is_far[rows]).astype(np.int64)
        is_subject = self.name == SUBJECT
        evidence = count if is_subject else self.evidence
        weights = weight[rows] * (1 if is_subject else self.dilution)
        low, middle, high = _quartiles(self.group, rest[rows], weights)
        # Times that agree on a large effect are no noise, though they be few.
        agreed = (np.maximum(low, 0) + np.minimum(high, 0)) * (count > 1)
        trust = evidence / (evidence + self._doubt(rest) / (1 + (agreed / noise) ** 2))
        effect = trust * middle
        if self.name in STEPPED:
            effect = stepped(effect) * (np.abs(middle) * np.sqrt(count) > tuning.CLEAR * noise)
        anchor = np.zeros(len(trust)) if stated is None else self.means(stated, weight)
        return Level(self.keys, effect, trust, count, anchor)

    def _doubt(self, rest: Floats) -> float:
        """The k. For subjects it is the variance within them over that between them."""
        if self.name != SUBJECT or len(self.repeats[0]) < tuning.LEAST_FOR_NOISE:
            return tuning.DOUBT.get(self.name, tuning.DOUBT_OF_OTHERS)
        within = _noise((rest[self.repeats[0]] - rest[self.repeats[1]]) / math.sqrt(2)) ** 2
        between = max(_noise(rest) ** 2 - within, within / tuning.MOST_DOUBT)
        return within / between


def _quartiles(group: Array, values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The weighted quartiles of each group, from one sort."""
    order = np.argsort(group + np.clip(values, -20, 20) / 41)
    values, shares = values[order], (weights / np.bincount(group, weights)[group])[order]
    ends, starts = np.cumsum(shares), np.arange(group.max() + 1)
    low, high = (values[ends.searchsorted(starts + share)] for share in (0.25, 0.75))
    return low, np.interp(starts + 0.5, ends - shares / 2, values), high


def _means(group: Array, values: Floats, weights: Floats) -> Floats:
    return np.bincount(group, values * weights) / np.bincount(group, weights)


def _noise(rest: Floats) -> float:
    """The standard deviation, as the median absolute deviation tells it."""
    return max(1.4826 * median(np.abs(rest - median(rest))), tuning.LEAST_NOISE)


def _response(actual: Floats, given: Floats, subjects: Array, prior: float) -> float:
    """The slope of the actual times on the user's figures, within subjects."""
    ones = np.ones(len(subjects))
    given, actual = (own - _means(subjects, own, ones)[subjects] for own in (given, actual))
    weight = tuning.RESPONSE_DOUBT
    slope = (given @ np.clip(actual, -2, 2) + weight * prior) / (given @ given + weight)
    return float(np.clip(slope, 0, 1))


def _daily_shifts(
    given: Floats, expected: Floats | None, sample: Sample, subjects: Array
) -> Floats:
    """For each row, how far all the user's figures of its day lie from their usual level."""
    days, ones = np.unique(sample.day, return_inverse=True)[1], np.ones(len(subjects))
    shifts = np.zeros(days.max() + 1)
    if expected is not None:
        shifts = _quartiles(days, np.nan_to_num(given - expected), ones)[1]
        shifts *= np.abs(shifts) > tuning.LEAST_SHIFT
    is_repeated = np.bincount(subjects)[subjects] > 1
    is_compared = np.bincount(days, is_repeated) >= tuning.LEAST_COMPARED
    for _ in range(tuning.PASSES):
        anchors = _quartiles(subjects, given - shifts[days], sample.weight)[1][subjects]
        compared = _quartiles(days, given - anchors, np.where(is_repeated, 1, 1e-9))[1]
        shifts = np.where(is_compared, compared, shifts)
    return shifts[days]


def stepped(effects: Floats) -> Floats:
    step = tuning.STEP
    return step * np.round(effects / step) * (np.abs(effects) > 0.99 * step)
