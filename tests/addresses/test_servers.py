"""Nominatim and Photon, on mocks that answer as their documentation says."""

import json
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest

import wellworn as ww

HOUSES = [("Hauptstraße", "5", "Aach", 47.5), ("Hauptstraße", "5", "Engen", 47.9)]
HOUSES += [("Ölweg", None, "Aach", 47.6)]


def nominatim(street, number, town, lat):
    address = {"house_number": number, "road": street, "village": town, "country": "Deutschland"}
    address = {key: own for key, own in address.items() if own}
    return {"lat": str(lat), "lon": "8.25", "display_name": street, "address": address}


def photon(street, number, town, lat):
    own = {"street": street, "housenumber": number, "osm_key": "place", "type": "house"}
    own = own if number else {"name": street, "osm_key": "highway", "type": "street"}
    geometry = {"type": "Point", "coordinates": [8.25, lat]}
    return {"type": "Feature", "geometry": geometry, "properties": own | {"city": town}}


class Geocoder(BaseHTTPRequestHandler):
    """Like the real ones, it gives its best guesses whatever it is asked."""

    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        server.asked.append((time.monotonic(), parse_qs(url.query), self.headers))
        answers = {
            "/search": [nominatim(*own) for own in HOUSES],
            "/api": {"type": "FeatureCollection", "features": [photon(*own) for own in HOUSES]},
        }
        self.send_response(server.status if url.path == server.path else 404)
        self.send_header("Location", server.other)
        self.end_headers()
        self.wfile.write(json.dumps(answers[server.path]).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def start():
    def start(path="/search", status=200, other=""):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Geocoder))
        server.path, server.status, server.other, server.asked = path, status, other, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def find(url, *texts):
    return ww.Addresses(url, per_second=1000).find(texts)


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("path", ["/search", "/api"])
def test_a_servers_guesses_are_judged_like_a_maps(start, path, is_named):
    texts = "Hauptstr. 5, Engen", "Oelweg 3, Aach", "Hauptstr. 5", "Kirchgasse 1, Aach"
    found = find(start(path).url + path * is_named, *texts)
    expected = [("house", 47.9), ("street", 47.6), ("unsure", None), ("none", None)]
    assert [(own.quality, own.lat) for own in found] == expected


def test_it_is_asked_once_a_second_by_name_and_never_twice(start):
    server = start()
    for texts in ["Ölweg 1", "Ölweg 1", ""], ["Ölweg 1", "Ölweg 2"]:
        ww.Addresses(server.url).find(texts)
    times, queries, headers = zip(*server.asked, strict=True)
    assert [own["q"] for own in queries] == [["Ölweg 1"], ["Ölweg 2"]]
    assert all(b - a > 0.9 for a, b in pairwise(times))
    assert all(own["User-Agent"].startswith("wellworn/") for own in headers)


def test_no_other_server_sees_an_address(start, monkeypatch):
    other = start()
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(ww.InputError, match="gave no answer"):
        find(start(status=302, other=f"{other.url}/search?q=a").url, "Ölweg 1")
    assert not other.asked


@pytest.mark.parametrize(("status", "message"), [(429, "try later"), (500, "gave no answer")])
def test_a_refusal_ends_the_asking_and_shows_no_password(start, status, message):
    server = start(status=status)
    url = server.url.replace("://", "://ann:secret@")
    with pytest.raises(ww.InputError, match=message) as refusal:
        find(url, "Ölweg 1", "Ölweg 2")
    assert "secret" not in str(refusal.value)
    ((*_, headers),) = server.asked
    assert headers["Authorization"] == "Basic YW5uOnNlY3JldA=="
    server.status = 200
    assert find(url, "Ölweg 1")[0].quality == "street"
