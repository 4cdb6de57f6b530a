"""How fast the game server has lately been starting matches."""

import math
import time

# A slow call raises the estimate sooner than a fast one lowers it, since starting too late wastes a server.
_WEIGHT_OF_SLOWER, _WEIGHT_OF_FASTER = 0.3, 0.05
_SHORTEST_MEMORY_SECONDS = 1


class Throughput:
    def __init__(self) -> None:
        self.call_seconds = 0.0
        self._fading_count = 0.0
        self._counted_at = time.monotonic()

    @property
    def rate(self) -> float:
        """Starts a second."""
        return self._count_at(time.monotonic()) / self._memory

    def add(self, seconds: float) -> None:
        now = time.monotonic()
        self._fading_count, self._counted_at = self._count_at(now) + 1, now
        weight = _WEIGHT_OF_SLOWER if seconds > self.call_seconds else _WEIGHT_OF_FASTER
        self.call_seconds += weight * (seconds - self.call_seconds)

    @property
    def _memory(self) -> float:
        # Calls that began together end together, so a rate must be taken over more than one of them.
        return max(2 * self.call_seconds, _SHORTEST_MEMORY_SECONDS)

    def _count_at(self, now: float) -> float:
        return self._fading_count * math.exp((self._counted_at - now) / self._memory)
