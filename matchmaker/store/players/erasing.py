"""Erases a player. Each step may be done again, so after a failure the same call finishes the work."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from itertools import islice

from pydantic_core import from_json, to_json

from matchmaker.errors import Conflict, MatchmakerError, NotFound, shorten
from matchmaker.history.archive import Archive
from matchmaker.history.entries import digest_of
from matchmaker.lifecycle.erasing import Alias
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import ID, TEXT, checked, new_id
from matchmaker.models.matches import Match
from matchmaker.models.players import Erasure
from matchmaker.models.realm import AuditEntry
from matchmaker.store.audit.rewriting import rewrite_audit
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.history.access import ask, open_ledger
from matchmaker.store.history.archiving import archive_now
from matchmaker.store.history.looking_up import get_match
from matchmaker.store.history.restoring import amend_anywhere
from matchmaker.store.ladders import players as ladders
from matchmaker.store.ladders.calls import LadderRef
from matchmaker.store.lobbies.upkeep import erase_from_lobbies
from matchmaker.store.players.finding import (
    archived_matches,
    audit_of,
    boards_of,
    concerns,
    is_their_note,
    mentions,
)
from matchmaker.store.players.naming import avoid_lists, doom_events, matches_naming
from matchmaker.store.players.rewriting import document_without, erase_from_tickets, rewrite, without
from matchmaker.store.players.state import get_player
from matchmaker.store.ratings.editing import erase_rating
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.cancelling import cancel_for

_MATCHES_PER_STEP = 50


def erase_player(realm: Realm, player_id: str, *, by: str = "", reason: str = "") -> Op[Erasure]:
    """Remove a player from Redis and the history. Others' records keep a placeholder in their place.

    Their ticket is cancelled, and they leave their ladder. Their events go at `event_retention`.
    """
    by, reason = checked(TEXT, by, "by"), checked(TEXT, reason, "reason")
    checked(ID, player_id, "player_id")
    # It asks the history first, so nothing changes while that is away.
    yield from open_ledger(realm)
    secret = (yield from realm.refresh()).secret
    note, fresh = f"erasing\t{digest_of(secret, player_id)}", f"erased-{new_id()}"
    alias = Alias(player_id, (yield from realm.run("begin_erasure", note, fresh))[1])
    done = yield from erase_everywhere(
        realm, alias, lambda board: erase_rating(realm, board, player_id, by=by, reason=reason)
    )
    found = done.tickets or done.matches or done.audit_entries or done.boards or alias.placeholder != fresh
    entry = audit_entry("erase_player", alias.placeholder, alias.name(by), alias.prose(reason))
    yield from realm.run("end_erasure", note, entry if found else "")
    return done


def erase_everywhere(realm: Realm, alias: Alias, leave_board: Callable[[str], Op[object]]) -> Op[Erasure]:
    """In the history too, if this view of the realm has it."""
    player_id = alias.player_id
    player = yield from get_player(realm, player_id)
    if player.ticket and player.ticket.status == "placing":
        raise Conflict(f"player {shorten(player_id)} has a match that is being placed; try again after that")
    if player.ticket:
        yield from cancel_for(realm, [player.ticket.id], "erased")
    yield from erase_from_lobbies(realm, alias)
    if player.ladder:
        with suppress(NotFound):
            yield from ladders.leave(LadderRef(realm, player.ladder), player_id)

    yield from _forget(realm, alias)
    tickets = yield from erase_from_tickets(realm, alias)
    # Before the boards, or a live match's result would put the player back on one.
    match_ids = yield from _in_matches(realm, alias)
    naming = yield from _in_lists(realm, alias)
    boards = yield from boards_of(realm, player_id)
    for board in boards:
        yield from leave_board(board)
    find_entries = partial(audit_of, realm, player_id, match_ids, or_in_reason=True)
    # Before the trail is rewritten, since only it leads to those matches.
    yield from _in_reasons(realm, alias, (yield from find_entries()))
    entries = yield from rewrite_audit(realm, find_entries, alias.in_audit)
    if realm.history:
        yield from _in_ledger(realm, realm.history, alias, match_ids)
        # As a rule, the history has those of Redis too.
        tickets = max(tickets, (yield from _in_past_tickets(realm, realm.history, alias)))
        yield from ask(realm, realm.history.scrub)
    yield from doom_events(realm, player_id)
    return Erasure(
        placeholder=alias.placeholder,
        boards=boards,
        matches=len(match_ids | naming),
        tickets=tickets,
        audit_entries=entries,
    )


def _in_ledger(realm: Realm, history: Archive, alias: Alias, match_ids: Collection[str]) -> Op[None]:
    def edit(entry: AuditEntry) -> bool:
        if theirs := concerns(entry, alias.player_id, match_ids, or_in_reason=True):
            alias.in_audit(entry)
        return theirs

    identity = yield from ask(realm, history.reader.identity)
    yield from realm.run("ledger_erasure", digest_of(identity, alias.player_id), alias.placeholder)
    # After this, the journal has nothing that names them.
    yield from archive_now(realm)
    yield from ask(realm, history.forget, alias.player_id, alias.placeholder, edit)


def _in_past_tickets(realm: Realm, history: Archive, alias: Alias) -> Op[int]:
    """After the ledger has the erasure, which keeps a worker that stalled from storing an old copy."""
    forget = partial(
        history.tickets.forget, alias.player_id, alias.placeholder, partial(document_without, alias)
    )
    after, count = yield from ask(realm, forget, None)
    while after:
        after, more = yield from ask(realm, forget, after)
        count += more
    return count


def _forget(realm: Realm, alias: Alias) -> Op[None]:
    notes = yield from mentions(realm, "notes", alias.player_id)
    names = [*(yield from realm.refresh()).config.ladders]
    options = {
        "player": alias.player_id,
        "placeholder": alias.placeholder,
        "notes": [name for name in notes if is_their_note(name, alias.player_id)],
        "ladders": names,
    }
    keys = [f"{key}:{name}" for name in names for key in ("ladder_seats", "ladder_duels")]
    if (yield from realm.run("forget", to_json(options), keys=keys))[1] == "held":
        raise Conflict(f"player {shorten(alias.player_id)} has queued again; stop that, and repeat this")

    def in_receipt(receipt: str) -> str:
        """A ladder's receipt is a rank and a duel."""
        fields = receipt.split("\t")
        return "\t".join(alias.name(field) if at in (1, 2, 4) else field for at, field in enumerate(fields))

    receipts = {name: value for name, value in notes.items() if name.startswith("ladder\t")}
    yield from rewrite(realm, "notes", receipts, in_receipt)


