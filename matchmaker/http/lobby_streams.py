"""A lobby's stream: its events, each batch followed by the whole lobby, so that nothing needs a replay."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from weakref import WeakValueDictionary

from matchmaker.config.durations import ms
from matchmaker.errors import NotFound
from matchmaker.http.feed import Entry, Feed, Listener, Place, Subject
from matchmaker.http.sse import KEEP_ALIVE, frame
from matchmaker.http.streams import BEATS_PER_TTL, KEEP_ALIVE_SECONDS
from matchmaker.http.visibility.replies import json_for
from matchmaker.http.visibility.viewers import VIEWER
from matchmaker.models.lobbies import Lobby
from matchmaker.store.lobbies.tokens import MemberClaim

_END = frame("stream.end", {"message": "the lobby has closed, or this player is no longer in it"})

# All of a lobby's listeners hear of a change at once, and share the read that follows it.
_reads: WeakValueDictionary[tuple[Feed, str, Place], asyncio.Task[Lobby]] = WeakValueDictionary()


def for_member(lobby: Lobby, member: MemberClaim | None) -> Lobby:
    """Whoever joins during a game, or after one, must not learn where it is played."""
    if member is None or (lobby.match and member.player_id in lobby.match.player_ids):
        return lobby
    ticket = lobby.ticket and lobby.ticket.model_copy(update={"assignment": None})
    return lobby.model_copy(update={"match": None, "ticket": ticket})


class FollowingLobby:
    """With a member's token, the open stream also counts as their heartbeat."""

    def __init__(self, feed: Feed, lobby_id: str, member: MemberClaim | None) -> None:
        self._feed, self._lobby_id, self._member = feed, lobby_id, member
        self._viewer = VIEWER.get()
        self.listener = Listener()

    async def frames(self) -> AsyncGenerator[bytes]:
        try:
            lobby = await self._caught_up(await self._beat())
            yield (state := self._state_frame(lobby))
            clock = asyncio.get_running_loop().time
            beaten_at = clock()
            while True:
                self.listener.woken.clear()
                if not self.listener.backlog:
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(beaten_at + self._beat_every(lobby)):
                            await self.listener.woken.wait()
                events = self._events()
                try:
                    if clock() >= beaten_at + self._beat_every(lobby):
                        beaten_at, lobby = clock(), await self._beat()
                    else:
                        lobby = await self._read()
                    lobby = await self._caught_up(lobby)
                except NotFound:
                    yield events + _END
                    return
                previous, state = state, self._state_frame(lobby)
                yield events + (state if events or state != previous else KEEP_ALIVE)
        finally:
            self._feed.remove(self.listener)

    async def _beat(self) -> Lobby:
        client = self._feed.client
        if self._member:
            return await client.heartbeat_lobby(self._lobby_id, self._member.player_id)
        return await client.get_lobby(self._lobby_id)

    async def _read(self) -> Lobby:
        key = self._feed, self._lobby_id, self._feed.place
        if (read := _reads.get(key)) is None or read.done():
            read = _reads[key] = asyncio.create_task(self._feed.client.get_lobby(self._lobby_id))
        return await asyncio.shield(read)

    async def _caught_up(self, lobby: Lobby) -> Lobby:
        """Listens for the lobby's ticket and match. What happened before that shows in one more read."""
        while (subjects := _subjects(lobby)) != self.listener.subjects:
            newest = (await self._feed.kept()).newest
            for subject in subjects:
                self._feed.add(self.listener, subject, newest)
            self._feed.unsubscribe(self.listener, self.listener.subjects - subjects)
            lobby = await self._feed.client.get_lobby(self._lobby_id)
        if member := self._member:
            stay = member.player_id, member.joined_ms
            if not any((one.id, ms(one.joined_at)) == stay for one in lobby.members):
                raise NotFound("this player is no longer in the lobby")
        return lobby

    def _events(self) -> bytes:
        """Of the lobby itself. Those of its ticket and match only lead to a new state."""
        news = [self._feed.take(self.listener) for _ in range(len(self.listener.backlog))]
        own = [one for one in news if isinstance(one, Entry) and one.type.startswith("lobby.")]
        return b"".join([one.frame_for(self._viewer) for one in own])

    def _beat_every(self, lobby: Lobby) -> float:
        config = self._feed.client.internal.settings.config
        queue = config.queues.get(lobby.ticket.queue) if lobby.ticket and lobby.status == "queued" else None
        ttl = min(config.lobbies.member_ttl, (queue and queue.heartbeat_ttl) or config.lobbies.member_ttl)
        return min(ttl / BEATS_PER_TTL, KEEP_ALIVE_SECONDS)

    def _state_frame(self, lobby: Lobby) -> bytes:
        return frame("lobby.state", json_for(self._viewer, for_member(lobby, self._member)))


def _subjects(lobby: Lobby) -> set[Subject]:
    subjects: set[Subject] = {("lobby", lobby.id)}
    if lobby.ticket_id:
        subjects.add(("ticket", lobby.ticket_id))
    if lobby.match_id:
        subjects.add(("play", lobby.match_id))
    return subjects
