"""Changing ratings by hand. Each change is audited in the step that makes it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from matchmaker.config.durations import ms
from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.fields import ID, MAX_MATCH_SIZE, MAX_RATING, NAME, checked, required_text
from matchmaker.models.ratings import Rating, RatingRow
from matchmaker.rating.results import audited
from matchmaker.rating.roles import in_role, seeded, with_role
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.history.access import refuse_if_behind
from matchmaker.store.keyed_calls import KeyedCall, once
from matchmaker.store.ratings.boards import check_role, open_board, placed
from matchmaker.store.ratings.rows import ERASED, encode_row, read_ratings
from matchmaker.store.ratings.updates import Write, write_ratings
from matchmaker.store.realm import Realm, configured, unknown
from matchmaker.store.redis.requests import Confirm, Op

_ROWS_PER_SCRIPT = 200
_ROWS = TypeAdapter(list[RatingRow])
_DELTA = TypeAdapter(Annotated[float, Field(strict=True, ge=-MAX_RATING, le=MAX_RATING)])
_Rows = list[tuple[RatingRow, Skill]]


def configured_board(realm: Realm, board: str) -> Standings:
    boards = realm.settings.config.ratings
    if checked(NAME, board, "board") not in boards:
        raise NotFound(unknown("board", board, boards))
    return Standings(boards[board])


def unused_by(standings: Standings, row: RatingRow) -> list[str]:
    """The row's fields that only another kind of board has. `mu` and `sigma` may come beside any rating."""
    given = [name for name in ("deviation", "volatility") if getattr(row, name) is not None]
    unused = [name for name in given if name not in standings.newcomer.shown()]
    return [*unused, "role"] if row.role and not standings.board.by_role else unused


def imported(standings: Standings, row: RatingRow, roles: Sequence[str] = ()) -> Skill:
    """The row as a newcomer's rating. Raises `Invalid` if it does not fit the board or its `roles`."""
    if unused := unused_by(standings, row):
        kind = "without by_role" if unused[0] == "role" else f"of model {standings.board.model!r}"
        raise Invalid(
            f"player {shorten(row.player_id)} has a {unused[0]}, which a board {kind} cannot keep;"
            " leave it out"
        )
    if roles and row.role not in (None, *roles):
        raise Invalid(f"player {shorten(row.player_id)}: {unknown('role', row.role or '', roles)}")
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


def _after_imports(standings: Standings, rows: _Rows, skill: Skill, now_ms: int) -> Skill:
    """One player's rows. That for the overall rating moves every role, and so goes before theirs."""
    model = standings.model
    for row, given in sorted(rows, key=lambda pair: pair[0].role is not None):
        was = skill
        skill = with_role(
            model, was, row.role, _after_import(row, given, in_role(model, was, row.role), now_ms)
        )
        if row.role and (roles := (skill.roles or {}).values()):
            # The totals may have been imported too, and then count this role already.
            games, xp = sum([own.games for own in roles]), sum([own.xp for own in roles])
            skill = skill._replace(games=max(was.games, games), xp=max(was.xp, xp))
    if len(skill.roles or ()) > MAX_MATCH_SIZE:
        raise Invalid(f"player {shorten(rows[0][0].player_id)} would have over {MAX_MATCH_SIZE} roles")
    return skill


def import_ratings(
    realm: Realm, board: str, rows: Iterable[RatingRow | Mapping[str, Any]], *, by: str = "", reason: str = ""
) -> Op[int]:
    """Set these players' ratings, and return how many were set. A bad row changes nothing.

    A field that a row leaves out, such as `games` or `xp`, keeps its value.
    """
    yield from refuse_if_behind(realm)
    yield from realm.refresh()
    standings, valid = configured_board(realm, board), checked(_ROWS, list(rows), "rows")
    roles = realm.settings.config.roles_on(board) if standings.board.by_role else []
    ratings = {(row.player_id, row.role): (row, imported(standings, row, roles)) for row in valid}
    by_player: dict[str, _Rows] = {}
    for (name, _), pair in ratings.items():
        by_player.setdefault(name, []).append(pair)
    given = list(by_player.items())
    for start in range(0, len(given), _ROWS_PER_SCRIPT):
        page = dict(given[start : start + _ROWS_PER_SCRIPT])
        yield from _import(realm, board, page, len(given), by, reason, is_first=not start)
    return len(ratings)


