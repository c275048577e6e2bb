"""Map files and tables of addresses, and their index in the cache."""

import gzip
import json
from pathlib import Path

import pytest

import wellworn as ww
from tests.roads.town import at


def place(source, text):
    (match,) = ww.Addresses(source).find([text])
    return match.quality, match.is_placed and (match.lat, match.lon)


@pytest.mark.parametrize(
    ("text", "quality", "km"),
    [
        ("7 High Street, Ashby", "house", (0.7, 0.02)),
        ("7 High Street, Birkdale", "house", (4.7, 0.02)),
        ("7 Stryd Fawr, Birkdale", "house", (4.7, 0.02)),
        ("7 High Street, AB1 2CD", "house", (0.7, 0.02)),
        ("5 High Street, Birkdale", "street", (4.5, 0.02)),
        ("9 Station Rd", "house", (0.02, 0.4)),
        ("Nethercote 12, Ashby", "house", (1, 1)),
        ("2 Orchard Ln, Colwick", "house", (10.01, 0.1)),
        ("3 Height Street, Ashby", "street", (0.5, -0.2)),
        ("7 High Street", "unsure", None),
        ("7 High Street, Colwick", "unsure", None),
        ("1 Station Road, Birkdale", "unsure", None),
        ("1 Quarry Hill, Ashby", "none", None),
    ],
)
def test_an_extract_has_its_houses_in_the_right_town(extract, text, quality, km):
    assert place(extract, text) == (quality, bool(km) and pytest.approx(at(*km), abs=1e-6))


FEATURE = {
    "properties": {"number": "5", "street": "Ölweg", "city": "Aach", "unit": None},
    "geometry": {"type": "Point", "coordinates": [8.25, 47.5]},
}
TABLES = {
    "open.csv": "LON,LAT,NUMBER,STREET,UNIT,CITY\n,,4,Ölweg,,Aach\n8.25,47.5,5,Ölweg,,Aach\n",
    "excel.csv": "Straße;Hausnr.;PLZ;Ort;Latitude;Longitude\nÖlweg;5;78267;Aach;47,5;8,25",
    "whole.csv": 'address,lat,lon\n"Ölweg 5, 78267 Aach",47.5,8.25\n',
    "ban.csv": "id;numero;rep;nom_voie;nom_commune;x;y;lon;lat\n1;5;;Ölweg;Aach;9;9;8.25;47.5",
    "open.geojson.gz": json.dumps(FEATURE) + "\n",
}


@pytest.mark.parametrize("streamed", [0, 10**9])
@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_read_as_registers_come(name, streamed, monkeypatch):
    monkeypatch.setattr("wellworn.addresses.listing.STREAMED_BYTES", streamed)
    content = TABLES[name].encode()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert place(name, "Oelweg 5, Aach") == ("house", (47.5, 8.25))


def test_a_file_is_indexed_once_and_again_if_it_or_its_index_changes(cache):
    path, told = Path("all.csv"), []

    def found():
        return ww.Addresses(path, progress=told.append).find(["Ölweg 5"])[0].lat

    path.write_text(TABLES["open.csv"], "utf-8")
    assert (found(), found(), len(told)) == (47.5, 47.5, 1)
    path.write_text(TABLES["open.csv"].replace("47.5", "47.75"), "utf-8")
    assert (found(), len(told)) == (47.75, 2)
    (index,) = cache.glob("addresses/*")
    index.write_bytes(index.read_bytes()[:-500])
    assert (found(), found(), len(told)) == (47.75, 47.75, 3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.osm.pbf", None, "no such file"),
        ("page.osm.pbf", b"<html>Not found</html>", "not a whole OpenStreetMap file"),
        ("orders.csv", b"name,lat,lon\na,1,2\n", "needs a header with street"),
        ("grid.csv", b"street,x,y\nHigh Street 1,530000,180000\n", "no street with a latitude"),
        ("map.geojson", b'{"type": "FeatureCollection",\n"features": []}', "one address a line"),
    ],
)
def test_a_source_that_is_none_is_refused_by_name(name, content, message):
    if content:
        Path(name).write_bytes(content)
    with pytest.raises(ww.InputError, match=f"{name}.*{message}"):
        place(name, "1 High Street")
