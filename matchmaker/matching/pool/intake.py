"""The state of one pass, and the tickets that take part in it.

A *lane* is a region with a choice of `overlap` values: tickets that share a lane have what a match must have
in common.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import product
from operator import attrgetter

from matchmaker.matching.common import reach
from matchmaker.matching.meter import CHECKPOINT_STEPS, Meter, Steps, chunks, sort_in_steps
from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.rules import Rules
from matchmaker.matching.teams.seats import Kind

# The region (None: any), then one value for each of the leading `overlap` attributes.
Lane = tuple[str | None, ...]
# Further `overlap` attributes are checked during the search instead.
_MAX_VALUE_CHOICES = 64
_ANYWHERE: tuple[Lane, ...] = ((None,),)


class Entry:
    """A ticket in this pass. `age` is its place in the queue: 0 has waited longest."""

    __slots__ = ("age", "gone", "kind", "lanes", "level", "plain", "rating", "ticket", "wary")

    def __init__(self, ticket: Candidate, age: int, level: int, kind: Kind, lanes: tuple[Lane, ...]) -> None:
        self.ticket = ticket
        self.rating = ticket.rating
        self.age = age
        self.level = level
        self.kind = kind
        self.lanes = lanes
        # It has rules of its own about whom it meets.
        self.wary = kind.quitter or ticket.max_gap is not None or bool(ticket.blocked)
        # It can stand in for any ticket of its kind, lane and rating.
        self.plain = False
        self.gone = False


by_age = attrgetter("age")
by_seq = attrgetter("ticket.seq")
by_rating = attrgetter("rating")


class Pass:
    """What every part of one pass shares."""

    def __init__(self, rules: Rules, now_ms: int, tickets: int) -> None:
        self.rules = rules
        self.now_ms = now_ms
        self.meter = Meter(rules.size, tickets)
        # How many of the `overlap` attributes are part of a lane.
        self.laned = len(rules.queue.overlap)
        # The level of the ticket that has waited longest.
        self.top_level = 0
        # Choices of kinds that have proved unable to fill some number of seats.
        self.hopeless: set[tuple[object, ...]] = set()
        self._kinds: dict[object, Kind | None] = {}
        self._lanes: dict[object, tuple[Lane, ...]] = {}

    def enter(self, candidates: Sequence[Candidate]) -> Steps[list[Entry]]:
        """The tickets that take part, oldest first."""
        ordered = yield from sort_in_steps(candidates, attrgetter("seq"))
        # Nearly in order already, so this takes no time to speak of.
        ordered.sort(key=attrgetter("created_ms"))
        if self.laned:
            ordered = yield from self._choose_laned(ordered)
        entries: list[Entry] = []
        position = 0
        while position < len(ordered):
            position = self._enter_some(ordered, position, entries)
            if position < len(ordered):
                yield None
        self.top_level = entries[0].level if entries else 0
        return entries

    def _enter_some(self, tickets: list[Candidate], position: int, entries: list[Entry]) -> int:
        """Enters tickets from `position` until a checkpoint is due, and returns where it stopped."""
        rules, now_ms, kinds, all_lanes = self.rules, self.now_ms, self._kinds, self._lanes
        steps_ms, has_roles, named, laned = rules.steps_ms, rules.seats.has_roles, rules.named, self.laned
        latest_ms = now_ms - rules.gather_ms if rules.gather_ms else math.inf
        pings = rules.queue.max_rtt is not None
        steps = 0
        for ticket in tickets[position : position + CHECKPOINT_STEPS]:
            if steps > CHECKPOINT_STEPS:
                break
            position += 1
            steps += 1
            if ticket.created_ms > latest_ms or ticket.not_before_ms > now_ms:
                continue
            members = ticket.members
            shape: object = len(members)
            if has_roles:
                shape = members[0].roles if shape == 1 else tuple([member.roles for member in members])
            quitter = ticket.penalty_until_ms > now_ms
            if quitter or named:
                shape = (quitter, shape, ticket.sides)
            kind = kinds.get(shape)
            if kind is None:
                kind = kinds[shape] = rules.seats.kind([m.roles for m in members], ticket.sides, quitter)
                steps += len(members) * (len(rules.layout) + 4)
                if kind is None:
                    continue
            level = bisect_right(steps_ms, now_ms - ticket.created_ms) if steps_ms else 0
            regions = reach(ticket, rules.levels[level].max_rtt) if pings else None
            lanes = _ANYWHERE
            if regions is not None or laned:
                places = (None,) if regions is None else tuple(regions)
                where = (places, ticket.overlap[:laned]) if laned else places
                if not (lanes := all_lanes.get(where, ())):
                    lanes = all_lanes[where] = tuple(dict.fromkeys(product(places, *ticket.overlap[:laned])))
                    steps += 2 + len(lanes)
                steps += len(places)
            entries.append(Entry(ticket, len(entries), level, kind, lanes))
        return position

    def mark_plain(self, entries: Sequence[Entry]) -> Steps[None]:
        shunned: set[str] = set()
        last_quitter = -math.inf
        for entry in [entry for entry in entries if entry.wary]:
            shunned |= entry.ticket.blocked
            if entry.kind.quitter:
                last_quitter = max(last_quitter, entry.ticket.seq)
            if self.meter.spend(1 + len(entry.ticket.blocked) // 8):
                yield None
        if self.laned < len(self.rules.queue.overlap) or self.rules.levels[0].limit_balance:
            return
        for chunk in chunks(entries):
            for entry in chunk:
                entry.plain = not (
                    entry.wary
                    or entry.ticket.seq < last_quitter
                    or (shunned and any(member.id in shunned for member in entry.ticket.members))
                )
            if self.meter.spend(len(chunk)):
                yield None

    def _choose_laned(self, tickets: Sequence[Candidate]) -> Steps[list[Candidate]]:
        attributes = len(self.rules.queue.overlap)
        complete = []
        for ticket in tickets:
            if len(ticket.overlap) == attributes and all(ticket.overlap):
                complete.append(ticket)
                while (
                    self.laned > 1 and math.prod(map(len, ticket.overlap[: self.laned])) > _MAX_VALUE_CHOICES
                ):
                    self.laned -= 1
            if self.meter.spend(1):
                yield None
        return complete
