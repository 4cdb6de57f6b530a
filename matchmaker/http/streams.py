"""What one listener is sent: a replay from Redis, then the feed, with nothing lost or repeated between."""

import asyncio
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing, suppress
from typing import Self

from fastapi import Request

from matchmaker.client import AsyncClient
from matchmaker.errors import NotFound, Unavailable
from matchmaker.http.feed import BATCH_BYTES, BEGINNING, Entry, Feed, Gap, Listener, Pace, Place
from matchmaker.http.sse import KEEP_ALIVE, bookmark, frame, is_event_source
from matchmaker.http.ticket_index import TicketIndex
from matchmaker.http.visibility.replies import json_for
from matchmaker.http.visibility.viewers import VIEWER
from matchmaker.models.tickets import TicketState
from matchmaker.store.events.stream import event_id
from matchmaker.store.tickets.waiting import no_ticket

# Under the 30 s or more after which proxies close a silent connection.
KEEP_ALIVE_SECONDS = 15.0
# A player's open stream sends their heartbeats, often enough that one may fail.
BEATS_PER_TTL = 3

_GAP = frame(
    "stream.gap",
    {"message": "events that you asked for may have been trimmed; read the current state to catch up"},
)
_END = frame("stream.end", {"message": "the ticket's match has ended, and will get no assignment"})
_OUTCOMES = frozenset({"ticket.cancelled", "ticket.expired", "match.ready", "match.assigned"})
# A replay gives more at once than the feed, since each batch costs it a round trip.
_REPLAY_BYTES = 4 * BATCH_BYTES

_News = list[Entry | Gap]


class Following:
    """A listener's way through the realm's events. `place` is that of the last batch that it was given."""

    def __init__(self, request: Request, after: str | None) -> None:
        self.feed: Feed = request.app.state.feed
        self.viewer = VIEWER.get()
        self.listener = Listener()
        self.resumed = after is not None
        self.place = BEGINNING if after is None else Place.of(event_id(after, "Last-Event-ID or after"))
        self._is_event_source = is_event_source(request.scope)
        self._pace = Pace()

    async def __aenter__(self) -> Self:
        oldest, newest = await self.feed.kept()
        if not self.resumed:
            self.place = newest
        self._join(oldest, newest)
        self._behind = self.resumed or self.place < self.feed.place
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.feed.remove(self.listener)

    async def replay(self) -> AsyncGenerator[_News]:
        while self._behind:
            if news := await self._replay_some():
                yield news

    async def batches(self) -> AsyncGenerator[_News]:
        """What is left of the replay, then the feed, for ever. An empty batch stands for a silence."""
        async with aclosing(self.replay()) as replay:
            async for news in replay:
                yield news
        while True:
            if news := self._take():
                yield news
                continue
            self.listener.woken.clear()
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await self.listener.woken.wait()
            except TimeoutError:
                yield []

    def keep_alive(self) -> bytes:
        """Also moves the listener past others' events, so that resuming has little to replay."""
        owed = self._behind or self.listener.backlog or self.listener.dropped.is_set()
        if owed or self.feed.place <= self.place:
            return KEEP_ALIVE
        self.place = self.feed.place
        return self.bookmark()

    def bookmark(self) -> bytes:
        return bookmark(str(self.place), with_data=self._is_event_source)

    def frame_of(self, one: Entry | Gap) -> bytes:
        return _GAP if isinstance(one, Gap) else one.frame_for(self.viewer)

    def _join(self, oldest: Place, newest: Place) -> None:
        self.feed.add(self.listener, None, newest)

    async def _replay_some(self) -> _News:
        # Whatever the feed has handed out so far is in Redis, where this read or a later one finds it.
        self.feed.clear(self.listener)
        limit = self._pace.limit
        events = await self.feed.client.read_events(str(self.place), limit=limit)
        gap = (await self.feed.kept()).gap_after(self.place)
        entries: list[Entry] = []
        room = _REPLAY_BYTES
        while room > 0 and len(entries) < len(events):
            entries.append(Entry(events[len(entries)]))
            room -= entries[-1].size
        self._pace.saw([entry.size for entry in entries])
        if room <= 0:
            self._pace.limit = len(entries)
        self._behind = len(events) == limit or len(entries) < len(events)
        self.place = entries[-1].place if entries else gap.place if gap else self.place
        return [gap, *entries] if gap else [*entries]

    def _take(self) -> _News:
        news: _News = []
        room = BATCH_BYTES
        while self.listener.backlog and room > 0:
            one = self.feed.take(self.listener)
            if isinstance(one, Gap):
                self.place = min(self.place, one.place) if one.rewound else self.place
                news.append(one)
            elif one.place > self.place or (one.ends_a_match and None not in self.listener.subjects):
                # A ticket's replay passes over its match's end, so the feed's word of that is never a repeat.
                self.place = max(self.place, one.place)
                news.append(one)
                room -= one.size
        return news


