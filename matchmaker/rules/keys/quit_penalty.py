"""Until the penalty lapses, a leaver's ticket meets only tickets that arrived after it."""

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import PairRule


class QuitPenalty(PairRule):
    kind: str = "quit_penalty"

    ignores_seated = True

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        return not self.concerns(a if a.seq > b.seq else b, clock.now_ms)

    def concerns(self, ticket: Candidate, now_ms: int) -> bool:
        return ticket.penalty_until_ms > now_ms

    def changes_at(self, ticket: Candidate, now_ms: int) -> int | None:
        return ticket.penalty_until_ms if ticket.penalty_until_ms > now_ms else None

    def reason(self, name: str) -> str:
        return "kept apart from you because one of you left a match"
