"""Taking results back, correcting them, and pardoning."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from matchmaker.errors import MatchmakerError, NotFound
from matchmaker.lifecycle import taking_back
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import BOOLEAN, ID, checked, required_text
from matchmaker.models.matches import Match
from matchmaker.models.players import PlayerInvalidation, Refund
from matchmaker.models.ratings import Season
from matchmaker.rating.results import carried_to
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.history.access import if_kept, open_ledger, refuse_if_behind
from matchmaker.store.history.looking_up import Moment, get_match, seconds_of
from matchmaker.store.history.restoring import amend_anywhere
from matchmaker.store.matches.reporting import checked_report
from matchmaker.store.players.finding import boards_of, matches_of
from matchmaker.store.ratings.rows import read_ratings
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


def invalidate(realm: Realm, match_id: str, by: str, reason: str) -> Op[Match]:
    """Reverse a result's rating and XP changes, once, and record that in the audit trail."""
    by, reason = required_text(by, "by"), required_text(reason, "reason")

    return (yield from _change_result(realm, match_id, partial(taking_back.invalidate, by=by, reason=reason)))


def correct(
    realm: Realm,
    match_id: str,
    ranks: Sequence[int] | Mapping[str, int],
    by: str,
    reason: str,
    *,
    scores: Mapping[str, float] | None = None,
    stats: Mapping[str, Any] | None = None,
) -> Op[Match]:
    """Take a result back and enter the true one, in one audited step. A repeat changes nothing.

    It also serves for a result that was invalidated. `scores` and `stats` stay unless they are given.
    """
    true = checked_report(match_id, ranks, None, scores, stats)
    by, reason = required_text(by, "by"), required_text(reason, "reason")
    change = partial(
        taking_back.correct, ranks=true.ranks, scores=true.scores, stats=true.stats, by=by, reason=reason
    )
    return (yield from _change_result(realm, match_id, change))


def _change_result(realm: Realm, match_id: str, change: Callable[..., None]) -> Op[Match]:
    def step(work: UnitOfWork, record: MatchRecord) -> Match:
        change(work, record, seasons=realm.settings.seasons)
        return record.match

    yield from refuse_if_behind(realm)
    try:
        # A backfill's players play in its parent.
        played_id = (yield from get_match(realm, match_id)).backfill_of or match_id
    except NotFound:
        if not realm.history:
            yield from if_kept(realm)
        raise
    (outcome,) = yield from amend_anywhere(realm, [played_id], step)
    if isinstance(outcome, MatchmakerError):
        raise outcome
    return outcome


def invalidate_player(
    realm: Realm, player_id: str, by: str, reason: str, since: Moment | None = None, *, dry_run: bool = False
) -> Op[PlayerInvalidation]:
    """Invalidate every result of the player's that ended at or after `since`, for all who were in it.

    Each result is taken back once, so after a failure the same call goes on where it stopped.
    """
    checked(ID, player_id, "player_id")
    by, reason = required_text(by, "by"), required_text(reason, "reason")
    earliest = seconds_of(since, "since") or 0
    checked(BOOLEAN, dry_run, "dry_run")

    def stands(match: Match) -> bool:
        theirs = player_id in match.player_ids and (match.ended_at or 0) >= earliest
        return theirs and match.result is not None and not match.result.invalidated

    def step(work: UnitOfWork, record: MatchRecord) -> bool:
        if due := stands(record.match):
            taking_back.invalidate(work, record, by, reason, realm.settings.seasons)
        return due

    yield from if_kept(realm) if dry_run else open_ledger(realm)
    matches, taken = (yield from matches_of(realm, player_id)), []
    out_of_reach = yield from _out_of_reach(realm, player_id, matches, earliest)
    # Newest first, which returns a rating to the very value that it had.
    for match in filter(stands, matches):
        (outcome,) = [True] if dry_run else (yield from amend_anywhere(realm, [match.id], step))
        if outcome is True:
            taken.append(match)
        elif isinstance(outcome, MatchmakerError) and not isinstance(outcome, NotFound):
            raise outcome
    match_ids, refunds = [match.id for match in taken], refunds_for(taken, realm.settings.seasons)
    refunds.sort(key=lambda refund: refund.player_id != player_id)
    return PlayerInvalidation(
        player_id=player_id, dry_run=dry_run, match_ids=match_ids, refunds=refunds, out_of_reach=out_of_reach
    )


def _out_of_reach(realm: Realm, player_id: str, kept: Sequence[Match], earliest: float) -> Op[int]:
    """The games that the player's ratings count, but for which no result is kept."""
    now_ms, _ = yield from realm.read()
    # Matches go oldest first, so nothing is missing after one that is kept.
    ends = [now_ms / 1000 - realm.settings.config.retention, *[one.ended_at for one in kept if one.ended_at]]
    if earliest > min(ends):
        return 0
    results = Counter(
        match.board
        for match in kept
        if match.result and not match.result.invalidated
        if any(made.player_id == player_id for made in match.result.changes)
    )
    missing = 0
    for board in (yield from boards_of(realm, player_id)):
        for _, skill in (yield from read_ratings(realm, board, [player_id]))[1].values():
            if (skill.played_ms or now_ms) >= earliest * 1000:
                missing += max(skill.games - results[board], 0)
    return missing


def refunds_for(taken: Iterable[Match], seasons: Mapping[str, Season]) -> list[Refund]:
    refunds: dict[tuple[str, str, str | None], Refund] = {}
    for match in taken:
        shares = {match.board or "": 1.0} | carried_to(match, seasons)
        for board, made in product(shares, match.result.changes if match.result else []):
            name = made.player_id
            refund = refunds.setdefault(
                (board, name, made.role), Refund(board=board, player_id=name, role=made.role)
            )
            refund.rating -= shares[board] * (made.after - made.before)
            refund.xp -= made.xp
    return sorted(refunds.values(), key=lambda refund: (refund.board, -refund.rating))


def pardon(realm: Realm, player_id: str, by: str, reason: str) -> Op[bool]:
    """Forget a player's offences, and lift their lock-out and quit penalty. False if they had none."""
    checked(ID, player_id, "player_id")
    entry = audit_entry("pardon", player_id, required_text(by, "by"), required_text(reason, "reason"))
    yield from refuse_if_behind(realm)
    queues = (yield from realm.refresh()).for_matches.queues
    own = " ".join(name for name, queue in queues.items() if queue.penalties)
    return bool((yield from realm.run("pardon", player_id, entry, own))[1])
