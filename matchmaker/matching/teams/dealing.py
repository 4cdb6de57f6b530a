"""Where the swaps start: tickets dealt out to the teams, and then traded until the teams are level."""

from bisect import bisect_left
from collections.abc import Sequence

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.teams.splitter import TOLERANCE, Seating, Splitter

# Trades go to this many teams at the other end of the table, and to this many tickets around the ideal one.
_PARTNER_TEAMS = 4
_PARTNER_TICKETS = 4


def dealt(splitter: Splitter, seating: Seating) -> Steps[list[Seating]]:
    """Teams with even odds; and if handicaps make that another thing, teams with level means."""
    rules, table = splitter.rules, _Deal(splitter)
    if not (yield from table.deal(splitter.group)):
        table = _Deal(splitter)
        table.copy(seating)
    if not rules.packs:
        yield from table.even_out()
    elif not splitter.bots and splitter.limits.min_players > 1:
        table.find_an_opponent()
    starts = [size * handicap for size, handicap in zip(table.sizes, splitter.costs(table.sizes).handicaps)]
    seatings = []
    for sign in (1, -1) if any(starts) else (1,):
        table.sums = [total + sign * start for total, start in zip(table.sums, starts)]
        for _ in splitter.group:
            if not (yield from table.trade()):
                break
        seatings.append([list(team) for team in table.split])
    return seatings


class _Deal:
    def __init__(self, splitter: Splitter) -> None:
        self.meter, self.seats = splitter.meter, splitter.rules.seats
        self.packs = splitter.rules.packs and not splitter.full
        self.teams = range(len(self.seats.sizes))
        self.points = {entry: entry.ticket.points for entry in splitter.group}
        self.split: Seating = [[] for _ in self.teams]
        self.rooms = list(self.seats.rooms)
        self.sizes = [0] * len(self.teams)
        self.sums = [0.0] * len(self.teams)

    def deal(self, group: Sequence[Entry]) -> Steps[bool]:
        """Largest party first, each to the emptiest and weakest team that has room, or to the fullest."""
        full, sizes, sums = self.seats.sizes, self.sizes, self.sums
        sign = -1 if self.packs else 1
        for entry in sorted(group, key=lambda entry: (entry.kind.order, -self.points[entry])):
            if self.meter.spend(2 + len(full) // 4):
                yield None
            for _, _, team in sorted([(sign * (sizes[t] - full[t]), sums[t], t) for t in self.teams]):
                if self._fits(entry, team):
                    self._put(entry, team)
                    break
            else:
                return False
        return True

    def copy(self, seating: Seating) -> None:
        for team, entries in enumerate(seating):
            for entry in entries:
                self._put(entry, team)

    def find_an_opponent(self) -> None:
        """If everyone was packed into one team, move its smallest party out."""
        used = [team for team in self.teams if self.sizes[team]]
        if len(used) == 1 and len(self.split[used[0]]) > 1:
            for entry in sorted(self.split[used[0]], key=lambda entry: entry.kind.size):
                for team in self.teams:
                    if team != used[0] and self._fits(entry, team):
                        self._take(entry, used[0])
                        self._put(entry, team)
                        return

    def even_out(self) -> Steps[None]:
        """Move tickets, or trade them for smaller ones, while that brings team sizes closer."""
        while True:
            empty = [full - size for full, size in zip(self.seats.sizes, self.sizes)]
            emptiest = empty.index(max(empty))
            if self.meter.spend(len(self.points)):
                yield None
            if not any(self._shift(t, emptiest, empty[emptiest] - empty[t]) for t in self.teams):
                return

    def _shift(self, giver: int, taker: int, lead: int) -> bool:
        if lead < 2:
            return False
        returns = {entry.kind: entry for entry in self.split[taker]}.values()
        for entry in {entry.kind: entry for entry in self.split[giver]}.values():
            if entry.kind.size < lead and self._fits(entry, taker):
                self._take(entry, giver)
                self._put(entry, taker)
                return True
            for back in returns:
                if 0 < entry.kind.size - back.kind.size < lead and self._can_swap(entry, giver, back, taker):
                    self._swap(entry, giver, back, taker)
                    return True
        return False

    def trade(self) -> Steps[bool]:
        """Swap two tickets of one size to pull in the strongest or the weakest team. False if none does."""
        order = sorted([t for t in self.teams if self.sizes[t]], key=lambda t: self.sums[t] / self.sizes[t])
        pairs = [(order[-1], weak) for weak in order[:-1][:_PARTNER_TEAMS]]
        pairs += [(strong, order[0]) for strong in order[-2:0:-1][:_PARTNER_TEAMS]]
        for strong, weak in pairs:
            if self.meter.spend(len(order) // 4 + 4 * (self.sizes[strong] + self.sizes[weak])):
                yield None
            if self._trade_between(strong, weak):
                return True
        return False

    def _trade_between(self, strong: int, weak: int) -> bool:
        gap = self.sums[strong] / self.sizes[strong] - self.sums[weak] / self.sizes[weak]
        # Moving this many points across would level the two.
        ideal = gap / (1 / self.sizes[strong] + 1 / self.sizes[weak])
        offers = sorted(self.split[weak], key=self._worth)
        worths = [self._worth(entry) for entry in offers]
        best, miss = None, ideal - TOLERANCE
        for entry in self.split[strong]:
            wanted = self.points[entry] - ideal
            middle = bisect_left(worths, (entry.kind.size, wanted))
            for back in offers[max(middle - _PARTNER_TICKETS, 0) : middle + _PARTNER_TICKETS]:
                off = abs(self.points[back] - wanted)
                if (
                    off < miss
                    and back.kind.size == entry.kind.size
                    and self._can_swap(entry, strong, back, weak)
                ):
                    best, miss = (entry, strong, back, weak), off
        if best:
            self._swap(*best)
        return best is not None

    def _worth(self, entry: Entry) -> tuple[int, float]:
        return entry.kind.size, self.points[entry]

    def _fits(self, entry: Entry, team: int, freed: int = 0) -> bool:
        return self.seats.fits(entry.kind, team, self.rooms[team] + freed)

    def _can_swap(self, a: Entry, team_a: int, b: Entry, team_b: int) -> bool:
        return self._fits(a, team_b, b.kind.loads[team_b]) and self._fits(b, team_a, a.kind.loads[team_a])

    def _swap(self, a: Entry, team_a: int, b: Entry, team_b: int) -> None:
        self._take(a, team_a)
        self._take(b, team_b)
        self._put(a, team_b)
        self._put(b, team_a)

    def _put(self, entry: Entry, team: int) -> None:
        self.split[team].append(entry)
        self._count(entry, team, 1)

    def _take(self, entry: Entry, team: int) -> None:
        self.split[team].remove(entry)
        self._count(entry, team, -1)

    def _count(self, entry: Entry, team: int, sign: int) -> None:
        self.rooms[team] -= sign * entry.kind.loads[team]
        self.sizes[team] += sign * entry.kind.size
        self.sums[team] += sign * self.points[entry]
