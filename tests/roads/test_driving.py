"""Tours and fleets in the made-up town, from its extract and from real OSRM servers."""

import json
import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import wellworn as ww
from tests.roads import town
from tests.roads.town import at, crossings, km_from_corner
from wellworn.vroom import to_fleet, to_response

STOPS = {"depot": at(0, 0), "mill": at(0.7, 0.4), "bakery": at(1.5, 1.2), "school": at(0.2, 1.6)}


def placed(stops=STOPS):
    return {"latlon": list(stops.values()), "names": list(stops)}


def streets_driven(latlon):
    """The length of a line in km, which must run east, west, north or south all the way."""
    steps = np.abs(np.diff(km_from_corner(latlon), axis=0))
    assert steps.min(axis=1).max() < 0.001
    return steps.sum()


def test_costs_are_kilometres_along_the_streets(roads):
    result = ww.solve(ww.Tour(**placed(), roads=roads))
    assert result.cost == pytest.approx(2 * (1.5 + 1.6), rel=0.01)


def test_a_one_way_street_is_driven_one_way(roads):
    stops = {"west": at(0.6, -1), "east": at(0.9, -1)}
    tour = ww.Tour(**placed(stops), closed=False, roads=roads)
    assert tour.evaluate(["west", "east"]) == pytest.approx(0.3, rel=0.01)
    assert tour.evaluate(["east", "west"]) == pytest.approx(2.7, rel=0.01)
    assert streets_driven(tour.path(["east", "west"])) == pytest.approx(2.7, rel=0.01)


def test_a_table_in_tiles_is_the_same_table(extract, server, strict_server):
    for url, size in (server, 130), (strict_server, 19):
        whole, tiled = (ww.Fleet(latlon=crossings(size), roads=own) for own in (extract, url))
        assert whole.describe().arrays.keys() >= {"matrix", "durations"}
        for name, array in whole.describe().arrays.items():
            np.testing.assert_array_equal(tiled.describe().arrays[name], array)


def test_a_path_is_as_long_as_its_cost(roads):
    tour = ww.Tour(latlon=crossings(15), roads=roads)
    line = tour.path([*range(15), 0])
    assert streets_driven(line) == pytest.approx(tour.evaluate(range(15)), rel=0.01)
    np.testing.assert_allclose(line[[0, -1]], crossings(15)[:1] * 2, atol=1e-5)


def test_a_path_without_roads_is_straight():
    assert ww.Tour(**placed()).path(["mill", "depot"]).tolist() == [[*at(0.7, 0.4)], [*at(0, 0)]]
    assert ww.Tour(xy=[(0, 1), (2, 3)]).path([1, 0]).tolist() == [[2, 3], [0, 1]]
    with pytest.raises(ww.InputError, match="no coordinates"):
        ww.Tour([[0, 1], [1, 0]]).path([0, 1])


def test_one_stop_and_two_at_one_place(roads):
    for latlon in [at(0, 0)], [at(0.25, 0)] * 2:
        tour = ww.Tour(latlon=latlon, roads=roads)
        assert ww.solve(tour).cost == 0
        assert len(tour.path([])) == 0
        np.testing.assert_allclose(tour.path(tour.names)[0], latlon[0], atol=1e-5)


def test_times_are_a_cars_minutes_times_the_slowdown(extract):
    def arrival(**pace):
        stops = {"depot": at(0, 0.5), "mill": at(1.9, 0.5)}
        return ww.solve(ww.Fleet(**placed(stops), roads=extract, **pace)).table()["arrival"][1]

    assert arrival() == "00:05"  # OSRM drives a residential street at 25 km/h.
    assert arrival(slowdown=3) == "00:14"
    assert arrival(speed=5) == "00:23"


def test_one_error_names_every_stop_that_cannot_be_reached(roads):
    lost = {"peak": at(1, 4), "swapped": at(1, 1)[::-1]}
    lost |= {"islet": at(*town.ISLET[1]), "island": at(town.ISLAND, 1)}
    with pytest.raises(ww.InputError) as error:
        ww.Fleet(**placed(STOPS | lost), roads=roads)
    far, cut_off = str(error.value).split("; ")
    assert re.findall(r"'(\w+)' \(", far) == ["peak", "swapped"]
    assert re.search(r"'peak' \(2\.\d+ km\)", far)
    assert cut_off == "no road leads to 'islet', 'island' and back"


def test_a_stop_that_is_cut_off_is_named_though_it_has_the_last_tile_to_itself(server):
    latlon = [*town.crossings(100), at(*town.ISLET[1])]
    with pytest.raises(ww.InputError, match="no road leads to 100 and back"):
        ww.Tour(latlon=latlon, roads=server)


def test_a_depot_that_is_cut_off_is_named_and_not_its_customers(extract):
    with pytest.raises(ww.InputError, match="no road leads to 'depot' and back"):
        ww.Fleet(**placed(STOPS | {"depot": at(town.ISLAND, 0)}), roads=extract)


