"""A Nominatim or Photon server, through geopy.

A server gives its best guess however poor that is. So its answers are made a small register, and
the text is matched to that as to any other.
"""

import base64
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, build_opener

from geopy import exc
from geopy.adapters import URLLibAdapter
from geopy.extra.rate_limiter import RateLimiter
from geopy.geocoders import Nominatim, Photon

from wellworn.addresses.match import Match
from wellworn.addresses.matching import NO_STREET, Matcher
from wellworn.addresses.preparation import register_of
from wellworn.addresses.query import MOST_LETTERS
from wellworn.addresses.survey import Stated, Survey
from wellworn.core.cache import cache_folder, digest
from wellworn.core.display import printable
from wellworn.core.errors import InputError
from wellworn.tables.writing import write_text

TIMEOUT_SECONDS = 30
ANSWERS = 10
KEPT_SECONDS = 90 * 86_400
PUBLIC_HOSTS = ("nominatim.openstreetmap.org", "photon.komoot.io")
BAD_URL = "the URL of a Nominatim or Photon server looks like http://localhost:8080"

STREETS = ("road", "street", "pedestrian", "square", "place")
TOWNS = ("city", "town", "village", "municipality")
DISTRICTS = ("suburb", "city_district", "borough", "district", "locality", "quarter", "hamlet")
REGIONS = ("county", "state_district", "state", "province", "country")
"""The names that the two servers have for the parts of an address."""


class Server:
    def __init__(self, url: str, per_second: float) -> None:
        try:
            parts = urlsplit(url.strip())
            _ = parts.port
        except ValueError:
            raise InputError(BAD_URL) from None  # The cause may quote a password.
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError(BAD_URL)
        if parts.query or parts.fragment or "@" in parts.path:
            raise InputError(BAD_URL)
        if per_second > 1 and parts.hostname in PUBLIC_HOSTS:
            raise InputError(f"{parts.hostname} may be asked only once a second")
        host, path = parts.netloc.rpartition("@")[2], parts.path.rstrip("/")
        self._name, self._in_turn = f"{parts.scheme}://{host}", _limiter(host, per_second)
        self._folder = cache_folder("addresses") / digest((self._name, path))
        is_photon = path.endswith("/api") or "photon" in f"{host}{path}"
        self._geocoders = [
            kind(
                domain=host + path.removesuffix(kind.geocode_path),
                scheme=parts.scheme,
                timeout=TIMEOUT_SECONDS,
                user_agent=f"wellworn/{_version()} (route planning)",
                adapter_factory=_Direct,
            )
            for kind in ((Photon, Nominatim) if is_photon else (Nominatim, Photon))
        ]
        if parts.username is not None:
            login = unquote(f"{parts.username}:{parts.password or ''}").encode()
            for geocoder in self._geocoders:
                geocoder.headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
        for kept in self._folder.glob("*.json"):
            with suppress(OSError):
                if kept.stat().st_mtime < time.time() - KEPT_SECONDS:
                    kept.unlink()

    def __str__(self) -> str:
        return self._name

    def knows(self, text: str) -> bool:
        """Whether its answer is in the cache."""
        return self._path(text).exists()

    def match(self, text: str) -> Match:
        survey = Survey()
        for lat, lon, parts in self._answers(text):
            _add(survey, lat, lon, parts)
        if not survey.points:
            return Match("none", reason=NO_STREET)
        return Matcher(register_of(survey)).match(text)

    def _path(self, text: str) -> Path:
        return self._folder / f"{digest(text.casefold(), 32)}.json"

    def _answers(self, text: str) -> list[tuple[float, float, dict[str, str]]]:
        with suppress(OSError, ValueError):
            return json.loads(self._path(text).read_bytes())
        answers = self._ask(text[:MOST_LETTERS])
        with suppress(OSError, InputError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            write_text(self._path(text), json.dumps(answers))
        return answers

    def _ask(self, text: str) -> list[tuple[float, float, dict[str, str]]]:
        """The URL need not say which of the two it is. The first answer settles that."""
        for geocoder in self._geocoders:
            details = {"addressdetails": True} if isinstance(geocoder, Nominatim) else {}
            try:
                found = self._in_turn(
                    geocoder.geocode, text, exactly_one=False, limit=ANSWERS, **details
                )
                answers = [(own.latitude, own.longitude, _parts(own.raw)) for own in found or ()]
            except exc.GeocoderQuotaExceeded:
                cause = f"{self} takes no more requests for now"
                raise InputError(cause, remedy="try later; its answers so far are kept") from None
            except (exc.GeocoderParseError, LookupError, TypeError, ValueError, AttributeError):
                continue
            except exc.GeopyError as error:
                if getattr(error.__cause__, "status_code", None) == 404:
                    continue
                raise InputError(printable(f"{self} gave no answer: {error}"[:300])) from None
            self._geocoders = [geocoder]
            return answers
        raise InputError(f"{self} does not answer as Nominatim or Photon does")


class _Direct(URLLibAdapter):  # type: ignore[misc]
    """Only the named server may see an address, so there are no proxies and no redirects."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.urlopen = build_opener(ProxyHandler({}), _NoRedirects).open


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@cache
def _limiter(host: str, per_second: float) -> Callable[..., Any]:
    """One for each host, however many `Addresses` a program makes. It never tries again."""
    delay = 1.02 / per_second
    return RateLimiter(
        lambda ask, *words, **options: ask(*words, **options),
        min_delay_seconds=delay,
        error_wait_seconds=delay,
        max_retries=0,
        swallow_exceptions=False,
    )


def _version() -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("wellworn")
    return "0"


def _parts(answer: Mapping[str, Any]) -> dict[str, str]:
    parts = {**(answer.get("properties") or answer["address"])}
    if parts.get("osm_key") == "highway":  # Photon gives a street's own name as that of a place.
        parts.setdefault("street", parts.get("name"))
    parts["number"] = parts.get("house_number") or parts.get("housenumber")
    wanted = "number", "postcode", *STREETS, *TOWNS, *DISTRICTS, *REGIONS
    return {key: str(parts[key]) for key in wanted if parts.get(key)}


def _add(survey: Survey, lat: float, lon: float, parts: Mapping[str, str]) -> None:
    streets, towns, districts, regions = (
        [parts[key] for key in keys if key in parts]
        for keys in (STREETS, TOWNS, DISTRICTS, REGIONS)
    )
    number = parts.get("number", "")
    streets += (
        [*districts[-1:], *towns] if number else []
    )  # A village may number its houses itself.
    if streets:
        stated = Stated(parts.get("postcode", ""), "".join(towns[:1]), (*towns[1:], *districts))
        survey.add(streets[0], number, lat, lon, stated)
        survey.regions.update(regions)
