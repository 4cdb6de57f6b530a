"""The fairest way to divide a few tickets into teams, found exactly."""

import math
from collections.abc import Sequence
from itertools import combinations, islice

from matchmaker.matching.fairness import TOLERANCE, Split, balanced, points, sizes_allowed, unevenness
from matchmaker.matching.levelling import level_teams
from matchmaker.matching.lobby import Lobby
from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool import Entry, Pass
from matchmaker.matching.rules import Limits

# Only dozens of named teams have more states or sizes than this; they are levelled approximately.
_MAX_STATES = 2_000
_MAX_SPLIT_STEPS = 400_000


def best_split(
    run: Pass, group: Sequence[Entry], lobby: Lobby, limits: Limits, bots: bool
) -> Steps[Split | None]:
    """Of the allowed splits, one with the sizes that `fill` prefers and then the smallest gap in means."""
    rules = run.rules
    if len(rules.layout) == 1:
        return [list(group)]
    if len(group) > EXACT_TICKETS:
        return (yield from level_teams(run, group, lobby, limits, bots))
    full = lobby.players == rules.size
    if full and len(rules.layout) == 2:
        split = _two_teams(run, group)
        if run.meter.spend(5 * len(group)):
            yield None
        if balanced(rules, limits, split, bots):
            return split
        # Elo's odds follow the gap, so no other split can do better.
        if group[0].ticket.members[0].mu is None or limits.max_imbalance == math.inf:
            return None
    search = _Search(run, group, limits, bots)
    shapes = [tuple(rules.seats.sizes)] if full else (yield from search.shapes())
    best_shape = math.inf
    for shape in shapes:
        if search.best is not None and unevenness(rules, shape) > best_shape:
            break
        best_shape = unevenness(rules, shape)
        yield from search.fill(shape)
    if search.best is None and search.cut_short:
        return (yield from level_teams(run, group, lobby, limits, bots))
    return search.best


def _two_teams(run: Pass, group: Sequence[Entry]) -> Split:
    seats = run.rules.seats
    if len(group) == seats.total and not seats.named and not seats.has_roles:
        return _halve_solos(group)
    (guards, other_guards), (room, other_room) = seats.guards, seats.rooms
    # Each way to seat the tickets so far: both rooms, the first team's points, and its tickets as bits.
    ways = [(room, other_room, 0, 0)]
    total = 0
    for number, entry in enumerate(group):
        (load, other_load), own, bit = entry.kind.loads, points(entry), 1 << number
        total += own
        first = [
            (a - load, b, sum_ + own, bits | bit)
            for a, b, sum_, bits in ways
            if load and (a - load) & guards == guards
        ]
        if other_load and (number or seats.named):
            first += [
                (a, b - other_load, sum_, bits)
                for a, b, sum_, bits in ways
                if (b - other_load) & other_guards == other_guards
            ]
        ways = first
    fair, everyone = total * seats.sizes[0], seats.total
    chosen = min([(abs(sum_ * everyone - fair), bits) for _, _, sum_, bits in ways])[1]
    split: Split = [[], []]
    for number, entry in enumerate(group):
        split[~chosen >> number & 1].append(entry)
    return split


def _halve_solos(group: Sequence[Entry]) -> Split:
    first, *rest = group
    ratings = [entry.ticket.members[0].rating for entry in rest]
    mates = len(group) // 2 - 1
    wanted = (sum(ratings) - first.ticket.members[0].rating) / 2
    sums = list(map(sum, combinations(ratings, mates)))
    best = math.floor(wanted)
    if best not in sums:
        best = min(set(sums), key=lambda total: (abs(total - wanted), total))
    team = next(islice(combinations(rest, mates), sums.index(best), None))
    return [[first, *team], [entry for entry in rest if entry not in team]]