def test_a_stop_beside_the_road_is_served_from_it(roads):
    tour = ww.Tour(latlon=[at(1, 0), at(1, 2.6), at(*town.YARD[0])], roads=roads)
    assert tour.evaluate([0, 1, 2]) < 6
    farther = ww.Tour(latlon=[at(1, 0), at(1, 4)], roads=ww.Roads(roads, max_snap=2.5))
    assert farther.evaluate([0, 1]) == pytest.approx(3.8, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"xy": [(0, 0), (1, 1)]}, "needs stops with a latitude"),
        ({"costs": [[0, 1], [1, 0]]}, "not both"),
        ({**placed(), "slowdown": 0}, "must be a factor"),
    ],
)
def test_what_does_not_go_with_roads_is_refused(extract, arguments, message):
    with pytest.raises(ww.InputError, match=message):
        ww.Fleet(**arguments, roads=extract)


def test_maps_and_exports_follow_the_streets(extract):
    fleet = ww.Fleet(**placed(), demand=1, capacity=2, roads=extract)
    result = ww.solve(fleet, seconds=0.05)
    for suffix in "geojson", "gpx", "html":
        result.write(f"plan.{suffix}")
    shapes = [one["geometry"] for one in json.loads(Path("plan.geojson").read_text())["features"]]
    geojson = [np.flip(s["coordinates"], 1) for s in shapes if s["type"] == "LineString"]
    gpx = [
        [(float(point.get("lat")), float(point.get("lon"))) for point in segment]
        for segment in ElementTree.parse("plan.gpx").findall(".//{*}trkseg")
    ]
    drawn = [line.get_xydata()[:, ::-1] for line in result.plot().lines]
    for lines in geojson, gpx, drawn:
        assert len(lines) == 2
        assert sum(map(streets_driven, lines)) == pytest.approx(result.cost, rel=0.01)
    assert "OpenStreetMap" in Path("plan.html").read_text("utf-8")


def test_a_vroom_request_without_matrices_is_driven_on_the_roads(extract):
    depot, *stops = ([lon, lat] for lat, lon in STOPS.values())
    jobs = [{"id": id, "location": stop} for id, stop in enumerate(stops)]
    request = {"vehicles": [{"id": 1, "start": depot, "end": depot}], "jobs": jobs}
    Path("day.json").write_text(json.dumps(request))
    for fleet in to_fleet(request, roads=extract), ww.Fleet.read("day.json", roads=extract):
        summary = to_response(ww.solve(fleet, seconds=0.05))["summary"]
        assert summary["distance"] == pytest.approx(6200, rel=0.01)
        assert summary["cost"] == summary["duration"] == pytest.approx(6.2 / 25 * 3600, rel=0.1)
        assert streets_driven(fleet.path(["job 0", "job 1"])) == pytest.approx(1.6, rel=0.01)
    jobs[1]["location"] = at(1, 4)[::-1]
    with pytest.raises(ww.InputError, match=r"no road is within 1 km of 'jobs\[1\].location'"):
        to_fleet(json.loads(json.dumps(request)), roads=extract)


def test_a_problem_goes_to_another_process_and_back(extract):
    tour = ww.Tour(**placed(), roads=extract)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(tour)).path(STOPS), tour.path(STOPS))


@pytest.mark.parametrize("family", [ww.Tour, ww.Fleet])
def test_a_case_is_solved_again_without_the_roads(extract, family):
    with ww.Memory("memory.db") as memory:
        first = memory.solve(family(**placed(), roads=extract), seconds=0.05)
    with ww.Memory("memory.db") as memory:
        [stored] = memory.problems()
        again = memory.solve(stored, seconds=0.05)
        assert len(memory) == 1
    assert again.cost == pytest.approx(first.cost)
    assert again.table().keys() == first.table().keys()
    np.testing.assert_array_equal(stored.path(STOPS), placed()["latlon"])


@pytest.mark.parametrize("zoned", [False, True])
def test_the_memory_holds_each_leg_once(extract, zoned):
    customers, rng, sizes = np.array(crossings(220)), np.random.default_rng(0), []
    for _ in range(6):
        rows = np.append(0, 1 + rng.choice(219, 199, replace=False))
        zones = rows % 7 if zoned else None
        fleet = ww.Fleet(latlon=customers[rows], names=rows, zones=zones, roads=extract)
        with ww.Memory("memory.db") as memory:
            result = memory.solve(fleet, seconds=0.1)
            assert next(memory.problems(last=1)).evaluate(result.solution) == result.cost
        sizes.append(Path("memory.db").stat().st_size)
    assert result.helped
    assert sizes[-1] - sizes[0] < 200 * 200 * 4
    with ww.Memory("memory.db") as memory:
        assert memory.forget(stop=min({*range(220)} - {*rows}))
        assert next(memory.problems(last=1)).evaluate(result.solution) == result.cost
