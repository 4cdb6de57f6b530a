"""Who waits for which ticket, and whom a message on the realm's channel wakes."""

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

    def add(self, ticket_id: str, signal: Signal) -> None:
        self._signals.setdefault(ticket_id, set()).add(signal)

    def remove(self, ticket_id: str, signal: Signal) -> None:
        self._signals[ticket_id].discard(signal)
        if not self._signals[ticket_id]:
            del self._signals[ticket_id]

    def hear(self, message: dict[str, Any] | None) -> None:
        if message is None:
            return
        # Whatever was published before a subscription, first or renewed, went unheard: everyone looks again.
        subscribed = text(message["type"]) == "subscribe"
        for ticket_id in list(self._signals) if subscribed else str(text(message["data"])).split("\t"):
            for signal in self._signals.get(ticket_id, ()):
                signal.set()
