"""What a search looks for, what it finds, and the checks that every search shares."""

import math
from dataclasses import dataclass, field

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.intake import Entry, Pass, by_rating, by_seq
from matchmaker.matching.queue_rules import Limits
from matchmaker.matching.search.lobby import Lobbies, Lobby
from matchmaker.matching.teams.balance import best_split
from matchmaker.matching.teams.levelling import level_teams
from matchmaker.matching.teams.seats import Kind
from matchmaker.matching.teams.splits import Split
from matchmaker.rules.applied import Waits
from matchmaker.rules.protocol import Lineup


@dataclass(slots=True)
class Goal:
    """A group of `fewest` to `most` players that holds `anchor`, and with it spans `low` to `high`."""

    anchor: Entry
    limits: Limits
    lobbies: Lobbies
    fewest: int
    most: int
    low: float
    high: float
    bots: bool = False
    backfill: bool = False
    # Groups that could not be divided into teams. Stretches of ratings overlap, so they come up again.
    indivisible: set[frozenset[Entry]] = field(default_factory=set)


@dataclass(slots=True)
class Group:
    entries: list[Entry]
    lobby: Lobby
    limits: Limits
    # The teams, if checking the group had to find them.
    split: Split | None = None
    # Set if it was held to named rules.
    waits: Waits | None = None

    def seniority(self) -> tuple[int, list[int]]:
        """Lower is better: fuller, then longer-waiting."""
        return -self.lobby.players, sorted([entry.age for entry in self.entries])

    def span(self) -> int:
        ratings = [entry.rating for entry in self.entries]
        return max(ratings) - min(ratings)

    def closeness(self, tie_break: str) -> tuple[int, int, int, list[int]]:
        """Lower is better: fuller, then tighter, then by `tie_break`."""
        tie = min(map(by_rating, self.entries)) if tie_break == "lowest_rating" else 0
        return -self.lobby.players, self.span(), tie, sorted(map(by_seq, self.entries))


def ceiling(lobbies: Lobbies, counts: dict[Kind, int], matches: int = 1) -> int:
    """With so many tickets of each kind, that many matches cannot seat more players than this."""
    players = offers = 0
    for kind, count in counts.items():
        count = min(count, kind.cap * matches)
        players += count * kind.size
        offers += count * kind.offers
    seats = lobbies.seats
    return min(players, lobbies.free * matches, seats.total * matches - seats.shortage(offers, matches))


def judge(run: Pass, goal: Goal, entries: list[Entry], lobby: Lobby) -> Steps[Group | None]:
    """The group, if its tickets can be divided into teams that may play."""
    rules, limits = run.rules, goal.limits
    group = Group(entries, lobby, limits)
    short = lobby.players < rules.size
    # The teams' sizes need no check if no gap is limited and the players cannot all be on one team.
    sizes_matter = limits.max_size_gap != math.inf or lobby.players <= max(rules.seats.sizes)
    must_split = limits.limit_balance or (short and sizes_matter and not goal.bots)
    if goal.backfill or len(rules.layout) == 1 or not must_split:
        return group
    if (together := frozenset(entries)) in goal.indivisible:
        return None
    # Any allowed split will do for now, and most groups that are judged are never announced.
    quick = len(entries) <= EXACT_TICKETS and (short or len(rules.layout) > 2)
    if quick and (yield from level_teams(run, entries, lobby, limits, goal.bots)):
        return group
    group.split = yield from best_split(run, entries, lobby, limits, goal.bots)
    if group.split is None:
        goal.indivisible.add(together)
        return None
    return group


def keeps_named_rules(run: Pass, split: Split, waits: Waits) -> bool:
    lineup = Lineup([[entry.ticket for entry in team] for team in split], run.rules.seats.names)
    return not any(each.measure(lineup, waits) for each in run.rules.named_rules.hard)