class FollowingTicket(Following):
    """One ticket's events. After `retention` its id may be another's, so `created_ms` tells them apart."""

    def __init__(self, request: Request, after: str | None, ticket_id: str) -> None:
        super().__init__(request, after)
        self.ticket_id = ticket_id
        self._index: TicketIndex = request.app.state.ticket_index
        self._player = request.scope.get("player")
        self._until: Place | None = None

    async def __aenter__(self) -> Self:
        internal = self.feed.client.internal
        known = self._player.created_ms if self._player else await internal.ticket_created_ms(self.ticket_id)
        if known is None:
            raise no_ticket(self.ticket_id)
        self.created_ms: int = known
        return await super().__aenter__()

    async def is_gone(self) -> bool:
        return await self.feed.client.internal.ticket_created_ms(self.ticket_id) != self.created_ms

    async def match_has_ended(self, match_id: str) -> bool:
        """If it has not, the listener hears when it does."""
        self.feed.add(self.listener, ("match", match_id), self.place)
        with suppress(NotFound):
            return (await self.feed.client.get_match(match_id)).final
        return True

    def is_own(self, one: Entry | Gap) -> bool:
        return isinstance(one, Gap) or (not one.ends_a_match and round(one.at * 1000) >= self.created_ms)

    def _join(self, oldest: Place, newest: Place) -> None:
        if self.resumed and oldest <= (start := Place(self.created_ms - 1, 0)) <= newest:
            # Nothing older concerns this ticket.
            self.place = max(self.place, start)
        self.feed.add(self.listener, ("ticket", self.ticket_id), newest)

    async def _replay_some(self) -> _News:
        # The feed brings whatever comes after the end as it is now.
        self._until = until = self._until or (await self.feed.kept()).newest
        start, ids = self.place, list[str]()
        while not ids and self.place < until:
            ids, self.place = await self._index.next_of(self.ticket_id, self.place, until)
        if len(ids) > self._pace.limit:
            ids = ids[: self._pace.limit]
            self.place = Place.of(ids[-1])
        entries = [*map(Entry, await self.feed.client.internal.events_by_id(ids))] if ids else []
        # After the reads, so that a trim before them shows.
        gap = (await self.feed.kept()).gap_after(start)
        if gap and gap.rewound:
            self._index.forget()
            self.place = min(gap.place, until)
        self._behind = self.place < until
        return [gap, *entries] if gap else [*entries]


async def realm_frames(following: Following, types: Collection[str]) -> AsyncGenerator[bytes]:
    async with following, aclosing(following.batches()) as batches:
        yield KEEP_ALIVE if following.resumed else following.bookmark()
        async for news in batches:
            wanted = [one for one in news if isinstance(one, Gap) or not types or one.type in types]
            frames = b"".join(map(following.frame_of, wanted))
            yield frames or (following.bookmark() if news else following.keep_alive())


async def ticket_frames(following: FollowingTicket) -> AsyncGenerator[bytes]:
    async with following:
        # After joining the feed, so that a change is in this state, in an event, or in both.
        state, last = await _standing(following)
        if await following.is_gone():
            raise no_ticket(following.ticket_id)
        yield _state_frame(following, state, None if following.resumed else str(following.place))
        settled = last is not None
        async with aclosing(following.replay() if settled else following.batches()) as batches:
            async for news in batches:
                frames = b"".join([following.frame_of(one) for one in news if following.is_own(one)])
                if not settled and any(map(_may_settle, news)):
                    with suppress(NotFound):
                        state, last = await _standing(following)
                        frames += _state_frame(following, state)
                # After all the reads, so that nothing is sent of a later ticket with this id.
                if news and await following.is_gone():
                    last = _END
                    break
                yield frames or following.keep_alive()
                if last is not None and not settled:
                    break
        if last:
            yield last


async def keep_queued(client: AsyncClient, ticket_id: str) -> None:
    """A browser slows a hidden tab's timers, and a busy game misses them, but their stream stays open."""
    ttl = await client.internal.heartbeat_ttl(ticket_id)
    while ttl:
        with suppress(Unavailable):
            if (await client.heartbeat(ticket_id)).final:
                return
        await asyncio.sleep(ttl / BEATS_PER_TTL)


async def _standing(following: FollowingTicket) -> tuple[TicketState, bytes | None]:
    """The ticket's state, and if that is its last, what to end the stream with."""
    get_ticket = following.feed.client.get_ticket
    state = await get_ticket(following.ticket_id)
    # Without [delivery], a ticket is matched first and may get its assignment later.
    if state.status == "matched" and state.assignment is None and state.match_id:
        if not await following.match_has_ended(state.match_id):
            return state, None
        state = await get_ticket(following.ticket_id)
        return state, _END if state.assignment is None else b""
    return state, b"" if state.final else None


def _may_settle(one: Entry | Gap) -> bool:
    return isinstance(one, Gap) or one.ends_a_match or one.type in _OUTCOMES


def _state_frame(following: Following, state: TicketState, event_id: str | None = None) -> bytes:
    return frame("ticket.state", json_for(following.viewer, state), event_id)
