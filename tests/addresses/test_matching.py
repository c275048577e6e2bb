"""Addresses as people of several countries type them, against a register of made-up places."""

import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wellworn as ww
from benchmarks.addresses import made_up, typed, write_register

TOWNS = {
    "Springfield|62701|IL": """North Main Street: 12 14 1200; South Main Street: 12;
        Main Street: 40; West 5th Avenue: 100; West 6th Avenue: 100; West 15th Avenue: 100;
        Avenue B: 7; Park Place: 3; MARTIN LUTHER KING JR BLVD: 10250; N OAK ST: 9;
        Highway 66: 301""",
    "Little Marlow|SL7 3RZ|": """Church Road: 1 3 9 11 12 12a 20-24; Church Lane: 12; Hill Road: 4;
        St John's Close: 2; Eastfield Road: 6; The Green: 5; Victoria Terrace: 221b""",
    "München|80331|Bayern": """Hauptstraße: 5 7 90; Müllerstraße: 8 8a; Straße des 17. Juni: 135;
        Johann-Sebastian-Bach-Straße: 3; Landstraße: 2; Am Bach: 4; Bergstraße: 6; Kirchweg: 1;
        Sankt-Anna-Platz: 2; Marienstraße: 4; Mariengasse: 4; Lindenweg: 3; Rosenweg: 3""",
    "Frankfurt am Main|60311|Hessen": "Hauptstraße: 5; Zeil: 106; Rasenweg: 3",
    "Saint-Étienne|42000|": """Rue de la République: 12 12bis; Avenue du Général Leclerc: 3;
        Rue du 8 Mai 1945: 6; Place de l'Église: 1; Boulevard Saint-Michel: 20""",
    "Utrecht|3511 AB|": """Burgemeester Reigerstraat: 10-2 10-1; Eerste Oosterparklaan: 4;
        Oudegracht: 99 99A; Van Asch van Wijckskade: 2; Tweede Oosterparklaan: 4""",
    "Madrid|28014|": "Calle de Alcalá: 42; Paseo del Prado: 8; Plaza Mayor: 1; Calle Mayor: 1",
    "Göteborg|411 03|": "Södra Hamngatan: 5; Kungsvägen: 12; Norra Hamngatan: 5",
    "Århus|8000|": "Søndergade: 74; H. C. Andersens Vej: 2",
    "Praha 5||": "Nádražní: 3",
    "Praha 8||": "Nádražní: 3",
    "Helsinki|00100|": "Mannerheimintie: 3; Pohjoisesplanadi: 11-13",
}


@pytest.fixture(scope="module")
def addresses():
    rows = []
    for north, (where, streets) in enumerate(TOWNS.items()):
        for row, listed in enumerate(streets.split(";")):
            street, numbers = listed.strip().split(": ")
            for number in numbers.split():
                east = 1e-4 * min(int(number.split("-")[0].rstrip("abisA")), 150)
                rows.append((40 + north + row / 500, east, street, number, *where.split("|")))
    titles = ["lat", "lon", "street", "number", "city", "postcode", "region"]
    return ww.Addresses(pd.DataFrame(rows, columns=titles))


