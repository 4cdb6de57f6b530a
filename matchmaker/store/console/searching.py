"""Finds the player, ticket, match or lobby that somebody typed or pasted."""

import re
from contextlib import suppress

from matchmaker.errors import Unavailable
from matchmaker.models.console import Findings, Hit
from matchmaker.models.fields import MAX_ID_LENGTH
from matchmaker.store.history.access import ask
from matchmaker.store.lobbies.indexes import player_name
from matchmaker.store.lobbies.lookup import find_lobby
from matchmaker.store.players.finding import boards_of
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs

MOST_HITS = 20
SHORTEST_PREFIX = 4
# Redis has no index of ids' beginnings, so they are scanned for, in at most this many steps of this size.
_SCAN_STEPS, _SCAN_COUNT = 250, 2_000
# What chat programs and spreadsheets put around an id. Zero-width marks are not whitespace to Python.
_WRAPPING = "\"'`\u200b\u200e\u200f\u2066\u2068\u2069\ufeff"
_GLOB = re.compile(r"[\\*?\[\]]")


def search(realm: Realm, text: str) -> Op[Findings]:
    """All that has this id; failing that, the matches and tickets whose ids begin with it."""
    trimmed = text.strip().strip(_WRAPPING).strip().removesuffix("…").removesuffix("...")
    # An id may have spaces of its own, so what was typed is tried first.
    spellings = list(filter(None, dict.fromkeys([text, text.strip(), trimmed, "".join(trimmed.split())])))
    for spelling in spellings:
        if hits := (yield from _named(realm, spelling)):
            return Findings(hits=hits, exact=True)
    # The history is asked last and may fail, so that what is live can be found while it is away.
    with suppress(Unavailable):
        for spelling in filter(str.isprintable, spellings):
            if hits := (yield from _archived(realm, spelling)):
                return Findings(hits=hits, exact=True)
    if len(trimmed) < SHORTEST_PREFIX:
        return Findings()
    matches, all_matches = yield from _beginning_with(realm, "matches", trimmed)
    tickets, all_tickets = yield from _beginning_with(realm, "tickets", trimmed)
    if realm.history and trimmed.isprintable():
        try:
            matches |= set((yield from ask(realm, realm.history.reader.ids_from, trimmed, MOST_HITS + 1)))
        except Unavailable:
            # "Not found" would be a guess, but what Redis has is worth showing.
            if not (matches or tickets):
                raise
            all_matches = False
    hits = [Hit(kind="match", id=one) for one in sorted(matches)]
    hits += [Hit(kind="ticket", id=one) for one in sorted(tickets)]
    return Findings(hits=hits[:MOST_HITS], partial=len(hits) > MOST_HITS or not (all_matches and all_tickets))


def _named(realm: Realm, name: str) -> Op[list[Hit]]:
    _, (player, offences, member, ticket, match) = yield from realm.read(
        ("HEXISTS", "players", name),
        ("HEXISTS", "notes", f"offences\t{name}"),
        ("HEXISTS", "lobby_names", player_name(name)),
        ("HEXISTS", "tickets", name),
        ("HEXISTS", "matches", name),
    )
    player = player or offences or member or (yield from boards_of(realm, name))
    lobby = (
        (yield from find_lobby(realm, name)) if name.isprintable() and len(name) <= MAX_ID_LENGTH else None
    )
    hits = _hits(name, player=player, ticket=ticket, match=match)
    return [*hits, Hit(kind="lobby", id=lobby.id)] if lobby else hits


def _archived(realm: Realm, name: str) -> Op[list[Hit]]:
    if not realm.history:
        return []
    played = yield from ask(realm, realm.history.reader.page, name, 1, None, None)
    # Somebody who waited in vain has tickets, and no match.
    player = played or (yield from ask(realm, realm.history.tickets.page, name, 1, None))
    return _hits(name, player=player, match=(yield from ask(realm, realm.history.reader.named, [name])))


def _hits(name: str, **found: object) -> list[Hit]:
    return [Hit.model_validate({"kind": kind, "id": name}) for kind, there in found.items() if there]


def _beginning_with(realm: Realm, key: str, prefix: str) -> Op[tuple[set[str], bool]]:
    """The ids, and whether the whole hash was scanned."""
    pattern, cursor = _GLOB.sub(r"\\\g<0>", prefix) + "*", "0"
    found: set[str] = set()
    for _ in range(_SCAN_STEPS):
        _, ((cursor, flat),) = yield from realm.read(
            ("HSCAN", key, cursor, "MATCH", pattern, "COUNT", _SCAN_COUNT)
        )
        found |= set(pairs(flat))
        if cursor == "0" or len(found) > MOST_HITS:
            break
    return found, cursor == "0"
