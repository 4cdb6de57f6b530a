"""Making a lobby, and what its members and its leader do in it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias, TypeVar

from pydantic import TypeAdapter

from matchmaker.errors import Conflict, Invalid, NotFound, shorten
from matchmaker.lifecycle import lobbies
from matchmaker.lifecycle.lobbies import LobbyRecord, LobbyWork, digest
from matchmaker.models.fields import BOOLEAN, ID, MAX_TICKET_BYTES, checked, new_id
from matchmaker.models.lobbies import DEFAULT_LOBBY_SIZE, Lobby, LobbyAttributes, LobbySize, Roles
from matchmaker.models.tickets import Player
from matchmaker.store.audit.trail import record_action
from matchmaker.store.format.records import canonical_json
from matchmaker.store.lobbies import codes
from matchmaker.store.lobbies.changing import Moved, change, open_lobby, until_done, write
from matchmaker.store.lobbies.indexes import key_name
from matchmaker.store.lobbies.records import StoredLobby, read_one
from matchmaker.store.matches.accepting import decline
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.cancelling import cancel_for
from matchmaker.store.tickets.waiting import heartbeat

PlayerLike: TypeAlias = Player | Mapping[str, Any] | str

ATTRIBUTES: TypeAdapter[dict[str, Any]] = TypeAdapter(LobbyAttributes)
_PLAYER = TypeAdapter(Player)
_SIZE: TypeAdapter[int] = TypeAdapter(LobbySize)
_ROLES: TypeAdapter[list[str]] = TypeAdapter(Roles)
_T = TypeVar("_T")


def optional(kind: TypeAdapter[_T], value: object, name: str) -> _T | None:
    return None if value is None else checked(kind, value, name)


def _player(given: PlayerLike) -> Player:
    # Validated again, since `model_copy` skips that, and a stray separator would corrupt the record.
    fields = given.model_dump(exclude_unset=True) if isinstance(given, Player) else given
    player = checked(_PLAYER, {"id": fields} if isinstance(fields, str) else fields, "player")
    if (size := len(player.model_dump_json(exclude_defaults=True))) > MAX_TICKET_BYTES:
        raise Invalid(
            f"player: is {size:,} bytes, over the limit of {MAX_TICKET_BYTES:,}; trim their attributes"
        )
    return player


def create_lobby(
    realm: Realm,
    player: PlayerLike,
    max_players: int = DEFAULT_LOBBY_SIZE,
    public: bool = False,
    attributes: Mapping[str, Any] | None = None,
    key: str | None = None,
) -> Op[Lobby]:
    """Make a lobby that this player leads. With a `key`, a repeat gives the same lobby while it is open."""
    leader = _player(player)
    settings: dict[str, Any] = {
        "max_players": checked(_SIZE, max_players, "max_players"),
        "public": checked(BOOLEAN, public, "public"),
        "attributes": optional(ATTRIBUTES, attributes, "attributes") or {},
    }
    if key is not None:
        settings["made_from"] = digest(canonical_json([leader.model_dump(), settings]))
        settings["key"] = digest(checked(ID, key, "key"))
    lobby_id = ""

    def attempt() -> Op[Lobby]:
        nonlocal lobby_id
        selection = ("ids", lobby_id) if key is None else ("name", key_name(settings["key"]))
        now_ms, stored = yield from read_one(realm, *selection)
        if stored and stored.work.status == "closed":
            yield from write(realm, stored)
            lobby_id = ""
            raise Moved
        if stored:
            if stored.work.record.made_from != settings.get("made_from", ""):
                raise Conflict(f"key {shorten(key)} made a lobby with other content; give a new key")
            return stored.work.view()
        # Ids sort by age, so that one serves as a listing's cursor even after its lobby has closed.
        lobby_id = f"{now_ms:011x}{new_id()[:9]}"
        record = LobbyRecord(
            id=lobby_id, code=codes.new_code(), created_ms=now_ms, changed_ms=now_ms, **settings
        )
        stored = StoredLobby(LobbyWork(record, realm.settings.config.lobbies, now_ms))
        lobbies.create(stored.work, leader)
        yield from write(realm, stored)
        return stored.work.view()

    return (yield from until_done(attempt))


def join_lobby(realm: Realm, code: str, player: PlayerLike) -> Op[Lobby]:
    """Join by code, which cancels a waiting ticket. For a member, it renews what `player` gives."""
    newcomer = _player(player)
    lobby_id = yield from codes.guess(realm, code, newcomer.id)
    try:
        return (yield from change(realm, lobby_id, partial(lobbies.join, player=newcomer))).view()
    except NotFound:
        raise codes.wrong_code(code) from None


def leave_lobby(realm: Realm, id: str, player_id: str) -> Op[Lobby]:
    """Leave, which cancels a waiting ticket and declines a ready-check. The last one closes the lobby."""
    step = partial(lobbies.leave, player_id=checked(ID, player_id, "player_id"))
    while (work := (yield from change(realm, id, step, even_if_closed=True))).find(player_id) and work.ticket:
        with suppress(Conflict, NotFound):
            yield from decline(realm, work.ticket.id, player_id)
    return work.view()


def set_ready(realm: Realm, id: str, player_id: str, ready: bool = True) -> Op[Lobby]:
    """Say whether a member is ready for the next game. Taking it back cancels a waiting ticket."""
    return (yield from update_member(realm, id, player_id, ready=checked(BOOLEAN, ready, "ready")))


def update_member(
    realm: Realm,
    id: str,
    player_id: str,
    *,
    ready: bool | None = None,
    roles: Sequence[str] | None = None,
    team: str | None = None,
) -> Op[Lobby]:
    """Change what is given. New `roles` cancel a waiting ticket, and an empty `team` takes a choice back."""
    step = partial(
        lobbies.update_member,
        player_id=checked(ID, player_id, "player_id"),
        ready=optional(BOOLEAN, ready, "ready"),
        roles=optional(_ROLES, roles, "roles"),
        team=team if team == "" else optional(ID, team, "team"),
    )
    return (yield from change(realm, id, step)).view()


def heartbeat_lobby(realm: Realm, id: str, player_id: str) -> Op[Lobby]:
    """Keep a member for another `member_ttl`, and the lobby's ticket for another `heartbeat_ttl`."""
    work = yield from change(
        realm, id, partial(lobbies.heartbeat, player_id=checked(ID, player_id, "player_id"))
    )
    if work.record.searching:
        with suppress(NotFound):
            yield from heartbeat(realm, work.record.ticket_id)
    return work.view()


