"""`--kind`, and the flags and the help that come from each kind's fields."""

import inspect
import json

import pytest

import wellworn as ww
from wellworn.cli import main
from wellworn.cli.flags import FORMS, flag_of
from wellworn.routing.fields.stops import AMOUNTS
from wellworn.tables.form import HISTORY


def help_of(capsys, *words):
    with pytest.raises(SystemExit, match="0"):
        main(["solve", *words])
    return capsys.readouterr().out


def test_the_kind_can_be_said(run):
    line = "solve square.csv --no-memory --seconds 0.01 --json"
    assert "routes" in json.loads(run(f"{line} --kind fleet").out)
    assert "--capacity does not apply to a tour" in run(f"{line} --kind tour --capacity 3", 2).err
    assert "--catalogue" in run(f"{line} --kind configuration", 2).err


@pytest.mark.parametrize("kind", FORMS)
def test_a_kinds_help_explains_its_own_options_alone(capsys, kind):
    own, everything = help_of(capsys, "--help", "--kind", kind), help_of(capsys, "--help")
    fields = [one for one in FORMS[kind].options.values() if one.help]
    fields = [one for one in fields if one not in FORMS[kind].groups.get(HISTORY, ())]
    assert all(one.help in own for one in fields)
    assert all((one.flags or [flag_of(one.key)])[0] in everything for one in fields)
    assert ("--capacity" in own, "--lines" in own) == (kind == "fleet", kind == "schedule")


@pytest.mark.parametrize("key", AMOUNTS)
def test_a_declared_rule_is_read_stored_and_restored(key):
    stops = {"Name": "dab", "x": [0, 1, 2], "y": [0, 0, 0], "Xyzzy": ["", 30, ""]}
    fleet = ww.Fleet.read(stops, **{key: "Xyzzy"})
    restored = ww.Fleet.restore(fleet.describe())
    values = dict(zip(restored.names, getattr(restored.instance.stops, key), strict=True))
    assert (values["a"], values["b"]) == (30, AMOUNTS[key].default)
    assert key in inspect.signature(ww.Fleet).parameters


@pytest.mark.parametrize("key", AMOUNTS)
def test_a_declared_rule_holds_for_an_order_whether_it_or_its_site_states_it(key):
    assert AMOUNTS[key].combine
    sites = {"xy": [(0, 0), (1, 0), (2, 0)], "names": "dab"}
    orders = [ww.Order("own", "a", **{key: 30}), ww.Order("inherited", "b")]
    fleet = ww.Fleet(**sites, orders=orders, **{key: {"b": 20}})
    assert getattr(fleet.instance.stops, key)[1:].tolist() == [30, 20]
