"""A guard for game servers against inputs that no honest client could have sent."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matchmaker.errors import Invalid, shorten

# Beyond this a float is too coarse for the passing of time to show in it.
_MAX_TIMESTAMP = 1e12
# Seconds a second that an honest clock may gain or lose; quartz is about ten times better.
_MAX_DRIFT = 0.001
# One input opens a bunch, and one more absorbs rounding.
_SPARE_INPUTS = 2
_DIGITS_SHOWN = 3


class Flag(NamedTuple):
    """All of one player's rejected inputs of one kind: the arguments of `Client.flag` after the match."""

    player_id: str
    kind: str
    detail: dict[str, Any]


@dataclass(slots=True)
class _Sender:
    """`offset` is the client's clock minus the server's. `allowance` is the inputs that it may still send."""

    offset: float
    allowance: float
    seen_at: float
    settles_at: float


@dataclass(slots=True)
class _Tally:
    first_at: float
    last_at: float = 0.0
    count: int = 0
    worst: float = 0.0


@dataclass(kw_only=True, eq=False)
class InputGuard:
    """Checks the inputs of one match. Times are seconds, and `max_rate` is inputs a second for each player.

    Each client's clock offset is learned from its first inputs, unless `shared_clock` says that timestamps
    are already on `clock`. Use a guard from one thread at a time.
    """

    window: float = 2.0
    max_rate: float = 150.0
    shared_clock: bool = False
    clock: Callable[[], float] = time.monotonic
    _senders: dict[str, _Sender] = field(default_factory=dict, init=False, repr=False)
    _tallies: dict[tuple[str, str], _Tally] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for name, value in (("window", self.window), ("max_rate", self.max_rate)):
            if not (_is_number(value) and 0 < value < math.inf):
                raise Invalid(f"{name}: must be a finite number above 0 (got {shorten(value)})")

    def accept(self, player_id: str, timestamp: float) -> bool:
        """Whether to apply an input that has just arrived. A rejected one is counted towards a flag."""
        now = self.clock()
        if not (_is_number(timestamp) and abs(timestamp) <= _MAX_TIMESTAMP):
            return self._reject(player_id, "invalid_timestamp", now)
        # Inputs that were each delayed by up to `window` can arrive together, but no more than those.
        bunch = self.max_rate * self.window + _SPARE_INPUTS
        sender = self._senders.get(player_id)
        if sender is None:
            offset = 0.0 if self.shared_clock else timestamp - now
            sender = self._senders[player_id] = _Sender(offset, bunch, now, now + self.window)
        elapsed = max(0.0, now - sender.seen_at)
        sender.seen_at += elapsed
        sender.allowance = min(bunch, sender.allowance + elapsed * self.max_rate)

        ahead = timestamp - now - sender.offset
        # Timestamps come first, so that the stale backlog of an outage leaves the fresh inputs their room.
        if abs(ahead) > self.window:
            kind = "early_timestamp" if ahead > 0 else "late_timestamp"
            return self._reject(player_id, kind, now, abs(ahead))
        if sender.allowance < 1:
            return self._reject(player_id, "input_rate", now)
        sender.allowance -= 1
        if not self.shared_clock:
            # The first input may itself have been late, so for a moment any faster one corrects the offset.
            drift = elapsed * _MAX_DRIFT
            sender.offset += max(-drift, ahead if now < sender.settles_at else min(ahead, drift))
        return True

    def forget(self, player_id: str) -> None:
        """Drop a player's offset and allowance, when they leave or reconnect. Their flags stay."""
        self._senders.pop(player_id, None)

    def take_flags(self) -> list[Flag]:
        """What was rejected since the last call: one flag for each player and kind."""
        tallies, self._tallies = self._tallies, {}
        flags = []
        for (player_id, kind), tally in tallies.items():
            detail = {"count": tally.count, "seconds": round(tally.last_at - tally.first_at, _DIGITS_SHOWN)}
            if tally.worst:
                detail["worst"] = round(tally.worst, _DIGITS_SHOWN)
            flags.append(Flag(player_id, kind, detail))
        return flags

    def _reject(self, player_id: str, kind: str, now: float, error: float = 0.0) -> bool:
        tally = self._tallies.setdefault((player_id, kind), _Tally(now))
        tally.count += 1
        tally.last_at = now
        tally.worst = max(tally.worst, error)
        return False


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
