"""What learned times mean for the visits of a plan: their differences, and the true windows."""

from collections.abc import Iterable, Iterator

import numpy as np

from wellworn.core.display import counted, some_of
from wellworn.core.times.differences import Difference
from wellworn.routing.check import windows_and_service
from wellworn.routing.day.learning import with_learned
from wellworn.routing.day.promising import promised, true_windows
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Route

NAMES_SHOWN = 5


def differences(day: Instance, route: Route) -> Iterator[tuple[int, Difference]]:
    """The drive to each visit that is still ahead and the service there, with its place."""
    learned, given, times, rows = day.learned, day.given, route.timetable, route.visits
    assert learned and given and times
    progress, names = day.progress.get(route.vehicle), day.sites.texts
    ours, theirs = day.vehicles[route.vehicle], given.vehicles[route.vehicle]
    place_of = day.orders.place_of if day.orders else np.arange(len(day))
    firsts = np.flatnonzero(np.diff(place_of[rows], prepend=-1))
    stays = [
        np.add.reduceat(windows_and_service(own, kind, rows)[1], firsts).tolist()
        for own, kind in ((given, theirs), (with_learned(given, learned), ours))
    ]
    ways = [own.travel(rows[:-1], rows[1:]).tolist() for own in (given, day)]
    for number, visit in enumerate(firsts.tolist()):
        row, before = rows[visit], rows[visit - 1]
        site, origin = day.site_names[row], day.site_names[before]
        if progress and visit < len(progress.visits):
            continue
        if visit:
            start = times.departures[visit - 1]
            old, new = (
                kind.pace.arrival(start, own[visit - 1]) - start
                for kind, own in zip((theirs, ours), ways, strict=True)
            )
            count = learned.drives.get((place_of[before], place_of[row]), 0)
            subject = f"the drive from {origin} to {site}"
            yield visit, Difference("drive", names[row], subject, old, new, count, day.clock)
        if day.is_stop[row]:
            old, new = stays[0][number], stays[1][number]
            count, subject = int(learned.visits[row]), f"the service at {site}"
            yield visit, Difference("service", names[row], subject, old, new, count, day.clock)


def notes_on_promises(day: Instance, schedule: Evaluation) -> list[str]:
    """What the promises have cost, and where they lie after the window."""
    if not (day.given and day.learned and day.learned.promise):
        return []
    notes, rows = [], schedule.unassigned
    if (day.stops.windows[rows] != day.given.stops.windows[rows]).any():
        notes.append(
            "Windows close earlier here, so that each “arrival by” lies within its own. "
            "With a lower confidence, more stops may fit."
        )
    if late := [day.site_names[row] for row in _promised_late(day, schedule.routes)]:
        stops = f"{counted(len(late), 'stop')}: {some_of(late, NAMES_SHOWN)}"
        notes.append(f"“Arrival by” lies after the window at {stops}.")
    return notes


def _promised_late(day: Instance, routes: Iterable[Route]) -> Iterator[int]:
    for route in routes:
        closes = true_windows(day, route)[0][..., 1].max(axis=1)
        is_late = (promised(day, route) > np.ceil(closes)) & day.is_stop[route.visits]
        is_late &= ~day.orders.continues(route.visits) if day.orders else True
        yield from route.visits[is_late].tolist()
