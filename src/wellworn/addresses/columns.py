"""The columns of a table that hold an address, whole or in parts."""

from collections.abc import Collection, Iterable, Sequence

from wellworn.tables.field import Field, by_key, titles_of

_DELIVERY = "delivery deliver shipping ship liefer aflever livraison entrega leverans"
_FILLER = f"{_DELIVERY} to customer site store kunden addr address de name"

PARTS = by_key(
    Field(
        "street",
        titles="""address addr adresse adres adress direccion indirizzo osoite anschrift fulladdress
        street streetaddress address1 addressline1 addressline addr1 street1 strasse str straat rue
        voie nomvoie calle via gata gatuadress gade vej vejnavn katu katuosoite road domicilio
        strassehausnummer strasseundhausnummer strassenr streetandnumber""",
        filler=_FILLER,
    ),
    Field(
        "number",
        titles="""housenumber houseno housenr house streetnumber streetno hausnummer hausnr hnr
        huisnummer huisnr husnummer husnr gatunummer civico""",
        filler=_FILLER,
    ),
    Field("letter", titles="toevoeging huisletter huisnummertoevoeging hausnummernzusatz"),
    Field(
        "more", titles="address2 addressline2 addr2 street2 address3 addressline3", filler=_FILLER
    ),
    Field(
        "postcode",
        titles="""postcode postalcode zip zipcode plz postleitzahl cp codepostal codigopostal cap
        postnummer postnr postinumero""",
        filler=_FILLER,
    ),
    Field(
        "town",
        titles="""town city posttown locality suburb ort stadt wohnort plzort gemeinde plaats
        woonplaats stad ville commune nomcommune localite ciudad localidad poblacion municipio citta
        comune postort poststed kaupunki postitoimipaikka""",
        filler=_FILLER,
    ),
)
TITLES = titles_of(PARTS.values())
_BESIDE_STREET = Field("number", titles="number no nr num numero nummer n")
"""These number a house only next to its street. Elsewhere they number orders or customers."""


def part_of(title: str) -> str | None:
    """Which of `PARTS` a title is. "Address postcode" is the postcode, so the street comes last."""
    ranks = {key: rank for key, one in PARTS.items() if (rank := one.rank(title)) is not None}
    return min(ranks, key=lambda key: (ranks[key] % 1, key == "street"), default=None)


def address_columns(titles: Sequence[str], named: Collection[str] = ()) -> dict[str, str]:
    """The part that each column holds, in the order of an address. Empty if none has the street.

    The user's `named` columns take the place of others with the same part.
    """
    parts = {title: part for title in titles if (part := part_of(title))}
    if not named:  # Beside a delivery address, a plain one is the invoice's.
        named = [title for title in parts if _is_of_delivery(title)]
        if "street" in map(parts.get, named):
            parts = {title: parts[title] for title in named}
    taken = {parts.get(title) for title in named}
    parts = {title: part for title, part in parts.items() if title in named or part not in taken}
    for title in named:
        parts.setdefault(title, "more" if "street" in parts.values() else "street")
    if not (streets := [title for title in parts if parts[title] == "street"]):
        return {}
    at = titles.index(streets[0])
    for title in *titles[at + 1 : at + 2], *titles[max(at - 1, 1) : at]:
        if "number" not in parts.values() and _BESIDE_STREET.rank(title) is not None:
            parts[title] = "number"
    return dict(sorted(parts.items(), key=lambda pair: list(PARTS).index(pair[1])))


def joined(cells: Iterable[tuple[str, str]]) -> str:
    """One line from the parts of an address and their cells."""
    text, last = "", ""
    for part, cell in cells:
        if cell:
            is_glued = part in ("number", "letter") or (last, part) == ("postcode", "town")
            text, last = f"{text}{' ' if is_glued else ', '}{cell}", part
    return text.lstrip(", ")


def _is_of_delivery(title: str) -> bool:
    return any(word in title.casefold() for word in _DELIVERY.split())
