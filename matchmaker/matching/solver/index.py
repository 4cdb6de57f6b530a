"""The tickets of one pass, numbered in order of rating, and the sets of them that every search needs."""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from matchmaker.matching.pool.intake import Entry, Pass, by_rating, by_seq
from matchmaker.matching.solver.bitsets import Cache, Ranking, Tally, bitset, by_key, grouped, where
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Rule

T = TypeVar("T")
_HASHABLE = frozenset({str, int, float})


class Index:
    def __init__(self, run: Pass, entries: Sequence[Entry]) -> None:
        """`entries` are oldest first. Among tickets of one rating, the lower number has the better claim."""
        self.run = run
        self.entries = sorted(
            sorted(entries, key=by_seq) if run.rules.by_closeness else entries, key=by_rating
        )
        self.tickets = [entry.ticket for entry in self.entries]
        self.ratings: list[float] = [entry.rating for entry in self.entries]
        self.sizes = [entry.kind.size for entry in self.entries]
        self.everyone = (1 << len(entries)) - 1
        # The tickets that are in no match yet.
        self.waiting = self.everyone
        self.by_rating = Ranking(self.ratings)
        self.players = Tally(self.sizes)
        self._kinds = {kind: bitset(own) for kind, own in grouped([e.kind for e in self.entries]).items()}
        # By (team, room, free seats), the tickets that can sit there.
        self.fitting = Cache(self._fitting, len(entries))
        self.rated_from = Cache(self.by_rating.at_least, len(entries))
        self.rated_up_to = Cache(self.by_rating.at_most, len(entries))
        # Whatever else is worked out once for these tickets, such as the rules' filters.
        self.memo: dict[Hashable, Any] = {}

    @cached_property
    def waits(self) -> list[int]:
        return [max(self.run.now_ms - ticket.created_ms, 0) for ticket in self.tickets]

    @cached_property
    def by_age(self) -> Ranking:
        return Ranking([entry.age for entry in self.entries])

    @cached_property
    def _solo_attributes(self) -> list[Mapping[str, Any] | None]:
        return [t.members[0].attributes if size == 1 else None for t, size in zip(self.tickets, self.sizes)]

    @cached_property
    def by_wait(self) -> Ranking:
        return Ranking(self.waits)

    @cached_property
    def role_supply(self) -> list[tuple[int, Tally]]:
        """For each role of each distinct team: its seats in a full match, and who could take one."""
        seats = self.run.rules.seats
        if not (seats.has_roles or seats.named):
            return []
        able = {kind: seats.able(kind) for kind in self._kinds}
        return [
            (demand, Tally([able[entry.kind][column] for entry in self.entries]))
            for column, demand in enumerate(seats.demand)
        ]

    def once(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self.memo:
            self.memo[key] = build()
            self.run.meter.steps += len(self.entries) // 4
        found: T = self.memo[key]
        return found

    def facts(self, rule: Rule, read: Callable[[Candidate], T]) -> list[T]:
        """What `read` says of each ticket. Of those that the rule sees as alike, one is asked."""
        if not rule.attributes_only or not rule.reads():
            return list(map(read, self.tickets))
        columns = [self.values_of(attribute) for attribute in rule.reads()]
        keys = columns[0] if len(columns) == 1 else list(zip(*columns))
        known = {key: read(ticket) for key, ticket in dict(zip(keys, self.tickets)).items()}
        return list(map(known.__getitem__, keys))

    def values_of(self, attribute: str) -> list[Hashable]:
        return self.once(("values", attribute), lambda: _keys(self.tickets, self._solo_attributes, attribute))

    def solos_between(self, attribute: str, low: float, high: float) -> int:
        def rank() -> Ranking:
            return Ranking([math.inf if own is None else own[attribute] for own in self._solo_attributes])

        ranking = self.once(("ranking", attribute), rank)
        return ranking.at_least(low) & ranking.at_most(high)

    def same_kind(self, number: int) -> int:
        return self._kinds[self.entries[number].kind]

    def same_attributes(self, number: int) -> int:
        same = self.everyone
        for attribute in self.run.rules.named_rules.reads:
            same &= self.by_value(attribute)[self.values_of(attribute)[number]]
        return same

    def by_value(self, attribute: str) -> Cache[Hashable]:
        return self.once(("by value", attribute), lambda: by_key(self.values_of(attribute)))

    def allowing_bots(self) -> int:
        return self.once("bots", lambda: where(ticket.allow_bots for ticket in self.tickets))

    def nearest(self, bits: int, rating: float) -> int:
        """Of these tickets, the one closest to a rating. Ties go by `tie_break`."""
        ratings = self.ratings
        start = bisect_left(ratings, rating)
        above = bits >> start
        up = start + (above & -above).bit_length() - 1
        if above and ratings[up] == rating:
            return up
        down = (bits ^ above << start if above else bits).bit_length() - 1
        if down < 0:
            return up
        start = bisect_left(ratings, ratings[down])
        level = bits >> start
        down = start + (level & -level).bit_length() - 1
        if not above or (lead := (ratings[up] - rating) - (rating - ratings[down])) > 0:
            return down
        lower_wins = self.run.rules.queue.tie_break == "lowest_rating"
        return down if lead == 0 and (lower_wins or self.tickets[down].seq < self.tickets[up].seq) else up

    def take(self, numbers: Sequence[int]) -> None:
        self.waiting ^= bitset(numbers)
        for number in numbers:
            self.entries[number].gone = True

    def put_back(self, numbers: Sequence[int]) -> None:
        self.waiting |= bitset(numbers)
        for number in numbers:
            self.entries[number].gone = False

    def _fitting(self, place: tuple[int, int, int]) -> int:
        team, room, free = place
        guards = self.run.rules.seats.guards[team]
        return sum(
            bits
            for kind, bits in self._kinds.items()
            if kind.size <= free and kind.loads[team] and (room - kind.loads[team]) & guards == guards
        )


def _keys(
    tickets: Sequence[Candidate], solos: Sequence[Mapping[str, Any] | None], attribute: str
) -> list[Hashable]:
    """For each ticket, a key that is equal where their players' values are."""
    return [
        own[attribute]
        if own is not None and type(own[attribute]) in _HASHABLE
        else (repr([member[attribute] for member in ticket.members]),)
        for ticket, own in zip(tickets, solos)
    ]
