"""The game server, as the matchmaker calls it."""

import enum
from typing import Any, Final, Literal

from pydantic import BaseModel, Field

from matchmaker.models.matches import Match


class Pending(enum.Enum):
    PENDING = enum.auto()


PENDING: Final = Pending.PENDING


# A mistaken Retry-After must not shut a region for hours.
LONGEST_RETRY_AFTER = 300.0


class FleetBusy(Exception):
    """A game server's refusal, which asks for `retry_after` seconds without a start in that region."""

    def __init__(self, message: str = "no game server is free", retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = min(retry_after, LONGEST_RETRY_AFTER) if retry_after > 0 else 0.0


class GameServer:
    """Starts matches. Any object with the methods that its caller uses will do; subclassing is optional."""

    def start_game(self, *player_ids: str) -> object:
        """Called inline by `MatchMaker`, with the ids in arrival order."""
        raise NotImplementedError(f"{type(self).__name__} has no start_game(*player_ids)")

    def start_match(self, match: Match) -> dict[str, Any] | Pending | None:
        """Called by a worker, possibly more than once with one match id, for which it must start one game.

        Returns the assignment, or `PENDING` to call `assign` later. Raising fails the attempt.
        """
        self.start_game(*match.player_ids)
        return {}

    def abort_match(self, match: Match) -> None:
        """Called when the match will not be played, so that no server is left running.

        With `abort_unreported`, also when a ready match ends without this server's report.
        """


class Shortage(BaseModel):
    """Why new matches are held back, so that their players wait as tickets."""

    cause: Literal["busy", "failing"] = Field(
        description="`busy`: the workers are behind, in every queue. `failing`: the fleet starts too few."
    )
    queue: str | None = Field(default=None, description="The queue that is held back; null for all.")
    region: str | None = Field(default=None, description="The region, if the matches have one.")
    attributes: dict[str, str] = Field(
        default_factory=dict, description="If only some are held back, their `split_by` and `overlap` values."
    )
    since: float = Field(description="When it began, in seconds since the Unix epoch.")
    message: str = Field(description="The same, for people.")
