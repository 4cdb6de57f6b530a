"""The teams' largest parties differ in size by at most `max`."""

from collections.abc import Sequence
from operator import attrgetter

from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.schedule import CountAtMost
from matchmaker.rules.shapes import LineupRule

_members = attrgetter("members")


class Parties(LineupRule):
    max: CountAtMost

    compares_teams = True
    attributes_only = True

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        sizes = [size for size in _largest(lineup) if size]
        return max(max(sizes) - min(sizes) - self.max.at(clock.waited_ms), 0)

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return not self.excess(lineup, clock)

    def may_hold(self, lineup: Lineup, free: Sequence[int], clock: Clock) -> bool:
        sizes = _largest(lineup)
        needed = max(sizes) - self.max.at(clock.waited_ms)
        return all(size >= needed or seats >= needed for size, seats in zip(sizes, free) if size)

    def party_gap(self, clock: Clock) -> float:
        return self.max.at(clock.waited_ms)

    def reason(self, name: str) -> str:
        return f"too unlike you in party size for the rule {name}"


def _largest(lineup: Lineup) -> list[int]:
    return [max(map(len, map(_members, team))) if team else 0 for team in lineup.teams]
