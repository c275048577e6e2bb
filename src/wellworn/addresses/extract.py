"""Surveying an OpenStreetMap extract."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from wellworn.addresses.localities import DISTRICTS, MUNICIPAL_LEVELS, SETTLEMENTS
from wellworn.addresses.survey import Boundary, Place, Stated, Survey
from wellworn.core.errors import InputError
from wellworn.core.extras import require

NO_STREETS = {"bus_stop", "platform", "proposed", "construction", "motorway", "motorway_link"}
"""The values of `highway` whose names are in no address."""
DISTRICT_TAGS = ("suburb", "district", "hamlet", "quarter", "place", "municipality")
LARGEST_CITY_LEVEL = 4

_OTHER_NAME = re.compile(r"(alt_|short_|official_)?name(:[a-z]{2,3}|:left|:right)?")


def survey_extract(path: Path) -> Survey:
    osmium, survey = require("osmium", extra="addresses"), Survey()
    wanted = osmium.filter.KeyFilter("addr:housenumber", "name")
    try:
        streets = dict(_associated_streets(osmium, path))
        outlined = osmium.filter.KeyFilter("addr:housenumber", "admin_level")
        for one in osmium.FileProcessor(path).with_areas(outlined).with_filter(wanted):
            tags = one.tags
            if "addr:housenumber" in tags:
                _add_house(survey, one, streets)
            if name := tags.get("name"):
                _add_named(survey, one, name)
    except RuntimeError as error:
        raise InputError(f"it is not a whole OpenStreetMap file ({error})") from None
    return survey


def _associated_streets(osmium: Any, path: Path) -> Iterator[tuple[tuple[str, int], str]]:
    """In France above all, a house may have its street from a relation, and not from a tag."""
    kinds = osmium.filter.TagFilter(("type", "associatedStreet"), ("type", "street"))
    for relation in osmium.FileProcessor(path, osmium.osm.RELATION).with_filter(kinds):
        if name := relation.tags.get("name"):
            yield from (((member.type, member.ref), name) for member in relation.members)


def _add_house(survey: Survey, one: Any, streets: Mapping[tuple[str, int], str]) -> None:
    tags, key = dict(one.tags), (one.type_str(), one.id)
    if one.is_node():
        points = _located([one])
    elif one.is_way():
        points = _located(one.nodes)
    elif one.is_area() and not one.from_way():
        points, key = _located(n for ring in one.outer_rings() for n in ring), ("r", one.orig_id())
    else:
        return
    street = tags.get("addr:street") or streets.get(key) or tags.get("addr:place")
    if not (street and points):
        return
    town = tags.get("addr:city") or tags.get("addr:town") or tags.get("addr:village", "")
    districts = tuple(filter(None, (tags.get(f"addr:{own}") for own in DISTRICT_TAGS)))
    postcode = tags.get("addr:postcode", "").partition(";")[0].strip()
    stated = Stated(postcode, town.strip() if any(map(str.isalpha, town)) else "", districts)
    lat, lon = map(fmean, zip(*dict.fromkeys(points), strict=True))
    street = street.rpartition(", ")[2]  # A mall may stand before its street.
    survey.add(street, tags["addr:housenumber"], lat, lon, stated)
    survey.regions.update(filter(None, (tags.get("addr:state"), tags.get("addr:province"))))


def _add_named(survey: Survey, one: Any, name: str) -> None:
    tags = one.tags
    kind, level = tags.get("place"), tags.get("admin_level", "")
    if one.is_way():
        is_street = tags.get("highway", "platform") not in NO_STREETS or kind == "square"
        if is_street and (points := _located(one.nodes)):
            survey.add_line(name, points)
            if others := _other_names(tags):
                survey.street_aliases[name] |= others
    elif one.is_node():
        if kind in (*SETTLEMENTS, *DISTRICTS) and one.location.valid():
            survey.places.append(Place(name, kind, one.lat, one.lon))
            survey.town_aliases[name] |= _other_names(tags)
    elif tags.get("boundary") == "administrative" and level.isdecimal():
        if int(level) < MUNICIPAL_LEVELS[0]:
            survey.regions |= {name, *_other_names(tags)}
        if one.is_area() and int(level) >= LARGEST_CITY_LEVEL:
            rings = [own for ring in one.outer_rings() for own in (ring, *one.inner_rings(ring))]
            if outlines := [np.array(_located(ring)) for ring in rings]:
                survey.boundaries.append(Boundary(name, int(level), outlines))
                survey.town_aliases[name] |= _other_names(tags)


def _other_names(tags: Any) -> set[str]:
    return {value for key, value in tags if key != "name" and _OTHER_NAME.fullmatch(key)}


def _located(nodes: Iterable[Any]) -> list[tuple[float, float]]:
    """An extract lacks the nodes of a way that lie beyond its edge."""
    return [(at.lat, at.lon) for node in nodes if (at := node.location).valid()]
