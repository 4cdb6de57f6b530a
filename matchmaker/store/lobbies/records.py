"""Reads stored lobbies, and words a step's decisions as `include/lobbies.lua` takes them.

A record is five lines: a revision, the ticket's id, the match's id, the members' fields of `lobby_names`, and
the JSON of a `LobbyRecord`. Scripts read only the first four.
"""

from typing import Any

from pydantic_core import to_json

from matchmaker.config.durations import ms
from matchmaker.errors import Invalid
from matchmaker.lifecycle.lobbies import LobbyRecord, LobbyWork, catch_up, next_deadline_ms
from matchmaker.models.fields import new_id
from matchmaker.models.matches import Match
from matchmaker.store.format.records import ITEM, parse_state
from matchmaker.store.lobbies.indexes import entries, listed_by, names_of, player_name
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

LOBBIES_PER_SCRIPT = 100
MAX_LOBBY_BYTES = 262_144

# A lobby whose last member has left stays this long, to answer a repeat of that call.
_CLOSED_STAYS_MS = 60_000
_SOONEST_LOOK_MS = 1_000


def parse_lobby(stored: str) -> LobbyRecord:
    return LobbyRecord.model_validate_json(stored.rpartition("\n")[2])


class StoredLobby:
    """A unit of work, and how it stood in Redis when it was read."""

    def __init__(self, work: LobbyWork, revision: str = "") -> None:
        self.work, self.revision = work, revision
        record, ticket = work.record, work.ticket
        self._ticket = (ticket.id, ticket.status) if ticket and not ticket.final else None
        self.names = names_of(record, work.seen_ms)
        self.listed_by = listed_by(record)

    def change(self, retention: float, *, always: bool = False) -> dict[str, Any] | None:
        """None if there is nothing to write. With `always`, at least its timer is set again."""
        work, record = self.work, self.work.record
        names, listed = names_of(record, work.seen_ms), listed_by(record)
        if not (work.changed or always or names != self.names):
            return None
        change: dict[str, Any] = {
            "id": record.id,
            "was": self.revision,
            # Random, so that a script that is sent twice can tell its own write from another's.
            "revision": new_id()[:8],
            "takes": [name for name in names if name not in self.names],
            "names": {name: "" for name in self.names if name not in names}
            | {name: value for name, value in names.items() if value != self.names.get(name)},
            "listing": {},
            "events": [(kind, to_json(data).decode()) for kind, data in work.events],
        }
        if listed != self.listed_by:
            change["listing"] = dict.fromkeys(entries(record.id, self.listed_by), False)
            change["listing"] |= dict.fromkeys(entries(record.id, listed), True)
        if work.changed:
            change["record"] = _encode(record)
            if self._ticket:
                change["ticket_was"] = self._ticket
            if work.cancel:
                change["cancel"] = work.cancel
        due_ms = self._due_ms(ms(retention))
        return change | ({"due": str(due_ms)} if due_ms > work.now_ms else {"due": "", "record": ""})

    def _due_ms(self, retention_ms: int) -> int:
        work, record = self.work, self.work.record
        if not record.members:
            expired = work.events and work.events[-1][1].get("reason") == "idle"
            return 0 if expired else record.changed_ms + min(_CLOSED_STAYS_MS, retention_ms)
        due_ms = next_deadline_ms(work)
        if record.searching:
            # The lobby must note its ticket's match before retention removes the ticket.
            due_ms = min(due_ms, work.now_ms + max(retention_ms // 2, _SOONEST_LOOK_MS))
        return max(due_ms, work.now_ms + 1)


def _encode(record: LobbyRecord) -> str:
    document = record.model_dump_json(exclude_defaults=True)
    if len(document) > MAX_LOBBY_BYTES:
        raise Invalid(
            f"the lobby would be over {MAX_LOBBY_BYTES:,} bytes; trim its or its players' attributes"
        )
    members = ITEM.join([player_name(member.id) for member in record.members])
    return f"{record.ticket_id}\n{record.match_id}\n{members}\n{document}"


def read_rows(realm: Realm, *selection: str) -> Op[tuple[int, dict[str, StoredLobby | None]]]:
    """The time, and the lobbies that `lobby_read.lua` selects, as they were last written."""
    now_ms, rows = yield from realm.run("lobby_read", *selection)
    return now_ms, {lobby_id: _parse(realm, now_ms, *rest) if rest else None for lobby_id, *rest in rows}


def _parse(realm: Realm, now_ms: int, stored: str, names: str, ticket: str, ended: str) -> StoredLobby:
    record = parse_lobby(stored)
    seen = {one.id: int(row.partition("\t")[2] or 0) for one, row in zip(record.members, names.split("\n"))}
    state = parse_state(record.ticket_id, ticket) if ticket else None
    work = LobbyWork(
        record, realm.settings.config.lobbies, now_ms, seen, state, int(ended) if ended else None
    )
    return StoredLobby(work, stored.partition("\n")[0])


def bring_up_to_date(realm: Realm, work: LobbyWork) -> Op[bool]:
    """Adds its match, and applies what has happened. False if the lobby must be read again."""
    ticket = work.ticket
    match_id = work.record.match_id or (ticket.match_id if ticket and work.record.searching else None)
    if match_id and work.match_ended_ms is None:
        (match,) = yield from perform_all(realm, [on_match(match_id, lambda _, one: one.match)], [match_id])
        if isinstance(match, Match):
            # Reading the match may have applied its deadline, which moves the ticket.
            if match.final and ticket and not ticket.final:
                return False
            work.match = match
            work.match_ended_ms = None if match.ended_at is None else ms(match.ended_at)
    catch_up(work)
    return True


def read_one(realm: Realm, *selection: str) -> Op[tuple[int, StoredLobby | None]]:
    """The time, and one lobby as it stands now."""
    while True:
        now_ms, found = yield from read_rows(realm, *selection)
        stored = next(iter(found.values()), None)
        if stored is None or (yield from bring_up_to_date(realm, stored.work)):
            return now_ms, stored
