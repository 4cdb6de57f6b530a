"""Finds a map's arenas in its raw spawn points."""

import math
from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Annotated

from pydantic import BeforeValidator, Field

MAX_COORDINATE = 10**9


def _three(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("a spawn is [x, y, z], and a side has a list of them: [[0, 0, 0], [50, 0, 0]]")
    return value


_Coordinate = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = Annotated[tuple[_Coordinate, _Coordinate, _Coordinate], BeforeValidator(_three)]

_AROUND = list(product((-1, 0, 1), repeat=3))


def clusters(points: Sequence[Point], within: float) -> list[list[Point]]:
    """The groups that steps of at most `within` connect, in the order of their first points."""

    def cell(point: Point) -> list[int]:
        return [math.floor(value / within) for value in point]

    # By cube of that size, so that a point is compared only with its neighbours.
    unclaimed: dict[tuple[int, ...], dict[Point, None]] = {}
    for point in points:
        unclaimed.setdefault(tuple(cell(point)), {})[point] = None

    def claim_around(point: Point) -> list[Point]:
        (x, y, z), claimed = cell(point), []
        for dx, dy, dz in _AROUND:
            cube = unclaimed.get((x + dx, y + dy, z + dz), {})
            for other in [other for other in cube if math.dist(point, other) <= within]:
                del cube[other]
                claimed.append(other)
        return claimed

    found = []
    for first in points:
        if first in unclaimed[tuple(cell(first))]:
            group = claim_around(first)
            for point in group:  # Grows on the way.
                group.extend(claim_around(point))
            found.append(group)
    return found


def pair_clusters(ct: list[list[Point]], t: list[list[Point]]) -> list[tuple[list[Point], list[Point]]]:
    """Each CT cluster with the T cluster whose centre is nearest.

    A guess would put a duel's players in different rooms, so anything but one to one is a `ValueError`.
    """
    advice = "change `within`, or list the arenas"
    centres = [_centre(group) for group in t]
    partners: dict[int, list[Point]] = {}
    for group in ct:
        centre = _centre(group)
        distances = [math.dist(centre, other) for other in centres]
        nearest = distances.index(min(distances))
        if nearest in partners:
            raise ValueError(
                f"the CT spawns at {_at(partners[nearest])} and at {_at(group)} are both nearest to"
                f" the T spawns at {_at(t[nearest])}; {advice}"
            )
        partners[nearest] = group
    for index, group in enumerate(t):
        if index not in partners:
            raise ValueError(f"the T spawns at {_at(group)} have no CT spawns to face; {advice}")
    return [(group, t[index]) for index, group in partners.items()]


def _centre(group: list[Point]) -> list[float]:
    return [fmean(axis) for axis in zip(*group)]


def _at(group: list[Point]) -> str:
    return "[{:g}, {:g}, {:g}]".format(*group[0])
