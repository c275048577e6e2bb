"""A `Week` as the arrays and the features that the memory stores, and back."""

from dataclasses import replace
from datetime import date

import numpy as np

from wellworn.core.problem import DATES, Array, Arrays
from wellworn.core.times.days import Day
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.week import Hours, Week, driver_and_day


def week_arrays(instance: Instance) -> dict[str, Array]:
    """By key, as all arrays are. A fleet with no days has none."""
    if not (week := instance.week):
        return {}
    order, key_of_row = instance.sites.by_name, instance.sites.key_of_row
    days = [(own.weekday, own.date.toordinal() if own.date else 0) for own in week.days]
    arrays = {
        "days": np.array([*days, (week.today, 0)], np.int32),
        "vehicle days": np.array(week.day_of, np.int32),
        "stop days": np.array([week.is_wanted, week.is_open])[:, order],
    }
    if week.hours:
        arrays["day windows"], arrays["day cutoffs"] = (own[:, order] for own in week.hours)
    if pins := sorted((key_of_row[r], week.drivers.index(own)) for r, own in week.pinned.items()):
        arrays["pinned drivers"] = np.array(pins, np.int32)
    return arrays


def week_features(instance: Instance) -> dict[str, Array]:
    """In a week, the names of all vehicles take the place of those of their types."""
    if not (week := instance.week):
        return {}
    features = {"types": np.array([kind.name for kind in instance.types])}
    if dates := [own.date.toordinal() for own in week.days if own.date]:
        features[DATES] = np.array(dates, np.int32)
    if instance.has_days:
        return features | {"vehicles": np.array(week.names), "week": np.array(week.labels)}
    return features | {"drivers": np.array(week.drivers), "weekday": np.array(week.labels[0])}


def stored_week(arrays: Arrays, features: Arrays) -> Week | None:
    if "days" not in arrays:
        return None
    *listed, (today, _) = arrays["days"].tolist()
    days = [Day(weekday, date.fromordinal(own) if own else None) for weekday, own in listed]
    if "drivers" in features:
        drivers = features["drivers"].tolist()
    else:
        drivers = [driver_and_day(name)[0] for name in features["vehicles"].tolist()]
    pins = arrays["pinned drivers"].tolist() if "pinned drivers" in arrays else ()
    is_wanted, is_open = arrays["stop days"]
    week = Week(days, arrays["vehicle days"].tolist(), drivers, is_wanted, is_open)
    week = week.on(days[today]) if "now" in arrays else week
    if "day windows" in arrays:
        week = replace(week, hours=Hours(arrays["day windows"], arrays["day cutoffs"]))
    return replace(week, pinned={row: drivers[vehicle] for row, vehicle in pins})
