"""Divides a group into teams under rules that depend on the split: the cheapest way, and then the fairest."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.entries import Plan
from matchmaker.matching.pool.intake import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.solver.dividing.splits import Splits
from matchmaker.matching.solver.dividing.team_costs import TeamCosts
from matchmaker.matching.solver.goals import Goal, Teams
from matchmaker.matching.solver.index import Index
from matchmaker.matching.teams.balance import best_split
from matchmaker.matching.teams.forming import form_match
from matchmaker.matching.teams.splits import TOLERANCE, Split, balance_excess, sizes_allowed, split_rank
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.protocol import Lineup

_SWAPS_TRIED_PER_TICKET = 40


class Divider:
    def __init__(self, index: Index, numbers: Sequence[int], waits: Waits, bots: bool) -> None:
        self.index, self.numbers, self.waits, self.bots = index, numbers, waits, bots
        self.run, self.rules = index.run, index.run.rules
        self.limits = self.rules.limits_for(waits)
        self._full = sum([index.sizes[number] for number in numbers]) == self.rules.size
        self._across_teams = [each for each in self.rules.of_splits if not each.per_team]
        self.graded = any(each.depends_on_split for each in self.rules.named_rules.graded)

    def best(self, known: Teams) -> Steps[tuple[Teams, float] | None]:
        """The split and its penalty, or None if none is valid. `known` fits, but may break rules."""
        rules, few = self.rules, len(self.numbers) <= EXACT_TICKETS
        if len(known) == 1 or (not rules.named and len(self.numbers) == len(known) and self._full):
            return (known, penalty) if (penalty := self.penalty(known)) < math.inf else None
        # With no rule about the teams, the queue's usual split is quicker to find. It knows no fractions.
        usual = None if few and (rules.of_splits or rules.fractional) else (yield from self._usual(known))
        # It has been held to everything but the named rules.
        if usual and not self.graded and (not rules.of_splits or self.penalty(usual) == 0):
            return usual, 0
        best, least, complete = None, math.inf, False
        if few:
            splits = Splits(TeamCosts.at(self.index, self.waits), self.numbers)
            for cost, parts in (yield from splits.best_first()):
                if cost >= least and not self.graded:
                    break
                if self.run.meter.spend(1):
                    yield None
                teams = splits.teams(parts)
                if (penalty := cost + self.penalty(teams, self._across_teams)) < least:
                    best, least = teams, penalty
            complete = splits.complete
        for start in () if complete else filter(None, (usual, known)):
            if least == 0 and not self.graded:
                break
            teams = yield from self._improve(start)
            if (penalty := self.penalty(teams)) < least:
                best, least = teams, penalty
        return None if best is None else (best, least)

    def costless(self, known: Teams) -> Steps[Teams | None]:
        """A valid split that breaks no preference, if `known` is one or a few swaps lead to one."""
        if self.graded:
            return None
        if self.penalty(known) == 0:
            return known
        # Two teams of a few tickets have so few splits that it is quicker to try them all.
        if self._across_teams and (len(known) > 2 or len(self.numbers) > EXACT_TICKETS):
            teams = yield from self._improve(known, fairness=False)
            return teams if self.penalty(teams) == 0 else None
        return None

    def form(self, teams: Teams, costless: bool) -> Steps[Plan | None]:
        """`team_split` and `sides` may still change the teams, but not to ones that cost more."""
        numbers, lobby = seated(self.index, teams)

        def extra_cost(split: Split) -> float:
            dearer = self.penalty([[numbers[entry] for entry in team] for team in split]) > allowed
            return math.inf if dearer else 0

        queue = self.rules.queue
        may_change = queue.team_split == "fair" or (self.rules.named and queue.sides != "strongest")
        penalty = extra_cost if may_change and (self.rules.of_splits or not self._full) else None
        allowed = self.penalty(teams) + TOLERANCE if penalty else 0
        split = [[self.index.entries[number] for number in team] for team in teams]
        return form_match(self.run, list(numbers), lobby, self.limits, split, self.bots, penalty, costless)

    def penalty(self, teams: Teams, rules: Sequence[Applied] | None = None) -> float:
        """Of the rules that depend on the split; `inf` if it is not valid."""
        excess, penalty = self._faults(teams, self.rules.of_splits if rules is None else rules)
        return math.inf if excess else penalty

    def _faults(self, teams: Teams, named: Sequence[Applied], thorough: bool = False) -> tuple[float, float]:
        """How far it is from keeping the hard rules, and the preferences' penalty."""
        index, rules = self.index, self.rules
        self.run.meter.steps += 5 + len(self.numbers) * len(named)
        if not (self._full or self.bots):
            sizes = [sum([index.sizes[number] for number in team]) for team in teams]
            if not sizes_allowed(rules, self.limits, sizes, len(self.numbers)):
                return math.inf, 0
        if not (named or self.limits.limit_balance):
            return 0, 0
        lineup = Lineup([[index.tickets[number] for number in team] for team in teams], rules.seats.names)
        excess, penalty = balance_excess(rules, self.limits, lineup, self.bots), 0.0
        for each in named:
            if excess and not thorough:
                break
            if each.rule.weight is None:
                excess += each.measure(lineup, self.waits)
            else:
                penalty += each.penalty(lineup, self.waits)
        return excess, penalty

    def _usual(self, known: Teams) -> Steps[Teams | None]:
        """The split that the queue would choose if it had no named rules."""
        numbers, lobby = seated(self.index, known)
        split = yield from best_split(self.run, list(numbers), lobby, self.limits, self.bots)
        return None if split is None else [[numbers[entry] for entry in team] for team in split]

    def _improve(self, start: Teams, fairness: bool = True) -> Steps[Teams]:
        """Swaps tickets between teams, as long as that gets nearer to the rules, cheaper or fairer."""
        entries = self.index.entries

        def score(teams: Teams) -> tuple[float, float, tuple[int, float]]:
            split = [[entries[number] for number in team] for team in teams]
            rank = split_rank(self.rules, split) if fairness else (0, 0)
            return *self._faults(teams, self.rules.of_splits, thorough=True), rank

        teams = [list(team) for team in start]
        best, tries, improved = score(teams), _SWAPS_TRIED_PER_TICKET * len(self.numbers), True
        while improved:
            improved = False
            for _ in self._swaps(teams):
                tries -= 1
                if self.run.meter.spend(len(self.numbers)):
                    yield None
                if (own := score(teams)) < best:
                    best, improved, start = own, True, [list(team) for team in teams]
                else:
                    teams[:] = [list(team) for team in start]
                if tries <= 0 or (best[0] == best[1] == best[2][1] == 0 and not self.graded):
                    return start
        return start

    def _swaps(self, teams: Teams) -> Iterator[None]:
        """Makes each swap of two tickets of one size in turn. The caller keeps it or undoes it."""
        sizes = self.index.sizes
        places = [(team, place) for team, own in enumerate(teams) for place in range(len(own))]
        pairs = list(combinations(places, 2))
        # Only some are tried in a large match, and they should not all move its first tickets.
        Random(0).shuffle(pairs)
        self.run.meter.steps += len(pairs) // 2
        for (a, i), (b, j) in pairs:
            if a != b and sizes[teams[a][i]] == sizes[teams[b][j]]:
                teams[a][i], teams[b][j] = teams[b][j], teams[a][i]
                if self._fits(teams[a], a) and self._fits(teams[b], b):
                    yield None
                else:
                    teams[a][i], teams[b][j] = teams[b][j], teams[a][i]

    def _fits(self, numbers: list[int], team: int) -> bool:
        seats = self.rules.seats
        loads = [self.index.entries[number].kind.loads[team] for number in numbers]
        return all(loads) and (seats.rooms[team] - sum(loads)) & seats.guards[team] == seats.guards[team]


def seated(index: Index, teams: Teams) -> tuple[dict[Entry, int], Lobby]:
    """The tickets with their numbers, and their seating as `teams/` takes it."""
    numbers = {index.entries[number]: number for team in teams for number in team}
    places = tuple([place for place, team in enumerate(teams) for _ in team])
    return numbers, Lobby(tuple([entry.kind for entry in numbers]), places, ())


def any_split_will_do(rules: Rules, goal: Goal) -> bool:
    """Whether the choice of teams can be left to `teams/`, which knows no named rules and no fractions."""
    return goal.players == rules.size and not (rules.of_splits or rules.balance_keys or rules.fractional)
