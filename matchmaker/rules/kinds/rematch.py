"""Nobody meets an opponent of the last `within` seconds."""

from pydantic import field_validator

from matchmaker.models.fields import MAX_SECONDS
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.schedule import AtLeast, Schedule
from matchmaker.rules.shapes import PairRule


class Rematch(PairRule):
    within: AtLeast

    compares_teams = True

    def remembers_ms(self) -> int:
        return round(self.within.values[0] * 1000)

    def concerns(self, ticket: Candidate, now_ms: int) -> bool:
        return any(member.recent for member in ticket.members)

    def excess(self, lineup: Lineup, clock: Clock) -> float:
        """Quickly, as most teams have no recent match in common."""
        seen: set[str] = set()
        for team in lineup.teams:
            own: set[str] = set()
            for ticket in team:
                for member in ticket.members:
                    if member.recent:
                        own.update(member.recent)
            if not seen.isdisjoint(own):
                return super().excess(lineup, clock)
            seen |= own
        return 0

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        for one in a.members:
            for other in b.members:
                if not (one.recent and other.recent):
                    continue
                for match_id in one.recent.keys() & other.recent.keys():
                    ours, theirs = one.recent[match_id], other.recent[match_id]
                    since_ms = clock.now_ms - min(ours.at_ms, theirs.at_ms)
                    if ours.team != theirs.team and since_ms < round(self.within.at(clock.waited_ms) * 1000):
                        return False
        return True

    def changes_at(self, ticket: Candidate, now_ms: int) -> int | None:
        times = [past.at_ms for member in ticket.members if member.recent for past in member.recent.values()]
        lapses = [at_ms + round(within * 1000) for at_ms in times for within in self.within.values]
        return min([lapse for lapse in lapses if lapse > now_ms], default=None)

    def reason(self, name: str) -> str:
        return f"among your recent opponents, whom {name} keeps apart"

    @field_validator("within")
    @classmethod
    def _lapses(cls, within: Schedule) -> Schedule:
        if not 0 < within.values[0] <= MAX_SECONDS:
            raise ValueError(f"is a time above 0 and up to {MAX_SECONDS:,} seconds")
        return within
