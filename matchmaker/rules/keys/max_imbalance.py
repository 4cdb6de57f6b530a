"""Half the gap between the best and the worst chance to win is within the limit."""

import math
from collections.abc import Callable, Sequence

from matchmaker.rules.candidates import Member
from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.shapes import LineupRule

Imbalance = Callable[[Sequence[Sequence[Member]]], float]


class MaxImbalance(LineupRule):
    kind: str = "max_imbalance"
    max: Schedule
    # By the odds of the queue's board.
    imbalance: Imbalance

    compares_teams = True
    ignores_seated = True

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return not self.excess(lineup, clock)

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        if (limit := self.max.at(clock.waited_ms)) == math.inf:
            return 0
        teams = [[member for ticket in team for member in ticket.members] for team in lineup.teams]
        return max(self.imbalance(teams) - limit, 0)

    def reason(self, name: str) -> str:
        return "too likely to win or lose against you"
