"""What all the tickets of a match must have in common: a region (`max_rtt`) and values (`overlap`)."""

import math
from collections.abc import Sequence

from matchmaker.matching.pool.entries import Candidate


def reach(ticket: Candidate, max_rtt: float) -> list[str] | None:
    """The regions where a ticket can play under its own ping limit; None for anywhere."""
    if max_rtt == math.inf:
        return None
    if ticket.rtt is not None:
        return [region for region, ping in ticket.rtt.items() if ping <= max_rtt]
    return None if ticket.region is None else [ticket.region]


def best_region(tickets: Sequence[Candidate], limits: Sequence[float], by: str) -> str | None:
    """Of the regions that all reach: known to most, then the lowest worst or mean ping, then by name."""
    regions: set[str] | None = None
    for ticket, limit in zip(tickets, limits):
        reached = reach(ticket, limit)
        if reached is not None:
            regions = set(reached) if regions is None else regions.intersection(reached)
            if len(regions) == 1:
                return regions.pop()
    if regions is None:
        regions = {ticket.region for ticket in tickets if ticket.region is not None}
        regions.update(*[ticket.rtt for ticket in tickets if ticket.rtt])
    return min([_rank(region, tickets, by) for region in regions])[-1] if regions else None


def _rank(region: str, tickets: Sequence[Candidate], by: str) -> tuple[int, float, float, str]:
    strangers, worst, total, players = 0, 0.0, 0.0, 0
    for ticket in tickets:
        if ticket.rtt is not None and region in ticket.rtt:
            worst = max(worst, ticket.rtt[region])
            for member in ticket.members if by == "mean" else ():
                total, players = total + (member.rtt or ticket.rtt)[region], players + 1
        elif ticket.region != region:
            strangers += 1
    return strangers, total / max(players, 1), worst, region


def shared_values(tickets: Sequence[Candidate], attribute: int) -> list[str]:
    """The values of one `overlap` attribute that all have, in the first ticket's order."""
    values = list(tickets[0].overlap[attribute])
    for ticket in tickets[1:]:
        own = set(ticket.overlap[attribute])
        values = [value for value in values if value in own]
    return values
