"""The ways to divide tickets, so that a starved group stands out."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from matchmaker.models.tickets import Ticket
from matchmaker.simulation.traffic import Traffic, mean_rating
from matchmaker.simulation.variants import Variant
from matchmaker.store.planning.candidates import worst_pings

# Narrow at the ends, where partners are scarce.
_BAND_SHARES = (0.02, 0.1, 0.3, 0.7, 0.9, 0.98)
_ROUND_STEPS = 10
# An attribute that rules read gets a table only if it has this few values.
_MOST_VALUES = 12

# By dimension and then by group, the places of its tickets in the traffic.
Groups = dict[str, dict[str, list[int]]]


def divide(traffic: Traffic, variants: Sequence[Variant]) -> Groups:
    """A party counts once under each role that a member prefers. A dimension of one group is left out."""
    tickets = [arrival.ticket for arrival in traffic.arrivals]
    variants = [part for variant in variants for part in variant.parts]
    groups = {
        "queue": _by(tickets, lambda ticket: ["+".join([ticket.queue, *ticket.also])]),
        "rating": _bands([mean_rating(ticket) for ticket in tickets]),
        "region": _by(tickets, lambda ticket: [_home(ticket)]),
        "role": _by(tickets, lambda ticket: {[*player.roles, "any"][0] for player in ticket.players}),
        "party": _by(tickets, lambda ticket: [str(len(ticket.players))]),
        "side": _by(tickets, lambda ticket: [[*ticket.teams, "any"][0]]),
    }
    groups["party"] = dict(sorted(groups["party"].items(), key=lambda group: int(group[0])))
    for name in dict.fromkeys(name for v in variants for name in (*v.queue.split_by, *v.queue.overlap)):
        groups[f"attributes.{name}"] = _by_attribute(tickets, name)
    for name in dict.fromkeys(name for v in variants for name in v.rules.named_rules.reads):
        if len(found := _by_attribute(tickets, name)) <= _MOST_VALUES:
            groups[f"attributes.{name}"] = found
    return {dimension: found for dimension, found in groups.items() if len(found) > 1}


def _by(tickets: Sequence[Ticket], names: Callable[[Ticket], Iterable[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, ticket in enumerate(tickets):
        for name in names(ticket):
            places[name].append(place)
    return dict(sorted(places.items()))


def _by_attribute(tickets: Sequence[Ticket], name: str) -> dict[str, list[int]]:
    def values(ticket: Ticket) -> set[str]:
        own = [player.attributes.get(name, ticket.attributes.get(name, "none")) for player in ticket.players]
        return {str(item) for value in own for item in (value if isinstance(value, list | dict) else [value])}

    return _by(tickets, values)


def _home(ticket: Ticket) -> str:
    pings = worst_pings([player.rtt for player in ticket.players])
    return ticket.region or (min(pings, key=pings.__getitem__) if pings else "none")


def _bands(ratings: Sequence[float]) -> dict[str, list[int]]:
    if not ratings:
        return {}
    ordered = sorted(ratings)
    exact = [ordered[int(share * len(ordered))] for share in _BAND_SHARES]
    step = 10 ** math.floor(math.log10(max((exact[-1] - exact[0]) / _ROUND_STEPS, 1)))
    cuts = sorted({round(cut / step) * step for cut in exact})
    names = [f"under {cuts[0]}", *[f"{a} to {b - 1}" for a, b in pairwise(cuts)], f"{cuts[-1]} and up"]
    places: dict[str, list[int]] = {name: [] for name in names}
    for place, rating in enumerate(ratings):
        places[names[bisect_right(cuts, rating)]].append(place)
    return {name: found for name, found in places.items() if found}
