"""Planning while game servers are short: only so many matches are made, and the oldest tickets get them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from matchmaker.matching.meter import Steps, chunks
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.teams.region import best_region

Planner = Callable[[Sequence[Candidate], Sequence[Opening]], Iterator[Plan | None]]

# A few matches are looked for among the oldest tickets, and in the whole backlog only if that fails.
_FEWEST_SAMPLED = 400
_SAMPLE_GROWTH = 4


@dataclass
class Ration:
    """How many matches a pass may make, in all and by region. Matches with no region count under ""."""

    total: float = math.inf
    regions: dict[str, int] = field(default_factory=dict)
    # Where probes keep failing, they go to those who failed longest ago. Otherwise the same players would
    # answer every ready-check, and one match that no server takes could keep the region shut.
    rotating: set[str] = field(default_factory=set)

    # What the pass did with it: the matches made, and whether the total or a region's share held any back.
    made: Counter[str] = field(default_factory=Counter)
    total_held: bool = False
    held: set[str] = field(default_factory=set)

    def left(self, region: str) -> float:
        return min(self.total - self.made.total(), self.regions.get(region, math.inf) - self.made[region])

    def hold(self, region: str) -> None:
        if self.made[region] >= self.regions.get(region, math.inf):
            self.held.add(region)
        else:
            self.total_held = True

    def turn(self, ticket: Candidate, region: str) -> tuple[int, int, int]:
        return ticket.not_before_ms if region in self.rotating else 0, ticket.created_ms, ticket.seq


def home(ticket: Candidate) -> str:
    """The region where the ticket would rather play."""
    return ((ticket.rtt or ticket.region) and best_region([ticket], [math.inf], "worst")) or ""


def rationed(
    plan: Planner,
    ration: Ration,
    candidates: Sequence[Candidate],
    openings: Sequence[Opening],
    match_size: int,
    may_travel: bool,
) -> Iterator[Plan | None]:
    """`plan`, within the ration. With `may_travel`, a ticket goes to another region while its own is shut."""
    seated: set[str] = set()
    # A backfill needs no new server. The planner gives those first.
    for planned in plan(candidates, openings) if openings else ():
        if planned and not planned.backfill_of:
            break
        seated.update(ticket.id for ticket in (planned.tickets if planned else ()))
        yield planned
    waiting = [ticket for ticket in candidates if ticket.id not in seated]
    if not ration.total:
        ration.total_held = bool(waiting)
        return
    lines = yield from _lines(ration, waiting, may_travel)
    rooms = [room for region in lines if (room := ration.left(region)) < math.inf]
    sample = max(_FEWEST_SAMPLED, 2 * match_size * int(max(rooms, default=0)))
    while True:
        ration.made.clear()
        cut = [region for region, line in lines.items() if len(line) > sample > ration.left(region)]
        taking = [t for region, line in lines.items() for t in (line[:sample] if region in cut else line)]
        chosen = yield from _choose(ration, plan(taking, ()))
        if not any(ration.left(region) for region in cut):
            break
        sample *= _SAMPLE_GROWTH
    for region in cut:
        ration.hold(region)
    yield from chosen


def _lines(ration: Ration, tickets: list[Candidate], may_travel: bool) -> Steps[dict[str, list[Candidate]]]:
    """The tickets that can play somewhere, by home and in their turn."""
    shut = {region for region, room in ration.regions.items() if not room}
    lines: dict[str, list[Candidate]] = defaultdict(list)
    for chunk in chunks(tickets):
        for ticket in chunk:
            region = home(ticket)
            pings = {name: ping for name, ping in (ticket.rtt or {}).items() if name not in shut}
            if region in shut:
                ration.held.add(region)
                if not (may_travel and pings):
                    continue
            if ticket.rtt and len(pings) < len(ticket.rtt):
                wish = None if ticket.region in shut else ticket.region
                ticket = replace(ticket, rtt=pings, region=wish)
                region = home(ticket)
            lines[region].append(ticket)
        yield None
    return {region: sorted(line, key=lambda t: ration.turn(t, region)) for region, line in lines.items()}


def _choose(ration: Ration, plans: Iterator[Plan | None]) -> Steps[list[Plan]]:
    found = []
    for planned in plans:
        if planned is None:
            yield None
        else:
            found.append(planned)
    found.sort(key=lambda planned: min(ration.turn(t, planned.region or "") for t in planned.tickets))
    chosen = []
    for planned in found:
        if ration.left(region := planned.region or ""):
            ration.made[region] += 1
            chosen.append(planned)
        else:
            ration.hold(region)
    return chosen
