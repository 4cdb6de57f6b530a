"""What makes one split of a group into teams allowed, and better than another."""

from collections.abc import Sequence

from matchmaker.matching.pool.intake import Entry
from matchmaker.matching.queue_rules import Limits, Rules
from matchmaker.rules.protocol import Clock, Lineup

Split = list[list[Entry]]
# Means are floats, and a gap that is exactly at the limit must pass.
TOLERANCE = 1e-6


def points(entry: Entry) -> int:
    members = entry.ticket.members
    return members[0].rating if len(members) == 1 else sum([member.rating for member in members])


def head_starts(rules: Rules, sizes: Sequence[int], group: Sequence[Entry]) -> list[float]:
    """The points to add to each team's total, so that level means are even odds."""
    players = [member for entry in group for member in entry.ticket.members]
    return [size * handicap for size, handicap in zip(sizes, rules.odds.handicaps(sizes, players))]


def sizes_allowed(rules: Rules, limits: Limits, sizes: Sequence[int], tickets: int) -> bool:
    """Whether teams of these sizes may play short-handed."""
    if any(size < fewest for size, fewest in zip(sizes, limits.min_sizes)):
        return False
    if len(sizes) == 1 or (tickets == 1 and limits.min_players == 1):
        return True
    if len(sizes) - sizes.count(0) < 2 and limits.min_players > 1:
        return False
    empty = [full - size for full, size in zip(rules.seats.sizes, sizes) if size or not rules.packs]
    return max(empty) - min(empty) <= limits.max_size_gap


def unevenness(rules: Rules, sizes: Sequence[int]) -> int:
    """Lower for the sizes that `fill` prefers."""
    if rules.packs:
        return -sum([size * size for size in sizes])
    return sum([(full - size) ** 2 for full, size in zip(rules.seats.sizes, sizes)])


def split_rank(rules: Rules, split: Split) -> tuple[int, float]:
    """Lower for the sizes that `fill` prefers, and then for more even odds."""
    teams = [[member.points for entry in team for member in entry.ticket.members] for team in split]
    sizes = list(map(len, teams))
    starts = head_starts(rules, sizes, [entry for team in split for entry in team])
    means = [(sum(team) + start) / len(team) for team, start in zip(teams, starts) if team]
    return unevenness(rules, sizes), max(means) - min(means)


def balanced(rules: Rules, limits: Limits, split: Split, bots: bool) -> bool:
    if not limits.limit_balance:
        return True
    lineup = Lineup([[entry.ticket for entry in team] for team in split], rules.seats.names)
    return not balance_excess(rules, limits, lineup, bots)


def balance_excess(rules: Rules, limits: Limits, lineup: Lineup, bots: bool) -> float:
    """Over the queue's own limits. Bots level their team, so only the other teams are held to them."""
    if not limits.limit_balance:
        return 0
    if bots:
        sizes = [sum([len(ticket.members) for ticket in team]) for team in lineup.teams]
        teams = [
            team if size == full else [] for team, size, full in zip(lineup.teams, sizes, rules.seats.sizes)
        ]
        lineup = Lineup(teams, lineup.names)
    if sum(map(bool, lineup.teams)) < 2:
        return 0
    return sum([rule.excess(lineup, Clock(limits.waited_ms, 0)) for rule in rules.balance_keys])
