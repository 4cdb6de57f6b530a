"""Takes a player out of stored tickets and other rows of text."""

import json
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

from pydantic_core import from_json, to_json

from matchmaker.config.queues import QueueConfig
from matchmaker.lifecycle.erasing import Alias
from matchmaker.models.tickets import FINAL_TICKET_STATUSES
from matchmaker.store.format.records import ITEM, StoredTicket, edit_filings
from matchmaker.store.players.finding import mentions
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_ROWS_PER_SCRIPT = 50
_KEPT = ("rating", "mu", "sigma", "roles")


def rewrite(realm: Realm, key: str, rows: Mapping[str, str], edit: Callable[[str], str]) -> Op[int]:
    """Returns how many rows of the hash `edit` changed. Empty text removes one."""
    todo, count = dict(rows), 0
    while batch := [(name, todo.pop(name)) for name in [*islice(todo, _ROWS_PER_SCRIPT)]]:
        edits = [(name, old, new) for name, old in batch if (new := edit(old)) != old]
        _, changed = yield from realm.run("rewrite", key, to_json(edits), keys=[key])
        todo |= pairs(changed)
        count += len(edits) - len(changed) // 2
    return count


def erase_from_tickets(realm: Realm, alias: Alias) -> Op[int]:
    """Remove the player's own tickets, and rewrite their parties' and those that name them."""

    def edit(record: str) -> str:
        ticket = StoredTicket.parse(record)
        # They have queued again meanwhile, and a ticket must not change under its pool or its match.
        if alias.player_id in ticket.player_ids and ticket.status not in FINAL_TICKET_STATUSES:
            return record
        return "" if ticket.player_ids == [alias.player_id] else without(alias, record)

    stored = yield from mentions(realm, "tickets", alias.player_id)
    # Retention's list has the tickets' ids, which a caller may have made from the player's.
    named = {name: True for name, record in stored.items() if alias.player_id in name and not edit(record)}
    passed = 0 if named else -1
    while passed >= 0:
        _, passed = yield from realm.run("unlist", to_json(named), str(passed), alias.player_id)
    return (yield from rewrite(realm, "tickets", stored, edit))


def without(alias: Alias, record: str, live_in: QueueConfig | None = None) -> str:
    """A stored ticket with the placeholder for the player, as a member or where others name them.

    The copy in a live match of queue `live_in` keeps what its backfill goes by, until the match ends.
    """
    return edit_filings(record, lambda ticket: _without(alias, ticket, live_in))


def _without(alias: Alias, ticket: StoredTicket, live_in: QueueConfig | None) -> StoredTicket:
    members = ticket.player_ids
    if ticket.body:
        content = from_json(ticket.body)
        edited = _content_without(alias, content, members, live_in)
        ticket = ticket if edited == content else ticket._replace(body=_canonical(edited))
    if alias.player_id in members:
        players = ITEM.join(alias.json(members))
        return ticket._replace(players=players, connection="", facts="", seat="")
    extras = from_json(f"{{{ticket.seat[1:]}}}")
    if (edited := _renamed(alias, extras)) != extras:
        ticket = ticket._replace(seat="," + _canonical(edited)[1:-1])
    old, new = (ITEM + name + ITEM for name in (alias.player_id, alias.placeholder))
    rest, separator, blocked = ticket.facts.rpartition("\x1e")
    return ticket._replace(facts=rest + separator + blocked.replace(old, new))


def document_without(alias: Alias, document: dict[str, Any]) -> dict[str, Any]:
    """The same for a ticket as the history has it, with its players' ids."""
    members = [player["id"] for player in document["players"]]
    edited = _content_without(alias, document, members, None)
    edited["players"] = [own | {"id": alias.name(name)} for name, own in zip(members, edited["players"])]
    return edited


def _content_without(
    alias: Alias, content: dict[str, Any], members: list[str], live_in: QueueConfig | None
) -> dict[str, Any]:
    edited = _renamed(alias, content)
    edited["players"] = [
        _stripped(given, live_in) if name == alias.player_id else _renamed(alias, given)
        for name, given in zip(members, content["players"])
    ]
    if alias.player_id in members:
        edited.pop("connection_id", None)
    return edited


def _stripped(player: dict[str, Any], live_in: QueueConfig | None) -> dict[str, Any]:
    kept = {key: value for key, value in player.items() if key in _KEPT or (live_in and key == "rtt")}
    if live_in and "attributes" in player:
        read = {live_in.rating_from, *[name for rule in live_in.rules.values() for name in rule.reads()]}
        kept["attributes"] = {name: value for name, value in player["attributes"].items() if name in read}
    return kept


def _renamed(alias: Alias, fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {key: alias.json(fields[key]) for key in ("blocked", "attributes") if key in fields}


def _canonical(content: dict[str, Any]) -> str:
    return json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
