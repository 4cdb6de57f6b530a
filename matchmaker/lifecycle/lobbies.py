"""A lobby's life, as a pure state machine. Every step can be repeated, and then changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_json

from matchmaker.config.durations import ms
from matchmaker.config.lobbies import LobbyConfig
from matchmaker.errors import Conflict, Invalid, NotFound, shorten
from matchmaker.models.attributes import Attribute
from matchmaker.models.lobbies import Lobby, LobbyMember, LobbyStatus
from matchmaker.models.matches import Match
from matchmaker.models.tickets import Player, TicketState

_BANS_KEPT = 200
_NAMES_SHOWN = 5


def digest(*parts: object) -> str:
    return sha256(to_json(parts)).hexdigest()[:24]


def no_lobby(lobby_id: str) -> NotFound:
    return NotFound(f"there is no lobby {shorten(lobby_id)}; it never was, or it has closed")


class LobbyRecord(BaseModel):
    """A lobby as it is stored. One with no members is closed."""

    id: str
    code: str
    created_ms: int
    # Its last change, and the end of its last game. Idleness counts from these.
    changed_ms: int
    played_until_ms: int = 0
    max_players: int
    public: bool = False
    locked: bool = False
    attributes: dict[str, Attribute] = Field(default_factory=dict)
    leader: str = ""
    members: list[LobbyMember] = Field(default_factory=list)
    # Digests, so that a lobby holds no id of a player who has gone.
    banned: list[str] = Field(default_factory=list)
    # Digests of the `key` and the content of the call that made it.
    key: str = ""
    made_from: str = ""
    # Its latest ticket, and whether that was active when the record was written.
    ticket_id: str = ""
    searching: bool = False
    match_id: str = ""
    # A digest of the call that queued or started it, for as long as the same call counts as a repeat.
    request: str = ""


@dataclass(slots=True)
class LobbyWork:
    """What a step sees of a lobby, and what it has decided."""

    record: LobbyRecord
    config: LobbyConfig
    now_ms: int
    # By member, their last sign of life.
    seen_ms: dict[str, int] = field(default_factory=dict)
    ticket: TicketState | None = None
    # When the match of the record or its ticket ended; None while it is live.
    match_ended_ms: int | None = None
    match: Match | None = None

    changed: bool = False
    events: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    # The reason with which the ticket is to be cancelled.
    cancel: str = ""

    @property
    def status(self) -> LobbyStatus:
        record = self.record
        if not record.members:
            return "closed"
        return "queued" if record.searching else "playing" if record.match_id else "open"

    def find(self, player_id: str) -> LobbyMember | None:
        return next((member for member in self.record.members if member.id == player_id), None)

    def member(self, player_id: str) -> LobbyMember:
        if member := self.find(player_id):
            return member
        raise NotFound(f"player {shorten(player_id)} is not in lobby {self.record.id}; join it by its code")

    def tell(self, what: str, **data: Any) -> None:
        self.changed, self.record.changed_ms = True, self.now_ms
        self.events.append((f"lobby.{what}", {"id": self.record.id, **data}))

    def view(self) -> Lobby:
        record, ticket = self.record, self.ticket
        match_id = record.match_id or (ticket.match_id if ticket and record.searching else None)
        return Lobby(
            id=record.id,
            code=record.code,
            status=self.status,
            leader=record.leader or None,
            members=record.members,
            max_players=record.max_players,
            public=record.public,
            locked=record.locked,
            attributes=record.attributes,
            created_at=record.created_ms / 1000,
            ticket_id=(record.ticket_id or None) if record.searching or record.match_id else None,
            match_id=match_id,
            ticket=ticket,
            match=self.match if match_id else None,
        )


def as_player(member: LobbyMember) -> Player:
    player = member.player or Player(id=member.id)
    return player.model_copy(update={"roles": member.roles}) if member.roles else player


def catch_up(work: LobbyWork) -> None:
    """Apply what has happened since the record was written: to its ticket, to its match, and by time."""
    record, ticket = work.record, work.ticket
    if record.searching and (ticket is None or ticket.final):
        work.changed, record.searching = True, False
        if ticket and ticket.status == "matched" and ticket.match_id:
            _begin_game(record, ticket.match_id)
        else:
            record.request = ""
    if record.match_id and work.match_ended_ms is not None:
        work.changed, record.played_until_ms = True, work.match_ended_ms
        record.match_id = record.request = ""
    if _idle_at(work) <= work.now_ms:
        close(work, "idle")
    for member in [member for member in record.members if _silent_at(work, member) <= work.now_ms]:
        _drop(work, member, "idle")


def next_deadline_ms(work: LobbyWork) -> int:
    return min([_idle_at(work), *[_silent_at(work, member) for member in work.record.members]])


def _idle_at(work: LobbyWork) -> int:
    record = work.record
    since_ms = max(record.changed_ms, record.played_until_ms) if work.status == "open" else work.now_ms
    return since_ms + ms(work.config.idle_ttl)


def _silent_at(work: LobbyWork, member: LobbyMember) -> int:
    record = work.record
    since_ms = work.now_ms if record.match_id else max(work.seen_ms.get(member.id, 0), record.played_until_ms)
    return since_ms + ms(work.config.member_ttl)


def create(work: LobbyWork, player: Player) -> None:
    _add(work, player)
    work.record.leader = player.id
    work.tell("created", player_id=player.id)


def join(work: LobbyWork, player: Player) -> None:
    """A member who joins again takes on the fields that `player` gives, such as new pings."""
    record = work.record
    if member := work.find(player.id):
        update_member(work, player.id, roles=player.roles if "roles" in player.model_fields_set else None)
        given = {name: getattr(player, name) for name in player.model_fields_set - {"roles"}}
        renewed = (member.player or Player(id=player.id)).model_copy(update=given)
        if renewed != member.player:
            member.player, work.changed = renewed, True
        return
    blocked = any(player.id in member.player.blocked for member in record.members if member.player)
    # A block reads as a lock, so that nobody learns that they are blocked.
    if record.locked or blocked or digest(record.id, player.id) in record.banned:
        raise Conflict(f"lobby {record.id} is locked to player {shorten(player.id)}; choose another")
    if len(record.members) >= record.max_players:
        raise Conflict(f"lobby {record.id} is full, with {record.max_players} players; wait for a place")
    _change_party(work)
    _add(work, player)
    work.tell("joined", player_id=player.id)


def leave(work: LobbyWork, player_id: str) -> None:
    """In a ready-check they stay, until the caller has declined it for them."""
    if (member := work.find(player_id)) and not (work.ticket and work.ticket.status == "proposed"):
        _drop(work, member, "left")


def heartbeat(work: LobbyWork, player_id: str) -> None:
    work.seen_ms[work.member(player_id).id] = work.now_ms


def update_member(
    work: LobbyWork,
    player_id: str,
    *,
    ready: bool | None = None,
    roles: list[str] | None = None,
    team: str | None = None,
) -> None:
    heartbeat(work, player_id)
    member = work.member(player_id)
    wanted: dict[str, Any] = {"ready": ready, "roles": roles, "team": team}
    changes = {name: value for name, value in wanted.items() if value is not None}
    if team == "":
        changes["team"] = None
    changes = {name: value for name, value in changes.items() if value != getattr(member, name)}
    if "roles" in changes or changes.get("ready") is False:
        _change_party(work)
    if ready and work.status == "playing" and work.record.request:
        # They want the next game, so the next call to queue or start is no repeat.
        work.changed, work.record.request = True, ""
    for name, value in changes.items():
        setattr(member, name, value)
    if changes:
        work.tell("member_changed", player_id=player_id, fields=sorted(changes))


def remove(work: LobbyWork, player_id: str, ban: bool, caller: str | None) -> None:
    record, member = work.record, work.find(player_id)
    mark = digest(record.id, player_id)
    if member or (ban and mark not in record.banned):
        require_leader(work, caller)
        if member:
            _require_no_proposal(work)
        if ban:
            work.changed, record.banned = True, [*record.banned, mark][-_BANS_KEPT:]
    if member:
        _drop(work, member, "removed")


def update(work: LobbyWork, wanted: dict[str, Any], caller: str | None) -> None:
    record = work.record
    changes = {name: value for name, value in wanted.items() if value not in (None, getattr(record, name))}
    if not changes:
        return
    require_leader(work, caller)
    if "leader" in changes:
        work.member(changes["leader"])
    if changes.get("max_players", record.max_players) < len(record.members):
        raise Invalid(f"max_players: the lobby has {len(record.members)} members; remove some first")
    if "attributes" in changes:
        _change_party(work)
    for name, value in changes.items():
        setattr(record, name, value)
    work.tell("changed", fields=sorted(changes))


def close(work: LobbyWork, reason: str) -> None:
    if work.record.members:
        _close(work, reason)


def _close(work: LobbyWork, reason: str) -> None:
    _stop_search(work)
    record = work.record
    record.members, record.leader, record.attributes, record.banned = [], "", {}, []
    record.match_id = ""
    work.tell("closed", reason=reason)


def require_leader(work: LobbyWork, caller: str | None) -> None:
    """`caller` is None when the backend acts for the lobby."""
    if caller not in (None, work.record.leader):
        raise Conflict(f"player {shorten(caller)} does not lead lobby {work.record.id}; ask its leader")


def players_for_a_game(work: LobbyWork) -> Sequence[Player]:
    """The leader's call counts as their being ready."""
    record = work.record
    if record.searching:
        raise Conflict(f"lobby {record.id} is already queued as {record.ticket_id!r}; cancel that first")
    if late := [shorten(one.id) for one in record.members if not one.ready and one.id != record.leader]:
        names = ", ".join(late[:_NAMES_SHOWN]) + (", …" if len(late) > _NAMES_SHOWN else "")
        raise Conflict(f"not everyone in lobby {record.id} is ready; wait for {names}")
    return [as_player(member) for member in record.members]


