"""Finds lobbies: by id, by member, by code, and in the listing."""

from collections.abc import Mapping
from typing import Any

from matchmaker.errors import Invalid
from matchmaker.lifecycle.lobbies import catch_up
from matchmaker.models.fields import ID, checked
from matchmaker.models.lobbies import Lobby
from matchmaker.store.lobbies.changing import open_lobby
from matchmaker.store.lobbies.codes import code_name
from matchmaker.store.lobbies.indexes import player_name, prefix, terms
from matchmaker.store.lobbies.members import ATTRIBUTES, optional
from matchmaker.store.lobbies.records import LOBBIES_PER_SCRIPT, read_one, read_rows
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


def get_lobby(realm: Realm, id: str) -> Op[Lobby]:
    """The lobby, with its ticket and its match. Members whose time has run out are gone, tick or no tick."""
    return (yield from open_lobby(realm, id)).work.view()


def lobby_of(realm: Realm, player_id: str) -> Op[Lobby | None]:
    _, stored = yield from read_one(realm, "name", player_name(player_id))
    return stored.work.view() if stored and stored.work.find(player_id) else None


def find_lobby(realm: Realm, id_or_code: str) -> Op[Lobby | None]:
    """For operators, whose tries are not counted."""
    for selection in (("ids", checked(ID, id_or_code, "lobby")), ("name", code_name(id_or_code))):
        _, stored = yield from read_one(realm, *selection)
        if stored and stored.work.status != "closed":
            return stored.work.view()
    return None


def count_lobbies(realm: Realm) -> Op[int]:
    """With those that closed in the last minute."""
    _, (count,) = yield from realm.read(("HLEN", "lobbies"))
    return int(count)


def list_lobbies(
    realm: Realm, attributes: Mapping[str, Any] | None = None, limit: int = 100, *, after: str | None = None
) -> Op[list[Lobby]]:
    """Public lobbies with room that have all these attributes, oldest first.

    For the next page, give the last one's id as `after`.
    """
    page(limit)
    given = optional(ATTRIBUTES, attributes, "attributes") or {}
    wanted, after = terms(given), optional(ID, after, "after") or ""
    if len(wanted) < len(given):
        raise Invalid("attributes: lobbies are listed by texts and numbers; give one value for each name")
    start = prefix(wanted)
    found: list[Lobby] = []
    while count := min(limit - len(found), LOBBIES_PER_SCRIPT):
        _, rows = yield from read_rows(realm, "listed", f"({start} {after}", f"({start}!", str(count))
        for stored in filter(None, rows.values()):
            catch_up(stored.work)
            if stored.work.record.members:
                found.append(_for_strangers(stored.work.view()))
        if len(rows) < count:
            break
        after = [*rows][-1]
    return found


def _for_strangers(lobby: Lobby) -> Lobby:
    """A listing is made to be shown to players, so it has no assignment and nobody's details."""
    lobby.ticket = None
    for member in lobby.members:
        member.player = None
    return lobby
