"""A ticket's own limit on its distance in rating to every other."""

import math

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import PairRule


class MaxGap(PairRule):
    kind: str = "max_gap"

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        gap = abs(a.rating - b.rating)
        return (a.max_gap is None or gap <= a.max_gap) and (b.max_gap is None or gap <= b.max_gap)

    def concerns(self, ticket: Candidate, now_ms: int) -> bool:
        return ticket.max_gap is not None

    def reach(self, ticket: Candidate) -> float:
        return math.inf if ticket.max_gap is None else ticket.max_gap

    def reason(self, name: str) -> str:
        return "too far away in rating for their own limit, or yours"
