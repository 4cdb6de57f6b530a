"""Planning while game servers are short: only so many matches are made, and the oldest tickets get them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import NamedTuple

from matchmaker.config.queues import QueueConfig
from matchmaker.matching.meter import Steps, chunks
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.teams.choosing import shared_values
from matchmaker.matching.teams.region import best_region

Planner = Callable[[Sequence[Candidate], Sequence[Opening]], Iterator[Plan | None]]

# A few matches are looked for among the oldest tickets, and in the whole backlog only if that fails.
_FEWEST_SAMPLED = 400
_SAMPLE_GROWTH = 4
# A ticket is steered among this many of its combinations of `overlap` values.
_MOST_CHOICES = 256


class Destination(NamedTuple):
    """What a pool's match asks of the fleet. Without `values`, it stands for the rest of its region."""

    region: str
    # Of the queue's `overlap` attributes, in their order.
    values: tuple[str, ...] | None


@dataclass
class Ration:
    """How many matches a pass over one pool may make, in all and for each destination."""

    queue: QueueConfig
    total: float = math.inf
    # One that has a gate of its own is here even while that is open.
    rooms: dict[Destination, float] = field(default_factory=dict)
    # Where probes keep failing, they go to those who failed longest ago. Otherwise the same players would
    # answer every ready-check, and one match that no server takes could keep the gate shut.
    rotating: set[Destination] = field(default_factory=set)

    # What the pass did with it: the matches made, and whether the total or a destination held any back.
    made: Counter[Destination] = field(default_factory=Counter)
    total_held: bool = False
    held: set[Destination] = field(default_factory=set)

    def counted_under(self, region: str, values: tuple[str, ...]) -> Destination:
        own = Destination(region, values)
        return own if own in self.rooms else Destination(region, None)

    def left(self, to: Destination) -> float:
        return min(self.total - self.made.total(), self.rooms.get(to, math.inf) - self.made[to])

    def is_shut(self, to: Destination) -> bool:
        return self.rooms.get(to) == 0

    def hold(self, to: Destination) -> None:
        if self.made[to] >= self.rooms.get(to, math.inf):
            self.held.add(to)
        else:
            self.total_held = True

    def turn(self, ticket: Candidate, to: Destination) -> tuple[int, int, int]:
        return ticket.not_before_ms if to in self.rotating else 0, ticket.created_ms, ticket.seq

    def homes(self, ticket: Candidate) -> Sequence[str]:
        """The region where the ticket would rather play, or all of the queue's if it does not mind."""
        home = (ticket.rtt or ticket.region) and best_region([ticket], [math.inf], "worst")
        return [home] if home else self.queue.regions or [""]

    def wanted_by(self, ticket: Candidate) -> list[Destination]:
        """Its first choice first."""
        choices = _choices(ticket.overlap)
        return [self.counted_under(region, values) for region in self.homes(ticket) for values in choices]


def rationed(
    plan: Planner, ration: Ration, candidates: Sequence[Candidate], openings: Sequence[Opening]
) -> Iterator[Plan | None]:
    """`plan`, within the ration. Tickets take another map or region of theirs while their first is shut."""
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
    lines = yield from _lines(ration, waiting)
    rooms = [room for to in lines if (room := ration.left(to)) < math.inf]
    sample = max(_FEWEST_SAMPLED, 2 * ration.queue.match_size * int(max(rooms, default=0)))
    while True:
        ration.made.clear()
        cut = [to for to, line in lines.items() if len(line) > sample > ration.left(to)]
        taking = [t for to, line in lines.items() for t in (line[:sample] if to in cut else line)]
        chosen = yield from _choose(ration, plan(taking, ()))
        if not any(ration.left(to) for to in cut):
            break
        sample *= _SAMPLE_GROWTH
    for to in cut:
        ration.hold(to)
    yield from chosen


def _choices(options: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    return list(islice(product(*options), _MOST_CHOICES))


def _lines(ration: Ration, tickets: list[Candidate]) -> Steps[dict[Destination, list[Candidate]]]:
    """The tickets that can play somewhere, by where that is likely to be, and in their turn."""
    lines: dict[Destination, list[Candidate]] = defaultdict(list)
    shut = set(filter(ration.is_shut, ration.rooms))
    rationed_now = {to for to, room in ration.rooms.items() if room < math.inf}
    for chunk in chunks(tickets):
        for ticket in chunk:
            wanted = ration.wanted_by(ticket)
            ration.held.update(filter(ration.is_shut, wanted))
            # One whose match has failed before is not made a probe again, if it likes something else.
            spared = ticket.not_before_ms and not rationed_now.issuperset(wanted)
            if (steered := _steered(ration, ticket, rationed_now if spared else shut)) is None:
                continue
            if steered is not ticket:
                ticket, wanted = steered, ration.wanted_by(steered)
            # The one with the most room, since a match that finds its first choice full takes another.
            lines[max(wanted, key=ration.left)].append(ticket)
        yield None
    return {to: sorted(line, key=lambda t: ration.turn(t, to)) for to, line in lines.items()}


def _steered(ration: Ration, ticket: Candidate, avoided: set[Destination]) -> Candidate | None:
    """The ticket without the regions and values that lead only there; None if that leaves nothing."""
    if not avoided:
        return ticket
    choices = _choices(ticket.overlap)

    def open_in(region: str) -> list[tuple[str, ...]]:
        return [values for values in choices if ration.counted_under(region, values) not in avoided]

    shut = {region for region in {to.region for to in avoided} if not open_in(region)}
    pings = {region: ping for region, ping in (ticket.rtt or {}).items() if region not in shut}
    # Without a ping limit, nothing says that another region is good enough.
    if shut.issuperset(ration.homes(ticket)) and not (ration.queue.max_rtt and pings):
        return None
    if ticket.rtt and len(pings) < len(ticket.rtt):
        ticket = ticket.but(rtt=pings, region=None if ticket.region in shut else ticket.region)
    usable = {values: None for region in ration.homes(ticket) for values in open_in(region)}
    if usable and len(usable) < len(choices):
        ticket = ticket.but(overlap=tuple(tuple(dict.fromkeys(column)) for column in zip(*usable)))
    return ticket


def _choose(ration: Ration, plans: Iterator[Plan | None]) -> Steps[list[Plan]]:
    found, names = [], ration.queue.overlap
    for planned in plans:
        if planned is None:
            yield None
        else:
            values = tuple(planned.attributes[name] for name in names)
            to = ration.counted_under(planned.region or "", values)
            found.append((min(ration.turn(ticket, to) for ticket in planned.tickets), to, planned))
    found.sort(key=lambda each: each[0])
    chosen = []
    for _, first_choice, planned in found:
        if taken := (first_choice if ration.left(first_choice) else _redirect(ration, planned)):
            ration.made[taken] += 1
            chosen.append(planned)
        else:
            ration.hold(first_choice)
    return chosen


def _redirect(ration: Ration, planned: Plan) -> Destination | None:
    """Gives the match a destination that has room and that suits all of its tickets, if there is one."""
    shared = [shared_values(planned.tickets, number) for number in range(len(ration.queue.overlap))]
    indifferent = not any(ticket.rtt or ticket.region for ticket in planned.tickets)
    for region in (indifferent and ration.queue.regions) or [planned.region or ""]:
        for values in _choices(shared):
            if ration.left(to := ration.counted_under(region, values)):
                planned.region = region or None
                planned.attributes.update(zip(ration.queue.overlap, values))
                return to
    return None
