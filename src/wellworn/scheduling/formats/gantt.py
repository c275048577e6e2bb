"""Gantt charts: a lane for each line, with its jobs, changeovers and non-working hours."""

import math
import re
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.display import counted
from wellworn.core.extras import require
from wellworn.core.named import Rows
from wellworn.plans.reports.figures import plotted, rendered
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.formats import gantt_layers
from wellworn.scheduling.formats.family_colours import (
    INK,
    OTHER_FAMILIES,
    PALETTE,
    family_colours,
    ink_on,
)
from wellworn.scheduling.formats.plan_table import length_text, row_noun
from wellworn.scheduling.formats.time_axis import MOST_TICKS, round_step, set_time_axis
from wellworn.scheduling.model.shop import Run, Shop
from wellworn.scheduling.usage import usage
from wellworn.tables.writing import xml_safe

LATE, CHANGEOVER = "#d7191c", "#3d4650"
CLOSED = {"facecolor": "#f1f3f5", "edgecolor": "#b9c1c9", "hatch": "////", "linewidth": 0}

WIDTH = 10.0
"""In inches, as are the heights."""
LANE_HEIGHT, LEAST_LANE_HEIGHT, AXIS_HEIGHT, LANES_HEIGHT = 0.76, 0.16, 0.45, 11.0
JOBS_A_STRIP, MOST_LANES, MOST_STRIPS = 22, 25, 10
"""A long schedule is cut into strips of time, one below the other, as music is."""
LABEL_SIZE, LETTER_WIDTH, LINE_HEIGHT = 7.5, 4.9, 9.0
"""In points."""
LABEL = {
    "fontsize": LABEL_SIZE,
    "ha": "center",
    "va": "center",
    "zorder": 5,
    "clip_on": True,
    "in_layout": False,
}
DEFAULT_AXES_SHARE = 0.775
"""Of a figure's width, what Matplotlib gives lone axes before any layout."""
BAR = 0.74
"""The share of its lane that a job fills."""