class _Search:
    """Branch and bound over every split into teams of given sizes."""

    def __init__(self, run: Pass, group: Sequence[Entry], limits: Limits, bots: bool) -> None:
        self.run, self.limits, self.bots = run, limits, bots
        self.seats = run.rules.seats
        self.group = sorted(group, key=lambda entry: (-entry.kind.size, -points(entry)))
        self.points = [points(entry) for entry in self.group]
        means = [own / entry.kind.size for own, entry in zip(self.points, self.group)]
        self.ranges = [(min(means[n:], default=0), max(means[n:], default=0)) for n in range(len(means) + 1)]
        # Teams that none of these tickets can tell apart have the same number here.
        traits = [
            (size, room, *[entry.kind.loads[team] for entry in group])
            for team, (size, room) in enumerate(zip(self.seats.sizes, self.seats.rooms))
        ]
        self.alike = [traits.index(own) for own in traits]
        self.best: Split | None = None
        self.gap = math.inf if bots else limits.max_team_gap + 2 * TOLERANCE
        self.stop = run.meter.steps + _MAX_SPLIT_STEPS
        self.cut_short = False

    def shapes(self) -> Steps[list[tuple[int, ...]]]:
        """The allowed team sizes that these parties add up to, the preferred first."""
        rules, teams = self.run.rules, range(len(self.alike))
        shapes = {(0,) * len(teams)}
        for entry in self.group:
            grown = set()
            for shape in shapes:
                # Growing the first of teams that are alike and of one size keeps each shape in one form.
                for team in {(self.alike[t], shape[t]): t for t in reversed(teams)}.values():
                    size = shape[team] + entry.kind.size
                    if entry.kind.loads[team] and size <= self.seats.sizes[team]:
                        grown.add(self._in_order((*shape[:team], size, *shape[team + 1 :])))
                if self.run.meter.spend(3 * len(teams)):
                    yield None
            self.cut_short |= len(grown) > _MAX_STATES
            shapes = set(islice(grown, _MAX_STATES))
        allowed = [s for s in shapes if self.bots or sizes_allowed(rules, self.limits, s, len(self.group))]
        return sorted(allowed, key=lambda shape: (unevenness(rules, shape), [-size for size in shape]))

    def _in_order(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        if not self.seats.named:
            return tuple(sorted(shape, reverse=True))
        sizes: dict[int, list[int]] = {}
        for size, alike in sorted(zip(shape, self.alike)):
            sizes.setdefault(alike, []).append(size)
        return tuple([sizes[alike].pop() for alike in self.alike])

    def fill(self, shape: tuple[int, ...]) -> Steps[None]:
        meter, guards = self.run.meter, self.seats.guards
        teams = [team for team, size in enumerate(shape) if size]
        rooms, free, sums = list(self.seats.rooms), list(shape), [0] * len(shape)
        split: Split = [[] for _ in shape]

        def place(number: int) -> Steps[None]:
            if meter.spend(2 + len(teams)):
                yield None
            if meter.steps > self.stop:
                self.cut_short = True
                return
            # The gap that is left even if each team gets the most suitable of the remaining ratings.
            low, high = self.ranges[number]
            gap = max([(sums[t] + free[t] * low) / shape[t] for t in teams])
            gap = max(gap - min([(sums[t] + free[t] * high) / shape[t] for t in teams]), 0)
            if gap >= self.gap - TOLERANCE:
                return
            if number == len(self.group):
                meter.spend(10 * len(teams))
                if balanced(self.run.rules, self.limits, split, self.bots):
                    self.best, self.gap = [list(team) for team in split], gap
                return
            entry, own = self.group[number], self.points[number]
            choices = {t if split[t] else (self.alike[t], shape[t]): t for t in reversed(teams)}
            for team in sorted(choices.values(), key=lambda t: (sums[t] + free[t] * low) / shape[t]):
                load, size = entry.kind.loads[team], entry.kind.size
                if load and size <= free[team] and (rooms[team] - load) & guards[team] == guards[team]:
                    rooms[team], free[team], sums[team] = (
                        rooms[team] - load,
                        free[team] - size,
                        sums[team] + own,
                    )
                    split[team].append(entry)
                    yield from place(number + 1)
                    split[team].pop()
                    rooms[team], free[team], sums[team] = (
                        rooms[team] + load,
                        free[team] + size,
                        sums[team] - own,
                    )

        yield from place(0)
