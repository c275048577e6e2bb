import json

import pytest

from wellworn import Tour

FEATURES = [
    {
        "type": "Feature",
        "properties": {"name": name},
        "geometry": {"type": "Point", "coordinates": [5, lat]},
    }
    for name, lat in (("Depot", 52), ("Inn", 52.1))
]
SINGLE_MULTIPOINTS = [
    {**point, "geometry": {"type": "MultiPoint", "coordinates": [point["geometry"]["coordinates"]]}}
    for point in FEATURES
]
GPX = """<g:gpx xmlns:g="http://www.topografix.com/GPX/1/1">
<g:metadata><g:name>Monday</g:name></g:metadata>
<g:wpt lat="52" lon="5"><g:name>Depot</g:name></g:wpt>
<g:wpt lat="52.1" lon="5"><g:name>I&#110;n</g:name><g:link><g:name>x</g:name></g:link></g:wpt>
<g:trk><g:name>Driven</g:name><g:trkseg><g:trkpt lat="1" lon="2"/></g:trkseg></g:trk>
</g:gpx>"""


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (json.dumps(FEATURES), "a.geojson"),
        ("\n".join(map(json.dumps, FEATURES)), "a.geojson"),
        (json.dumps({"type": "FeatureCollection", "features": SINGLE_MULTIPOINTS}), "a.geojson"),
        (GPX, "a.gpx"),
    ],
    ids=["bare list", "a feature a line", "multipoints", "gpx"],
)
def test_every_dialect_gives_the_same_stops(save, text, name):
    sites = Tour.read(save(text, name)).sites
    assert (sites.names, sites.points.tolist()) == (["Depot", "Inn"], [[52, 5], [52.1, 5]])