def remove_member(
    realm: Realm, id: str, player_id: str, *, ban: bool = False, caller: str | None = None
) -> Op[Lobby]:
    """Put a member out; with `ban`, for good. Give the `caller` who asks, to refuse anyone but the leader."""
    checked(ID, player_id, "player_id")
    ban, caller = checked(BOOLEAN, ban, "ban"), optional(ID, caller, "caller")
    step = partial(lobbies.remove, player_id=player_id, ban=ban, caller=caller)
    return (yield from change(realm, id, step)).view()


def update_lobby(
    realm: Realm,
    id: str,
    *,
    leader: str | None = None,
    locked: bool | None = None,
    public: bool | None = None,
    max_players: int | None = None,
    attributes: Mapping[str, Any] | None = None,
    caller: str | None = None,
) -> Op[Lobby]:
    """Change what is given. New `attributes` replace the old ones, and cancel a waiting ticket."""
    wanted = {
        "leader": optional(ID, leader, "leader"),
        "locked": optional(BOOLEAN, locked, "locked"),
        "public": optional(BOOLEAN, public, "public"),
        "max_players": optional(_SIZE, max_players, "max_players"),
        "attributes": optional(ATTRIBUTES, attributes, "attributes"),
    }
    step = partial(lobbies.update, wanted=wanted, caller=optional(ID, caller, "caller"))
    return (yield from change(realm, id, step)).view()


def close_lobby(realm: Realm, id: str, *, by: str = "", reason: str = "") -> Op[Lobby]:
    """Send everyone away, and cancel the lobby's ticket. With `by`, an operator, it is audited."""
    if by:
        with suppress(NotFound):
            yield from open_lobby(realm, id)
            yield from record_action(realm, "close_lobby", id, by=by, reason=reason)
    work = yield from change(realm, id, partial(lobbies.close, reason="requested"), even_if_closed=True)
    if work.ticket and work.ticket.status == "proposed":
        (work.ticket,) = yield from cancel_for(realm, [work.ticket.id], "lobby_changed")
    return work.view()
