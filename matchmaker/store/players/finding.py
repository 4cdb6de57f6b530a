"""Finds all that concerns one player. Redis has no index for that, so it is scanned, a page at a time."""

from collections.abc import Collection

from pydantic_core import to_json

from matchmaker.lifecycle.erasing import as_word, cancelled_players, is_about
from matchmaker.models.matches import Match
from matchmaker.models.realm import AuditEntry
from matchmaker.store.audit.trail import parse_entry
from matchmaker.store.history.access import ask
from matchmaker.store.matches.snapshots import parse_match
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

_MATCHES_PER_QUERY = 200
# The notes whose name ends in something else than a player's id.
_IMPERSONAL_NOTES = ("wait", "target", "ladder", "call", "reclaim")


def mentions(realm: Realm, key: str, player_id: str) -> Op[dict[str, str]]:
    """The rows that have the id in their text, which may be by chance."""
    cursor = ""
    found: dict[str, str] = {}
    while cursor != "0":
        _, (cursor, flat) = yield from realm.run(
            "mentions", key, cursor or "0", player_id, to_json(player_id), keys=[key]
        )
        found |= pairs(flat)
    return found


def matches_of(realm: Realm, player_id: str, since: float | None = None) -> Op[list[Match]]:
    """Newest first. Redis is read before the history, to which a match may move meanwhile."""
    stored = [
        parse_match(record).match for record in (yield from mentions(realm, "matches", player_id)).values()
    ]
    archived = yield from archived_matches(realm, player_id, since)
    latest = {(match.id, match.created_at): match for match in (*archived, *stored)}
    theirs = [match for match in latest.values() if player_id in match.player_ids]
    return sorted(theirs, key=lambda match: -(match.ended_at or match.created_at))


def archived_matches(realm: Realm, player_id: str, since: float | None = None) -> Op[list[Match]]:
    found: list[Match] = []
    if realm.history:
        reader = realm.history.reader
        numbers = yield from ask(realm, reader.numbers, player_id, since)
        for start in range(0, len(numbers), _MATCHES_PER_QUERY):
            found += yield from ask(realm, reader.numbered, numbers[start : start + _MATCHES_PER_QUERY])
    return found


def boards_of(realm: Realm, player_id: str) -> Op[list[str]]:
    """Earlier seasons' too."""
    boards = [*(yield from realm.refresh()).for_matches.ratings]
    _, present = yield from realm.read(*[("HEXISTS", f"board:{board}", player_id) for board in boards])
    return [board for board, there in zip(boards, present) if there]


def is_their_note(name: str, player_id: str) -> bool:
    kind, *rest = name.split("\t")
    return kind not in _IMPERSONAL_NOTES and rest[-1:] == [player_id]


def audit_of(
    realm: Realm, player_id: str, match_ids: Collection[str], *, or_in_reason: bool = False
) -> Op[list[AuditEntry]]:
    """The entries that name the player, and concern them or one of these matches."""
    entries = [parse_entry(*row) for row in (yield from mentions(realm, "audit", player_id)).items()]
    return [entry for entry in entries if concerns(entry, player_id, match_ids, or_in_reason=or_in_reason)]


def concerns(entry: AuditEntry, player_id: str, match_ids: Collection[str], *, or_in_reason: bool) -> bool:
    return bool(
        is_about(entry, player_id)
        or player_id in cancelled_players(entry)
        or entry.by == player_id
        or entry.match_id in match_ids
        or any(made["player_id"] == player_id for made in entry.changes)
        or (or_in_reason and as_word(player_id).search(entry.reason))
    )
