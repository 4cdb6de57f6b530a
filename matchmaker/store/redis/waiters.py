"""Who waits for what, such as a ticket, and whom a message on one of the realm's channels wakes."""

from typing import Any, Protocol

from matchmaker.store.redis.requests import text

# How long a subscription sleeps between looks at whether anyone still waits, or before it reconnects.
LISTEN_SECONDS = 1.0


class Signal(Protocol):
    def set(self) -> None: ...


class Waiters:
    def __init__(self) -> None:
        self._signals: dict[str, set[Signal]] = {}

    def __bool__(self) -> bool:
        return bool(self._signals)

    def add(self, subject: str, signal: Signal) -> None:
        self._signals.setdefault(subject, set()).add(signal)

    def remove(self, subject: str, signal: Signal) -> None:
        self._signals[subject].discard(signal)
        if not self._signals[subject]:
            del self._signals[subject]

    def hear(self, message: dict[str, Any] | None) -> None:
        if message is None:
            return
        # Whatever was published before a subscription, first or renewed, went unheard: everyone looks again.
        subscribed = text(message["type"]) == "subscribe"
        for subject in list(self._signals) if subscribed else str(text(message["data"])).split("\t"):
            for signal in self._signals.get(subject, ()):
                signal.set()