def _in_matches(realm: Realm, alias: Alias) -> Op[set[str]]:
    def step(work: UnitOfWork, record: MatchRecord) -> bool:
        match, books = record.match, record.books
        tickets = {name: without(alias, stored, work.queue(record)) for name, stored in books.tickets.items()}
        if tickets != books.tickets:
            books.tickets = tickets
            work.touch(record)
        if alias.player_id not in match.player_ids or match.status in ("proposed", "placing"):
            return False
        if match.board and not match.final:
            (skill,) = work.load_skills(match.board, [alias.player_id]).values()
            books.erased[alias.placeholder] = skill
        alias.in_match(match, books, work.now_ms / 1000)
        work.touch(record)
        return True

    erased = yield from _amend(realm, [*(yield from mentions(realm, "matches", alias.player_id))], step)
    archived = yield from archived_matches(realm, alias.player_id)
    erased |= yield from _amend(realm, {match.id for match in archived}, step)
    # What is left is private challenges whose id a later one has taken. Nothing else can change those.
    if realm.history and (shadowed := (yield from archived_matches(realm, alias.player_id))):
        now_ms, _ = yield from realm.read()
        for match in shadowed:
            alias.in_match(match, Bookkeeping(), now_ms / 1000)
            yield from ask(realm, realm.history.writer.store, [match])
            erased.add(match.id)
    return erased


def _in_lists(realm: Realm, alias: Alias) -> Op[set[str]]:
    """The matches that name the player, who was not in them."""
    lists, theirs = avoid_lists(realm.settings.config), set[str]()

    def edit(match: Match, now: float) -> bool:
        inherited = match.backfill_of in theirs and alias.in_backfill(match, now)
        return alias.in_lists(match, lists, now) or inherited

    def step(work: UnitOfWork, record: MatchRecord) -> bool:
        if changed := edit(record.match, work.now_ms / 1000):
            work.touch(record)
        return changed

    def naming(now: float) -> Op[list[Match]]:
        found = yield from matches_naming(realm, alias.player_id)
        for parent_id in {match.backfill_of for match in found if match.backfill_of}:
            with suppress(NotFound):
                if alias.placeholder in (yield from get_match(realm, parent_id)).player_ids:
                    theirs.add(parent_id)
        return [match for match in found if edit(match, now)]

    now = (yield from realm.read())[0] / 1000
    edited = yield from naming(now)
    erased = yield from _amend(realm, {match.id for match in edited}, step)
    # Only a private challenge's id can have been taken by a later match, which the step then met instead.
    if realm.history and any(match.private for match in edited):
        for match in (yield from naming(now)):
            if match.final:
                yield from ask(realm, realm.history.writer.store, [match])
                erased.add(match.id)
    return erased


def _in_reasons(realm: Realm, alias: Alias, entries: Collection[AuditEntry]) -> Op[None]:
    """An entry's reason is also kept on its match, or with its version of the configuration."""

    def step(work: UnitOfWork, record: MatchRecord) -> bool:
        if changed := alias.in_reasons(record.match, work.now_ms / 1000):
            work.touch(record)
        return changed

    def in_versions(index: str) -> str:
        versions = from_json(index)
        for one in versions:
            one["by"], one["reason"] = alias.signed(one["by"], one["reason"])
        return to_json(versions).decode()

    yield from _amend(realm, {entry.match_id for entry in entries if entry.match_id}, step)
    _, (index,) = yield from realm.read(("HGET", "configs", "history"))
    yield from rewrite(realm, "configs", {"history": index} if index else {}, in_versions)


def _amend(
    realm: Realm, match_ids: Collection[str], step: Callable[[UnitOfWork, MatchRecord], bool]
) -> Op[set[str]]:
    erased, todo = set(), iter(match_ids)
    while batch := [*islice(todo, _MATCHES_PER_STEP)]:
        for match_id, outcome in zip(batch, (yield from amend_anywhere(realm, batch, step))):
            if outcome is True:
                erased.add(match_id)
            elif isinstance(outcome, MatchmakerError) and not isinstance(outcome, NotFound):
                raise outcome
        if realm.history:
            yield from archive_now(realm)
    return erased
