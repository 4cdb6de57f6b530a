"""The state of one pass, and the tickets that take part in it.

A *bucket* is a region with one value of each `overlap` attribute. A ticket is in every bucket that it can
play in, so tickets that share a bucket can share a match.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import product
from operator import attrgetter

from matchmaker.config.key_rules import may_be_picky
from matchmaker.matching.meter import Meter, Steps, chunks, sort_in_steps
from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.seats import Kind
from matchmaker.rules.keys.max_rtt import reach
from matchmaker.rules.protocol import Clock

# The region (None: any), then one value for each `overlap` attribute.
Bucket = tuple[str | None, ...]
# A ticket that would be in more buckets than this in each region sends its pool to `solver/`.
_MAX_VALUE_CHOICES = 64
_BULK_TICKETS = 500
_ANYWHERE: tuple[Bucket, ...] = ((None,),)


class Entry:
    """A ticket in this pass. `age` is its place in the queue: 0 has waited longest."""

    __slots__ = ("age", "buckets", "gone", "interchangeable", "kind", "level", "picky", "rating", "ticket")

    def __init__(
        self, ticket: Candidate, age: int, level: int, kind: Kind, buckets: tuple[Bucket, ...], picky: bool
    ) -> None:
        self.ticket = ticket
        # `search/` sees only whole ratings.
        self.rating: int = ticket.rating  # type: ignore[assignment]
        self.age = age
        self.level = level
        self.kind = kind
        self.buckets = buckets
        # A pair rule concerns it: it has blocks, a `max_gap` or a quit penalty.
        self.picky = picky
        # It can stand in for any ticket of its kind, bucket and rating.
        self.interchangeable = False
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
        self.clock = Clock(0, now_ms)
        # Whether `solver/` plans this pool, which needs no buckets.
        self.solved = rules.needs_solver
        # Whether a sweep takes the bulk of it first, which does need them.
        self.sweeps_bulk = self.solved and rules.sweepable and tickets >= _BULK_TICKETS
        # Whether `search/` may have missed a match, having run out of steps or looked at too few tickets.
        self.unsure = False
        # The level of the ticket that has waited longest.
        self.top_level = 0
        # Choices of kinds that have proved unable to fill some number of seats.
        self.hopeless: set[tuple[object, ...]] = set()
        self._kinds: dict[object, Kind | None] = {}
        self._buckets: dict[object, tuple[Bucket, ...]] = {}

    def kept_apart(self, a: Candidate, b: Candidate) -> bool:
        return not all(rule.allows(a, b, self.clock) for rule in self.rules.pair_keys)

    def enter(self, candidates: Sequence[Candidate]) -> Steps[list[Entry]]:
        """The tickets that take part, oldest first."""
        ordered = yield from sort_in_steps(candidates, attrgetter("seq"))
        # Nearly in order already, so this takes no time to speak of.
        ordered.sort(key=attrgetter("created_ms"))
        if self.rules.queue.overlap:
            ordered = yield from self._with_overlap_values(ordered)
        if self.rules.named_rules.reads:
            ordered = yield from self._with_attributes(ordered)
        entries: list[Entry] = []
        for number, chunk in enumerate(chunks(ordered)):
            if number:
                yield None
            self._enter_some(chunk, entries)
        self.top_level = entries[0].level if entries else 0
        return entries

    def _enter_some(self, tickets: Sequence[Candidate], entries: list[Entry]) -> None:
        rules, now_ms, kinds, all_buckets = self.rules, self.now_ms, self._kinds, self._buckets
        steps_ms, has_roles, named, clock = rules.steps_ms, rules.seats.has_roles, rules.named, self.clock
        bucketed = bool(rules.queue.overlap) and not self.solved
        pings = rules.queue.max_rtt is not None and (self.sweeps_bulk or not self.solved)
        refused = {
            t for admits in [r.admits for r in rules.ticket_keys] for t in tickets if not admits(t, clock)
        }
        picky = {t for t in may_be_picky(tickets) if any(r.concerns(t, now_ms) for r in rules.pair_keys)}
        for ticket in tickets:
            if ticket in refused:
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
                if kind is None:
                    continue
            level = bisect_right(steps_ms, now_ms - ticket.created_ms) if steps_ms else 0
            regions = reach(ticket, rules.levels[level].max_rtt) if pings else None
            buckets = _ANYWHERE
            if regions is not None or bucketed:
                places = (None,) if regions is None else tuple(regions)
                where = (places, ticket.overlap) if bucketed else places
                if not (buckets := all_buckets.get(where, ())):
                    buckets = all_buckets[where] = tuple(dict.fromkeys(product(places, *ticket.overlap)))
            entries.append(Entry(ticket, len(entries), level, kind, buckets, ticket in picky))

    def mark_interchangeable(self, entries: Sequence[Entry]) -> Steps[None]:
        shunned: set[str] = set()
        last_quitter = -math.inf
        for entry in [entry for entry in entries if entry.picky]:
            shunned |= entry.ticket.blocked
            if entry.kind.quitter:
                last_quitter = max(last_quitter, entry.ticket.seq)
            if self.meter.spend(1 + len(entry.ticket.blocked) // 8):
                yield None
        if self.rules.levels[0].limit_balance:
            return
        for chunk in chunks(entries):
            for entry in chunk:
                entry.interchangeable = not (
                    entry.picky
                    or entry.ticket.seq < last_quitter
                    or (shunned and any(member.id in shunned for member in entry.ticket.members))
                )
            if self.meter.spend(len(chunk)):
                yield None

    def _with_overlap_values(self, tickets: Sequence[Candidate]) -> Steps[list[Candidate]]:
        attributes = len(self.rules.queue.overlap)
        complete = []
        for ticket in tickets:
            if len(ticket.overlap) == attributes and all(ticket.overlap):
                complete.append(ticket)
                self.solved |= attributes > 1 and math.prod(map(len, ticket.overlap)) > _MAX_VALUE_CHOICES
            if self.meter.spend(1):
                yield None
        return complete

    def _with_attributes(self, tickets: Sequence[Candidate]) -> Steps[list[Candidate]]:
        """A ticket that was submitted before a rule was added may lack what the rule reads."""
        readable: list[Candidate] = []
        for chunk in chunks(tickets):
            readable += self.rules.named_rules.readable(chunk)
            if self.meter.spend(len(chunk)):
                yield None
        return readable
