"""All tickets reach one region, each within the ping limit of its own wait."""

import math
from collections.abc import Hashable

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock, WidenBy
from matchmaker.rules.schedule import Schedule
from matchmaker.rules.shapes import SharedRule


class MaxRtt(SharedRule):
    kind: str = "max_rtt"
    widen_by: WidenBy | None = "oldest"
    max: Schedule

    chooses_region = True

    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable] | None:
        regions = reach(ticket, self._limit(ticket, clock))
        return None if regions is None else frozenset(regions)

    def reason(self, name: str) -> str:
        return "without a region in common within the ping limit"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        return f"It reaches no region within max_rtt, which is {self._limit(ticket, clock):g} ms."

    def _limit(self, ticket: Candidate, clock: Clock) -> float:
        return self.max.at(clock.now_ms - ticket.created_ms)


def reach(ticket: Candidate, max_rtt: float) -> list[str] | None:
    """The regions where a ticket can play under a ping limit; None for anywhere."""
    if max_rtt == math.inf:
        return None
    if ticket.rtt is not None:
        return [region for region, ping in ticket.rtt.items() if ping <= max_rtt]
    return None if ticket.region is None else [ticket.region]
