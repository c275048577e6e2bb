"""Narrowing a street down to the stretches in the town and the postcode that were typed."""

from collections.abc import Collection, Iterable, Mapping

from rapidfuzz.distance import OSA, Prefix

from wellworn.addresses.houses import STREET_KM, km
from wellworn.addresses.localities import Fit
from wellworn.addresses.numbers import postcode_keys
from wellworn.addresses.query import Context
from wellworn.addresses.register import Register
from wellworn.addresses.spelling import fold

NO_FIT = len(Fit)


def narrowed(register: Register, streets: Collection[int], context: Context) -> dict[int, int]:
    """The rank of each stretch that agrees with all that the text says of its whereabouts."""
    towns, postcode = register.towns, register.towns.postcode(context.postcode)
    coded = {} if postcode is None else _within(register, streets, [postcode])
    if context.towns or context.regions:
        found = _in_towns(register, streets, context)
        if not (context.towns or found):
            return coded
    elif postcode is not None:
        town = int(register.postal_town[postcode])
        in_town = _within(register, streets, [town]) if town >= 0 else {}
        found = {own: fit for own, fit in in_town.items() if not register.postcode_of[own]}
        found |= dict.fromkeys(coded, Fit.STATED)
    else:
        is_elsewhere = context.has_unknown_words and towns.has_towns
        is_elsewhere |= bool(context.postcode) and towns.has_postcodes
        return {} if is_elsewhere else everywhere(register, streets)
    if agreed := found.keys() & coded.keys():
        near = _near(register, found, agreed)
        return {own: coded.get(own, NO_FIT) * NO_FIT + found[own] for own in near}
    if context.postcode:
        return {own: fit for own, fit in found.items() if _may_have(register, own, context)}
    return found


def everywhere(register: Register, streets: Iterable[int]) -> dict[int, int]:
    ends = (register.stretch[register.rows(street)][[0, -1]].tolist() for street in streets)
    return {stretch: 0 for first, last in ends for stretch in range(first, last + 1)}


def _in_towns(register: Register, streets: Collection[int], context: Context) -> dict[int, int]:
    """Those in every town that is named. A name that may be a region's need not fit."""
    fits = [_within(register, streets, localities) for localities in context.towns]
    fits = fits or [_within(register, streets, frozenset().union(*context.regions))]
    shared = set(fits[0]).intersection(*fits[1:])
    found = {own: max(fit[own] for fit in fits) for own in sorted(shared)}
    if likely := [own for own, fit in found.items() if fit < Fit.POSSIBLE]:
        return {own: found[own] for own in _near(register, found, likely)}
    return found


def _within(
    register: Register, streets: Iterable[int], localities: Collection[int]
) -> dict[int, int]:
    found: dict[int, int] = {}
    for street in streets:
        for locality in localities:
            for stretch, fit in register.within(locality, street).items():
                found[stretch] = min(fit, found.get(stretch, fit))
    return found


def _near(register: Register, stretches: Mapping[int, int], chosen: Collection[int]) -> list[int]:
    """The chosen stretches, and those that go on from them over a border."""
    if len(chosen) == len(stretches):
        return list(stretches)
    centres = dict(zip(stretches, register.centres[list(stretches)].tolist(), strict=True))
    return [
        own
        for own, centre in centres.items()
        if own in chosen or any(km(centre, centres[other]) < STREET_KM for other in chosen)
    ]


def _may_have(register: Register, stretch: int, context: Context) -> bool:
    """Whether a postcode that is not the stretch's is a neighbour's, or has only a slip."""
    known = postcode_keys(fold(register.postcodes[register.postcode_of[stretch]]))
    if not known:
        return True
    typed = context.postcode[0]
    shared = Prefix.similarity(typed, known[0])
    is_alike = len(typed) == len(known[0]) and len(typed) - shared <= 2
    return is_alike or shared >= 3 or OSA.distance(typed, known[0]) <= 1
