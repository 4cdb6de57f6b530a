"""All tickets reach one region, each within the ping limit of its own wait."""

import math
from collections.abc import Hashable

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock, WidenBy
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.shapes import SharedRule
from matchmaker.rules.wording import limit_in_words, number, whose_ping


class MaxRtt(SharedRule):
    kind: str = "max_rtt"
    widen_by: WidenBy | None = "oldest"
    max: Schedule

    chooses_region = True

    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable] | None:
        regions = reach(ticket, self._limit(ticket, clock))
        return None if regions is None else frozenset(regions)

    def changes_at(self, ticket: Candidate, now_ms: int) -> int | None:
        waited_ms = now_ms - ticket.created_ms
        for step_ms, limit in zip(self.max.steps_ms[1:], self.max.values[1:]):
            if step_ms > waited_ms and reach(ticket, limit) != reach(ticket, self.max.at(waited_ms)):
                return ticket.created_ms + step_ms
        return None

    def figures(self, ticket: Candidate, other: Candidate | None, clock: Clock) -> str | None:
        if not ticket.rtt:
            return f"You play only in {ticket.region}." if ticket.region else None
        # The region that would bring the other ticket within reach, if there is one.
        wanted = ticket.rtt.keys() & set((other and reach(other, self._limit(other, clock))) or ())
        ping, region = min((ticket.rtt[region], region) for region in wanted or ticket.rtt)
        limit = limit_in_words(self.max, clock.now_ms - ticket.created_ms)
        return f"{whose_ping(ticket, region)} to {region} is {number(ping)} ms; the limit is {limit}."

    def reason(self, name: str) -> str:
        return "without a region in common within the ping limit"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        if len(ticket.members) > 1:
            return "No region is within the ping limit for all of your party."
        return "Your connection reaches no region within the ping limit."

    def _limit(self, ticket: Candidate, clock: Clock) -> float:
        return self.max.at(clock.now_ms - ticket.created_ms)


def reach(ticket: Candidate, max_rtt: float) -> list[str] | None:
    """The regions where a ticket can play under a ping limit; None for anywhere."""
    if max_rtt == math.inf:
        return None
    if ticket.rtt is not None:
        return [region for region, ping in ticket.rtt.items() if ping <= max_rtt]
    return None if ticket.region is None else [ticket.region]
