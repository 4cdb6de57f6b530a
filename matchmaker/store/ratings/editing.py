"""Changing ratings by hand. Each change is audited in the step that makes it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from matchmaker.config.durations import ms
from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.fields import ID, MAX_RATING, NAME, checked, required_text
from matchmaker.models.ratings import Rating, RatingRow
from matchmaker.rating.results import audited
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.history.access import refuse_if_behind
from matchmaker.store.keyed_calls import KeyedCall, once
from matchmaker.store.ratings.boards import open_board, placed
from matchmaker.store.ratings.rows import ERASED, encode_row, read_ratings
from matchmaker.store.ratings.writing import Write, write_ratings
from matchmaker.store.realm import Realm, configured, unknown
from matchmaker.store.redis.requests import Confirm, Op

_ROWS_PER_SCRIPT = 200
_ROWS = TypeAdapter(list[RatingRow])
_DELTA = TypeAdapter(Annotated[float, Field(strict=True, ge=-MAX_RATING, le=MAX_RATING)])


def configured_board(realm: Realm, board: str) -> Standings:
    boards = realm.settings.config.ratings
    if checked(NAME, board, "board") not in boards:
        raise NotFound(unknown("board", board, boards))
    return Standings(boards[board])


def unused_by(standings: Standings, row: RatingRow) -> list[str]:
    """The row's numbers that only another model has. `mu` and `sigma` may come beside any rating."""
    given = [name for name in ("deviation", "volatility") if getattr(row, name) is not None]
    return [name for name in given if name not in standings.newcomer.shown()]


def imported(standings: Standings, row: RatingRow) -> Skill:
    """The row as a newcomer's rating. Raises `Invalid` if it does not fit the board's model."""
    if unused := unused_by(standings, row):
        raise Invalid(
            f"player {shorten(row.player_id)} has a {unused[0]}, which a board of model"
            f" {standings.board.model!r} cannot keep; leave it out"
        )
    try:
        return standings.model.imported(row)
    except ValueError as lack:
        raise Invalid(f"player {shorten(row.player_id)} {lack}") from None


def _after_import(row: RatingRow, given: Skill, before: Skill, now_ms: int) -> Skill:
    """What the row leaves out stays as it was."""
    has_doubt = row.deviation if given.mu is None else row.sigma
    return given._replace(
        sigma=given.sigma if has_doubt else before.sigma,
        volatility=given.volatility if row.volatility else before.volatility,
        games=before.games if row.games is None else row.games,
        xp=before.xp if row.xp is None else row.xp,
        played_ms=ms(row.last_played) if row.last_played else before.played_ms,
        entered_ms=None if row.last_played else before.entered_ms,
        # After a result of this very millisecond, too.
        origin_ms=now_ms + (before.played_ms == now_ms),
    )


def import_ratings(
    realm: Realm, board: str, rows: Iterable[RatingRow | Mapping[str, Any]], *, by: str = "", reason: str = ""
) -> Op[int]:
    """Set these players' ratings, and return how many players. A bad row changes nothing.

    A field that a row leaves out, such as `games` or `xp`, keeps its value.
    """
    yield from refuse_if_behind(realm)
    yield from realm.refresh()
    standings, valid = configured_board(realm, board), checked(_ROWS, list(rows), "rows")
    given = list({row.player_id: (row, imported(standings, row)) for row in valid}.values())
    for start in range(0, len(given), _ROWS_PER_SCRIPT):
        page = given[start : start + _ROWS_PER_SCRIPT]
        yield from _import(realm, board, page, len(given), by, reason, is_first=not start)
    return len(given)


