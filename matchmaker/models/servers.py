"""The game server, as the matchmaker calls it."""

import enum
from typing import Any, Final

from matchmaker.models.matches import Match


class Pending(enum.Enum):
    PENDING = enum.auto()


PENDING: Final = Pending.PENDING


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
        """Called when the match will not be played, so that no server is left running."""
