"""The highest mean rating of a team minus the lowest is within the limit."""

from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.shapes import LineupRule

# Means are floats, and a gap that is exactly at the limit must pass.
TOLERANCE = 1e-6


class MaxTeamGap(LineupRule):
    kind: str = "max_team_gap"
    max: Schedule

    compares_teams = True
    ignores_seated = True

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return not self.excess(lineup, clock)

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        teams = [[m.points for ticket in team for m in ticket.members] for team in lineup.teams if team]
        means = [sum(team) / len(team) for team in teams]
        return max(max(means) - min(means) - self.max.at(clock.waited_ms) - TOLERANCE, 0)

    def reason(self, name: str) -> str:
        return "too far away in rating for even teams"
