"""One reader of the realm's events, for all the listeners of a process."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pydantic_core import to_json

from matchmaker.client import AsyncClient
from matchmaker.errors import Unavailable
from matchmaker.http.cancelling import cancel_all
from matchmaker.http.sse import frame
from matchmaker.http.visibility.replies import json_for
from matchmaker.http.visibility.viewers import Viewer
from matchmaker.models.matches import FINAL_MATCH_STATUSES
from matchmaker.models.realm import Event
from matchmaker.store.events.by_ticket import tickets_in
from matchmaker.store.events.stream import LONGEST_BLOCK_SECONDS

MAX_BACKLOG = 10_000
MAX_BACKLOG_BYTES = 8 * 2**20
# Of all backlogs, in which an event that several listeners await counts once.
MAX_TOTAL_BYTES = 32 * 2**20
# What is handed to a connection at once, and so what one that stops reading holds beside its backlog.
BATCH_BYTES = 64 * 2**10
# Decoding a page holds up every request of the process.
EVENTS_PER_READ = 200

_FIRST_READ = 8
_PAGE_BYTES = 2**20
_MATCH_ENDINGS = frozenset(f"match.{status}" for status in FINAL_MATCH_STATUSES)
_RETRY_SECONDS = 0.5
_log = logging.getLogger(__name__)

# A ticket's or a lobby's events, a match's end, all of a match's `play`, or with None everything.
Subject = tuple[Literal["ticket", "lobby", "match", "play"], str] | None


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


class Pace:
    """How many events to read at once, so that a page of large ones is no larger than one of small ones."""

    def __init__(self) -> None:
        self.limit = _FIRST_READ

    def saw(self, sizes: Sequence[int]) -> None:
        if sizes:
            self.limit = max(1, min(_PAGE_BYTES // max(sizes), 4 * len(sizes) + _FIRST_READ, EVENTS_PER_READ))


class Entry:
    """An event, kept as bytes, and encoded once for all the listeners who may see the same of it."""

    def __init__(self, event: Event) -> None:
        self.id, self.type, self.at = event.id, event.type, event.at
        self.place = Place.of(event.id)
        self.ends_a_match = event.type in _MATCH_ENDINGS
        self.subjects: list[Subject] = [("ticket", one) for one in tickets_in(event.type, event.data)]
        if self.ends_a_match:
            self.subjects.append(("match", event.data["id"]))
        if event.type.startswith(("lobby.", "match.")):
            self.subjects.append(("lobby" if event.type.startswith("lobby.") else "play", event.data["id"]))
        self._json = to_json(event)
        self._frames: dict[Viewer, bytes] = {}
        self.size = len(self._json)
        # How many backlogs it is in.
        self.holders = 0

    def frame_for(self, viewer: Viewer) -> bytes:
        if viewer.admin:
            return frame(self.type, self._json, self.id)
        if (made := self._frames.get(viewer)) is None:
            made = frame(self.type, json_for(viewer, Event.model_validate_json(self._json)), self.id)
            if not viewer.player_id:
                self._frames[viewer] = made
        return made


class Listener:
    """Hears of its `subjects`. `size` is the bytes of its backlog."""

    def __init__(self) -> None:
        self.subjects: set[Subject] = set()
        self.backlog: deque[Entry | Gap] = deque()
        self.size = 0
        self.woken = asyncio.Event()
        self.dropped = asyncio.Event()


class Feed:
    """Reads only while someone listens. Everything up to `place` has been handed out.

    `size` is the bytes that wait in backlogs.
    """

    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self.place = EMPTY
        self.size = 0
        self._pace = Pace()
        self._listeners: dict[Subject, set[Listener]] = {}
        self._reader: asyncio.Task[None] | None = None

    async def kept(self) -> Kept:
        ids = await self.client.internal.event_range()
        return Kept(*map(Place.of, ids)) if ids else Kept(EMPTY, EMPTY)

    def add(self, listener: Listener, subject: Subject, newest: Place) -> None:
        listener.subjects.add(subject)
        self._listeners.setdefault(subject, set()).add(listener)
        if self._reader is None or self._reader.done():
            self.place = newest
            self._reader = asyncio.create_task(self._read())

    def remove(self, listener: Listener) -> None:
        self.clear(listener)
        self.unsubscribe(listener, set(listener.subjects))

    def unsubscribe(self, listener: Listener, subjects: set[Subject]) -> None:
        listener.subjects -= subjects
        for subject in subjects:
            alike = self._listeners[subject]
            alike.remove(listener)
            if not alike:
                del self._listeners[subject]

    def take(self, listener: Listener) -> Entry | Gap:
        """The oldest of its backlog."""
        news = listener.backlog.popleft()
        if isinstance(news, Entry):
            news.holders -= 1
            listener.size -= news.size
            self.size -= 0 if news.holders else news.size
        return news

    def clear(self, listener: Listener) -> None:
        while listener.backlog:
            self.take(listener)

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
            str(self.place), limit=self._pace.limit, block=LONGEST_BLOCK_SECONDS
        )
        # After the read, so that a trim before it shows.
        kept = await self.kept()
        # In a quiet realm every event ages out, and a reader that watched all along has missed none.
        watched = unbroken and (self.place == EMPTY or (not events and kept.newest == EMPTY))
        if gap := kept.gap_after(self.place):
            self.place = gap.place
            for listener in () if watched else self._everyone():
                self._tell(listener, gap)
        sizes, unpaused = [], 0
        for entry in map(Entry, events):
            self.place = entry.place
            for subject in (None, *entry.subjects):
                for listener in self._listeners.get(subject, ()):
                    self._tell(listener, entry)
            while self.size > MAX_TOTAL_BYTES:
                self._drop(max(self._everyone(), key=lambda one: one.size))
            sizes.append(entry.size)
            unpaused += entry.size
            if unpaused > BATCH_BYTES:
                # Lets listeners send, so that a page of large events overfills no backlog of one who reads.
                unpaused = 0
                await asyncio.sleep(0)
        self._pace.saw(sizes)

    def _tell(self, listener: Listener, news: Entry | Gap) -> None:
        if len(listener.backlog) >= MAX_BACKLOG or listener.size >= MAX_BACKLOG_BYTES:
            self._drop(listener)
        if listener.dropped.is_set():
            return
        listener.backlog.append(news)
        listener.woken.set()
        if isinstance(news, Entry):
            listener.size += news.size
            self.size += 0 if news.holders else news.size
            news.holders += 1

    def _drop(self, listener: Listener) -> None:
        _log.warning(
            "dropped a listener that was %d events (%d bytes) behind", len(listener.backlog), listener.size
        )
        listener.dropped.set()
        self.clear(listener)

    def _everyone(self) -> set[Listener]:
        return {listener for alike in self._listeners.values() for listener in alike}
