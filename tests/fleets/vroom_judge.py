"""Random VROOM requests, and a check of a response that goes by VROOM's API doc alone."""

import math
import random
from itertools import pairwise

from pytest import approx


def random_request(seed, *, coordinates=False):
    """Small days with every key that is honoured, at so few locations that tasks share them."""
    rng, size, units = random.Random(seed), 12, seed % 3
    epoch = rng.choice([0, 1_800_000_000])
    points = [[rng.uniform(5, 5.15), rng.uniform(52, 52.1)] for _ in range(size)]
    pricing = rng.choice(["time", "time", "distance", "both", "matrix"][: 5 - coordinates])
    setups, factor = rng.choice(["none", "apart", "shared"]), rng.choice([1, 1, 0.8, 1.3])
    spots = rng.sample(range(3, size), size - 3) if setups == "apart" else None

    def maybe(**keys):
        return {key: value for key, value in keys.items() if rng.random() < 0.5}

    def at(key, index):
        return {key: points[index]} if coordinates else {f"{key}_index": index}

    def amounts(most):
        return [rng.randint(most // 3, most) for _ in range(units)]

    def window(earliest, latest, width):
        opens = epoch + rng.randint(earliest, latest)
        return [opens, opens + rng.randint(0, width)]

    def task(id):
        windows = [window(0, 3000, 2500), window(6000, 8000, 2500)][: rng.randint(1, 2)]
        keys = maybe(service=rng.randint(0, 400), description=f"é {id}", time_windows=windows)
        if setups == "apart" or (setups == "shared" and "time_windows" not in keys):
            keys["setup"] = rng.randint(0, 300)
        return {"id": id, **at("location", spots.pop() if spots else rng.randrange(size)), **keys}

    def needs():
        return maybe(skills=rng.sample([1, 2], rng.randint(0, 1)), priority=rng.randint(0, 100))

    def vehicle(id):
        scale, ends = (
            rng.randint(1, 3),
            [at("start", rng.randrange(3)), at("end", rng.randrange(3))],
        )
        ends = rng.choice([ends, ends, ends[:1], ends[1:]][: 4 - (setups == "shared")])
        per_hour = {"distance": 0, "matrix": 3600}.get(pricing, 1300 * scale)
        per_km = 70 * scale * (pricing in ("distance", "both"))
        keys = maybe(description="van", skills=[1, 2][: rng.randint(1, 2)], max_tasks=scale + 2)
        keys |= maybe(time_window=[epoch + rng.randint(0, 900), epoch + rng.randint(9000, 12000)])
        if pricing == "time" or coordinates:
            keys |= maybe(max_travel_time=rng.randint(1500, 4000))
        if pricing == "distance" or coordinates:
            keys |= maybe(max_distance=rng.randint(15000, 40000))
        if setups != "shared":
            keys["breaks"] = [
                {"id": n, "service": 300, "time_windows": [window(opens, opens + 2000, 900)]}
                for n, opens in enumerate([1000, 5000][: rng.randint(0, 2)])
            ]
        costs = {"per_hour": per_hour, "per_km": per_km, **maybe(fixed=rng.randint(0, 900))}
        may_differ = seed % 2 and setups != "shared" and (coordinates or pricing != "both")
        own = [factor, 0.7, 1.5, 1][id] if may_differ else factor
        keys |= {"costs": costs, "speed_factor": own, **ends[0], **ends[-1]}
        return {"id": id, "capacity": amounts(20), **keys}

    def matrix(longest):
        return [[rng.randint(1, longest) * (a != b) for b in range(size)] for a in range(size)]

    request = {
        "vehicles": [vehicle(id) for id in range(rng.randint(1, 4))],
        "jobs": [
            task(id) | needs() | maybe(delivery=amounts(5), pickup=amounts(5)) for id in range(5)
        ],
        "shipments": [
            {"pickup": task(id), "delivery": task(id), **needs(), **maybe(amount=amounts(6))}
            for id in range(2)
        ],
    }
    matrices = {"durations": matrix(1000), "distances": matrix(10000)}
    matrices |= {"costs": matrix(500)} if pricing == "matrix" else {}
    return request if coordinates else {**request, "matrices": {"car": matrices}}


def judge(request, response):
    """Times that are not whole seconds are rounded, so sums of them may be a second or two out."""
    tasks = {("job", job["id"]): job for job in request.get("jobs", [])}
    for shipment in request.get("shipments", []):
        shared = {key: shipment[key] for key in shipment.keys() & {"skills", "priority"}}
        for end in ("pickup", "delivery"):
            own = {end: shipment.get("amount"), "from": shipment["pickup"]["id"]}
            tasks[end, shipment[end]["id"]] = shipment[end] | shared | own
    routes, summary = response["routes"], response["summary"]
    listed = [step for route in routes for step in route["steps"]] + response["unassigned"]
    listed = [step for step in listed if step["type"] in ("job", "pickup", "delivery")]
    assert sorted((step["type"], step["id"]) for step in listed) == sorted(tasks)
    for step in listed:
        for key in ("description", "location", "location_index"):
            assert step.get(key) == tasks[step["type"], step["id"]].get(key)
    vehicles = {vehicle["id"]: vehicle for vehicle in request["vehicles"]}
    for route in routes:
        vehicle = vehicles.pop(route["vehicle"])
        _judge_travel(request, vehicle, route)
        _judge_tasks(tasks, vehicle, route)
    assert (response["code"], summary["violations"]) == (0, [])
    assert (summary["routes"], summary["unassigned"]) == (len(routes), len(response["unassigned"]))
    for key in ("cost", "setup", "service", "duration", "waiting_time", "priority"):
        assert summary[key] == sum(route[key] for route in routes)


def _where(entry, key="location"):
    return entry.get(f"{key}_index", entry.get(key))


def _leg(request, a, b):
    """Seconds, metres and the cost, if there is a matrix of those."""
    if "matrices" in request:
        matrices = request["matrices"]["car"]
        keys = ("durations", "distances", "costs")
        return [matrices[key][a][b] if key in matrices else 0 for key in keys]
    (lon_a, lat_a), (lon_b, lat_b) = (map(math.radians, point) for point in (a, b))
    across = math.cos(lat_a) * math.cos(lat_b) * math.sin((lon_a - lon_b) / 2) ** 2
    metres = 2 * 6_371_008.8 * math.asin(math.sqrt(math.sin((lat_a - lat_b) / 2) ** 2 + across))
    return metres / 40 * 3.6, metres, 0


def _judge_travel(request, vehicle, route):
    steps, slowness = route["steps"], round(1 / vehicle.get("speed_factor", 1), 2)
    placed = [step for step in steps if step["type"] != "break"]
    assert (steps[0]["type"], steps[-1]["type"]) == ("start", "end")
    for key, step, task in (("start", *placed[:2]), ("end", *placed[:-3:-1])):
        given = _where(vehicle, key)
        assert _where(step) == (_where(task) if given is None else given)
    seconds = metres = custom = 0
    for before, step in pairwise(placed):
        leg = _leg(request, _where(before), _where(step))
        seconds, metres, custom = seconds + leg[0] * slowness, metres + leg[1], custom + leg[2]
        assert step["duration"] == approx(seconds, abs=0.51)
        assert step.get("distance", 0) == approx(metres, abs=0.51)
    for before, step in pairwise(steps):
        leaves = sum(before[key] for key in ("arrival", "waiting_time", "setup", "service"))
        assert step["duration"] >= before["duration"]
        assert step.get("distance", 0) >= before.get("distance", 0)
        drive = step["duration"] - before["duration"]
        is_whole = "matrices" in request and slowness == 1
        assert step["arrival"] - leaves == approx(drive, abs=0 if is_whole else 2)
    opens, closes = vehicle.get("time_window", (0, math.inf))
    assert opens <= steps[0]["arrival"] <= steps[-1]["arrival"] <= closes
    assert route["duration"] == steps[-1]["duration"] <= vehicle.get("max_travel_time", math.inf)
    assert route.get("distance", 0) == steps[-1].get("distance", 0)
    assert route.get("distance", 0) <= vehicle.get("max_distance", math.inf)
    costs = {"fixed": 0, "per_hour": 3600, "per_km": 0, **vehicle.get("costs", {})}
    priced = costs["per_hour"] * seconds / 3600 + costs["per_km"] * metres / 1000
    has_costs = "costs" in request.get("matrices", {}).get("car", {})
    assert route["cost"] == approx(costs["fixed"] + (custom if has_costs else priced), abs=0.51)


def _judge_tasks(tasks, vehicle, route):
    breaks = {("break", pause["id"]): pause for pause in vehicle.get("breaks", [])}
    steps, capacity = route["steps"], vehicle.get("capacity", [])
    own = [tasks[key] for step in steps if (key := (step["type"], step.get("id"))) in tasks]

    def total(key, chosen):
        return [sum(task[key][n] for task in chosen if task.get(key)) for n in range(len(capacity))]

    load = total("delivery", [task for task in own if "from" not in task])
    here, on_board = _where(vehicle, "start"), set()
    for step in steps:
        key = step["type"], step.get("id")
        task = breaks.pop(key) if key[0] == "break" else tasks.get(key, {})
        begins = step["arrival"] + step["waiting_time"]
        assert any(a <= begins <= b for a, b in task.get("time_windows", [(0, math.inf)]))
        assert set(task.get("skills", ())) <= set(vehicle.get("skills", ()))
        assert step["service"] == task.get("service", 0)
        assert step["setup"] == (task.get("setup", 0) if _where(task) != here else 0)
        assert (step["waiting_time"] >= 0, step["violations"]) == (True, [])
        here = _where(task) if key in tasks else here
        if "from" in task:
            (on_board.add if key[0] == "pickup" else on_board.remove)(task["from"])
        changes = zip(load, total("pickup", [task]), total("delivery", [task]), strict=True)
        load = [held + up - down for held, up, down in changes]
        assert step.get("load", []) == load
        assert all(held <= most for held, most in zip(load, capacity, strict=True))
    assert not breaks
    assert not on_board
    assert len(own) <= vehicle.get("max_tasks", math.inf)
    assert route.get("description") == vehicle.get("description")
    assert route["priority"] == sum(task.get("priority", 0) for task in own)
    for key in ("delivery", "pickup"):
        assert route.get(key, []) == total(key, own)
    for key in ("setup", "service", "waiting_time"):
        assert route[key] == sum(step[key] for step in steps)