HOUSES = """
12 N Main St, Springfield, IL 62701 = North Main Street 12
12 n. main st. springfield il 62701-1234 usa = North Main Street 12
1200 North Main Street Apt 4B, Springfield = North Main Street 1200
12 S Main St #3, Springfield = South Main Street 12
Acme Inc., 14 Nroth Main Street, Suite 200, Springfield = North Main Street 14
100 W Fifth Ave, Springfield = West 5th Avenue 100
100 West 5 Avenue Springfield = West 5th Avenue 100
100 W 15th Av, Sprinfield = West 15th Avenue 100
100 West 6th Avenu, Springfield = West 6th Avenue 100
7 Ave B, Springfield = Avenue B 7
10250 Martin Luther King Jr. Boulevard, Springfield 62701 = MARTIN LUTHER KING JR BLVD 10250
9 North Oak Stret, Springfield = N OAK ST 9
301 Hwy 66, Springfield = Highway 66 301
Flat 2, 12 Church Rd, Little Marlow SL7 3RZ = Church Road 12
2/12 Church Ln, Little Marlow = Church Lane 12
12A CHURCH ROAD SL73RZ = Church Road 12a
12 Church Road, Little Marlow, Bucks, SL7 9XX, United Kingdom = Church Road 12
1 Church Road Little Marlow Bucks SL7 3RZ = Church Road 1,
22 Chruch Road, Little Marlow = Church Road 20-24
2 Saint Johns Cl, Little Marlow = St John's Close 2
221 B Victoria Terr, Little Marlow = Victoria Terrace 221b
Rose Cottage, 5 The Green, Little Marlow = The Green 5
Hauptstr. 5, 80331 München = Hauptstraße 5, 80331
Hauptstr.5 D-60311 Frankfurt = Hauptstraße 5, 60311
Haupt Strasse 5, Frankfurt/Main = Hauptstraße 5, 60311
Frankfurt a. M., Hauptstraße 5 = Hauptstraße 5, 60311
80331 Muenchen Haupstr 5 = Hauptstraße 5, 80331
Hauptstrase 5, 60311 = Hauptstraße 5, 60311
Hauptstraße 90 = Hauptstraße 90
Hauptstraße 5-7, München = Hauptstraße 5, 80331
Hauptstraße 7/3/12, München = Hauptstraße 7
Muellerstrasse 8 a, Munchen = Müllerstraße 8a
Mullerstr. Nr. 8, 3. OG, München, Bayern = Müllerstraße 8,
Str. des 17. Juni 135, München = Straße des 17. Juni 135
Joh.-Seb.-Bach-Str. 3, München = Johann-Sebastian-Bach-Straße 3
St.-Anna-Pl. 2, München = Sankt-Anna-Platz 2
Marieng. 4, München = Mariengasse 4
Zeil, 106, 60311, Frankfurt am Main = Zeil 106
12 bis, r. de la Republique, 42000 St Etienne = Rue de la République 12bis
12, rue Republique 42000 SAINT ETIENNE CEDEX 1 = Rue de la République 12,
3 av du Gal Leclerc, Saint-Etienne = Avenue du Général Leclerc 3
6 rue du 8 mai 1945 42000 Saint-Étienne = Rue du 8 Mai 1945 6
1 pl de l eglise, Saint-Étienne = Place de l'Église 1
20 bd St-Michel, Saint-Étienne, France = Boulevard Saint-Michel 20
Burg. Reigerstr 10-2, 3511AB Utrecht = Burgemeester Reigerstraat 10-2
1e Oosterparkln 4 Utrecht = Eerste Oosterparklaan 4
2de Oosterparklaan 4, 3511 AB = Tweede Oosterparklaan 4
Oude Gracht 99-a, Utrecht = Oudegracht 99A
v. Asch v. Wijckskade 2, Utrecht = Van Asch van Wijckskade 2
C/ Alcala, 42, 3º B, 28014 Madrid = Calle de Alcalá 42
Alcalá 42, Madrid = Calle de Alcalá 42
Pº del Prado nº 8, Madrid, España = Paseo del Prado 8
Pza. Mayor 1, Madrid = Plaza Mayor 1
S. Hamng. 5, 411 03 Goteborg = Södra Hamngatan 5
Kungsv 12 lgh 1102 41103 Göteborg = Kungsvägen 12
Soendergade 74, 2. th, 8000 Aarhus C = Søndergade 74
HC Andersens Vej 2, Århus = H. C. Andersens Vej 2
H.C. Andersensvej 2, Århus = H. C. Andersens Vej 2
Praha 5 Nadrazni 3 = Nádražní 3, Praha 5
Nadrazni 3, Praha 8 = Nádražní 3, Praha 8
Mannerheimint. 3, 100 Helsinki = Mannerheimintie 3
Pohjoisespl. 13, 00100 Helsinki = Pohjoisesplanadi 11-13
"""