@configured
def _import(
    realm: Realm,
    board: str,
    page: Mapping[str, _Rows],
    total: int,
    by: str,
    reason: str,
    *,
    is_first: bool,
) -> Op[None]:
    version, standings = realm.settings.version, configured_board(realm, board)
    now_ms, found = yield from read_ratings(realm, board, [*page])
    # The trail is never trimmed, so for a large import it has only the old values that no ledger gets.
    in_bulk = total > len(page)
    in_ledger = in_bulk and bool(found) and (yield from realm.read(("HEXISTS", "meta", "history")))[1][0]
    writes, changes = [], []
    for name, rows in page.items():
        record, before = found.get(name) or ("", standings.newcomer._replace(origin_ms=now_ms))
        after = _after_imports(standings, rows, before, now_ms)
        writes.append(Write(name, record, encode_row(standings, after, now_ms)))
        if not in_bulk or (record and not in_ledger):
            listed = audited(standings, name, before, after)
            changes += [one for one in listed if not in_bulk or one["before"] != one["after"]]
    audit = (is_first or changes) and audit_entry(
        "import_ratings", board, by, reason, {"players": total}, board=board, changes=changes
    )
    cause = in_bulk and "bulk_import"
    yield from write_ratings(
        realm, version, board, writes, "ratings.imported", audit=audit, adds=True, cause=cause
    )


def adjust_rating(
    realm: Realm,
    board: str,
    player_id: str,
    delta: float,
    *,
    by: str,
    reason: str,
    key: str | None = None,
    role: str | None = None,
) -> Op[Rating]:
    """Add `delta` points to a player's rating, keep their games and XP, and return their rating.

    On a board with `by_role` it moves that `role`, or without one every role. A repeat with the same `key`
    changes nothing.
    """
    board, player_id = checked(ID, board, "board"), checked(ID, player_id, "player_id")
    by, reason = required_text(by, "by"), required_text(reason, "reason")
    points, role = float(checked(_DELTA, delta, "delta")), None if role is None else checked(ID, role, "role")

    def adjust(call: KeyedCall) -> Op[Rating]:
        yield from refuse_if_behind(realm)
        standings = yield from open_board(realm, board)
        yield from check_role(realm, board, role)
        yield from _adjust(realm, call, board, player_id, role, points, by, reason)
        yield Confirm()
        for rating in (yield from placed(realm, board, standings, [player_id], role)):
            return rating
        raise NotFound(f"player {shorten(player_id)} was adjusted, and has since been erased from {board!r}")

    return (
        yield from once(realm, "adjust_rating", key, (board, player_id, role, points, by, reason), adjust)
    )


@configured
def _adjust(
    realm: Realm,
    call: KeyedCall,
    board: str,
    player_id: str,
    role: str | None,
    delta: float,
    by: str,
    reason: str,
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
    model, old = standings.model, in_role(standings.model, before, role)
    after = with_role(model, before, role, seeded(before, role, model.moved(old, old.rating + delta), now_ms))
    if max([abs(own.rating) for own in (after, *(after.roles or {}).values())]) > MAX_RATING:
        raise Invalid(f"delta: would take the rating beyond ±{MAX_RATING:,}")
    changes = audited(standings, player_id, before, after)
    audit = audit_entry(
        "adjust_rating", player_id, by, reason, {"delta": delta}, board=board, changes=changes
    )
    write = Write(player_id, record, encode_row(standings, after, now_ms))
    yield from write_ratings(
        realm, version, board, [write], "ratings.adjusted", audit=audit, receipt=call.receipt()
    )


@configured
def erase_rating(realm: Realm, board: str, player_id: str, *, by: str = "", reason: str = "") -> Op[bool]:
    """Remove a player from the board, in every role, and say whether they were on it."""
    checked(ID, player_id, "player_id")
    yield from refuse_if_behind(realm)
    standings = yield from open_board(realm, board)
    _, found = yield from read_ratings(realm, board, [player_id])
    record, before = found.get(player_id) or ("", standings.newcomer)
    changes = audited(standings, player_id, before, standings.newcomer)
    audit = audit_entry("erase_rating", player_id, by, reason, board=board, changes=changes)
    write, version = Write(player_id, record, ERASED), realm.settings.version
    yield from write_ratings(realm, version, board, [write], "ratings.erased", audit=found and audit)
    return bool(found)
