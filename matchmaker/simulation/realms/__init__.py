"""What traffic is played against: the planner alone, which is quick, or a whole realm on a Redis."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from matchmaker.models.matches import Match
from matchmaker.models.realm import RuleStatus
from matchmaker.models.tickets import Ticket

# The virtual clock starts here.
EPOCH_MS = 1_700_000_000_000


class Matched(NamedTuple):
    at_ms: int
    match: Match


class Left(NamedTuple):
    """A ticket that was cancelled, or expired."""

    at_ms: int
    ticket_id: str
    expired: bool


class Adjusted(NamedTuple):
    at_ms: int
    queue: str
    scale: float


Happening = Matched | Left | Adjusted


class PlayedRealm(Protocol):
    """Every call happens at `now_ms`, which the caller moves."""

    now_ms: int

    def submit(self, ticket: Ticket) -> float | None:
        """The wait that the ticket is told to expect, if any. A refusal is a `MatchmakerError`."""

    def cancel(self, ticket_id: str) -> None: ...

    def finish(self, match_id: str) -> None:
        """The match's game ends in a draw."""

    def tick(self) -> Iterator[Happening]:
        """Does all that is due, and tells what has happened since the last tick."""

    def rule_statuses(self, queue: str) -> dict[str, RuleStatus]: ...
