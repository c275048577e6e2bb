"""Columns of a data frame, given as a fleet's arguments, mean what plain lists do."""

import datetime

import numpy as np
import pandas as pd
import pytest

import wellworn as ww

PLAN = [["a", "b"]]


def day(**arguments):
    return ww.Fleet(xy=[(0, 0), (10, 0), (20, 0)], names=["depot", "a", "b"], speed=60, **arguments)


def departures(**arguments):
    return day(**arguments).tabulate(PLAN)["departure"]


def stamps(*times):
    return pd.Series(pd.to_datetime([time and f"2024-03-04 {time}" for time in times]))


@pytest.mark.parametrize(
    "service",
    [
        pd.to_timedelta(pd.Series([0, 5, 5]), unit="min"),
        np.array([0, 300, 300], "timedelta64[s]").astype("timedelta64[ns]"),
        np.timedelta64(300, "s"),
        {"a": np.timedelta64(300, "s"), "b": "5 min"},
    ],
)
def test_lengths_of_time_keep_their_unit(service):
    assert departures(service=service) == ["00:00", "00:15", "00:30", "00:50"]


@pytest.mark.parametrize(
    "windows",
    [
        pd.DataFrame({"from": stamps(None, "08:00", None), "to": stamps(None, "08:00", None)}),
        pd.DataFrame({"from": [None, "8:00", None], "to": [None, "8:00", None]}, dtype="string"),
        pd.Series([None, ("8:00", "8:00"), np.nan]),
    ],
)
def test_windows_from_columns(windows):
    assert departures(windows=windows) == ["07:50", "08:00", "08:10", "08:30"]


def test_moments_are_times_of_day():
    assert departures(release=stamps(None, "08:00", None))[0] == "08:00"
    assert departures(now=np.datetime64("2024-03-04T10:00"))[0] == "10:00"


def test_times_on_two_dates_are_refused():
    monday, tuesday = datetime.datetime(2024, 3, 4, 13), datetime.datetime(2024, 3, 5, 8)
    with pytest.raises(ww.InputError, match="2024-03-04 and 2024-03-05"):
        day(windows={"a": (tuesday, None), "b": (monday, None)})


def test_a_series_indexed_by_name_is_matched_by_name():
    assert day(demand=pd.Series({"b": 6, "depot": 0, "a": 1})).demand.ravel().tolist() == [0, 1, 6]


@pytest.mark.parametrize("dtype", ["string", "Int64", "float64"])
def test_blanks_ask_for_nothing(dtype):
    column = pd.Series([None, 7, None], dtype=object).astype(dtype)
    vehicles = [ww.Vehicle(skills=[7]), ww.Vehicle()]
    fleet = day(skills=column, zones=column, vehicles=vehicles, pickup=[None, 1, None])
    assert not fleet.violations([["a"], ["b"]])
    assert [violation.rule for violation in fleet.violations([["b"], ["a"]])] == ["skills"]


def test_a_vehicle_and_pins_from_cells():
    vehicle = ww.Vehicle(name=None, capacity=1, reload=np.True_)
    fleet = day(demand=1, vehicles=vehicle, pinned={"a": "vehicle 1", "b": np.nan})
    assert fleet.evaluate([["a", "depot", "b"]]) == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"windows": [None, "8:00", None]}, "an earliest and a latest time"),
        ({"service": [0, [1, 2], 3]}, "a list where one time belongs"),
        ({"zones": np.zeros((3, 2))}, "zones needs a name"),
        ({"demand": {"a": [1, [2]]}}, "demand must be numbers"),
    ],
)
def test_misshapen_columns_are_refused(arguments, message):
    with pytest.raises(ww.InputError, match=message):
        day(**arguments)
