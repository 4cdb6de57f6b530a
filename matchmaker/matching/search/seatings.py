"""The shortest run of tickets that fills a small match, found by keeping every possible seating at once.

A *seating* says how many seats of each role are taken on each team, and has one bit of an integer. Seating a
ticket shifts the bits of those seatings that have room for it.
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
    def __init__(self, seats: Seats) -> None:
        self._seats = seats
        self.count = math.prod(count + 1 for bench in seats.benches for count in bench.counts)
        self._moves: dict[Kind, list[_Move]] = {}

    def fill(self, line: Sequence[Entry], stretch: range, width: float) -> tuple[list[Entry], list[int]]:
        """The stretch's first ticket and the earliest others within `width`, with their teams; or none."""
        first, known, full = line[stretch.start], self._moves, self.count - 1
        low, high = first.rating - width, first.rating + width
        opening = known.get(first.kind) or self._learn(first.kind)
        reached = 0
        for _, shift, team in opening:
            if self._seats.named or not team:
                reached |= 1 << shift
        trail: list[tuple[Entry, int]] = []
        # Once a kind adds no seating, no later ticket of that kind can.
        spent: set[Kind] = set()
        for position in stretch[1:] if not reached >> full else ():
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
            if reached >> full:
                break
        if not reached >> full:
            return [], []
        chosen, places, seating = [], [], full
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
    def _columns(self) -> list[list[tuple[int, int]]]:
        """By team and role: the shift that takes one seat, and the seatings that have one free."""
        teams: list[list[tuple[int, int]]] = []
        shift = 1
        for bench in self._seats.benches:
            teams.append([])
            for count in bench.counts:
                period = shift * (count + 1)
                repeat = ((1 << self.count) - 1) // ((1 << period) - 1)
                teams[-1].append((shift, ((1 << shift * count) - 1) * repeat))
                shift = period
        return teams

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
            moves += [(room, shift, team) for shift, room in rooms.items()]
        return moves