class Gantt:
    def __init__(self, shop: Shop, timetable: Timetable, *, linked: bool = False) -> None:
        """If `linked`, each job leads to its row on the page."""
        self.shop, self.linked, self.is_timed = shop, linked, bool(shop.duration.any())
        self.times = times = timetable if self.is_timed else _in_slots(timetable)
        self.rows = np.concatenate(times.plan)
        starts = np.where(times.changeover, times.changeover_start, times.start)[self.rows]
        self.parts = [run for run in shop.parts if self.is_timed and run.started is not None]
        """What jobs made before their lines stopped."""
        starts = np.append(starts, [run.started for run in self.parts])
        self.first = float(starts.min()) if len(starts) else shop.now
        ends = (run.ended for run in self.parts)
        self.last = max(float(times.end.max()), self.first + 1e-6, *ends)
        self.lanes = [
            *shop.lines.names,
            *(f"{own.name} ({own.capacity:g})" for own in usage(shop, times)),
        ]
        self.coloured = family_colours(shop)
        rest = OTHER_FAMILIES if shop.families else PALETTE[0]
        self.colours = [self.coloured.get(family, rest) for family in shop.family.tolist()]

    def plot(self, title: str, axes: Any = None) -> Any:
        """In one strip, which a notebook or a window can zoom."""

        def draw(axes: Any) -> None:
            self._draw_strip(axes, self.first, self.last, strips=1)
            axes.set_title(_wrapped(title), loc="left")
            axes.legend(**self._legend(), loc="upper left", bbox_to_anchor=(1, 1))

        return plotted(draw, (WIDTH + 2, max(self._height(1), 4)), axes)

    def render(self, form: str, title: str = "") -> bytes:
        strips = list(self._strips())
        size = WIDTH, self._height(len(strips))
        picture = rendered(partial(self._draw, strips, title), size, form)
        # Matplotlib would have each link open a new tab.
        return re.sub(rb'(<a [^>]*) target="_blank"', rb"\1", picture) if self.linked else picture

    def _strips(self) -> Iterator[tuple[float, float]]:
        """Of one length, from round times on. One in which nothing happens is passed over."""
        wanted = math.ceil(max(map(len, self.times.plan)) / JOBS_A_STRIP)
        count = min(wanted, MOST_LANES // len(self.lanes), MOST_STRIPS)
        if count < 2:
            yield self.first, self.last
            return
        step = round_step(self.shop.clock, (self.last - self.first) / count / MOST_TICKS)
        origin = self.first // step * step
        length = math.ceil((self.last - origin) / count / step) * step
        for first in (origin + length * np.arange(count)).tolist():
            has_jobs = ((self.times.start < first + length) & (self.times.end >= first)).any()
            if has_jobs or self._parts_within(first, first + length):
                yield first, first + length

    def _lane_height(self, strips: int) -> float:
        fitting = LANES_HEIGHT / (strips * len(self.lanes))
        return min(max(fitting, LEAST_LANE_HEIGHT), LANE_HEIGHT)

    def _height(self, strips: int) -> float:
        legend = 0.2 * math.ceil((len(self.coloured) + 4) / 5)
        lanes = len(self.lanes) * self._lane_height(strips)
        return 0.4 + legend + strips * (lanes + AXIS_HEIGHT)

    def _draw(self, strips: list[tuple[float, float]], title: str, figure: Any) -> None:
        for axes, strip in zip(
            figure.subplots(len(strips), squeeze=False)[:, 0], strips, strict=True
        ):
            self._draw_strip(axes, *strip, strips=len(strips))
        if title:
            figure.suptitle(_wrapped(title), x=0.01, ha="left", fontsize=10)
        figure.legend(**self._legend(), loc="outside lower left", ncols=5)

    def _draw_strip(self, axes: Any, first: float, last: float, strips: int) -> None:
        shop, times, margin = self.shop, self.times, (last - first) / 200
        names = [_clipped(name, 20) for name in self.lanes]
        axes.set(xlim=(first - margin, last + margin), ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), names)
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        if self.is_timed:
            set_time_axis(axes, shop.clock, first, last)
            self._draw_hours(axes, first - margin, last + margin)
            gantt_layers.draw_downtime(axes, shop, first - margin, last + margin)
            gantt_layers.draw_links(axes, shop, times)
            gantt_layers.draw_usage(axes, shop, times)
        else:
            axes.set_xticks([])
            axes.spines["bottom"].set_visible(False)
        # Points for each unit of time. Until the layout is settled, the axes' width is a guess.
        inches = axes.figure.get_figwidth() * axes.get_position().width / DEFAULT_AXES_SHARE
        scale = (72 * min(inches, WIDTH) - 30 - 5.5 * max(map(len, names))) / (last - first)

        def within(starts: Floats, ends: Floats, wanted: Any = True) -> Rows:
            return self.rows[((starts <= last) & (ends >= first) & wanted)[self.rows]]

        rows = within(times.changeover_start, times.changeover_end, times.changeover > 0)
        spans = times.changeover_start[rows], times.changeover_end[rows], times.line[rows]
        _bars(axes, *spans, -0.12, 0.12, facecolor=CHANGEOVER, zorder=1, label="changeovers")
        for job in () if self.is_timed else rows.tolist():  # No axis tells how long they are.
            text, length = length_text(shop.clock, times.changeover[job]), times.changeover[job]
            if len(text) * LETTER_WIDTH < length * scale + 2:
                axes.text(times.start[job] - length / 2, times.line[job] - 0.24, text, **LABEL)
        self._draw_jobs(axes, rows := within(times.start, times.end), scale)
        height = 72 * BAR * self._lane_height(strips)
        self._draw_labels(axes, rows, (first, last), scale, height)
        self._draw_parts(axes, first, last, scale, height)

    def _parts_within(self, first: float, last: float) -> list[Run]:
        return [run for run in self.parts if run.started < last and run.ended > first]

    def _draw_parts(
        self, axes: Any, first: float, last: float, scale: float, height: float
    ) -> None:
        """They lie under the closed hours in which they paused."""
        for run in self._parts_within(first, last):
            lane, colour = self.shop.lines.row(run.line), self.colours[self.shop.jobs.row(run.job)]
            start, end = max(run.started, first), min(run.ended, last)
            span = np.array([start]), np.array([end]), np.array([lane])
            _bars(axes, *span, -BAR / 2, BAR / 2, zorder=1.5, facecolor=colour, label="parts")
            text, is_upright = _fitted([str(run.job), "part"], (end - start) * scale, height)
            if text:
                style = {"color": ink_on(colour), "rotation": 90 * is_upright}
                axes.text((start + end) / 2, lane, text, **style, **LABEL)

    def _draw_hours(self, axes: Any, first: float, last: float) -> None:
        """They cover any changeover that pauses for them."""
        starts, ends, lanes = self._closed(first, last)
        _bars(axes, starts, ends, lanes, -0.5, 0.5, zorder=2, label="not working", **CLOSED)
        paused = self.times.pauses.items()
        pauses = [(*pause, self.times.line[job]) for job, own in paused for pause in own]
        if pauses:  # These lie over the job that they interrupt.
            starts, ends, lanes = np.array(pauses).T
            _bars(
                axes,
                starts,
                ends,
                lanes,
                -0.5,
                0.5,
                zorder=4,
                label="interrupted",
                alpha=0.85,
                **CLOSED,
            )
        if self.shop.now and first <= self.shop.now <= last:
            axes.axvline(self.shop.now, color=INK, lw=1, ls="--", zorder=6)

    def _closed(self, first: float, last: float) -> Floats:
        """The starts, ends and lines of the times between working spells."""
        gaps = []
        for line, spells in enumerate(self.shop.lines.spells):
            edges = np.concatenate([[0], spells.ravel(), [math.inf]]).clip(first, last)
            gaps += [(a, b, line) for a, b in edges.reshape(-1, 2).tolist() if a < b]
        return np.array(gaps).reshape(-1, 3).T

    def _draw_jobs(self, axes: Any, rows: Rows, scale: float) -> None:
        times = self.times
        starts, lanes = times.start[rows], times.line[rows]
        ends = np.maximum(times.end[rows], starts + 0.4 / scale)  # No job is too short to see.
        colours = [self.colours[job] for job in rows.tolist()]
        gaps = np.where((ends - starts) * scale > 5, 0.5, 0)
        style = {"facecolor": colours, "edgecolor": "#ffffffa0", "linewidth": gaps, "label": "jobs"}
        bars = _bars(axes, starts, ends, lanes, -BAR / 2, BAR / 2, zorder=3, **style)
        if self.linked:
            places = {job: place for place, job in enumerate(self.rows.tolist(), 1)}
            bars.set_urls([f"#row-{places[job]}" for job in rows.tolist()])
        late = times.tardiness[rows] > 0
        style = {"facecolor": LATE, "edgecolor": "white", "linewidth": gaps[late], "label": "late"}
        _bars(axes, starts[late], ends[late], lanes[late], BAR / 2, 0.48, zorder=4, **style)

    def _draw_labels(
        self, axes: Any, rows: Rows, strip: tuple[float, float], scale: float, height: float
    ) -> None:
        """Each job is named or, where most are too small for that, each run of one family."""
        shop, times = self.shop, self.times
        starts, ends = times.start.clip(*strip).tolist(), times.end.clip(*strip).tolist()
        for job, pauses in times.pauses.items():  # A job that pauses is named on its longest part.
            parts = (
                np.array([starts[job], *np.ravel(pauses), ends[job]]).clip(*strip).reshape(-1, 2)
            )
            starts[job], ends[job] = parts[np.diff(parts).argmax()].tolist()

        def fitted(run: list[int], lines: list[str]) -> tuple[list[int], str, bool]:
            return run, *_fitted(lines, (ends[run[-1]] - starts[run[0]]) * scale, height)

        rows = rows[np.less(starts, ends)[rows]]
        labels = [fitted([job], self._about(job)) for job in rows.tolist()]
        if shop.families and 2 * sum(bool(text) for _, text, _ in labels) < len(labels):
            noun = row_noun(shop)
            labels = [
                fitted(run, [shop.families.texts[shop.family[run[0]]], counted(len(run), noun)])
                for run in self._runs(rows, gap=1 / scale)
            ]
        for run, text, is_upright in labels:
            if text:
                place = (starts[run[0]] + ends[run[-1]]) / 2, times.line[run[0]]
                colour = ink_on(self.colours[run[0]])
                axes.text(*place, text, color=colour, rotation=90 * is_upright, **LABEL)

    def _about(self, job: int) -> list[str]:
        shop, lines = self.shop, [self.shop.jobs.texts[job]]
        if late := self.times.tardiness[job]:
            lines.append(f"+{length_text(shop.clock, late)}")
        if shop.families and (family := shop.families.texts[shop.family[job]]) != lines[0]:
            lines.append(family)
        return lines

    def _runs(self, rows: Rows, gap: float) -> list[list[int]]:
        """Jobs of one family that follow each other on a line, less than `gap` apart."""
        times, before, after = self.times, rows[:-1], rows[1:]
        parts = (times.line[before] != times.line[after]) | (
            times.start[after] - times.end[before] > gap
        )
        parts |= np.isin(before, [*times.pauses]) | np.isin(after, [*times.pauses])
        parts |= self.shop.family[before] != self.shop.family[after]
        return [run.tolist() for run in np.split(rows, np.flatnonzero(parts) + 1)]

    def _legend(self) -> dict[str, Any]:
        patch = require("matplotlib.patches", extra="plot").Patch
        shop, entries = self.shop, []
        if shop.families:
            for family, colour in self.coloured.items():
                entries.append((patch(color=colour), _clipped(shop.families.texts[family], 22)))
            if others := len(shop.families) - len(self.coloured):
                entries.append((patch(color=OTHER_FAMILIES), counted(others, "other")))
        else:
            entries.append((patch(color=PALETTE[0]), row_noun(shop)))
        line = require("matplotlib.lines", extra="plot").Line2D
        if self.times.changeover.any():
            entries.append((line([], [], color=CHANGEOVER, lw=5), "changeover"))
        if self.times.tardiness.any():
            entries.append((line([], [], color=LATE, lw=3), "late"))
        if self.is_timed and self._closed(self.first, self.last).size:
            entries.append((patch(**CLOSED), "not working"))
        if self.is_timed and shop.now and self.first <= shop.now:
            entries.append((line([], [], color=INK, lw=1, ls="--"), "now"))
        entries += gantt_layers.legend(shop) if self.is_timed else []
        handles, labels = zip(*entries, strict=True)
        return {"handles": handles, "labels": labels, "frameon": False, "fontsize": 8}


