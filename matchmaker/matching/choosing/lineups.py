"""Proposes who could play together, by a cost that their match cannot be under.

A *line* is the tickets that could meet in one region, in order of rating. A *stretch* of it is the tickets
from a lineup's lowest to its highest, which settles the spread. Nothing here judges: a proposal may break a
rule, and is no match until the search has passed it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from operator import mul
from typing import NamedTuple

from matchmaker.config.queues import MAX_ROLES, TeamConfig
from matchmaker.matching.choosing.cost import least_per_point
from matchmaker.matching.choosing.quotas import Quota
from matchmaker.matching.meter import EXACT_TICKETS
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.seats import Bench
from matchmaker.rules.candidates import Candidate

_STEPS_PER_LINEUP = 12
# Among more tickets than this, some split is nearly even.
_MOST_TICKETS_WEIGHED = 8
# A count for each role is packed into one integer, with this many bits for each.
_BITS = 24
# A role is scarce in a stretch unless this many more can play it than it has seats.
_AMPLE = 2
_MOST_KNOWN = 10_000


class Wishes(NamedTuple):
    """What a ticket takes of a match's room, and by role how many of it can play it, and want it most."""

    load: int
    able: int
    firsts: int


class Row(NamedTuple):
    """A ticket in a line."""

    points: float
    # What its players put up with, less their ping there, as its share of the whole match's mean.
    worth: float
    size: int
    wishes: Wishes
    entry: Entry


