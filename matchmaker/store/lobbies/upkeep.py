"""The lobbies' share of a tick, of `check` and of an erasure."""

from contextlib import suppress

from pydantic_core import to_json

from matchmaker.errors import NotFound
from matchmaker.lifecycle.erasing import Alias
from matchmaker.lifecycle.lobbies import LobbyWork, catch_up
from matchmaker.models.tickets import Player
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.lobbies.changing import change
from matchmaker.store.lobbies.indexes import entries
from matchmaker.store.lobbies.members import leave_lobby
from matchmaker.store.lobbies.records import LOBBIES_PER_SCRIPT, read_rows
from matchmaker.store.players.finding import mentions
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_EXPIRIES_PER_TICK = 50


def expire_lobbies(realm: Realm) -> Op[None]:
    """A change that fails is still due, and so is left to the next tick."""
    _, rows = yield from read_rows(realm, "due", str(_EXPIRIES_PER_TICK))
    changes = []
    for lobby_id, stored in rows.items():
        if stored:
            catch_up(stored.work)
            changes.append(stored.change(realm.settings.config.retention, always=True))
        else:
            nothing = dict.fromkeys(("takes", "names", "listing", "events"), ())
            changes.append({"id": lobby_id, "was": "", "due": "", **nothing})
    yield from realm.run("lobby_change", to_json(changes))


def erase_from_lobbies(realm: Realm, alias: Alias) -> Op[None]:
    """The player leaves their lobby, and others' blocks and attributes get the placeholder."""

    def rename(work: LobbyWork) -> None:
        record, before = work.record, work.record.model_dump()
        record.attributes = alias.json(record.attributes)
        for member in record.members:
            if member.player:
                fields = member.player.model_dump(exclude_defaults=True)
                member.player = Player(
                    **fields | {k: alias.json(fields[k]) for k in ("blocked", "attributes") if k in fields}
                )
        work.changed |= record.model_dump() != before

    for lobby_id in (yield from mentions(realm, "lobbies", alias.player_id)):
        with suppress(NotFound):
            yield from leave_lobby(realm, lobby_id, alias.player_id)
            yield from change(realm, lobby_id, rename)


def audit_lobbies(realm: Realm, most_violations: int) -> Op[list[str]]:
    """Each record against what points to it, and the other way round."""
    violations: list[str] = []
    for command, key in (("HSCAN", "lobbies"), ("HSCAN", "lobby_names"), ("ZSCAN", "lobby_listing")):
        cursor = ""
        while cursor != "0" and len(violations) < most_violations:
            _, ((cursor, flat),) = yield from realm.read(
                (command, key, cursor or 0, "COUNT", LOBBIES_PER_SCRIPT)
            )
            pointers: dict[str, list[str]] = {}
            for name, value in pairs(flat).items():
                owner = {"lobbies": name, "lobby_names": value.partition("\t")[0]}.get(
                    key, name.partition(" ")[2]
                )
                pointers.setdefault(owner, []).append(name)
            if pointers:
                violations += yield from _audit(realm, key, pointers)
    return violations[:most_violations]


def _audit(realm: Realm, key: str, pointers: dict[str, list[str]]) -> Op[list[str]]:
    """The records are read twice. One that has changed in between is passed over, as the others may have."""
    _, rows = yield from read_rows(realm, "ids", "\t".join(pointers))
    commands: list[tuple[object, ...]] = []
    expected = {}
    for lobby_id, stored in rows.items():
        names, listed = (stored.names, entries(lobby_id, stored.listed_by)) if stored else ({}, [])
        asked = [*names] if key == "lobbies" else pointers[lobby_id] if key == "lobby_names" else []
        filed = listed if key == "lobbies" else pointers[lobby_id] if key == "lobby_listing" else []
        expected[lobby_id] = names, listed, asked, filed
        commands += [
            ("HGET", "lobbies", lobby_id),
            ("ZSCORE", "lobby_deadlines", lobby_id),
            ("HMGET", "lobby_names", *asked, ""),
            ("ZMSCORE", "lobby_listing", *filed, ""),
            ("HGET", "tickets", stored.work.record.ticket_id if stored else ""),
        ]
    _, replies = yield from realm.read(*commands)
    problems = []
    for (lobby_id, stored), (record, due, holders, scores, ticket) in zip(
        rows.items(), zip(*[iter(replies)] * 5)
    ):
        if record.partition("\n")[0] != (stored.revision if stored else ""):
            continue
        names, listed, asked, filed = expected[lobby_id]
        found = [
            f"{'lacks' if name in names else 'still has'} the name {name.expandtabs(1)!r}"
            for name, holder in zip(asked, holders)
            if ((holder or "").partition("\t")[0] == lobby_id) != (name in names)
        ]
        if any(bool(score) != (entry in listed) for entry, score in zip(filed, scores)):
            found.append("is wrongly listed")
        if stored and key == "lobbies":
            found += _faults(stored.work, bool(due), ticket)
        problems += [f"lobby {lobby_id} {problem}" for problem in found]
    return problems


def _faults(work: LobbyWork, has_timer: bool, stored_ticket: str) -> list[str]:
    record, ids = work.record, [member.id for member in work.record.members]
    waits = work.ticket and work.ticket.status == "waiting" and stored_ticket
    party = StoredTicket.parse(stored_ticket).player_ids if waits else ids
    rules = {
        "has no deadline": has_timer,
        "has more members than places": len(ids) <= record.max_players,
        "has a member twice": len(set(ids)) == len(ids),
        "is not led by a member": not ids or record.leader in ids,
        "waits with other players than its members": party == ids,
    }
    return [problem for problem, holds in rules.items() if not holds]
