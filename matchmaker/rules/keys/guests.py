"""A guest makes a match unrated for everyone in it, so tickets with a guest meet only each other."""

from collections.abc import Hashable

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import SharedRule

_RATED: frozenset[Hashable] = frozenset({"rated"})
_UNRATED: frozenset[Hashable] = frozenset({"unrated"})


class Guests(SharedRule):
    kind: str = "guests"

    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable] | None:
        # It chose its company, and a guest's `join` is refused if the match is rated.
        if ticket.join:
            return None
        for member in ticket.members:
            if member.extras and member.extras.get("guest"):
                return _UNRATED
        return _RATED

    def reason(self, name: str) -> str:
        return "kept apart from you because guests do not play in rated matches"
