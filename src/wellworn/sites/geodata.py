"""GeoJSON (RFC 7946) and GPX 1.1, read as tables of stops and written from plans."""

import json
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Grid
from wellworn.files.grid import plain
from wellworn.files.numbers import Exact
from wellworn.files.sheets import as_text
from wellworn.sites.handout import Handout, colour, require_degrees
from wellworn.sites.layout import SPELLINGS

GPX = "http://www.topografix.com/GPX/1/1"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def geojson_grid(source: str, text: str) -> Grid:
    """A row for each point. The lines of a written plan are passed over, and no other shape."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: this is not JSON: {error}") from None
    if not isinstance(document, dict) or not isinstance(document.get("features"), list):
        raise InputError(f"{source}: this is not a GeoJSON FeatureCollection")
    if document.get("crs") and not re.search("CRS84|4326", str(document["crs"])):
        raise InputError(f"{source}: export it in longitude and latitude (WGS 84)")
    records = {}
    for number, feature in enumerate(document["features"], 1):
        match feature:
            case {
                "geometry": {"type": "LineString" | "MultiLineString"},
                "properties": {"role": "route"},
            }:
                continue
            case {"geometry": {"type": "Point", "coordinates": [lon, lat, *_]}}:
                records[number] = {**_properties(feature), "lat": lat, "lon": lon}
            case _:
                raise InputError(f"{source}, feature {number}: it is not a point")
    return _grid(source, records, "feature")


def gpx_grid(source: str, text: str) -> Grid:
    """A row for each point of the route or, with no route, for each waypoint."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InputError(f"{source}: this is not GPX: {error}") from None
    points = root.findall("{*}rte/{*}rtept") or root.findall("{*}wpt")
    records = {}
    for number, point in enumerate(points, 1):
        named = {"name": name} if (name := point.findtext("{*}name")) else {}
        records[number] = {**named, "lat": point.get("lat"), "lon": point.get("lon")}
    return _grid(source, records, "point")


def geojson_text(handout: Handout) -> str:
    points = require_degrees(handout.sites, "GeoJSON")[:, ::-1]
    features = []
    for index, route in enumerate(handout.routes):
        if len(route) > 1:
            own = {"name": handout.labels[index], "stroke": colour(index)} if handout.labels else {}
            parts = list(_cut_at_date_line(points[route].tolist()))
            kind, line = ("LineString", parts[0]) if len(parts) == 1 else ("MultiLineString", parts)
            features.append(_feature(kind, line, {"role": "route", **own}))
    visits = points[np.concatenate(handout.routes)].tolist()
    for point, *cells in zip(visits, *handout.table.values(), strict=True):
        properties = dict(zip(handout.table, map(_json_value, cells), strict=True))
        features.append(_feature("Point", point, properties))
    collection = {"type": "FeatureCollection", "features": features}
    return json.dumps(collection, ensure_ascii=False, default=str) + "\n"


def gpx_text(handout: Handout) -> str:
    points = require_degrees(handout.sites, "GPX")
    root = ElementTree.Element("gpx", version="1.1", creator="wellworn", xmlns=GPX)
    for route, label in zip(handout.routes, handout.labels or [handout.title], strict=True):
        element = ElementTree.SubElement(root, "rte")
        ElementTree.SubElement(element, "name").text = label
        for row in route.tolist():
            lat, lon = (np.format_float_positional(value, trim="0") for value in points[row])
            point = ElementTree.SubElement(element, "rtept", lat=lat, lon=lon)
            ElementTree.SubElement(point, "name").text = handout.sites.texts[row]
    ElementTree.indent(root)
    body = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    """Its id and its properties, but for any that would compete with its geometry."""
    record = {"id": feature["id"]} if "id" in feature else {}
    if isinstance(feature.get("properties"), dict):
        record.update(feature["properties"])
    placing = SPELLINGS["lat"] + SPELLINGS["lon"]
    return {key: value for key, value in record.items() if plain(key) not in placing}


def _grid(source: str, records: dict[int, dict[str, Any]], unit: str) -> Grid:
    if not records:
        raise InputError(f"{source}: there are no points in it")
    titles = list(dict.fromkeys(title for record in records.values() for title in record))
    rows = [(n, [as_text(record.get(title)) for title in titles]) for n, record in records.items()]
    return Grid(source, [(0, list(map(as_text, titles))), *rows], unit=unit)


def _feature(kind: str, coordinates: object, properties: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _json_value(cell: object) -> object:
    value = cell.value if isinstance(cell, Exact) else cell
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cut_at_date_line(points: list[list[float]]) -> Iterator[list[list[float]]]:
    """Uncut, a leg across the date line would be drawn the long way round."""
    part = points[:1]
    for (lon, lat), target in pairwise(points):
        if abs(target[0] - lon) > 180:
            edge = math.copysign(180, lon)
            share = (edge - lon) / (target[0] + 2 * edge - lon or 1)
            crossing = lat + share * (target[1] - lat)
            yield [*part, [edge, crossing]]
            part = [[-edge, crossing]]
        part.append(target)
    yield part