NOT_PLACED = """
12 E Main St, Springfield
9 Oak St, Springfield
9 S Oak St, Springfield
100 W 7th Ave, Springfield
100 W 51st Ave, Springfield
100 E 5th Ave, Springfield
100 5th Ave, Springfield
7 Avenue D, Springfield
3 Park Plaza, Springfield
40 Main Ct, Springfield
40 Main Street North, Springfield
40 N Main Ave, Springfield
301 Highway 61, Springfield
12 North Main Street, Shelbyville
12 Church Street, Little Marlow
12 Old Church Road, Little Marlow
12 Church Road, Great Marlow
12 Church, Little Marlow
4 Mill Road, Little Marlow
6 Westfield Road, Little Marlow
Hauptstraße 5
Hauptstraße 6
Hauptstraße 5, 10115 Berlin
Hauptstraße 5, 10115
Hauptstraße 5, 60311 München
Hauptweg 5, München
Alte Landstraße 2, München
Bachstraße 4, München
Burgstraße 6, München
Kirchberg 1, München
Kirchgasse 1, München
Rasenweg 3, München
Zeil 106, München
Straße des 18. Juni 135, München
Postfach 12, 80331 München
80331 München
6 rue du 9 mai 1945, Saint-Étienne
12 avenue de la République, Saint-Étienne
3e Oosterparklaan 4, Utrecht
Oosterparklaan 4, Utrecht
Nádražní 3, Praha
Mayor 1, Madrid
Östra Hamngatan 5, Göteborg
Kungsgatan 12, Göteborg
Kungsg. 12, Göteborg
"""


@pytest.mark.parametrize("line", HOUSES.strip().split("\n"))
def test_a_house_is_found_however_it_is_written(addresses, line):
    text, address = line.split(" = ")
    (match,) = addresses.find([text])
    assert match.quality == "house", match
    assert match.address.startswith(address)


@pytest.mark.parametrize("text", NOT_PLACED.strip().split("\n"))
def test_what_could_be_another_place_is_not_placed(addresses, text):
    (match,) = addresses.find([text])
    assert match.quality in ("unsure", "none"), match
    assert (match.lat, match.lon, match.address) == (None, None, None)
    assert match.reason


def test_a_missing_number_lies_between_its_neighbours_on_the_same_side(addresses):
    texts = [f"{number} Church Road, Little Marlow" for number in (3, 5, 9, "9c")]
    three, five, nine, annex = addresses.find(texts)
    assert (five.quality, five.reason) == ("street", "the map has no number 5 in this street")
    assert five.lon == pytest.approx(three.lon + (nine.lon - three.lon) / 3)
    assert (annex.quality, annex.lon) == ("street", nine.lon)


def test_the_places_that_may_be_meant_are_suggested(addresses):
    either, other = addresses.find(["Hauptstr. 5", "4 Mill Road, Little Marlow"])
    assert [own.address for own in either.suggestions] == [
        "Hauptstraße 5, 80331 München",
        "Hauptstraße 5, 60311 Frankfurt am Main",
    ]
    assert other.suggestions[0].address == "Hill Road 4, SL7 3RZ Little Marlow"
    assert all(own.is_placed for own in either.suggestions + other.suggestions)


def test_empty_cells_have_no_match_and_one_text_is_refused(addresses):
    assert [own.quality for own in addresses.find(["", None, float("nan"), " - "])] == ["none"] * 4
    with pytest.raises(ww.InputError, match="list"):
        addresses.find("Zeil 106")


WORDS = st.sampled_from(HOUSES.split()) | st.text(max_size=4)


@given(st.lists(WORDS, max_size=9).map(" ".join))
def test_any_text_gets_a_match_that_has_a_place_only_if_it_is_sure(addresses, text):
    (match,) = addresses.find([text])
    assert match.is_placed == (match.quality in ("house", "street"))


def test_mistyped_addresses_are_found_and_never_at_another_house(tmp_path):
    houses, rng = list(made_up(20_000, random.Random(3))), random.Random(4)
    asked = rng.sample(houses, 500)
    found = ww.Addresses(write_register(tmp_path / "all.csv", houses)).find(
        typed(own, rng) for own in asked
    )
    placed = [(own, house) for own, house in zip(found, asked, strict=True) if own.is_placed]
    assert len(placed) >= 480
    assert all((own.lat, own.lon) == pytest.approx(house[4:]) for own, house in placed)