@configured
def _import(
    realm: Realm,
    board: str,
    page: Sequence[tuple[RatingRow, Skill]],
    total: int,
    by: str,
    reason: str,
    *,
    is_first: bool,
) -> Op[None]:
    version, standings = realm.settings.version, configured_board(realm, board)
    now_ms, found = yield from read_ratings(realm, board, [row.player_id for row, _ in page])
    # The trail is never trimmed, so for a large import it has only the old values that no ledger gets.
    in_bulk = total > len(page)
    in_ledger = in_bulk and bool(found) and (yield from realm.read(("HEXISTS", "meta", "history")))[1][0]
    writes, changes = [], []
    for row, given in page:
        record, before = found.get(row.player_id) or ("", standings.newcomer)
        after = _after_import(row, given, before, now_ms)
        writes.append(Write(row.player_id, record, encode_row(standings, after, now_ms)))
        if not in_bulk or (record and not in_ledger and after.shown() != before.shown()):
            changes.append(audited(row.player_id, before, after))
    audit = (is_first or changes) and audit_entry(
        "import_ratings", board, by, reason, {"players": total}, board=board, changes=changes
    )
    cause = in_bulk and "bulk_import"
    yield from write_ratings(
        realm, version, board, writes, "ratings.imported", audit=audit, adds=True, cause=cause
    )


def adjust_rating(
    realm: Realm, board: str, player_id: str, delta: float, *, by: str, reason: str, key: str | None = None
) -> Op[Rating]:
    """Add `delta` points to a player's rating, keep their games and XP, and return their rating.

    A repeat with the same `key` changes nothing.
    """
    board, player_id = checked(ID, board, "board"), checked(ID, player_id, "player_id")
    by, reason = required_text(by, "by"), required_text(reason, "reason")
    points = float(checked(_DELTA, delta, "delta"))

    def adjust(call: KeyedCall) -> Op[Rating]:
        yield from refuse_if_behind(realm)
        standings = yield from open_board(realm, board)
        yield from _adjust(realm, call, board, player_id, points, by, reason)
        yield Confirm()
        for rating in (yield from placed(realm, board, standings, [player_id])):
            return rating
        raise NotFound(f"player {shorten(player_id)} was adjusted, and has since been erased from {board!r}")

    return (yield from once(realm, "adjust_rating", key, (board, player_id, points, by, reason), adjust))


@configured
def _adjust(
    realm: Realm, call: KeyedCall, board: str, player_id: str, delta: float, by: str, reason: str
) -> Op[None]:
    version, standings = realm.settings.version, configured_board(realm, board)
    if (yield from call.earlier_outcome(realm)) is not None:
        return
    now_ms, found = yield from read_ratings(realm, board, [player_id])
    if not found:
        raise NotFound(
            f"player {shorten(player_id)} has no rating on board {board!r}; check the id, or import a rating"
        )
    record, before = found[player_id]
    after = standings.model.moved(before, before.rating + delta)
    if abs(after.rating) > MAX_RATING:
        raise Invalid(f"delta: would take the rating beyond ±{MAX_RATING:,}")
    changes = [audited(player_id, before, after)]
    audit = audit_entry(
        "adjust_rating", player_id, by, reason, {"delta": delta}, board=board, changes=changes
    )
    write = Write(player_id, record, encode_row(standings, after, now_ms))
    yield from write_ratings(
        realm, version, board, [write], "ratings.adjusted", audit=audit, receipt=call.receipt()
    )


@configured
def erase_rating(realm: Realm, board: str, player_id: str, *, by: str = "", reason: str = "") -> Op[bool]:
    """Remove a player from the board, and say whether they were on it."""
    checked(ID, player_id, "player_id")
    yield from refuse_if_behind(realm)
    newcomer = (yield from open_board(realm, board)).newcomer
    _, found = yield from read_ratings(realm, board, [player_id])
    record, before = found.get(player_id) or ("", newcomer)
    changes = [audited(player_id, before, newcomer)]
    audit = audit_entry("erase_rating", player_id, by, reason, board=board, changes=changes)
    write, version = Write(player_id, record, ERASED), realm.settings.version
    yield from write_ratings(realm, version, board, [write], "ratings.erased", audit=found and audit)
    return bool(found)
