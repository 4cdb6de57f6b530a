"""The shortest run of tickets that fills a small match, found by keeping every possible seating at once.

A *seating* says how many seats of each role are taken on each team, and has one bit of an integer. Seating a
ticket shifts the bits of those seatings that have room for it. Where rules compare parties, a seating also
says how large each team's largest party is.
"""

import math
from collections.abc import Sequence
from functools import cached_property

from matchmaker.matching.pool.intake import Entry
from matchmaker.matching.teams.seats import Kind, Seats

# 5v5 with three roles has 256.
MAX_SEATINGS = 5_000
# The seatings with room for it, how far it shifts them, and the team.
_Move = tuple[int, int, int]


class Seatings:
    def __init__(self, seats: Seats, largest: Sequence[Sequence[int]] = ()) -> None:
        """`largest` lists the sizes that the teams' largest parties may have, if not all will do."""
        self._seats = seats
        self.count = math.prod(count + 1 for bench in seats.benches for count in bench.counts)
        self._all_seated = self.count - 1
        # By team, the shift that makes its largest party one larger.
        self._party_shifts: list[int] = []
        for size in seats.sizes if largest else ():
            self._party_shifts.append(self.count)
            self.count *= size
        self._largest = largest
        self._moves: dict[Kind, list[_Move]] = {}

    def fill(self, line: Sequence[Entry], stretch: range, width: float) -> tuple[list[Entry], list[int]]:
        """The stretch's first ticket and the earliest others within `width`, with their teams; or none."""
        first, known, full = line[stretch.start], self._moves, self._full
        low, high = first.rating - width, first.rating + width
        opening = [move for move in known.get(first.kind) or self._learn(first.kind) if move[0] & 1]
        reached = 0
        for _, shift, team in opening:
            if self._seats.named or not team:
                reached |= 1 << shift
        trail: list[tuple[Entry, int]] = []
        # Once a kind adds no seating, no later ticket of that kind can.
        spent: set[Kind] = set()
        for position in stretch[1:] if not reached & full else ():
            entry = line[position]
            if entry.gone or (kind := entry.kind) in spent:
                continue
            if not low <= entry.rating <= high:
                break
            before = reached
            for room, shift, _ in known.get(kind) or self._learn(kind):
                reached |= (before & room) << shift
            if reached == before:
                spent.add(kind)
                continue
            trail.append((entry, before))
            if reached & full:
                break
        if not reached & full:
            return [], []
        chosen, places, seating = [], [], (reached & full).bit_length() - 1
        for entry, before in reversed(trail):
            if not before >> seating & 1:
                for room, shift, team in known[entry.kind]:
                    if shift <= seating and (before & room) >> seating - shift & 1:
                        chosen.append(entry)
                        places.append(team)
                        seating -= shift
                        break
        chosen.append(first)
        places.append(next(team for _, shift, team in opening if shift == seating))
        return chosen[::-1], places[::-1]

    @cached_property
    def _full(self) -> int:
        """The seatings that are a match. Not worked out before it is needed, since `count` may be vast."""
        places = [
            sum([(n - 1) * shift for n, shift in zip(own, self._party_shifts)]) for own in self._largest
        ]
        return sum([1 << self._all_seated + place for place in places or [0]])

    @cached_property
    def _columns(self) -> list[list[tuple[int, int]]]:
        """By team and role: the shift that takes one seat, and the seatings that have one free."""
        teams: list[list[tuple[int, int]]] = []
        shift = 1
        for bench in self._seats.benches:
            teams.append([])
            for count in bench.counts:
                teams[-1].append((shift, self._below(count, shift, count + 1)))
                shift *= count + 1
        return teams

    def _below(self, limit: int, shift: int, values: int) -> int:
        """The seatings in which a count is below `limit`. It has so many `values`, and `shift` raises it."""
        repeat = ((1 << self.count) - 1) // ((1 << shift * values) - 1)
        return ((1 << shift * limit) - 1) * repeat

    def _party_moves(self, team: int, party: int) -> list[tuple[int, int]]:
        """The seatings in which such a party raises the team's largest by each amount, and the shift."""
        if not self._party_shifts:
            return [(-1, 0)]
        shift, size = self._party_shifts[team], self._seats.sizes[team]
        # `under[n]` has those whose largest party is n or less.
        under = [self._below(largest, shift, size) for largest in range(min(party, size))]
        raised = [(under[n] ^ under[n - 1], (party - n) * shift) for n in range(1, len(under))]
        return [(~under[-1], 0), *raised]

    def _learn(self, kind: Kind) -> list[_Move]:
        moves = self._moves[kind] = []
        for team, columns in enumerate(self._columns):
            rooms = {0: (1 << self.count) - 1} if kind.loads[team] else {}
            for mask in kind.masks[team]:
                rooms = {
                    shift + step: left
                    for shift, room in rooms.items()
                    for role, (step, free) in enumerate(columns)
                    if mask >> role & 1 and (left := room & free >> shift)
                }
            for where, raise_ in self._party_moves(team, kind.size):
                moves += [(room & where, shift + raise_, team) for shift, room in rooms.items()]
        return moves
