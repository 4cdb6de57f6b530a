"""What one listener is sent: a replay from Redis, then the feed, with nothing lost or repeated between."""

import asyncio
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing
from typing import Self

from fastapi import Request

from matchmaker.http.feed import BEGINNING, EVENTS_PER_READ, Entry, Feed, Gap, Listener, Place
from matchmaker.http.players.views import event_for
from matchmaker.http.sse import KEEP_ALIVE, bookmark, frame, is_event_source
from matchmaker.models.tickets import TicketState
from matchmaker.store.events.reading import event_id
from matchmaker.store.tickets.player_tokens import PlayerClaim

# Under the 30 s or more after which proxies close a silent connection.
KEEP_ALIVE_SECONDS = 15.0

_GAP = frame(
    "stream.gap",
    {"message": "events that you asked for may have been trimmed; read the current state to catch up"},
)
_OUTCOMES = frozenset({"ticket.cancelled", "ticket.expired", "match.ready", "match.assigned"})

_News = list[Entry | Gap]


class Following:
    """A listener's way through the events. `place` is that of the last batch that it was given."""

    def __init__(
        self,
        request: Request,
        after: str | None,
        ticket_id: str | None = None,
        player: PlayerClaim | None = None,
    ) -> None:
        self.feed: Feed = request.app.state.feed
        self._is_event_source = is_event_source(request.scope)
        self._player = player
        self.listener = Listener(ticket_id)
        self.resumed = after is not None
        self.place = BEGINNING if after is None else Place.of(event_id(after, "Last-Event-ID or after"))

    async def __aenter__(self) -> Self:
        oldest, newest = await self.feed.kept()
        if not self.resumed:
            self.place = newest
        elif self._player and oldest <= (start := Place(self._player.created_ms - 1, 0)) <= newest:
            # Nothing older concerns this ticket, and a player must not set off a replay of the whole realm.
            self.place = max(self.place, start)
        self.feed.add(self.listener, newest)
        self._behind = self.resumed or self.place < self.feed.place
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.feed.remove(self.listener)

    async def replay(self) -> AsyncGenerator[_News]:
        ticket_id = self.listener.ticket_id
        while self._behind:
            # Whatever the feed has handed out so far is in Redis, where this read or a later one finds it.
            self.listener.backlog.clear()
            events = await self.feed.client.read_events(str(self.place), limit=EVENTS_PER_READ)
            gap = (await self.feed.kept()).gap_after(self.place)
            self._behind = len(events) == EVENTS_PER_READ
            news: _News = [gap] if gap else []
            news += [e for e in map(Entry, events) if ticket_id is None or ticket_id in e.ticket_ids]
            self.place = Place.of(events[-1].id) if events else gap.place if gap else self.place
            if news:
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
        if self.listener.backlog or self.listener.dropped.is_set() or self.feed.place <= self.place:
            return KEEP_ALIVE
        self.place = self.feed.place
        return self.bookmark()

    def bookmark(self) -> bytes:
        return bookmark(str(self.place), with_data=self._is_event_source)

    def frame_of(self, one: Entry | Gap) -> bytes:
        if isinstance(one, Gap):
            return _GAP
        if self._player:
            return frame(one.event.type, event_for(self._player, one.event), one.event.id)
        return one.frame

    def _take(self) -> _News:
        backlog = self.listener.backlog
        news: _News = []
        while backlog and len(news) < EVENTS_PER_READ:
            one = backlog.popleft()
            if isinstance(one, Gap):
                self.place = min(self.place, one.place) if one.rewound else self.place
                news.append(one)
            elif one.place > self.place:
                self.place = one.place
                news.append(one)
        return news


async def realm_frames(following: Following, types: Collection[str]) -> AsyncGenerator[bytes]:
    async with following, aclosing(following.batches()) as batches:
        yield KEEP_ALIVE if following.resumed else following.bookmark()
        async for news in batches:
            frames = [
                following.frame_of(one)
                for one in news
                if isinstance(one, Gap) or not types or one.event.type in types
            ]
            yield b"".join(frames) or (following.bookmark() if news else following.keep_alive())


async def ticket_frames(following: Following, ticket_id: str) -> AsyncGenerator[bytes]:
    get_ticket = following.feed.client.get_ticket
    async with following:
        # After joining the feed, so that a change is in this state, in an event, or in both.
        state = await get_ticket(ticket_id)
        yield frame("ticket.state", state, None if following.resumed else str(following.place))
        ended = _settled(state)
        async with aclosing(following.replay() if ended else following.batches()) as batches:
            async for news in batches:
                frames = b"".join(map(following.frame_of, news))
                yield frames or following.keep_alive()
                if not ended and any(isinstance(one, Gap) or one.event.type in _OUTCOMES for one in news):
                    state = await get_ticket(ticket_id)
                    yield frame("ticket.state", state)
                    if _settled(state):
                        return


def _settled(state: TicketState) -> bool:
    """Without [delivery], a ticket is matched first and may get its assignment later."""
    return state.final and (state.status != "matched" or state.assignment is not None)
