"""Holds a complete group to every rule, at its true waits, and says how good a match it is."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.cases import Case
from matchmaker.matching.search.goals import Found, Goal, Teams
from matchmaker.matching.teams.costs import off_role_cost
from matchmaker.matching.teams.splitting import best_split, splitter_for
from matchmaker.rules.applied import Waits
from matchmaker.rules.protocol import Lineup


class Judge:
    """Ranks by cost, which is the spread and the broken preferences, if `by_cost`; and then by waiting."""

    def __init__(self, index: Index, goal: Goal, by_cost: bool, breaks_ties: bool = True) -> None:
        self.index, self.goal, self.by_cost, self._breaks_ties = index, goal, by_cost, breaks_ties
        self.rules = index.rules
        # Whether the last group would have fared the same with other players of the same attributes.
        self.by_attributes = True

    def rank(self, numbers: Sequence[int], penalty: float = 0) -> tuple[Any, ...]:
        index, rules = self.index, self.rules
        ratings = [index.ratings[number] for number in numbers] + self.goal.seated_ratings
        cost = max(ratings) - min(ratings) + penalty if self.by_cost else 0
        if not self._breaks_ties:
            return (cost,)
        if self.by_cost and index.has_casts:
            cost += sum([off_role_cost(rules, index.tickets[number]) for number in numbers])
        if not (self.by_cost and rules.by_closeness):
            return cost, 0, sorted([index.entries[number].age for number in numbers])
        lowest = min(ratings) if rules.queue.tie_break == "lowest_rating" else 0
        return cost, lowest, sorted([index.entries[number].age[1] for number in numbers])

    def new_match(
        self, teams: Teams, to_beat: Found | None, passed: Case | None = None
    ) -> Steps[Found | None]:
        """`teams` is one way to seat a group. It may have `passed` the filters and pair rules of a case."""
        index, rules, goal = self.index, self.rules, self.goal
        numbers, teams = list(chain(*teams)), list(map(list, teams))
        self.by_attributes = rules.judged_by_attributes
        any_split = goal.players == rules.size and not (rules.of_splits or rules.balance_keys)
        if any_split and passed and not (passed.left_open or any(passed.waits[:3])):
            return Found(goal, numbers, teams, self.rank(numbers))
        tickets = [index.tickets[number] for number in numbers]
        waits = Waits.of(tickets, index.now_ms)
        limits = rules.limits_for(waits)
        if not (limits.bots if goal.bots else goal.players >= limits.min_players):
            return None
        asked = passed.left_open if passed and all(map(int.__ge__, waits, passed.waits)) else rules.of_groups
        if index.meter.spend(10 + len(tickets) * len(asked)):
            yield None
        together, penalty = Lineup([tickets], rules.seats.names[:1]), 0.0
        for each in asked:
            if each.rule.weight is None and each.measure(together, waits):
                self.by_attributes = each.attributes_only
                return None
            penalty += each.penalty(together, waits) if each.weight else 0
        if to_beat and not rules.named_rules.graded and self.rank(numbers, penalty) >= to_beat.rank:
            return None
        if any_split:
            return Found(goal, numbers, teams, self.rank(numbers, penalty), penalty)
        seating = [[index.entries[number] for number in team] for team in teams]
        splitter = splitter_for(index, seating, waits, goal.bots)
        # Many groups that are judged are never announced, so any split that costs nothing will do for now.
        if not splitter.graded and splitter.faults(seating) == (0, 0):
            return Found(goal, numbers, teams, self.rank(numbers, penalty), penalty)
        if split := (yield from best_split(splitter, seating)):
            penalty += split.penalty
            return Found(goal, numbers, teams, self.rank(numbers, penalty), penalty, split)
        self.by_attributes = splitter.refused_by_attributes
        return None

    def backfill(self, teams: Teams, case: Case) -> Found | None:
        """The case has applied its other rules, without asking those seated about each other."""
        index, goal = self.index, self.goal
        self.by_attributes = self.rules.judged_by_attributes
        newcomers = [[index.tickets[number] for number in team] for team in teams]
        waits = Waits.of([ticket for team in newcomers for ticket in team], index.now_ms)
        lineup = Lineup([seated + own for seated, own in zip(case.seated, newcomers)], case.names)
        index.meter.steps += len(lineup.tickets) * (1 + len(case.unchecked))
        if any(each.measure(lineup, waits) for each in case.unchecked):
            return None
        penalty = sum([each.penalty(lineup, waits) for each in self.rules.named_rules.preferred])
        numbers = [number for team in teams for number in team]
        sizes = [
            full - free + sum([index.sizes[number] for number in team])
            for full, free, team in zip(self.rules.seats.sizes, goal.free, teams)
        ]
        surcharge = goal.surcharge(teams) if goal.surcharge else 0
        rank = *self.rank(numbers, penalty + surcharge), sum([size * size for size in sizes])
        return Found(goal, numbers, [list(team) for team in teams], rank, penalty)
