"""Sits out the move of a realm's slot to another node of a Cluster.

Redis runs no script while its keys are spread over two nodes, so the realm pauses until the move ends.
"""

import random
import time

from redis.exceptions import AskError, ClusterDownError, ClusterError, MovedError, TryAgainError

from matchmaker.errors import Unavailable
from matchmaker.store.redis.connection import unavailable

_PATIENCE_SECONDS = 5.0
_FIRST_PAUSE_SECONDS = 0.01
_LONGEST_PAUSE_SECONDS = 0.25
_jitter = random.SystemRandom()


def _is_moving(error: BaseException) -> bool:
    """A bare ClusterError is redis-py giving up on redirections. None of these has run the command."""
    if isinstance(error, ClusterDownError):
        return False
    return type(error) is ClusterError or isinstance(error, TryAgainError | AskError | MovedError)


class Patience:
    """The back-off of one request. Its time runs from the first sign of a move."""

    _give_up: float | None = None
    _pause = _FIRST_PAUSE_SECONDS

    def pause(self, error: BaseException) -> float | None:
        """Seconds until the next try, or None if the error stands."""
        if not _is_moving(error):
            return None
        if self._give_up is None:
            self._give_up = time.monotonic() + _PATIENCE_SECONDS
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        return _jitter.uniform(self._pause / 2, self._pause) if time.monotonic() < self._give_up else None


def given_up(error: BaseException) -> Unavailable:
    if not _is_moving(error):
        return unavailable(error)
    return Unavailable("the realm's slot is moving between Cluster nodes; try again, or finish its migration")
