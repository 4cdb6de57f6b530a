"""The matchmaker in three lines: one threshold, no configuration, no worker."""

import threading
from typing import Any, Literal

from pydantic import TypeAdapter

from matchmaker.client import Client
from matchmaker.config import Config
from matchmaker.errors import Conflict, Invalid, shorten
from matchmaker.models.fields import MAX_MATCH_SIZE, checked
from matchmaker.models.matches import Match
from matchmaker.models.tickets import TicketRecord
from matchmaker.store.paging import MAX_PAGE

_QUEUE = "simple"
_CONFIG = TypeAdapter(Config)
# No worker runs, so joins do the purging, and must keep ahead of what they add.
_JOINS_BETWEEN_TICKS = 20
_RETENTION_SECONDS = 600


class MatchMaker:
    """Matches each new player at once with the closest waiting ratings within `threshold`, inclusive.

    Without `redis` it runs on a private in-process store. Players wait until they are matched or removed.
    If `game_server.start_game` raises, the match stands, and the error has it as `match`.
    """

    def __init__(
        self,
        threshold: float,
        game_server: Any = None,
        *,
        match_size: int = 2,
        tie_break: Literal["earliest", "lowest_rating"] = "earliest",
        redis: Any = None,
        realm: str = "simple",
    ) -> None:
        if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not threshold >= 0:
            raise Invalid(f"threshold: must be a number from 0, not {shorten(threshold)}")
        if type(match_size) is not int or not 2 <= match_size <= MAX_MATCH_SIZE:
            raise Invalid(f"match_size: must be from 2 to {MAX_MATCH_SIZE}, not {shorten(match_size)}")
        if game_server is not None and not callable(getattr(game_server, "start_game", None)):
            raise Invalid("game_server: needs a method start_game(*player_ids)")
        queue = {
            "window": threshold,
            "tie_break": tie_break,
            "ticket_ttl": None,
            "match_ttl": _RETENTION_SECONDS,
        }
        if match_size > 2:
            queue |= {"teams": 1, "team_size": match_size}
        wanted = {
            "queues": {_QUEUE: queue},
            "retention": _RETENTION_SECONDS,
            "event_retention": _RETENTION_SECONDS,
        }
        config = checked(_CONFIG, wanted, "MatchMaker")

        # A realm in memory has no business in the environment's history.
        history = "" if redis is None else None
        if redis is None:
            import fakeredis

            redis = fakeredis.FakeRedis(server=fakeredis.FakeServer())
        self._client = Client(redis, realm, history=history)
        if not self._client.internal.apply_if_empty(config):
            raise Conflict(
                f"realm {realm!r} is configured otherwise; give this MatchMaker a realm= of its own"
            )
        self._game_server = game_server
        self._joins = 0
        self._lock = threading.Lock()

    def add_player(self, player_id: str, rating: int) -> Match | None:
        """The match that they complete, or None if they wait."""
        if rating is None:
            raise Invalid("rating: must be an integer, not None")
        with self._lock:
            self._joins += 1
            chores_due = self._joins % _JOINS_BETWEEN_TICKS == 0
        if chores_due:
            self._client.tick()
        state = self._client.submit({"queue": _QUEUE, "players": [{"id": player_id, "rating": rating}]})
        if state.match_id is None:
            return None
        match = self._client.get_match(state.match_id)
        if self._game_server is not None:
            try:
                self._game_server.start_game(*match.player_ids)
            except Exception as error:
                vars(error)["match"] = match
                raise
        return match

    def remove_player(self, player_id: str) -> bool:
        """Whether they were waiting."""
        ticket = self._client.get_player(player_id).ticket
        return ticket is not None and self._client.cancel(ticket.id).status == "cancelled"

    def waiting(self) -> list[tuple[str, int]]:
        """The waiting players and their ratings, lowest first."""
        records: list[TicketRecord] = []
        while page := self._client.list_tickets(_QUEUE, limit=MAX_PAGE, offset=len(records)):
            records += page
        records.sort(key=lambda record: (record.rating, record.arrival))
        return [(record.ticket.players[0].id, record.rating) for record in records]
