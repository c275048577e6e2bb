import json
import os
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from starlette.testclient import TestClient

import wellworn as ww
from benchmarks.browser import Server
from wellworn.web.app import create_app

SITES = """Customer,Lat,Lon
Depot,52.0,5.0
Mill,52.10,4.90
Inn,52.14,5.00
School,52.10,5.10
Cafe,52.02,5.12
Farm,52.02,4.88
Lodge,52.06,5.14
"""
VANS = "Name,Capacity,Hours\nAnn,10,7:00-17:00\nBo,10,7:00-17:00\n"
ORDERS = "Customer,Crates\nMill,3\nInn,1\nSchool,3\nCafe,3\nFarm,3\n"


class Planner:
    """Does what the page does, with no browser."""

    def __init__(self, client, desk="deliveries"):
        self.client, self.path = client, f"/desks/{desk}"
        self.look()

    def look(self):
        return self._seen(self.client.get(self.path))

    def ask(self, action, **request):
        query = {"revision": self.view["revision"]}
        return self.client.post(self.path, params=query, json={"action": action, **request})

    def act(self, action, **request):
        return self._seen(self.ask(action, **request))

    def send(self, role, content, name=None):
        query = {"revision": self.view["revision"], "name": name or f"{role}.csv"}
        return self.client.put(f"{self.path}/sheets/{role}", params=query, content=content)

    def upload(self, role, content, name=None):
        return self._seen(self.send(role, content, name))

    def load(self, **sheets):
        """Without `matrix`, the sheets that are not given are those of a small fleet."""
        usual = {} if "matrix" in sheets else {"sites": SITES, "vehicles": VANS, "orders": ORDERS}
        for role, content in (usual | sheets).items():
            self.upload(role, content)
        return self

    def plan(self, steady=0.02):
        self.act("plan", steady=steady)
        return self.wait()

    def wait(self):
        while self.look()["search"]:
            time.sleep(0.01)
        assert not self.view["failure"]
        return self.view["plan"]

    def habits(self):
        return self.client.get(f"{self.path}/habits").json()["habits"]

    def learned(self):
        return self.client.get(f"{self.path}/learned").json()

    def corrections(self):
        return [own["text"] for own in self.learned()["corrections"]]

    @property
    def routes(self):
        return self.view["plan"]["routes"]

    def lane_of(self, stop):
        return next((lane for lane, route in self.routes.items() if stop in route), None)

    def other_lane(self, stop):
        return next(lane for lane, route in self.routes.items() if stop not in route)

    def _seen(self, response):
        assert response.status_code == 200, response.text
        self.view = response.json()
        return self.view


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(*flags):
        servers.append(Server(tmp_path, *flags))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


class Grid(BaseHTTPRequestHandler):
    """Answers as OSRM does, for streets that run east and then north, at 100 km a degree."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.is_awake.wait()
        url = urlsplit(self.path)
        points = np.array([point.split(",") for point in url.path.split("/")[-1].split(";")], float)
        if url.path.startswith("/route"):
            line = [own for a, b in pairwise(points) for own in ([*a], [b[0], a[1]], [*b])]
            answer = {"routes": [{"geometry": {"coordinates": line}}]}
        else:
            query = parse_qs(url.query)
            a, b = (np.array(query[end][0].split(";"), int) for end in ("sources", "destinations"))
            degrees = abs(points[a, None] - points[b]).sum(axis=2)
            answer = {
                "distances": (100_000 * degrees).tolist(),
                "durations": (6000 * degrees).tolist(),
                "sources": [{"distance": 0}] * len(a),
            }
        self.send_response(200 if self.server.is_up else 500)
        self.end_headers()
        self.wfile.write(json.dumps({"code": "Ok", **answer} if self.server.is_up else {}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def osrm():
    with ThreadingHTTPServer(("127.0.0.1", 0), Grid) as server:
        server.url, server.is_up = f"http://127.0.0.1:{server.server_port}", True
        server.asked, server.is_awake = [], Event()
        server.is_awake.set()
        server.handle_error = lambda *_: None  # A client may have gone by the time it wakes.
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.is_awake.set()
        server.shutdown()


@pytest.fixture
def app(tmp_path):
    """Makes a client of a server inside this process, which starts sooner."""
    with ww.Memory() as memory, ExitStack() as clients:
        yield lambda **options: clients.enter_context(
            TestClient(create_app(tmp_path / "desk", memory, **options), "http://localhost:8750")
        )


@pytest.fixture
def held_open(monkeypatch):
    """Files that another program has open, which Windows neither replaces nor deletes."""
    held = set()

    def refusing(call):
        def checked(*paths, **options):
            if held.intersection(map(Path, paths)):
                raise PermissionError(13, "Access is denied")
            return call(*paths, **options)

        return checked

    for name in "replace", "unlink":
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    return held


@pytest.fixture
def planner(app):
    return Planner(app())
