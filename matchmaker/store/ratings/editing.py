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
from matchmaker.store.ratings.boards import open_board, placed
from matchmaker.store.ratings.rows import ERASED, encode_row, read_ratings
from matchmaker.store.ratings.writing import ANY_RECORD, Write, write_ratings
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
    """The row as the board would store it. Raises `Invalid` if it does not fit the board's model."""
    if unused := unused_by(standings, row):
        raise Invalid(
            f"player {shorten(row.player_id)} has a {unused[0]}, which a board of model"
            f" {standings.board.model!r} cannot keep; leave it out"
        )
    try:
        skill = standings.model.imported(row)
    except ValueError as lack:
        raise Invalid(f"player {shorten(row.player_id)} {lack}") from None
    played_ms = ms(row.last_played) if row.last_played else None
    return skill._replace(games=row.games, xp=row.xp, played_ms=played_ms)


def import_ratings(
    realm: Realm, board: str, rows: Iterable[RatingRow | Mapping[str, Any]], *, by: str = "", reason: str = ""
) -> Op[int]:
    """Set these players' ratings, games and XP, and return how many players. A bad row changes nothing."""
    yield from realm.refresh()
    standings, valid = configured_board(realm, board), checked(_ROWS, list(rows), "rows")
    skills = list({row.player_id: imported(standings, row) for row in valid}.items())
    if len(skills) <= _ROWS_PER_SCRIPT:
        yield from _import_one_by_one(realm, board, skills, by, reason)
        return len(skills)
    # The trail is never trimmed, and would soon be larger than the board if it listed these.
    audit = audit_entry("import_ratings", board, by, reason, {"players": len(skills)}, board=board)
    now_ms, _ = yield from realm.read()
    for start in range(0, len(skills), _ROWS_PER_SCRIPT):
        batch = skills[start : start + _ROWS_PER_SCRIPT]
        yield from _import_in_bulk(realm, board, batch, now_ms, "" if start else audit)
    return len(skills)


@configured
def _import_one_by_one(
    realm: Realm, board: str, skills: Sequence[tuple[str, Skill]], by: str, reason: str
) -> Op[None]:
    if not skills:
        return
    version, standings = realm.settings.version, configured_board(realm, board)
    now_ms, found = yield from read_ratings(realm, board, [name for name, _ in skills])
    writes, changes = [], []
    for name, skill in skills:
        record, before = found.get(name) or ("", standings.newcomer)
        after = skill._replace(played_ms=skill.played_ms or before.played_ms)
        writes.append(Write(name, record, encode_row(standings, after, now_ms)))
        changes.append(audited(name, before, after))
    details = {"players": len(skills)}
    audit = audit_entry("import_ratings", board, by, reason, details, board=board, changes=changes)
    yield from write_ratings(realm, version, board, writes, "ratings.imported", audit=audit, adds=True)


@configured
def _import_in_bulk(
    realm: Realm, board: str, skills: Sequence[tuple[str, Skill]], now_ms: int, audit: str
) -> Op[None]:
    version, standings = realm.settings.version, configured_board(realm, board)
    writes = [Write(name, ANY_RECORD, encode_row(standings, skill, now_ms)) for name, skill in skills]
    yield from write_ratings(realm, version, board, writes, "ratings.imported", audit=audit, adds=True)


def adjust_rating(
    realm: Realm, board: str, player_id: str, delta: float, *, by: str, reason: str
) -> Op[Rating]:
    """Add `delta` points to a player's rating, keep their games and XP, and return the new rating."""
    checked(ID, player_id, "player_id")
    by, reason = required_text(by, "by"), required_text(reason, "reason")
    standings = yield from open_board(realm, board)
    yield from _adjust(realm, board, player_id, checked(_DELTA, delta, "delta"), by, reason)
    yield Confirm()
    for rating in (yield from placed(realm, board, standings, [player_id])):
        return rating
    raise NotFound(
        f"player {shorten(player_id)} was erased from board {board!r} as soon as they were adjusted"
    )


@configured
def _adjust(realm: Realm, board: str, player_id: str, delta: float, by: str, reason: str) -> Op[None]:
    version, standings = realm.settings.version, configured_board(realm, board)
    now_ms, found = yield from read_ratings(realm, board, [player_id])
    record, before = found.get(player_id) or ("", standings.newcomer)
    after = standings.model.moved(before, before.rating + delta)
    if abs(after.rating) > MAX_RATING:
        raise Invalid(f"delta: would take the rating beyond ±{MAX_RATING:,}")
    changes = [audited(player_id, before, after)]
    audit = audit_entry(
        "adjust_rating", player_id, by, reason, {"delta": delta}, board=board, changes=changes
    )
    write = Write(player_id, record, encode_row(standings, after, now_ms))
    yield from write_ratings(realm, version, board, [write], "ratings.adjusted", audit=audit)


@configured
def erase_rating(realm: Realm, board: str, player_id: str, *, by: str = "", reason: str = "") -> Op[bool]:
    """Remove a player from the board, and say whether they were on it."""
    checked(ID, player_id, "player_id")
    newcomer = (yield from open_board(realm, board)).newcomer
    _, found = yield from read_ratings(realm, board, [player_id])
    record, before = found.get(player_id) or ("", newcomer)
    changes = [audited(player_id, before, newcomer)]
    audit = audit_entry("erase_rating", player_id, by, reason, board=board, changes=changes)
    write, version = Write(player_id, record, ERASED), realm.settings.version
    yield from write_ratings(realm, version, board, [write], "ratings.erased", audit=found and audit)
    return bool(found)
