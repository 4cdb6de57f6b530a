"""The teams' means differ by at most `max`."""

from matchmaker.rules.attributes import NUMBER
from matchmaker.rules.protocol import TOLERANCE, AttributeRule, Clock, Lineup
from matchmaker.rules.schedule import AtMost
from matchmaker.rules.shapes import LineupRule


class Balance(AttributeRule, LineupRule):
    max: AtMost

    accepts = NUMBER
    compares_teams = True

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        teams = [[value for ticket in team for value in self.of(ticket)] for team in lineup.teams if team]
        means = [sum(values) / len(values) for values in teams]
        return max(max(means) - min(means) - self.max.at(clock.waited_ms) - TOLERANCE, 0)

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return not self.excess(lineup, clock)

    def levels(self, clock: Clock) -> tuple[str, float] | None:
        return (self.attribute, self.max.at(clock.waited_ms)) if self.party in ("each", "mean") else None

    def last_player(self, lineup: Lineup, team: int, clock: Clock) -> tuple[str, float, float] | None:
        teams = [[value for ticket in tickets for value in self.of(ticket)] for tickets in lineup.teams]
        own, gap = teams.pop(team), self.max.at(clock.waited_ms) + TOLERANCE
        if not (means := [sum(values) / len(values) for values in teams if values]):
            return None
        size, total = len(own) + 1, sum(own)
        return self.attribute, (max(means) - gap) * size - total, (min(means) + gap) * size - total

    def reason(self, name: str) -> str:
        return f"too far away in {self.attribute} for the rule {name}"
