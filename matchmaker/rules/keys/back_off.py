"""A ticket takes no part for a moment after its match could not be placed."""

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import TicketRule
from matchmaker.rules.wording import seconds


class BackOff(TicketRule):
    kind: str = "back_off"

    def admits(self, ticket: Candidate, clock: Clock) -> bool:
        return ticket.not_before_ms <= clock.now_ms

    def changes_at(self, ticket: Candidate, now_ms: int) -> int | None:
        return ticket.not_before_ms if ticket.not_before_ms > now_ms else None

    def reason(self, name: str) -> str:
        return "pausing after a match that could not be placed"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        left_ms = ticket.not_before_ms - clock.now_ms
        return f"Your last match found no game server; you take part again in {seconds(left_ms)}."
