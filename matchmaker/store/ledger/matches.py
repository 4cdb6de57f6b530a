"""Gives the matches in Redis the ends that the history has, so that none takes a second result."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from pydantic_core import from_json

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.history import entries as kinds
from matchmaker.history.entries import Change, Entry, mark_of
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match
from matchmaker.rating.results import counted
from matchmaker.rating.roles import in_role, with_role
from matchmaker.rating.standings import Standings
from matchmaker.store.format.records import encode_skill
from matchmaker.store.history.access import ask, required
from matchmaker.store.history.batches import final_matches, read_records
from matchmaker.store.ledger.merging import Merger
from matchmaker.store.ledger.rebasing import contradicts, is_same
from matchmaker.store.matches.amending import perform_all
from matchmaker.store.ratings.rows import read_ratings
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

REASON = "restored"

_MATCHES_PER_STEP = 100
# The latest lost matches come back, since those are the ones whose results may be sent again.
_MOST_BROUGHT_BACK = 5_000


def reconcile(realm: Realm, merger: Merger, since: int, noticed_ms: int) -> Op[None]:
    yield from _each_page(realm, "match_deadlines", partial(_follow, realm))
    yield from _each_page(realm, "unarchived", partial(_merge_unjournaled, realm, merger, noticed_ms))
    yield from _each_page(realm, "unarchived", partial(_follow, realm))
    now_ms, _ = yield from realm.read()
    kept_from = now_ms / 1000 - realm.settings.config.retention
    latest = yield from ask(
        realm, required(realm).ledger.latest_matches, since, kept_from, _MOST_BROUGHT_BACK
    )
    for start in range(0, len(latest), _MATCHES_PER_STEP):
        yield from _follow(realm, latest[start : start + _MATCHES_PER_STEP], bring_back=True)


def follow_audit(realm: Realm, entries: Iterable[str]) -> Op[None]:
    """Whatever changes a match after its end is audited."""
    named = {from_json(stored).get("match_id") for stored in entries if stored}
    yield from _follow(realm, [match_id for match_id in named if match_id])


def call_off(realm: Realm, match_ids: Collection[str]) -> Op[None]:
    """End these matches if they have yet to start. Their tickets wait again."""

    def step(match_id: str, work: UnitOfWork) -> None:
        (record,) = work.load_matches([match_id])
        if record and record.match.status in ("proposed", "placing"):
            close(work, record, "cancelled", REASON)

    yield from perform_all(realm, [partial(step, match_id) for match_id in match_ids], [*match_ids])


def _each_page(realm: Realm, index: str, visit: Callable[[Sequence[str]], Op[None]]) -> Op[None]:
    cursor = ""
    while cursor != "0":
        _, ((cursor, flat),) = yield from realm.read(
            ("ZSCAN", index, cursor or 0, "COUNT", _MATCHES_PER_STEP)
        )
        yield from visit(flat[::2])


def _follow(realm: Realm, match_ids: Sequence[str], *, bring_back: bool = False) -> Op[None]:
    def step(archived: Match, work: UnitOfWork) -> None:
        (record,) = work.load_matches([archived.id])
        if record is None:
            if bring_back:
                work.touch(MatchRecord(archived, Bookkeeping()))
        elif is_same(record.match, archived) and contradicts(record.match, archived):
            _adopt(work, record, archived)

    if match_ids and (found := (yield from ask(realm, required(realm).reader.named, match_ids))):
        yield from perform_all(realm, [partial(step, match) for match in found.values()], [*found])


def _adopt(work: UnitOfWork, record: MatchRecord, archived: Match) -> None:
    if not record.match.final:
        result = archived.result.model_dump(exclude_defaults=True) if archived.result else {}
        close(work, record, archived.status, archived.reason, ms(archived.ended_at or 0), **result)
        # Those players have moved on, and the server has been told.
        work.moves[:] = [(match_id, ids, "cancelled", REASON) for match_id, ids, *_ in work.moves]
        record.books.abort_at = None
    record.match = archived
    work.touch(record)


def _merge_unjournaled(realm: Realm, merger: Merger, noticed_ms: int, match_ids: Sequence[str]) -> Op[None]:
    """A Redis that started empty has no journal until a worker sees it, so its matches must serve."""
    ended = final_matches((yield from read_records(realm, match_ids)))
    # Earlier ones are from before the ledger began, and so are in its starting record.
    rated = [
        match for match in ended if match.rated and match.result and ms(match.ended_at or 0) >= noticed_ms
    ]
    archived = yield from ask(realm, required(realm).reader.named, [match.id for match in rated])
    entries = []
    for match in sorted(rated, key=lambda match: match.ended_at or 0):
        if not is_same(match, archived.get(match.id)):
            entries.append((yield from _as_entry(realm, match)))
    yield from merger.merge(entries)


def _as_entry(realm: Realm, match: Match) -> Op[Entry]:
    board, changes = match.board or "", [Change(kinds.MATCHES, match.id, "", "ended")]
    standings = Standings(realm.settings.for_matches.ratings.get(board) or BoardConfig())
    _, stored = yield from read_ratings(realm, board, match.player_ids)
    for made in match.result.changes if match.result and not match.result.invalidated else []:
        if made.player_id in stored:
            # Only the difference is merged, so any rating will do as the new one.
            new = stored[made.player_id].skill
            undone = counted(standings, in_role(standings.model, new, made.role), made, -1)
            old = encode_skill(with_role(standings.model, new, made.role, undone))
            changes.append(Change(kinds.BOARD + board, made.player_id, old, encode_skill(new)))
    return Entry(mark_of(f"{match.id} {match.created_at}"), ms(match.ended_at or 0), "result", "", changes)
