"""The fairest way to divide a few tickets into teams, found exactly."""

import math
from collections.abc import Sequence
from itertools import combinations, islice
from operator import attrgetter

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.queue_rules import Limits
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.teams.levelling import level_teams
from matchmaker.matching.teams.splits import (
    TOLERANCE,
    Split,
    balanced,
    head_starts,
    points,
    sizes_allowed,
    unevenness,
)

# Only dozens of named teams have more states or sizes than this; they are levelled approximately.
_MAX_STATES = 2_000
_MAX_SPLIT_STEPS = 400_000
_by_size = attrgetter("kind.size")


def best_split(
    run: Pass, group: Sequence[Entry], lobby: Lobby, limits: Limits, bots: bool
) -> Steps[Split | None]:
    """Of the allowed splits, one with the sizes that `fill` prefers and then the most even odds."""
    rules = run.rules
    if len(rules.layout) == 1:
        return [list(group)]
    if not rules.named and len(group) == len(rules.layout) and lobby.players == rules.size:
        alone = [[entry] for entry in group]
        run.meter.steps += limits.limit_balance * len(group) ** 2 // 2
        return alone if balanced(rules, limits, alone, bots) else None
    if len(group) > EXACT_TICKETS:
        return (yield from level_teams(run, group, lobby, limits, bots))
    full = lobby.players == rules.size
    if full and len(rules.layout) == 2:
        split = _two_teams(run, group)
        if run.meter.spend(5 * len(group)):
            yield None
        if balanced(rules, limits, split, bots):
            return split
        # No other split can do better, if both limits follow the gap that this one has made smallest.
        sure = limits.max_imbalance == math.inf or not any(m.sigma for e in group for m in e.ticket.members)
        if sure and not rules.queue.advantage:
            return None
    search = _Search(run, group, limits, bots)
    shapes = [tuple(rules.seats.sizes)] if full else (yield from search.shapes())
    best_shape = math.inf
    for shape in shapes:
        if search.best is not None and unevenness(rules, shape) > best_shape:
            break
        best_shape = unevenness(rules, shape)
        yield from search.fill(shape)
        if run.meter.steps > search.stop:
            search.cut_short = True
            break
    if search.best is None and search.cut_short:
        return (yield from level_teams(run, group, lobby, limits, bots))
    return search.best


def _two_teams(run: Pass, group: Sequence[Entry]) -> Split:
    seats = run.rules.seats
    if len(group) == seats.total and not seats.named and not seats.has_roles:
        return _halve_solos(group)
    # Each way to pick the first team is one integer: its room, the other's room, its tickets, its points.
    guards, other_guards = seats.guards
    other_at = guards.bit_length()
    picks_at = other_at + other_guards.bit_length()
    points_at = picks_at + len(group)
    ways = [seats.rooms[0] + (seats.rooms[1] - sum([entry.kind.loads[1] for entry in group]) << other_at)]
    total = 0
    # Large parties first, since they rule out most.
    group = sorted(group, key=_by_size, reverse=True)
    for number, entry in enumerate(group):
        (load, other_load), own = entry.kind.loads, points(entry)
        total += own
        if load:
            move = (own << points_at) + (1 << picks_at + number) + (other_load << other_at) - load
            moved = [after for way in ways if (after := way + move) & guards == guards]
            ways = ways + moved if other_load and (number or seats.named) else moved
    fair, everyone, fits = total * seats.sizes[0], seats.total, other_guards << other_at
    if run.rules.queue.advantage:
        first, second = head_starts(run.rules, seats.sizes, group)
        fair += round(second * seats.sizes[0] - first * seats.sizes[1])
    best, least = 0, math.inf
    for way in ways:
        if way & fits == fits and (gap := abs((way >> points_at) * everyone - fair)) < least:
            best, least = way, gap
    split: Split = [[], []]
    for number, entry in enumerate(group, picks_at):
        split[~best >> number & 1].append(entry)
    return split


def _halve_solos(group: Sequence[Entry]) -> Split:
    # If the group is in order of rating, this starts at a snake draft, near which a level split usually lies.
    rest = [*group[3::4], *group[4::4], *group[1::4], *group[2::4]]
    ratings = [entry.ticket.members[0].rating for entry in rest]
    mates = len(group) // 2 - 1
    twice_wanted = sum(ratings) - group[0].ticket.members[0].rating
    # A better total lies between the best so far and the one that is as far off on the other side.
    best, low, high = 0, -math.inf, math.inf
    for number, total in enumerate(map(sum, combinations(ratings, mates))):
        if low < total < high:
            best, mirrored = number, twice_wanted - total
            low, high = (total, mirrored) if total < mirrored else (mirrored, total)
            if high - low < 2:
                break
    team = next(islice(combinations(rest, mates), best, None))
    return [[group[0], *team], [entry for entry in rest if entry not in team]]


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
        advantage = run.rules.queue.advantage
        traits = [
            (
                size,
                room,
                limits.min_sizes[team],
                advantage.get(self.seats.names[team], 0),
                *[entry.kind.loads[team] for entry in group],
            )
            for team, (size, room) in enumerate(zip(self.seats.sizes, self.seats.rooms))
        ]
        self.alike = [traits.index(own) for own in traits]
        self.best: Split | None = None
        self.gap = math.inf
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
                if self.run.meter.spend(len(teams) * (1 + len(set(self.alike)))):
                    yield None
                if self.run.meter.steps > self.stop:
                    self.cut_short = True
                    return []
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
        rooms, free = list(self.seats.rooms), list(shape)
        sums = [0.0] * len(shape) if self.bots else head_starts(self.run.rules, shape, self.group)
        # `max_team_gap` is about the bare means, which head starts can move this far.
        slack = max([sums[team] / shape[team] for team in teams])
        widest = math.inf if self.bots else self.limits.max_team_gap + slack + 2 * TOLERANCE
        split: Split = [[] for _ in shape]
        mean = (sum(self.points) + sum(sums)) / sum(shape)
        # Teams of one size cannot be level if the points do not divide among them.
        uneven = len({shape[team] for team in teams}) == 1 and sum(self.points) % len(teams)
        least = 1 / shape[teams[0]] if uneven and not slack else 0

        def place(number: int) -> Steps[None]:
            if meter.spend(2 + len(teams)):
                yield None
            if meter.steps > self.stop:
                self.cut_short = True
                return
            # The gap that is left even if each team gets the most suitable of the remaining ratings.
            low, high = self.ranges[number]
            top = max(mean, *[(sums[t] + free[t] * low) / shape[t] for t in teams])
            gap = max(top - min(mean, *[(sums[t] + free[t] * high) / shape[t] for t in teams]), least)
            if gap >= min(self.gap, widest) - TOLERANCE:
                return
            if number == len(self.group):
                meter.steps += 10 * len(teams)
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
