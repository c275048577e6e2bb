"""How well and how fast addresses are found: on two real maps, and among a million made-up ones."""

import json
import os
import random
import re
import string
import subprocess
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wellworn as ww
from benchmarks.harness import Arguments, Rows, print_table, run_sections, scratch
from wellworn.addresses.houses import km
from wellworn.addresses.match import Match

Slip = Callable[[str, random.Random], str]

RIGHT_KM = 0.03
SHORT = {"strasse": "str.", "straße": "str.", "gasse": "g.", "platz": "pl.", "katu": "k."}
SHORT |= {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Rue": "R.", "Calle": "C/", "laan": "ln"}
MEASURED = """
import json, sys, time, wellworn as ww
from benchmarks.harness import resident_megabytes
texts, began = json.load(sys.stdin), time.perf_counter()
addresses = ww.Addresses(sys.argv[1])
addresses.find(texts[:1])
opened = time.perf_counter()
found = [(own.quality, own.lat, own.lon) for own in addresses.find(texts)]
print(json.dumps([opened - began, time.perf_counter() - opened, resident_megabytes(), found]))
"""


class House(NamedTuple):
    street: str
    number: str
    postcode: str
    town: str
    lat: float
    lon: float


def slipped(text: str, rng: random.Random) -> str:
    """With a letter dropped, doubled, swapped, replaced or added, anywhere."""
    at = rng.choice([index for index, letter in enumerate(text) if letter.isalpha()])
    head, own, tail, other = text[:at], text[at], text[at + 1 :], rng.choice(string.ascii_lowercase)
    swapped = tail[0] + own + tail[1:] if tail[:1].isalpha() else own + own + tail
    return head + rng.choice([tail, own + own + tail, swapped, other + tail, own + other + tail])


def parted(text: str, rng: random.Random) -> str:
    """With a stray space. This kind of slip was held out while the weights were chosen."""
    at = rng.randrange(1, len(text))
    return f"{text[:at]} {text[at:]}"


def slipped_twice(text: str, rng: random.Random) -> str:
    return slipped(slipped(text, rng), rng)


def typed(house: House, rng: random.Random, slip: Slip | None = slipped) -> str:
    """As a clerk types it: three in four with a slip in the street, one in ten in the town."""
    street, town = house.street, house.town
    if rng.random() < 0.4:
        street = re.sub(rf"({'|'.join(SHORT)})\b", lambda word: SHORT[word[0]], street)
    if slip and rng.random() < 0.75:
        street = slip(street, rng)
    if slip and town and rng.random() < 0.1:
        town = slipped(town, rng)
    first = f"{street} {house.number}" if rng.random() < 0.7 else f"{house.number} {street}"
    postcode = house.postcode * (rng.random() < 0.6 or not town)
    parts = [first, rng.choice([f"{postcode} {town}", f"{town} {postcode}"]).strip()]
    text = rng.choice([", ", ", ", " "]).join(
        filter(None, parts[:: -1 if rng.random() < 0.1 else 1])
    )
    if rng.random() < 0.3:
        text = (
            unicodedata.normalize("NFKD", text.replace("ß", "ss"))
            .encode("ascii", "ignore")
            .decode()
        )
    return rng.choice([str, str, str.upper, str.lower])(text)


def houses_of(extract: Path) -> list[House]:
    import osmium

    houses = []
    for one in osmium.FileProcessor(extract).with_locations():
        tags = [
            one.tags.get(f"addr:{key}", "") for key in ("street", "housenumber", "postcode", "city")
        ]
        nodes = [one] if one.is_node() else one.nodes if one.is_way() else ()
        tags[0] = tags[0].rpartition(", ")[2]  # The name of a mall may stand before the street's.
        if tags[0] and re.fullmatch(r"\d+( ?[a-zA-Z]|-\d+)?", tags[1]):
            points = {(node.lat, node.lon) for node in nodes if node.location.valid()}
            houses += [House(*tags, *np.mean([*points], axis=0).tolist())] if points else []
    return houses


def same_street(house: House) -> str:
    """The maps have "Landstrassse" beside "Landstr.", which is no other street."""
    letters = unicodedata.normalize("NFKD", house.street.casefold())
    return re.sub(r"(.)\1+", r"\1", re.sub(r"[^a-z]|(?<=str)a\w+$|(?<=gass)e$", "", letters))


def write_register(path: Path, houses: Iterator[House] | Sequence[House]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.write("LON,LAT,NUMBER,STREET,UNIT,CITY,DISTRICT,REGION,POSTCODE,ID,HASH\n")
        for n, (street, number, postcode, town, lat, lon) in enumerate(houses):
            file.write(f"{lon:.7f},{lat:.7f},{number},{street},,{town},,,{postcode},,{n:016x}\n")
    return path


def scores(matches: Sequence[Match], truths: Sequence[Sequence[House]]) -> list[str]:
    """The shares that are at the right house, and that are placed anywhere else."""
    placed = [(own, truth) for own, truth in zip(matches, truths, strict=True) if own.is_placed]
    is_near = [
        min(km((own.lat, own.lon), h[4:]) for h in truth) < RIGHT_KM for own, truth in placed
    ]
    right = sum(
        near and own.quality == "house" for near, (own, _) in zip(is_near, placed, strict=True)
    )
    return [f"{right / len(matches):.1%}", f"{is_near.count(False) / len(matches):.2%}"]


def on_map(extract: Path, folder: Path, repeats: int) -> Rows:
    houses, rng, addresses = houses_of(extract), random.Random(0), ww.Addresses(extract)
    doors = defaultdict(list)
    for house in houses:
        doors[same_street(house), house.number.lower().replace(" ", "")].append(house)
    for title, has_town, slip in (
        ("with a town", True, slipped),
        ("with none", False, slipped),
        ("with a town, a stray space", True, parted),
        ("with a town, two slips", True, slipped_twice),
    ):
        truths = [own for own in doors.values() if any(h.town for h in own) == has_town] * repeats
        texts = [typed(max(own, key=lambda house: len(house.town)), rng, slip) for own in truths]
        unknown = unknown_streets(houses, folder, has_town, rng) if slip is slipped else ""
        found = addresses.find(texts)
        yield f"{extract.name}, {title}", len(texts), *scores(found, truths), unknown


def unknown_streets(
    houses: Sequence[House], folder: Path, has_town: bool, rng: random.Random
) -> str:
    """Each fifth of the streets in turn is taken off the map, and its addresses are looked for."""
    streets, placed, asked = sorted({*map(same_street, houses)}), [], 0
    for fifth in range(5):
        gone = {*streets[fifth::5]}
        kept = [house for house in houses if same_street(house) not in gone]
        lost = {
            own[:2]: own
            for own in houses
            if same_street(own) in gone and bool(own.town) == has_town
        }
        register = write_register(folder / f"{fifth}.csv", kept)
        found = ww.Addresses(register).find(typed(own, rng, None) for own in lost.values())
        placed += [
            own.street for own, match in zip(lost.values(), found, strict=True) if match.is_placed
        ]
        asked += len(found)
    return f"{len(placed)} of {asked}" + f" ({', '.join(sorted({*placed}))})" * bool(placed)


def maps(args: Arguments) -> None:
    with scratch() as folder:
        os.environ["WELLWORN_CACHE"] = str(folder)
        extracts = sorted((args.data / "osm").glob("*.osm.pbf"))
        rows = (row for own in extracts for row in on_map(own, folder, 1 if args.quick else 5))
        titles = "right house (96%)", "sure and wrong (under 0.3%)", "unknown streets placed (0)"
        print_table(["addresses", "texts", *titles], rows)


def made_up(count: int, rng: random.Random) -> Iterator[House]:
    """Towns of 100 streets with 20 houses. As in life, a third of the streets have common names."""

    def word() -> str:
        onsets = [
            "b",
            "br",
            "d",
            "f",
            "g",
            "gr",
            "h",
            "k",
            "kl",
            "l",
            "m",
            "n",
            "p",
            "r",
            "s",
            "sch",
            "st",
            "t",
            "v",
            "w",
            "z",
        ]
        syllables = (
            rng.choice(onsets) + rng.choice("aeiouäü") + rng.choice(["", "", "n", "r", "l", "s"])
            for _ in range(rng.choice([2, 2, 3]))
        )
        return "".join(syllables).title()

    def street() -> str:
        kinds = "{}straße", "{}weg", "{}laan", "{} Street", "{} Road", "Rue de {}", "Calle {}"
        return rng.choice(kinds).format(word())

    common = [street() for _ in range(300)]
    for town in range(count // 2000):
        name = f"{word()}{rng.choice(['dorf', 'ton', 'ville', 'heim'])}"
        streets = dict.fromkeys(rng.sample(common, 33))
        while len(streets) < 100:
            streets[street()] = None
        for row, own in enumerate(streets):
            for n in range(1, 21):
                lat, lon = 48 + town // 25 * 0.1 + row * 0.0006, 8 + town % 25 * 0.1 + n * 0.0005
                yield House(own, str(n), str(10_000 + 37 * town), name, lat, lon)


def million(args: Arguments) -> None:
    count, rng = 20_000 if args.quick else 1_000_000, random.Random(1)
    chosen = {*rng.sample(range(count), 1000)}
    asked = [own for row, own in enumerate(made_up(count, random.Random(0))) if row in chosen]
    texts = json.dumps([typed(own, rng) for own in asked])

    def measures(folder: Path) -> Rows:
        register = write_register(folder / "register.csv", made_up(count, random.Random(0)))
        command = [sys.executable, "-c", MEASURED, register]
        cache = os.environ | {"WELLWORN_CACHE": str(folder)}
        for run in "the first time, which indexes it", "from then on":
            printed = subprocess.check_output(command, input=texts, text=True, env=cache)
            opening, finding, peak, found = json.loads(printed)
            right = scores([Match(*own) for own in found], [[own] for own in asked])
            yield run, f"{opening:.2f} s", f"{finding:.2f} s", f"{peak:,.0f} MB", *right

    with scratch() as folder:
        titles = (
            "opening",
            "finding 1,000 (1 s)",
            "peak memory (1 GB)",
            "right house",
            "sure and wrong",
        )
        print_table([f"{count:,} addresses", *titles], measures(folder))


if __name__ == "__main__":
    run_sections(__doc__, maps, million)
