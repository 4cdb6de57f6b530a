"""Reads the values of the command's options. A bad one raises `Invalid`, and the caller names the option."""

import math

from matchmaker.errors import Invalid, shorten
from matchmaker.models.fields import MAX_MATCH_SIZE
from matchmaker.simulation.traffic import Weights

_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
_MAX_WEIGHT = 10**12


def number(text: str, low: float, high: float) -> float:
    if not low <= (value := _float(text)) <= high:
        raise Invalid(f"{shorten(text)} is not a number from {low:,.12g} to {high:,.12g}")
    return value


def seconds(text: str, low: float, high: float) -> float:
    unit = _UNITS.get(text[-1:])
    if not low <= (value := _float(text[:-1]) * unit if unit else _float(text)) <= high:
        most = "inf" if math.isinf(high) else f"{high:,.0f} s"
        raise Invalid(f"{shorten(text)} is not a time from {low:g} s to {most}; write it as in 90, 30m or 2h")
    return value


def shares(text: str) -> list[float]:
    return [number(part, 0, 1) for part in text.split(",")]


def weights(text: str) -> Weights:
    """`a=3,b=1`, or `a,b` for equal shares."""
    found: dict[str, float] = {}
    for part in text.split(","):
        name, equals, weight = (piece.strip() for piece in part.partition("="))
        if not name or name in found:
            raise Invalid(f"{shorten(text)} has an empty or repeated name; write it as in a=3,b=1")
        found[name] = number(weight, 0, _MAX_WEIGHT) if equals else 1
    if not any(found.values()):
        raise Invalid("every share is 0; raise one")
    return {name: weight for name, weight in found.items() if weight}


def party_weights(text: str) -> Weights:
    sizes = weights(text)
    for size in sizes.keys() - map(str, range(1, MAX_MATCH_SIZE + 1)):
        raise Invalid(f"{shorten(size)} is not a party's size; write sizes and shares, as in 1=80,2=20")
    return sizes


def attribute(text: str) -> tuple[str, Weights]:
    name, colon, values = text.partition(":")
    if not colon:
        raise Invalid(f"{shorten(text)} lacks a name or its values; write it as in map:dust=3,nuke=1")
    return name, weights(values)


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
