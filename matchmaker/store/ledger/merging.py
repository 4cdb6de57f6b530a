"""Adds to the ledger what Redis took in after it had lost something, and before anyone noticed."""

from collections.abc import Mapping, Sequence

from matchmaker.errors import Unavailable
from matchmaker.history import entries as kinds
from matchmaker.history.entries import Change, Entry, Head, Position, digest_of
from matchmaker.models.matches import Match
from matchmaker.store.history.access import ask, required
from matchmaker.store.history.batches import final_matches, read_records
from matchmaker.store.ledger.rebasing import contradicts, is_same, rebased
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

_ENTRIES_PER_PAGE = 100
_KEYED = f"{kinds.NOTES}key"


class Merger:
    """An entry keeps its mark in the ledger, so one that is merged twice counts once."""

    def __init__(self, realm: Realm, head: Position, identity: str, erased: Mapping[str, str]) -> None:
        self._realm, self._archive = realm, required(realm)
        self._identity, self._erased = identity, erased
        self.head = head
        self._passed = 0

    def merge_journal(self, purged_before: Head | None) -> Op[None]:
        """Goes on from where it last stopped. `purged_before` is the oldest entry, if the ledger had more."""
        while page := (yield from journal_page(self._realm, self._passed)):
            yield from self.merge((yield from unknown_entries(self._realm, page, purged_before)))
            self._passed += len(page)

    def merge(self, entries: Sequence[Entry]) -> Op[None]:
        if not entries:
            return
        realm, archive = self._realm, self._archive
        match_ids = [match_id for entry in entries for match_id in entry.match_ids]
        matches = {match.id: match for match in final_matches((yield from read_records(realm, match_ids)))}
        archived = yield from ask(realm, archive.reader.named, match_ids)
        known = yield from ask(realm, archive.ledger.made_at, {entry.at_ms for entry in entries})
        names = list({change.name for entry in entries for change in entry.changes})
        values = yield from ask(realm, archive.ledger.values, names)
        trail = yield from self._trail(entries)

        settled = {name for name, match in matches.items() if _is_settled(match, archived.get(name))}
        made = {(at_ms, cause, match_id) for _, at_ms, cause, match_id in known if match_id}
        merged: list[Entry] = []
        final: dict[str, Match] = {}
        for entry in entries:
            repeat = _repeats_a_key(entry, values) or any(
                name in settled or (entry.at_ms, entry.cause, name) in made for name in entry.match_ids
            )
            merged.append(self._rebased(entry, values, trail, repeat))
            final |= {name: matches[name] for name in entry.match_ids if name in matches and not repeat}
        head = yield from ask(realm, archive.ledger_writer.append, self.head, merged, [*final.values()])
        if head is None:
            raise Unavailable("the ledger grew during the restore, which starts again")
        self.head = head

    def _rebased(
        self, entry: Entry, values: dict[tuple[str, str], str], trail: Mapping[str, str], repeat: bool
    ) -> Entry:
        """A repeat's changes stay as ones that change nothing, so that the restore undoes them in Redis."""
        boards, changes = self._realm.settings.for_matches.ratings, []
        for change in entry.changes:
            place, name = change.place, change.name
            if place == kinds.AUDIT:
                changes.append(change._replace(new="" if repeat else trail[name]))
            elif place in (kinds.MATCHES, kinds.ERASURES):
                changes.append(change)
            elif not (self._erased and digest_of(self._identity, name) in self._erased):
                present = values.get((place, name))
                # Such a ledger began after this Redis was copied, and lacks the rest of the value's past.
                old = change.old if present is None else present
                values[place, name] = old if repeat else rebased(entry.cause, change, present, boards)
                if place == kinds.CONFIGS and present is not None:
                    values[place, name] = present
                changes.append(Change(place, name, old, values[place, name]))
        cause = "repeat" if repeat else kinds.START if entry.cause == kinds.START_ENDED else entry.cause
        return entry._replace(cause=cause, changes=changes)

    def _trail(self, entries: Sequence[Entry]) -> Op[dict[str, str]]:
        """The audit entries as Redis has them now, without the players who have been erased since."""
        ids = [change.name for entry in entries for change in entry.changes if change.place == kinds.AUDIT]
        _, found = yield from self._realm.read(*[("XRANGE", "audit", one, one) for one in ids])
        return {entry_id: rows[0][1][1] if rows else "" for entry_id, rows in zip(ids, found)}


def journal_page(realm: Realm, start: int) -> Op[list[Entry]]:
    _, (texts,) = yield from realm.read(("LRANGE", "journal", start, start + _ENTRIES_PER_PAGE - 1))
    return [Entry.parse(stored) for stored in texts]


def unknown_entries(realm: Realm, page: Sequence[Entry], purged_before: Head | None) -> Op[list[Entry]]:
    """Those that the ledger never had."""
    known = yield from ask(realm, required(realm).ledger.made_at, {entry.at_ms for entry in page})
    marks, oldest_ms = {mark for mark, *_ in known}, purged_before.at_ms if purged_before else 0
    return [entry for entry in page if entry.mark not in marks and entry.at_ms >= oldest_ms]


def _is_settled(match: Match, archived: Match | None) -> bool:
    """A match ends once, and the end that came first stands."""
    return archived is not None and is_same(match, archived) and contradicts(match, archived)


def _repeats_a_key(entry: Entry, values: Mapping[tuple[str, str], str]) -> bool:
    """Whether the call had an idempotency key that the ledger still holds."""
    return entry.cause != kinds.START and any(
        int(values.get((change.place, change.name), "").partition("\t")[0] or 0) > entry.at_ms
        for change in entry.changes
        if change.place.startswith(_KEYED) and not change.old
    )
