"""A ticket takes no part until it has waited a while, so that closer matches have time to arrive."""

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import TicketRule
from matchmaker.rules.wording import seconds


class Gather(TicketRule):
    kind: str = "gather"
    ms: int

    def admits(self, ticket: Candidate, clock: Clock) -> bool:
        return clock.now_ms - ticket.created_ms >= self.ms

    def changes_at(self, ticket: Candidate, now_ms: int) -> int | None:
        return ticket.created_ms + self.ms if ticket.created_ms + self.ms > now_ms else None

    def reason(self, name: str) -> str:
        return "not yet past the gathering time"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        left_ms = self.ms - max(clock.now_ms - ticket.created_ms, 0)
        return f"The queue gathers players for another {seconds(left_ms)}, to find you a closer match."