def queue(work: LobbyWork, ticket_id: str, queue: str, request: str) -> None:
    record = work.record
    record.ticket_id, record.searching, record.match_id, record.request = ticket_id, True, "", request
    work.member(record.leader).ready = True
    work.seen_ms = dict.fromkeys(work.seen_ms, work.now_ms)
    work.tell("queued", queue=queue, ticket_id=ticket_id)


def start(work: LobbyWork, match_id: str, queue: str, request: str) -> None:
    record = work.record
    record.ticket_id, record.request = "", request
    _begin_game(record, match_id)
    work.tell("started", queue=queue, match_id=match_id)


def _begin_game(record: LobbyRecord, match_id: str) -> None:
    record.match_id = match_id
    for member in record.members:
        member.ready = False


def _add(work: LobbyWork, player: Player) -> None:
    details = player.model_copy(update={"roles": []})
    member = LobbyMember(id=player.id, joined_at=work.now_ms / 1000, roles=player.roles, player=details)
    work.record.members.append(member)
    work.seen_ms[player.id] = work.now_ms


def _drop(work: LobbyWork, member: LobbyMember, reason: str) -> None:
    record = work.record
    _stop_search(work)
    record.members.remove(member)
    work.tell("left", player_id=member.id, reason=reason)
    if not record.members:
        _close(work, "idle" if reason == "idle" else "empty")
    elif record.leader == member.id:
        record.leader = record.members[0].id
        work.tell("changed", fields=["leader"])


def _change_party(work: LobbyWork) -> None:
    _require_no_proposal(work)
    _stop_search(work)


def _require_no_proposal(work: LobbyWork) -> None:
    """Otherwise a change would call off other players' match, and cost nobody a penalty."""
    if work.record.searching and work.ticket and work.ticket.status != "waiting":
        raise Conflict(
            f"lobby {work.record.id} has a match that is {work.ticket.status}; try again after that"
        )


def _stop_search(work: LobbyWork) -> None:
    record, ticket = work.record, work.ticket
    if record.searching and ticket:
        work.cancel, record.request = "lobby_changed", ""
        # A ticket that a match holds stays with it, and only loses its return to the queue.
        if ticket.status == "waiting":
            record.searching = False
            ended = {"status": "cancelled", "reason": work.cancel, "estimated_wait": None}
            work.ticket = ticket.model_copy(update=ended)
