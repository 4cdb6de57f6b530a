"""One reader of the realm's events, for all the listeners of a process."""

import asyncio
import logging
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

from matchmaker.client import AsyncClient
from matchmaker.errors import Unavailable
from matchmaker.http.cancelling import cancel_all
from matchmaker.http.sse import frame
from matchmaker.models.realm import Event
from matchmaker.store.events.reading import LONGEST_BLOCK_SECONDS

MAX_BACKLOG = 10_000
# Decoding a page holds up every request of the process.
EVENTS_PER_READ = 200

_RETRY_SECONDS = 0.5
_log = logging.getLogger(__name__)


class Place(NamedTuple):
    """An event's id, in a form that sorts."""

    ms: int
    number: int

    @classmethod
    def of(cls, event_id: str) -> Self:
        return cls(*map(int, event_id.split("-")))

    def __str__(self) -> str:
        return f"{self.ms}-{self.number}"


# Asks for whatever is kept, so nothing can be missing after it.
BEGINNING = Place(0, 0)
# The end of a stream that has no events.
EMPTY = Place(0, 1)


class Gap(NamedTuple):
    """Events may have been lost. The next ones come after `place`, which is `rewound` if ids went back."""

    place: Place
    rewound: bool = False


class Kept(NamedTuple):
    oldest: Place
    newest: Place

    def gap_after(self, place: Place) -> Gap | None:
        """Events are trimmed from the oldest, so all after `place` are there if `place` itself is."""
        if place > self.newest:  # Trimmed to nothing, or Redis has lost data.
            return Gap(self.newest, rewound=True)
        return Gap(place) if BEGINNING < place < self.oldest else None


class Entry:
    """An event, encoded once for all its listeners."""

    def __init__(self, event: Event) -> None:
        self.event = event
        self.place = Place.of(event.id)
        self.ticket_ids: list[str] = (
            [event.data["id"]] if event.type.startswith("ticket.") else event.data.get("ticket_ids", [])
        )

    @cached_property
    def frame(self) -> bytes:
        return frame(self.event.type, self.event, self.event.id)


class Listener:
    """Hears of one ticket, or with None of everything."""

    def __init__(self, ticket_id: str | None) -> None:
        self.ticket_id = ticket_id
        self.backlog: deque[Entry | Gap] = deque()
        self.woken = asyncio.Event()
        self.dropped = asyncio.Event()

    def hear(self, news: Entry | Gap) -> None:
        if self.dropped.is_set():
            return
        if len(self.backlog) < MAX_BACKLOG:
            self.backlog.append(news)
            self.woken.set()
        else:
            _log.warning("dropped a listener that was %d events behind", MAX_BACKLOG)
            self.dropped.set()


class Feed:
    """Reads only while someone listens. Everything up to `place` has been handed out."""

    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self.place = EMPTY
        self._listeners: dict[str | None, set[Listener]] = {}
        self._reader: asyncio.Task[None] | None = None

    async def kept(self) -> Kept:
        ids = await self.client.internal.event_range()
        return Kept(*map(Place.of, ids)) if ids else Kept(EMPTY, EMPTY)

    def add(self, listener: Listener, newest: Place) -> None:
        self._listeners.setdefault(listener.ticket_id, set()).add(listener)
        if self._reader is None or self._reader.done():
            self.place = newest
            self._reader = asyncio.create_task(self._read())

    def remove(self, listener: Listener) -> None:
        alike = self._listeners.get(listener.ticket_id, set())
        alike.discard(listener)
        if not alike:
            self._listeners.pop(listener.ticket_id, None)

    async def close(self) -> None:
        if self._reader:
            await cancel_all(self._reader)

    async def _read(self) -> None:
        unbroken = True
        while self._listeners:
            try:
                await self._read_page(unbroken)
                unbroken = True
            except Unavailable:
                unbroken = False
                await asyncio.sleep(_RETRY_SECONDS)
            except Exception:
                _log.exception("cannot read the events after %s", self.place)
                for listener in self._everyone():
                    listener.dropped.set()
                return

    async def _read_page(self, unbroken: bool) -> None:
        events = await self.client.read_events(
            str(self.place), limit=EVENTS_PER_READ, block=LONGEST_BLOCK_SECONDS
        )
        # After the read, so that a trim before it shows.
        kept = await self.kept()
        # In a quiet realm every event ages out, and a reader that watched all along has missed none.
        watched = unbroken and (self.place == EMPTY or (not events and kept.newest == EMPTY))
        if gap := kept.gap_after(self.place):
            self.place = gap.place
            for listener in () if watched else self._everyone():
                listener.hear(gap)
        for entry in map(Entry, events):
            self.place = entry.place
            for subject in (None, *entry.ticket_ids):
                for listener in self._listeners.get(subject, ()):
                    listener.hear(entry)

    def _everyone(self) -> Iterable[Listener]:
        return (listener for alike in self._listeners.values() for listener in alike)