class Proposer:
    """For the full matches of one queue. It sees all of a match's seats as one team's."""

    def __init__(self, rules: Rules) -> None:
        layout, self._size, self._weights = rules.layout, rules.size, rules.weights
        seats: Counter[str] = Counter()
        # Without roles, named teams ration their seats as roles would.
        self._by_side = rules.named and not rules.seats.has_roles
        for team in layout:
            seats.update({team.name: team.size} if self._by_side else team.roles)
        if seats.total() != rules.size or len(seats) > MAX_ROLES:
            seats.clear()
        self._seats = list(seats.values())
        self._bench = Bench(
            TeamConfig.model_construct(name="", size=rules.size, roles=dict(seats)), rules.size
        )
        self._bits = {role: 1 << _BITS * number for number, role in enumerate(seats)}
        self.require(())
        self._teams, self._place = len(layout), rules.seats.place
        self._per_point = least_per_point(rules)
        self._two_alike = len(layout) == 2 < rules.size and not rules.named
        self._off_role: dict[int, float] = {}
        self._wishes: dict[object, Wishes] = {}

    def require(self, quotas: Sequence[Quota]) -> None:
        """From now on. Each is counted like a role, and leaves the rest of the seats to the others."""
        counts, first = [*self._seats, *[each.seats for each in quotas]], len(self._seats)
        bits = [1 << _BITS * number for number in range(len(counts))]
        self._ones, self._wanted = sum(bits), sum(map(mul, bits, counts))
        self._guards = self._ones << _BITS - 1
        shift = self._bench.guards.bit_length()
        self._quotas = [(each.able, bit, bit << shift) for each, bit in zip(quotas, bits[first:])]
        self._room_guards = self._bench.guards + (sum(bits[first:]) << shift + _BITS - 1)
        others = sum([(self._size - each.seats) * bit for each, bit in zip(quotas, bits[first:])])
        self._room = self._bench.room - self._bench.guards + self._room_guards + (others << shift)

    def with_quotas(self, wishes: Wishes, entry: Entry) -> Wishes:
        for tally, able_bit, load_bit in self._quotas:
            able = tally.total(1 << entry.number)
            load = wishes.load + (entry.kind.size - able) * load_bit
            wishes = Wishes(load, wishes.able + able * able_bit, wishes.firsts)
        return wishes

    def wishes(self, ticket: Candidate) -> Wishes:
        lists = tuple([ticket.sides if self._by_side else member.roles for member in ticket.seats])
        if lists not in self._wishes:
            if len(self._wishes) > _MOST_KNOWN:
                self._wishes, self._off_role = {}, {}
            bench, bits = self._bench, self._bits
            self._wishes[lists] = Wishes(
                bench.load(list(map(bench.mask, lists))),
                sum([bits.get(role, 0) for own in lists for role in set(own or bits)]),
                0 if self._by_side else sum([bits.get(own[0], 0) for own in lists if own]),
            )
        return self._wishes[lists]

    def stretches(self, line: Sequence[Row], spare: int) -> Iterator[tuple[float, int, int]]:
        """Where a lineup might be put up with: the most that it could have to spare, and the stretch's ends.

        Each holds up to `spare` tickets more than the fewest that could fill the seats.
        """
        size, per_point, guards, count = self._size, self._per_point, self._guards, len(line)
        points, worths, sizes, wishes, _ = zip(*line)
        players, worth = [0, *accumulate(sizes)], [0.0, *accumulate(worths)]
        able, lacking = [0, *accumulate([own.able for own in wishes])], guards - self._wanted
        each, end = [own / party for own, party in zip(worths, sizes)], 0
        for low in range(count):
            while (
                players[end + 1] - players[low] < size
                or (able[end + 1] - able[low] + lacking) & guards != guards
            ):
                if (end := end + 1) == count:
                    return
            if end - low < size + spare:
                highs: Iterable[int] = range(end, min(end + spare + 1, count))
            elif (able[end + 1] - able[low + 1] + lacking) & guards == guards:
                continue
            else:
                # It is this long for want of some role, so only those who can play that are worth ending on.
                fields = self._fields(able[end] - able[low] + lacking)
                highs = islice((at for at in range(end, count) if wishes[at].able & fields), spare)
            inside = each[low : end + 1]
            least, highest, top = min(inside), max(inside), end + 1
            for high in highs:
                for own in each[top : high + 1]:
                    least, highest = own if own < least else least, own if own > highest else highest
                top, dropped = high + 1, (players[high + 1] - players[low] - size) * least
                most = min(worth[top] - worth[low] - dropped, size * highest) - per_point * (
                    points[high] - points[low]
                )
                if most >= 0:
                    yield most, low, high

    def lineups(self, stretch: Sequence[Row], most: int) -> list[tuple[float, list[Row]]]:
        """Some that hold both ends of a stretch, each after the most that it could have to spare."""
        ends = [stretch[0], stretch[-1]][: len(stretch)]
        guards, off_role = self._room_guards, self._off_role_cost
        free = self._size - sum([row.size for row in ends])
        room = self._room - sum([row.wishes.load for row in ends])
        if free < 0 or room & guards != guards:
            return []
        able = sum([row.wishes.able for row in stretch]) + self._guards - self._wanted
        if able & self._guards != self._guards:
            return []
        inner = sorted(stretch[1:-1], key=lambda row: -row.worth / row.size)
        first = self._scarce(inner, able) if len(inner) > 2 * self._size else []
        each = [row.worth / row.size for row in inner]
        if first:
            early = {row.entry for row in first}
            inner = first + [row for row in inner if row.entry not in early]
            each = [each[0]] * len(first) + [row.worth / row.size for row in inner[len(first) :]]
        # No choice of players from a place on is worth more than this says of those who come next.
        best = [0.0, *accumulate([own for own, row in zip(each, inner) for _ in range(row.size)])]
        starts = [0, *accumulate([row.size for row in inner])]
        spare = sum([row.worth for row in ends]) - self._per_point * (ends[-1].points - ends[0].points)
        stack = [(0, free, room, sum([row.wishes.firsts for row in ends]), spare, ends)]
        found: list[tuple[float, list[Row]]] = []
        steps = _STEPS_PER_LINEUP * most + len(inner)
        while stack and steps and len(found) < most:
            at, free, room, firsts, spare, chosen = stack.pop()
            lost = off_role(firsts)
            while free and steps:
                steps, start = steps - 1, starts[at]
                if start + free > starts[-1] or spare + best[start + free] - best[start] < lost:
                    break
                row, at = inner[at], at + 1
                if row.size <= free and (room - row.wishes.load) & guards == guards:
                    if row.size > 1 and not self._parties_fit([*chosen, row]):
                        continue
                    stack.append((at, free, room, firsts, spare, chosen))
                    free, room, firsts = free - row.size, room - row.wishes.load, firsts + row.wishes.firsts
                    spare, chosen, lost = spare + row.worth, [*chosen, row], off_role(firsts)
            if not free and spare >= lost:
                found.append((spare - lost, chosen))
        return found

    def _scarce(self, rows: Sequence[Row], able: int) -> list[Row]:
        """Those who can play a role that a stretch only just fills. They are seated while there is room."""
        fields = self._fields(able - _AMPLE * self._ones)
        return [row for row in rows if row.wishes.able & fields]

    def _fields(self, counts: int) -> int:
        """A mask of the roles whose count has borrowed from its guard."""
        return ((~counts & self._guards) >> _BITS - 1) * ((1 << _BITS) - 1)

    def _parties_fit(self, rows: Sequence[Row]) -> bool:
        kinds = [row.entry.kind for row in rows if row.size > 1]
        return not self._teams < len(kinds) <= EXACT_TICKETS or self._place(kinds) is not None

    def unevenness(self, lineup: Sequence[Row]) -> float:
        """What its teams' odds and parties cost at least; `inf` if its parties fit no two teams."""
        if not self._two_alike or len(lineup) > _MOST_TICKETS_WEIGHED:
            return 0
        half, weights = self._size // 2, self._weights
        (first, own), *others = [(row.size, row.entry.ticket.points) for row in lineup]
        # The players, points and tickets of the first one's team.
        ways, total = [(first, own, 1)], own
        for size, points in others:
            ways += [(a + size, b + points, c + 1) for a, b, c in ways if a + size <= half]
            total += points
        odds, parties, count = weights.odds / half, weights.parties, len(lineup)
        costs = [abs(2 * b - total) * odds + abs(2 * c - count) * parties for a, b, c in ways if a == half]
        return min(costs, default=math.inf)

    def _off_role_cost(self, firsts: int) -> float:
        if (cost := self._off_role.get(firsts)) is None:
            wanting = [firsts >> _BITS * number & (1 << _BITS) - 1 for number in range(len(self._seats))]
            too_many = sum([max(want - seats, 0) for want, seats in zip(wanting, self._seats)])
            cost = self._off_role[firsts] = self._weights.roles * too_many
        return cost
