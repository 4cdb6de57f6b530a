"""A pool's tickets by number, and the sets of them that searches ask for.

Tickets are only ever added. One that leaves is struck from `waiting`, and keeps its number until the pool
builds a new index.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, Protocol, TypeVar

from matchmaker.matching.meter import Meter
from matchmaker.matching.pool.bitsets import Cache, Flags, Holders, Tally, bitset
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.pool.ranking import Key, Ranking
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.seats import Kind
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Rule

_HASHABLE = frozenset({str, int, float})
# Among more tickets than this, a rule is asked about only one of those that it sees as alike.
_WORTH_GROUPING = 32


class Column(Protocol):
    """Something that is known of every ticket."""

    def extend(self, facts: Any, /) -> None: ...


C = TypeVar("C", bound=Column)
T = TypeVar("T")


class Index:
    def __init__(self, rules: Rules, meter: Meter) -> None:
        self.rules, self.meter = rules, meter
        self.now_ms = 0
        self.entries: list[Entry] = []
        self.tickets: list[Candidate] = []
        self.ratings: list[float] = []
        self.sizes: list[int] = []
        self.everyone = 0
        # The tickets that have not left, and are in no match.
        self.waiting = 0
        self.has_casts = False
        # Whether any match would be as good with two of its teams exchanged.
        self.teams_alike = rules.teams_alike
        self.by_rating = Ranking()
        self.rated_from, self.rated_up_to = self.by_rating.at_least, self.by_rating.at_most
        self.players = Tally()
        # By (team, room, free seats), the tickets that can sit there.
        self.fitting: Cache[tuple[int, int, int]] = Cache(self._fitting)
        self._kinds: Holders[Kind] = Holders()
        self._fitting_kinds: dict[tuple[int, int, int], list[Kind]] = {}
        # What a search has worked out, and keeps for as long as the tickets keep their numbers.
        self.memo: dict[Hashable, Any] = {}
        self._columns: dict[Hashable, tuple[Any, Callable[[int], Any]]] = {}

    def extend(self, entries: Sequence[Entry]) -> None:
        start, kinds = len(self.entries), len(self._kinds.numbers)
        for number, entry in enumerate(entries, start):
            entry.number = number
        self.entries += entries
        self.tickets += [entry.ticket for entry in entries]
        self.ratings += [entry.ticket.rating for entry in entries]
        self.sizes += [entry.kind.size for entry in entries]
        self.waiting |= (1 << len(entries)) - 1 << start
        self.everyone = (1 << len(self.entries)) - 1
        self.has_casts = self.has_casts or any(map(attrgetter("casts"), entries))
        self.by_rating.extend(list(map(rating_order(self.rules), entries)))
        self.players.extend(self.sizes[start:])
        self._kinds.extend([entry.kind for entry in entries])
        self.fitting.clear()
        if len(self._kinds.numbers) > kinds:
            self._fitting_kinds.clear()
            self.teams_alike &= all(len(set(kind.loads)) == 1 for kind in self._kinds.numbers)
        for column, read in self._columns.values():
            column.extend(read(start))
        self.meter.steps += len(entries) * (2 + len(self._columns))

    def column(self, key: Hashable, make: Callable[[], C], read: Callable[[int], Any]) -> C:
        """Made when first asked for, and then kept up. `read` gives the tickets' facts from a number on."""
        if key not in self._columns:
            column = make()
            column.extend(read(0))
            self._columns[key] = column, read
            self.meter.steps += len(self.entries)
        found: C = self._columns[key][0]
        return found

    def facts(self, rule: Rule, read: Callable[[Candidate], T], start: int) -> list[T]:
        """What `read` says of each ticket from a number on."""
        tickets = self.tickets[start:]
        if len(tickets) <= _WORTH_GROUPING or not rule.attributes_only or not rule.reads():
            return list(map(read, tickets))
        columns = [_values(tickets, attribute) for attribute in rule.reads()]
        keys = columns[0] if len(columns) == 1 else list(zip(*columns))
        known = {key: read(ticket) for key, ticket in dict(zip(keys, tickets)).items()}
        return list(map(known.__getitem__, keys))

    def flags(self, key: Hashable, test: Callable[[Candidate], bool]) -> Flags:
        return self.column(key, Flags, lambda start: list(map(test, self.tickets[start:])))

    def allowing_bots(self) -> int:
        return self.flags("bots", lambda ticket: ticket.allow_bots).bits

    @cached_property
    def by_age(self) -> Ranking:
        return self.column("age", Ranking, lambda start: [entry.age for entry in self.entries[start:]])

    def waited(self, least_ms: int) -> int:
        """The tickets that have waited at least so long."""
        return self.by_age.at_most[self.now_ms - least_ms] if least_ms else self.everyone

    def wait_of(self, number: int) -> int:
        return max(self.now_ms - self.tickets[number].created_ms, 0)

    @cached_property
    def role_supply(self) -> list[tuple[int, Tally]]:
        """For each role of each distinct team: its seats in a full match, and who could take one."""
        seats = self.rules.seats

        def able(role: int) -> Tally:
            return self.column(
                ("able", role), Tally, lambda start: [e.kind.able[role] for e in self.entries[start:]]
            )

        constrained = seats.has_roles or seats.named
        return [(demand, able(role)) for role, demand in enumerate(seats.demand) if constrained]

    def could_seat(self, tickets: int, matches: int = 1) -> int:
        """So many new matches cannot seat more of these tickets' players than this."""
        by_role = [min(seats * matches, able.total(tickets)) for seats, able in self.role_supply]
        players = self.players.total(tickets)
        return min(players, sum(by_role)) if by_role else players

    def scarcest(self, candidates: int, certain: int, most: int) -> int:
        """Those who could play the role that a full match with the `certain` tickets is shortest of.

        The match must take one of them. There are none if every role has more than `most` to choose from.
        """
        holders = 0
        for seats, able in self.role_supply:
            own = candidates & able.more_than(0)
            if own.bit_count() <= most and able.total(certain) < seats:
                holders, most = own, own.bit_count() - 1
        return holders

    def holding_players(self, player_ids: frozenset[str]) -> int:
        tickets, holders = 0, self.column("players", _ByPlayer, lambda start: self.entries[start:])
        for player_id in player_ids:
            tickets |= bitset(holders.get(player_id, ()))
        return tickets

    def solos_between(self, attribute: str, low: float, high: float) -> int:
        def read(start: int) -> list[Key]:
            return [
                (ticket.members[0][attribute] if len(ticket.members) == 1 else math.inf, number)
                for number, ticket in enumerate(self.tickets[start:], start)
            ]

        ranking = self.column(("ranking", attribute), Ranking, read)
        return ranking.at_least[low] & ranking.at_most[high]

    def kinds_among(self, tickets: int) -> list[tuple[Kind, int]]:
        return [(kind, some) for kind in self._kinds.numbers if (some := tickets & self._kinds[kind])]

    def same_kind(self, number: int) -> int:
        return self._kinds[self.entries[number].kind]

    def same_attributes(self, number: int) -> int:
        same = self.everyone
        for attribute in self.rules.named_rules.reads:
            same &= self._by_value(attribute)[_values([self.tickets[number]], attribute)[0]]
        return same

    def twins(self, number: int) -> int:
        """The tickets that neither the seats nor any rule's index can tell from this one."""
        same = self.same_kind(number)
        for column, _ in self._columns.values():
            if alike := getattr(column, "alike", None):
                same &= alike(number)
        return same

    def nearest(self, bits: int, rating: float) -> int:
        """Of these tickets, the one closest to a rating. Ties go by `tie_break`."""
        ratings, above = self.ratings, bits & self.rated_from[rating]
        if not above:
            return self.by_rating.highest(bits)
        up = self.by_rating.lowest(above)
        if above == bits or ratings[up] == rating:
            return up
        down = self.by_rating.highest(bits ^ above)
        if (lead := (ratings[up] - rating) - (rating - ratings[down])) > 0:
            return down
        lower_wins = self.rules.queue.tie_break == "lowest_rating"
        return down if lead == 0 and (lower_wins or self.tickets[down].seq < self.tickets[up].seq) else up

    def take(self, numbers: Sequence[int]) -> None:
        """Out of `waiting`, with the other casts of their tickets."""
        numbers = self._with_casts(numbers)
        self.waiting &= ~bitset(numbers)
        for number in numbers:
            self.entries[number].gone = True

    def put_back(self, numbers: Sequence[int]) -> None:
        numbers = self._with_casts(numbers)
        self.waiting |= bitset(numbers)
        for number in numbers:
            self.entries[number].gone = False

    def _with_casts(self, numbers: Sequence[int]) -> Sequence[int]:
        if not self.has_casts:
            return numbers
        return [cast.number for n in numbers for cast in self.entries[n].casts or [self.entries[n]]]

    def _by_value(self, attribute: str) -> Holders[Hashable]:
        return self.column(("values", attribute), Holders, lambda n: _values(self.tickets[n:], attribute))

    def _fitting(self, place: tuple[int, int, int]) -> int:
        if place not in self._fitting_kinds:
            team, room, free = place
            fits = self.rules.seats.fits
            kinds = [kind for kind in self._kinds.numbers if kind.size <= free and fits(kind, team, room)]
            self._fitting_kinds[place] = kinds
        tickets = 0
        for kind in self._fitting_kinds[place]:
            tickets |= self._kinds[kind]
        return tickets


class _ByPlayer(dict[str, list[int]]):
    def extend(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            for member in entry.ticket.members:
                self.setdefault(member.id, []).append(entry.number)


def rating_order(rules: Rules) -> Callable[[Entry], Key]:
    """Among tickets of one rating, the one with the better claim comes first."""
    if rules.by_closeness:
        return attrgetter("ticket.rating", "ticket.seq")
    return attrgetter("ticket.rating", "ticket.created_ms", "ticket.seq")


def _values(tickets: Sequence[Candidate], attribute: str) -> list[Hashable]:
    """For each ticket, a key that is equal where their players' values are."""
    return [
        value
        if len(members := ticket.members) == 1 and type(value := members[0][attribute]) in _HASHABLE
        else (repr([member[attribute] for member in members]),)
        for ticket in tickets
    ]
