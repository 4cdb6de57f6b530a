"""Nobody shares a match with a player whom they block, or who blocks them."""

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import PairRule


class Blocked(PairRule):
    kind: str = "blocked"

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        return not (_blocks(a, b) or _blocks(b, a))

    def concerns(self, ticket: Candidate, now_ms: int) -> bool:
        return bool(ticket.blocked)

    def reason(self, name: str) -> str:
        return "blocked by you, or blocking you"


def _blocks(a: Candidate, b: Candidate) -> bool:
    if len(b.members) == 1:
        return b.members[0].id in a.blocked
    return bool(a.blocked) and any(member.id in a.blocked for member in b.members)