def _in_slots(timetable: Timetable) -> Timetable:
    """Jobs that take no time all get one width, so that their order shows."""
    changeover = timetable.changeover
    slot = 2.5 * changeover[changeover > 0].mean() if changeover.any() else 1.0
    end = np.zeros(len(changeover))
    for rows in timetable.plan:
        end[rows] = np.cumsum(changeover[rows] + slot)
    start = end - slot
    return timetable._replace(
        changeover_start=start - changeover, changeover_end=start, start=start, end=end
    )


def _bars(
    axes: Any, starts: Floats, ends: Floats, lanes: Any, top: float, bottom: float, **style: Any
) -> Any:
    """One collection, since thousands of patches would be slow."""
    xs = np.column_stack((starts, ends, ends, starts))
    ys = lanes[:, None] + np.array([top, top, bottom, bottom])
    polygons = require("matplotlib.collections", extra="plot").PolyCollection
    return axes.add_collection(polygons(np.stack((xs, ys), axis=2), **style), autolim=False)


def _fitted(lines: list[str], width: float, height: float) -> tuple[str, bool]:
    """As many of the lines as fit in a bar of that many points, and whether they stand upright."""
    name, *rest = lines
    is_upright = len(name) * LETTER_WIDTH > width - 2 and height > width
    along, across = (height, width) if is_upright else (width, height)
    letters = int((along - 2) / LETTER_WIDTH)
    if across < LABEL_SIZE or letters < min(len(name), 7):
        return "", False
    shown = [name, *(line for line in rest if len(line) <= letters)]
    count = max(int(across / LINE_HEIGHT), 1)
    return "\n".join(_clipped(line, letters) for line in shown[:count]), is_upright


def _clipped(text: str, letters: int) -> str:
    """The middle goes, since numbered names differ at their ends."""
    text = xml_safe(" ".join(text.split()))
    tail = letters // 2
    return text if len(text) <= letters else f"{text[: letters - 1 - tail]}…{text[-tail:]}"


def _wrapped(title: str) -> str:
    return textwrap.fill(xml_safe(title), 130, max_lines=2)
