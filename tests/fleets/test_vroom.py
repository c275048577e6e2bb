"""VROOM's requests and responses, against its API doc and, if it is installed, against VROOM."""

import copy
import json
import re
from pathlib import Path

import pytest

import wellworn as ww
from tests.fleets.vroom_judge import judge, random_request
from wellworn.cli import main
from wellworn.vroom import routes_in, to_fleet, to_response

SEEDS = range(60)
DAY = {
    "vehicles": [{"id": 7, "start_index": 0, "end_index": 0, "capacity": [5]}],
    "jobs": [{"id": 1, "location_index": 1, "delivery": [2]}, {"id": 2, "location_index": 2}],
    "matrices": {
        "car": {
            "durations": [[0, 100, 250], [110, 0, 120], [200, 130, 0]],
            "distances": [[0, 900, 2000], [900, 0, 1000], [2000, 1000, 0]],
        }
    },
}
ON_EARTH = {
    "vehicles": [{"id": 1, "start": [5, 52]}],
    "jobs": [{"id": 1, "location": [5, 52.1], "description": "mill"}],
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(request):
    Path("day.json").write_text(json.dumps(request))
    return "day.json"


def changed(path, value, request=DAY):
    *parents, key = (int(part) if part.isdigit() else part for part in path.split("."))
    entry = request = copy.deepcopy(request)
    for parent in parents:
        entry = entry[parent]
    entry[key] = value
    return request


def answer(request, **options):
    return to_response(ww.solve(to_fleet(request, **options)))


def rounding(request, routes):
    """VROOM rounds each route's cost and, with a speed factor, each leg's seconds."""
    legs = sum(len(route["steps"]) - 1 for route in routes)
    is_scaled = any(own["speed_factor"] != 1 for own in request["vehicles"])
    return 0.51 * len(routes) + legs / 2 * is_scaled


@pytest.mark.parametrize("coordinates", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_response_keeps_the_rules_of_the_api(seed, coordinates):
    request = random_request(seed, coordinates=coordinates)
    judge(request, json.loads(json.dumps(answer(request))))


@pytest.mark.parametrize("seed", SEEDS)
def test_vrooms_plan_costs_the_same_here(seed):
    vroom, request = pytest.importorskip("vroom"), random_request(seed)
    theirs = vroom.Input.from_json(saved(request)).solve(5, nb_threads=1).to_dict()
    fleet, plan = to_fleet(request), routes_in(theirs)
    assert [v.rule for v in fleet.violations(plan)] == ["unassigned"] * len(theirs["unassigned"])
    for route in theirs["routes"]:
        served = {(step["type"], step.get("id")) for step in route["steps"]}
        part = request | {
            "jobs": [job for job in request["jobs"] if ("job", job["id"]) in served],
            "shipments": [
                s for s in request["shipments"] if ("pickup", s["pickup"]["id"]) in served
            ],
        }
        cost = to_fleet(part).evaluate(routes_in({"routes": [route]}))
        assert cost == pytest.approx(route["cost"], abs=rounding(request, [route]))


@pytest.mark.parametrize("seed", SEEDS)
def test_vrooms_plan_mode_finds_no_fault(seed):
    vroom, request = pytest.importorskip("vroom"), random_request(seed)
    ours = answer(request)
    for route in ours["routes"]:
        steps = [
            {key: step[key] for key in step.keys() & {"type", "id"}} for step in route["steps"]
        ]
        vehicle = request["vehicles"][route["vehicle"]]
        # Without hours, plan mode guesses a start, which can be too late.
        sets_out = route["steps"][0]["arrival"]
        hours = vehicle.get(
            "time_window", [max(sets_out - 1, 0), route["steps"][-1]["arrival"] + 1]
        )
        vehicle |= {"steps": steps, "time_window": hours}
    theirs = vroom.Input.from_json(saved(request)).check().to_dict()
    assert theirs["summary"]["violations"] == []
    for key in ("cost", "duration"):
        assert theirs["summary"][key] == pytest.approx(
            ours["summary"][key], abs=rounding(request, ours["routes"])
        )
    for key in ("unassigned", "setup", "service", "priority", "delivery", "pickup"):
        assert theirs["summary"].get(key) == ours["summary"].get(key)


def test_the_command_writes_the_response():
    assert main(["solve", saved(DAY), "--out", "plan.json", "--out", "plan.csv"]) == 0
    response = json.loads(Path("plan.json").read_text())
    judge(DAY, response)
    assert response["summary"]["cost"] == 420
    assert routes_in(response) == {"vehicle 7": ["job 1", "job 2"]}
    assert main(["remember", "plan.json", "--problem", "day.json"]) == 0


def test_a_day_that_does_not_fit_is_written_all_the_same():
    request = changed("jobs.0.delivery", [6])
    assert main(["solve", saved(request), "--out", "plan.json"]) == 1
    response = json.loads(Path("plan.json").read_text())
    assert response["unassigned"] == [{"type": "job", "id": 1, "location_index": 1}]
    judge(request, response)


def test_a_higher_priority_is_served_first():
    request = changed("vehicles.0.max_tasks", 1, changed("jobs.1.priority", 1))
    assert routes_in(answer(request)) == {"vehicle 7": ["job 2"]}


@pytest.mark.parametrize(("options", "seconds"), [([], 1001), (["--speed", "80"], 500)])
def test_coordinates_are_driven_at_the_speed(options, seconds):
    assert main(["solve", saved(ON_EARTH), "--out", "plan.json", *options]) == 0
    summary = json.loads(Path("plan.json").read_text())["summary"]
    assert (summary["distance"], summary["duration"], summary["cost"]) == (11120, seconds, seconds)


def test_older_and_harmless_keys_are_taken():
    request = {
        "vehicles": [DAY["vehicles"][0] | {"type": "van", "steps": [], "costs": None}],
        "jobs": [{"id": 1, "location_index": 1, "amount": [2], "service_per_type": {"van": 9}}],
        "matrix": DAY["matrices"]["car"]["durations"],
        "options": {"g": False, "t": 4},
    }
    summary = answer(request)["summary"]
    assert (summary["cost"], summary["delivery"], summary["service"]) == (210, [2], 9)
    assert "distance" not in summary


def test_keys_that_vroom_passes_over_are_no_error():
    ends = {"pickup": {"id": 1, "location_index": 1}, "delivery": {"id": 1, "location_index": 2}}
    request = changed("jobs.0.amount", [2]) | {"shipments": [{"id": 9, "amount": [1], **ends}]}
    assert answer(request)["summary"]["delivery"] == [3]


def test_a_response_has_the_old_keys_that_clients_read():
    response = answer(DAY)
    (route,), summary = response["routes"], response["summary"]
    assert [step.get("job") for step in route["steps"]] == [None, 1, 2, None]
    assert route["amount"] == summary["amount"] == [2]
    times = summary["computing_times"]
    assert {key: type(ms) for key, ms in times.items()} == dict.fromkeys(
        ["loading", "solving", "routing"], int
    )


@pytest.mark.parametrize(
    ("window", "arrivals", "waiting"),
    [
        (None, [29580, 29680, 29800, 30000, 30600], 0),
        ([0, 5000], [4900, 5000, 5120, 5320, 30600], 24680),
    ],
)
def test_a_vehicle_sets_out_late_enough_not_to_wait_for_its_break(window, arrivals, waiting):
    pause = {"id": 1, "time_windows": [[30000, 31000]], "service": 600}
    request = changed(
        "vehicles.0.breaks", [pause], changed("jobs.0.time_windows", window and [window])
    )
    response = answer(request)
    assert [step["arrival"] for step in response["routes"][0]["steps"]] == arrivals
    assert response["summary"]["waiting_time"] == waiting


def test_times_from_1970_are_shown_as_dates(capsys):
    request = saved(changed("vehicles.0.time_window", [1_800_000_000, 1_800_030_000]))
    assert main(["solve", request]) == 0
    assert "2027-01-15 08:07 UTC" in capsys.readouterr().out
    for plan in "plan.csv", "plan.xlsx":
        assert main(["solve", request, "--out", plan]) == 0
        assert main(["remember", plan, "--problem", request]) == 0


def _second(**keys):
    return [DAY["vehicles"][0], DAY["vehicles"][0] | {"id": 8, **keys}]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("jobs.0.time_window", [0, 9], "jobs[0].time_window is not supported"),
        ("jobs.0.time_window", [0, 9], "did you mean time_windows?"),
        ("jobs.0.amount", [3], "jobs[0].amount is the old name of delivery, and differs"),
        ("options", {"l": -1}, "options.l must be seconds"),
        ("objective", "makespan", "objective is not supported"),
        ("options", {"g": True}, "options.g asks for road geometry, which needs roads="),
        ("vehicles.0.steps", [{"type": "job", "id": 1}], "vehicles[0].steps"),
        ("vehicles.0.costs", {"per_task_hour": 1}, "costs.per_task_hour"),
        ("vehicles.0.breaks", [{"id": 1, "max_load": [0]}], "breaks[0].max_load"),
        ("vehicles.0.breaks", [{"id": 1, "time_windows": [[0, 1], [5, 9]]}], "[0].time_windows"),
        ("vehicles.0.max_distance", 9, "vehicles[0].max_distance"),
        ("vehicles", _second(costs={"per_km": 1}), "vehicles[1].costs has per_hour and per_km"),
        ("vehicles", _second(profile="bike"), "matrices.bike.durations is missing"),
        ("vehicles", _second(capacity=[]), "vehicles[1].capacity"),
        ("vehicles", _second(id=7), "vehicle 7 is listed 2 times"),
        ("vehicles", [], "at least one vehicle"),
        ("vehicles", [{"id": 1}], "vehicles[0] needs a start or an end"),
        ("jobs.0", {"id": 1, "location_index": 2, "setup": 5, "time_windows": [[0, 9]]}, ".setup"),
        ("jobs.0.id", 2, "job 2 is listed 2 times"),
        ("jobs.0.id", "a", "jobs[0].id must be a whole number"),
        ("jobs.0.service", True, "jobs[0].service must be a whole number"),
        ("jobs.0.priority", 101, "from 0 to 100"),
        ("jobs.0.delivery", [1, 2], "jobs[0].delivery has 2 numbers"),
        ("jobs.0.time_windows", [0, 9], "jobs[0].time_windows[0] must be [start, end]"),
        ("jobs.0.location_index", 3, "jobs[0].location_index must be a row"),
        ("jobs", {}, "jobs must be an array"),
        ("jobs", [], "no jobs"),
        ("jobs", [{"id": n, "location_index": 1} for n in range(9000)], "limit of 5,000"),
        ("shipments", [{"pickup": {"id": 1}}], "shipments[0].delivery.id is missing"),
        ("matrices", None, "vehicles[0].start is missing"),
        ("matrices.car.durations.1", [1, 2], "durations must be a square matrix"),
        ("matrices.car.durations.1.2", None, "durations[1][2] must be a number"),
    ],
)
def test_a_refusal_names_the_key(path, value, message):
    with pytest.raises(ww.InputError, match=f"^day.json: .*{re.escape(message)}"):
        ww.Fleet.read(saved(changed(path, value)))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (json.dumps(DAY)[:-9], [], "not valid JSON"),
        ('{"jobs": [], "jobs": []}', [], "'jobs' twice"),
        (json.dumps(DAY), ["--speed", "30"], "--speed does not apply"),
        (json.dumps(DAY), ["--capacity", "30"], "--capacity does not apply"),
        (json.dumps(changed("jobs.0.location", [52, 105], ON_EARTH)), [], "[longitude, latitude]"),
    ],
)
def test_the_command_explains_a_bad_request(text, options, message, capsys):
    Path("day.json").write_text(text)
    assert main(["solve", "day.json", *options]) == 2
    assert message in capsys.readouterr().err


def test_only_a_request_gets_a_response():
    result = ww.solve(ww.Fleet(xy=[(0, 0), (1, 1)]))
    with pytest.raises(ww.InputError, match="VROOM"):
        result.write("plan.json")
    with pytest.raises(ww.InputError, match="VROOM"):
        to_response(result)


def test_geojson_may_speak_of_jobs(capsys):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [5, lat]},
            "properties": own,
        }
        for lat, own in ((52, {"name": "a", "jobs": "x"}), (53, {"name": "b", "jobs": "y"}))
    ]
    assert (
        main(["solve", saved({"type": "FeatureCollection", "features": features}), "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["solution"] == ["a", "b"]
