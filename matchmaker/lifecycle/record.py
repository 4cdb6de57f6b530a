"""A match with the bookkeeping that users do not see."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from matchmaker.errors import Conflict, NotFound, shorten
from matchmaker.models.matches import Match, MatchStatus, Seat, Team
from matchmaker.rating.skill import Skill


class Bookkeeping(BaseModel):
    """Times are ms."""

    placing_since: int | None = None
    attempts: int = 0
    attempt_until: int | None = None
    retry_at: int = 0
    # The game server is owed an `abort_match` while `abort_at` is set.
    abort_at: int | None = None
    aborts: int = 0
    aborts_refused: int = 0
    # By player, the one-time part of their reconnect token.
    nonces: dict[str, str] = Field(default_factory=dict)
    # By player, when they left or were eliminated.
    departures: dict[str, int] = Field(default_factory=dict)
    # The game server's last call, from which `match_ttl` runs.
    heard_at: int = 0

    # For backfill: the pool, and the stored tickets, which retention may remove first.
    pool: str | None = None
    tickets: dict[str, str] = Field(default_factory=dict)
    # A digest of the queue's structure when the match was made.
    structure: int | None = None
    # By backfill, the seats that it holds until it is ready; then its id is in `backfills`.
    reserved: dict[str, list[Team]] = Field(default_factory=dict)
    backfills: list[str] = Field(default_factory=list)
    # Whether a ticket has ever named the match in `join`.
    awaited: bool = False
    # Whether a leaver has returned that way.
    rejoined: bool = False

    # By placeholder, the rating of a player who was erased in play. The others' results need it.
    erased: dict[str, Skill | None] = Field(default_factory=dict)
    # A match that came back from the history is not purged before this.
    stays_until: int = 0


@dataclass(slots=True)
class MatchRecord:
    match: Match
    books: Bookkeeping

    def seat(self, player_id: str) -> Seat:
        for seat in self.match.seats:
            if seat.id == player_id:
                return seat
        raise NotFound(f"player {shorten(player_id)} has no seat in match {self.match.id}")

    def require(self, action: str, *statuses: MatchStatus) -> None:
        match = self.match
        if match.status not in statuses:
            # A moderator or a game server wrote the reason for these, and a player may read this message.
            shown = match.reason and (match.status not in ("void", "failed") or match.reason == "match_ttl")
            state = match.status + (f" ({match.reason})" if shown else "")
            raise Conflict(f"match {match.id} is {state}; it must be {' or '.join(statuses)} to {action}")
