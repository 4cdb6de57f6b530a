"""The rules about a whole split: `max_size_gap`, `max_team_gap` and `max_imbalance`."""

import math
from collections.abc import Sequence

from matchmaker.matching.pool.intake import Entry
from matchmaker.matching.rules import Limits, Rules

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


def balanced(rules: Rules, limits: Limits, split: Split, bots: bool) -> bool:
    """A team with bots is levelled by them, so only the others are held to the limits."""
    if not limits.limit_balance:
        return True
    teams = [[member for entry in team for member in entry.ticket.members] for team in split]
    teams = [team if len(team) == full or not bots else [] for team, full in zip(teams, rules.seats.sizes)]
    means = [sum([member.rating for member in team]) / len(team) for team in teams if team]
    if len(means) < 2:
        return True
    if max(means) - min(means) > limits.max_team_gap + TOLERANCE:
        return False
    return limits.max_imbalance == math.inf or rules.odds.imbalance(teams) <= limits.max_imbalance
