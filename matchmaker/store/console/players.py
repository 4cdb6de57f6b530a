"""A player's page: where they stand, and their past, from the history or from what Redis still has."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from matchmaker.errors import NotFound, Unavailable
from matchmaker.models.console import Past, Standing
from matchmaker.models.matches import Match
from matchmaker.models.players import RatingPoint
from matchmaker.models.ratings import Rating
from matchmaker.models.realm import AuditEntry
from matchmaker.store.history.access import ask
from matchmaker.store.history.looking_up import rating_points
from matchmaker.store.matches.snapshots import parse_match
from matchmaker.store.players.finding import audit_of, boards_of, mentions
from matchmaker.store.players.state import get_player
from matchmaker.store.ratings.boards import ratings_of
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

MATCHES_SHOWN = 20
POINTS_SHOWN = 200
# Without the history there is no index by player. A realm with more records than this is not scanned.
MOST_SCANNED = 5_000


def standing(realm: Realm, player_id: str) -> Op[Standing]:
    state = yield from get_player(realm, player_id)
    ratings: dict[str, Rating] = {}
    for board in (yield from boards_of(realm, player_id)):
        ratings |= yield from ratings_of(realm, board, player_id)
    now_ms, (until,) = yield from realm.read(("HGET", "notes", f"quit\t{player_id}"))
    until_ms = int(until or 0)
    return Standing(
        state=state, ratings=ratings, quit_penalty_until=until_ms / 1000 if until_ms > now_ms else None
    )


def past(realm: Realm, player_id: str, before: str | None = None) -> Op[Past]:
    """With `before`, the matches are those that are older than the one with that id."""
    latest = yield from _of_recent_tickets(realm, player_id)
    if not realm.history:
        return (yield from _in_redis(realm, player_id, latest, before))
    reader = realm.history.reader
    try:
        archived = yield from ask(realm, reader.page, player_id, MATCHES_SHOWN + 1, before, None)
        points = yield from rating_points(realm, player_id, limit=POINTS_SHOWN)
    except (Unavailable, NotFound) as error:
        found = yield from _in_redis(realm, player_id, latest, before)
        return found.model_copy(update={"problem": str(error)})
    # The history is a moment behind, so Redis's copy of a match goes before its own.
    newer = yield from _still_in_redis(realm, [match.id for match in archived])
    matches = _ended([*archived, *newer, *([] if before else latest)], player_id)
    older = len(matches) > MATCHES_SHOWN
    return Past(matches=matches[:MATCHES_SHOWN], points=points, reach="history", older=older)


def _of_recent_tickets(realm: Realm, player_id: str) -> Op[list[Match]]:
    recent = (yield from get_player(realm, player_id)).recent
    return (yield from _still_in_redis(realm, [one.match_id for one in recent if one.match_id]))


def _still_in_redis(realm: Realm, match_ids: Sequence[str]) -> Op[list[Match]]:
    _, records = yield from realm.read(*[("HGET", "matches", match_id) for match_id in match_ids])
    return [parse_match(record).match for record in records if record]


def _in_redis(realm: Realm, player_id: str, latest: list[Match], before: str | None) -> Op[Past]:
    _, sizes = yield from realm.read(("HLEN", "matches"), ("XLEN", "audit"))
    scanned = max(sizes) <= MOST_SCANNED
    entries: list[AuditEntry] = []
    if scanned:
        records = yield from mentions(realm, "matches", player_id)
        latest = [parse_match(record).match for record in records.values()]
        entries = yield from audit_of(realm, player_id, ())
    matches = _ended(latest, player_id)
    # Of two at one moment, the audited change is the later: it may take back that result.
    points = [*_audited(entries[::-1], player_id), *_results(matches, player_id)]
    if before:
        matches = list(dropwhile(lambda match: match.id != before, matches))[1:]
    return Past(
        matches=matches[:MATCHES_SHOWN],
        older=len(matches) > MATCHES_SHOWN,
        points=sorted(points, key=lambda point: -point.at)[:POINTS_SHOWN],
        reach="retention" if scanned else "tickets",
    )


def _ended(matches: Sequence[Match], player_id: str) -> list[Match]:
    """Newest first. A backfill that lasted to its parent's end is told by the parent."""
    theirs = {
        (match.id, match.created_at): match
        for match in matches
        if match.final and player_id in match.player_ids
        if not (match.backfill_of and match.reason == "parent_ended")
    }
    return sorted(theirs.values(), key=lambda match: -(match.ended_at or 0))


def _results(matches: Sequence[Match], player_id: str) -> Iterator[RatingPoint]:
    for match in matches:
        if result := match.result:
            for made in [one for one in result.changes if one.player_id == player_id]:
                yield RatingPoint(
                    at=match.ended_at or match.created_at,
                    board=match.board or "",
                    before=made.before,
                    rating=made.after,
                    cause="result",
                    match_id=match.id,
                    invalidated=result.invalidated,
                    role=made.role,
                )


def _audited(entries: Sequence[AuditEntry], player_id: str) -> Iterator[RatingPoint]:
    for entry in entries:
        for made in [one for one in entry.changes if one["player_id"] == player_id]:
            yield RatingPoint(
                at=entry.at,
                board=made.get("board") or entry.board or "",
                before=made["before"]["rating"],
                rating=None if entry.action == "erase_rating" else made["after"]["rating"],
                cause=entry.action,
                match_id=entry.match_id or None,
                invalidated=False,
                role=made.get("role"),
            )
