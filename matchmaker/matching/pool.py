"""The tickets of one pass, indexed so that a search looks only at those that could help it.

A *lane* is a region with a choice of `overlap` values: tickets that share a lane have what a match must have
in common. In a lane, each kind of ticket has a *shelf*, ordered by rating.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import product
from operator import attrgetter

from matchmaker.matching.common import reach
from matchmaker.matching.entries import Candidate
from matchmaker.matching.meter import Meter, Steps, chunks, sort_in_steps
from matchmaker.matching.rules import Rules
from matchmaker.matching.seats import Kind

# The region (None: any), then one value for each of the leading `overlap` attributes.
Lane = tuple[str | None, ...]
# Further `overlap` attributes are checked during the search instead.
_MAX_VALUE_CHOICES = 64
_SEQ_BITS = 64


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


class Shelf:
    __slots__ = ("at", "ratings")

    def __init__(self) -> None:
        # The oldest is last, where it is cheap to remove.
        self.at: dict[int, list[Entry]] = {}
        self.ratings: list[int] = []

    def upward(self, start: float, stop: float) -> Iterator[Entry]:
        """From `start` to `stop`, both included, and the oldest first of each rating."""
        ratings = self.ratings
        for index in range(bisect_left(ratings, start), bisect_right(ratings, stop)):
            yield from reversed(self.at[ratings[index]])

    def downward(self, start: float, stop: float) -> Iterator[Entry]:
        ratings = self.ratings
        for index in range(bisect_right(ratings, start) - 1, bisect_left(ratings, stop) - 1, -1):
            yield from reversed(self.at[ratings[index]])

    def trim(self, rating: int) -> None:
        """Drop the tickets that are gone from the old end. Readers skip any others."""
        entries = self.at.get(rating)
        while entries and entries[-1].gone:
            entries.pop()
        if entries is not None and not entries:
            del self.at[rating], self.ratings[bisect_left(self.ratings, rating)]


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

    def enter(self, candidates: Sequence[Candidate]) -> Steps[list[Entry]]:
        """The tickets that take part, oldest first."""
        rules, now_ms, meter = self.rules, self.now_ms, self.meter
        ordered = yield from sort_in_steps(candidates, lambda t: (t.created_ms << _SEQ_BITS) + t.seq)
        if self.laned:
            ordered = yield from self._choose_laned(ordered)
        steps_ms, has_roles, named, laned = rules.steps_ms, rules.seats.has_roles, rules.named, self.laned
        latest_ms = now_ms - rules.gather_ms if rules.gather_ms else math.inf
        max_rtts = [limits.max_rtt for limits in rules.levels]
        kinds: dict[object, Kind | None] = {}
        all_lanes: dict[object, tuple[Lane, ...]] = {}
        anywhere: tuple[Lane, ...] = ((None,),)
        entries: list[Entry] = []
        for ticket in ordered:
            if meter.spend(2):
                yield None
            if ticket.created_ms > latest_ms or ticket.not_before_ms > now_ms:
                continue
            members = ticket.members
            shape: object = tuple([member.roles for member in members]) if has_roles else len(members)
            quitter = ticket.penalty_until_ms > now_ms
            if quitter or named:
                shape = (quitter, shape, ticket.sides)
            kind = kinds.get(shape)
            if kind is None:
                kind = kinds[shape] = rules.seats.kind([m.roles for m in members], ticket.sides, quitter)
                if meter.spend(len(members) * len(rules.layout)):
                    yield None
                if kind is None:
                    continue
            level = bisect_right(steps_ms, now_ms - ticket.created_ms)
            regions = reach(ticket, max_rtts[level])
            lanes = anywhere
            if regions is not None or laned:
                places = (None,) if regions is None else tuple(regions)
                where = (places, ticket.overlap[:laned]) if laned else places
                if where not in all_lanes:
                    all_lanes[where] = tuple(dict.fromkeys(product(places, *ticket.overlap[:laned])))
                    if meter.spend(len(all_lanes[where])):
                        yield None
                lanes = all_lanes[where]
            entries.append(Entry(ticket, len(entries), level, kind, lanes))
        return entries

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


class Pool:
    def __init__(self) -> None:
        self.shelves: dict[Lane, dict[Kind, Shelf]] = {}
        # By `overlap` values, the lanes with a region, where a ticket that can play anywhere may go.
        self._regional: dict[Lane, list[Lane]] = {}

    def fill(self, entries: Sequence[Entry], fewest: int, meter: Meter) -> Steps[None]:
        """Index the entries, given oldest first, leaving out lanes that cannot gather `fewest` players."""
        members = yield from by_lane(entries, meter)
        for lane, own in members.items():
            if meter.spend(1):
                yield None
            if lane[0] is not None and len(own) < fewest:
                roaming = members.get((None, *lane[1:]), [])
                if sum([entry.kind.size for entry in own + roaming[:fewest]]) < fewest:
                    continue
            shelves: dict[Kind, Shelf] = {}
            for chunk in chunks(own[::-1]):
                for entry in chunk:
                    shelf = shelves.get(entry.kind) or shelves.setdefault(entry.kind, Shelf())
                    shelf.at.setdefault(entry.rating, []).append(entry)
                if meter.spend(len(chunk)):
                    yield None
            for shelf in shelves.values():
                shelf.ratings = yield from sort_in_steps(list(shelf.at), int)
            self.shelves[lane] = shelves
            if lane[0] is not None:
                self._regional.setdefault(lane[1:], []).append(lane)

    def lanes_for(self, entry: Entry) -> list[Lane]:
        lanes = [lane for lane in entry.lanes if lane in self.shelves]
        if self._regional and lanes and lanes[0][0] is None:
            return [each for lane in lanes for each in self._regional.get(lane[1:]) or [lane]]
        return lanes

    def shelves_in(self, lane: Lane) -> list[tuple[Kind, Shelf]]:
        """Those of the lane, and of the tickets that can play anywhere."""
        shelves = list(self.shelves.get(lane, {}).items())
        if lane[0] is not None:
            shelves += self.shelves.get((None, *lane[1:]), {}).items()
        return shelves

    def holds(self, entry: Entry) -> bool:
        return not self.shelves.keys().isdisjoint(entry.lanes)

    def remove(self, entry: Entry) -> None:
        entry.gone = True
        for lane in entry.lanes:
            if lane in self.shelves:
                self.shelves[lane][entry.kind].trim(entry.rating)


def index(run: Pass, entries: Sequence[Entry], fewest: int) -> Steps[Pool]:
    if run.rules.by_closeness:
        # Their ties go by arrival, which a ticket that kept its wait through a change has had twice.
        entries = yield from sort_in_steps(entries, by_seq)
    pool = Pool()
    yield from pool.fill(entries, fewest, run.meter)
    return pool


def waiting(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.gone]


def by_lane(entries: Sequence[Entry], meter: Meter) -> Steps[dict[Lane, list[Entry]]]:
    members: dict[Lane, list[Entry]] = {}
    for entry in entries:
        for lane in entry.lanes:
            members.setdefault(lane, []).append(entry)
        if meter.spend(len(entry.lanes)):
            yield None
    return members
