"""Holds a complete group to every rule, at its true waits, and says how good a match it is."""

from collections.abc import Sequence
from typing import Any

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.cases import Case
from matchmaker.matching.solver.dividing.divider import Divider, any_split_will_do
from matchmaker.matching.solver.goals import Found, Goal, Teams
from matchmaker.matching.solver.index import Index
from matchmaker.rules.applied import Waits
from matchmaker.rules.protocol import Lineup


class Judge:
    """Ranks by cost if the queue has preferences, else by spread if `tight`, and then by waiting."""

    def __init__(self, index: Index, goal: Goal, tight: bool) -> None:
        self.index, self.goal = index, goal
        self.rules = index.run.rules
        self.by_cost = tight or bool(self.rules.named_rules.preferred)

    def rank(self, numbers: Sequence[int], penalty: float = 0) -> tuple[Any, ...]:
        index, rules = self.index, self.rules
        ratings = [index.ratings[number] for number in numbers] + self.goal.seated_ratings
        cost = max(ratings) - min(ratings) + penalty if self.by_cost else 0
        if not (self.by_cost and rules.by_closeness):
            return cost, 0, sorted([index.entries[number].age for number in numbers])
        lowest = min(ratings) if rules.queue.tie_break == "lowest_rating" else 0
        return cost, lowest, sorted([index.tickets[number].seq for number in numbers])

    def new_match(
        self, numbers: Sequence[int], teams: Teams, to_beat: Found | None, swept: Case | None = None
    ) -> Steps[Found | None]:
        """`teams` is one way to seat them. The filters of `swept` have passed them already."""
        index, rules, goal = self.index, self.rules, self.goal
        free = any_split_will_do(rules, goal)
        if free and swept and not swept.not_filtered and swept.waits.mean == swept.waits.newest:
            return Found(teams, self.rank(numbers), 0)
        tickets = [index.tickets[number] for number in numbers]
        waits = Waits.of(tickets, index.run.now_ms)
        limits = rules.limits_for(waits)
        if not (limits.bots if goal.bots else goal.players >= limits.min_players):
            return None
        asked = swept.not_filtered if swept and waits.mean >= swept.waits.mean else rules.of_groups
        if index.run.meter.spend(len(tickets) * len(asked)):
            yield None
        together = Lineup([tickets], rules.seats.names[:1])
        if any(each.rule.weight is None and each.measure(together, waits) for each in asked):
            return None
        penalty = sum([each.penalty(together, waits) for each in asked if each.weight])
        graded = rules.named_rules.graded
        if to_beat and not graded and self.rank(numbers, penalty) >= to_beat.rank:
            return None
        teams = [list(team) for team in teams]
        if free:
            return Found(teams, self.rank(numbers, penalty), penalty)
        divider = Divider(index, numbers, waits, goal.bots)
        # Most groups that are judged are never announced, so any split that costs nothing will do for now.
        if not (swept and len(teams) <= 2) and (costless := (yield from divider.costless(teams))):
            return Found(costless, self.rank(numbers, penalty), penalty)
        if best := (yield from divider.best(teams)):
            return Found(best[0], self.rank(numbers, penalty + best[1]), penalty + best[1], divided=True)
        return None

    def backfill(self, teams: Teams, case: Case) -> Found | None:
        """The case has applied its other rules, without asking those seated about each other."""
        index = self.index
        newcomers = [[index.tickets[number] for number in team] for team in teams]
        waits = Waits.of([ticket for team in newcomers for ticket in team], index.run.now_ms)
        lineup = Lineup([seated + own for seated, own in zip(case.seated, newcomers)], case.names)
        index.run.meter.steps += len(lineup.tickets) * (1 + len(case.unchecked))
        if waits.mean < case.waits.mean or any(each.measure(lineup, waits) for each in case.unchecked):
            return None
        penalty = sum([each.penalty(lineup, waits) for each in self.rules.named_rules.preferred])
        rank = self.rank([number for team in teams for number in team], penalty)
        sizes = [
            full - free + sum([index.sizes[number] for number in team])
            for full, free, team in zip(self.rules.seats.sizes, self.goal.free, teams)
        ]
        return Found(
            [list(team) for team in teams],
            (*rank, sum([size * size for size in sizes])),
            penalty,
            divided=True,
        )
