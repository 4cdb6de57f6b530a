"""Where a match is played."""

from collections.abc import Iterable, Sequence

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.keys.max_rtt import reach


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
    return best_of(regions, tickets, by) if regions else None


def best_of(regions: Iterable[str], tickets: Sequence[Candidate], by: str) -> str:
    return min([_rank(region, tickets, by) for region in regions])[-1]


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
