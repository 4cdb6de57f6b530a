"""Reading boards, and changing them by hand."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from pydantic import TypeAdapter

from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.fields import ID, NAME, checked
from matchmaker.models.ratings import Rating, RatingRow
from matchmaker.rating.models import model_of
from matchmaker.rating.skill import Skill
from matchmaker.store.format.records import board_keys, encode_skill, parse_skill
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm, unknown
from matchmaker.store.redis.requests import Op

_ROWS_PER_SCRIPT = 200
_ROWS = TypeAdapter(list[RatingRow])


def _board(realm: Realm, board: str) -> Op[BoardConfig | None]:
    """None for an earlier season: a board that has ratings, but is no longer configured."""
    boards = (yield from realm.refresh()).config.ratings
    if checked(ID, board, "board") in boards:
        return boards[board]
    _, (exists,) = yield from realm.read(("EXISTS", f"board:{board}"))
    if not exists:
        raise NotFound(unknown("board", board, boards))
    return None


def _ranked(realm: Realm, board: str, player_ids: Sequence[str]) -> Op[list[Rating]]:
    if not player_ids:
        return []
    ranks = f"ranks:{board}"
    _, (records,) = yield from realm.read(("HMGET", f"board:{board}", *player_ids))
    skills = {name: parse_skill(record) for name, record in zip(player_ids, records) if record}
    ratings = list({skill.rating for skill in skills.values()})
    _, (total, *counts) = yield from realm.read(
        ("ZCARD", ranks),
        *[
            ("ZCOUNT", ranks, *bounds)
            for r in ratings
            for bounds in ((f"({r!r}", "+inf"), ("-inf", f"({r!r}"))
        ],
    )
    above, below = dict(zip(ratings, counts[::2])), dict(zip(ratings, counts[1::2]))
    return [
        standing(name, skill, above[skill.rating], below[skill.rating], total)
        for name, skill in skills.items()
    ]


def standing(player_id: str, skill: Skill, above: int, below: int, total: int) -> Rating:
    """The percentile counts those below him, and half of those level with him."""
    percentile = round(50 * (total - above + below) / max(total, 1), 2)
    return Rating(player_id=player_id, **skill.shown(), rank=above + 1, percentile=percentile)


def get_rating(realm: Realm, board: str, player_id: str) -> Op[Rating]:
    """A player's rating. One who has none gets the board's initial rating, with no games and no rank."""
    checked(ID, player_id, "player_id")
    config = yield from _board(realm, board)
    for rating in (yield from _ranked(realm, board, [player_id])):
        return rating
    if config is None:
        raise NotFound(f"player {shorten(player_id)} has no rating on board {board!r}")
    return Rating(player_id=player_id, **model_of(config).initial().shown())


def leaderboard(realm: Realm, board: str, limit: int = 100, offset: int = 0) -> Op[list[Rating]]:
    """A page of the board, best first. Equal ratings share a rank."""
    first, last = page(limit, offset)
    yield from _board(realm, board)
    _, (player_ids,) = yield from realm.read(("ZREVRANGE", f"ranks:{board}", first, last))
    return (yield from _ranked(realm, board, player_ids))


def scan_ratings(realm: Realm, board: str, cursor: str) -> Op[tuple[str | None, dict[str, Skill]]]:
    """Some of a board, and the cursor for more. A player may come twice, but none is missed."""
    yield from _board(realm, board)
    _, ((cursor, flat),) = yield from realm.read(
        ("HSCAN", f"board:{board}", cursor, "COUNT", _ROWS_PER_SCRIPT)
    )
    return None if cursor == "0" else cursor, dict(zip(flat[::2], map(parse_skill, flat[1::2])))


def import_ratings(realm: Realm, board: str, rows: Iterable[RatingRow | Mapping[str, Any]]) -> Op[int]:
    """Set these players' ratings, and return how many. A bad row changes nothing."""
    boards = (yield from realm.refresh()).config.ratings
    if checked(NAME, board, "board") not in boards:
        raise NotFound(unknown("board", board, boards))
    valid = checked(_ROWS, list(rows), "rows")
    lines = iter([f"{row.player_id}\t{encode_skill(imported(board, boards[board], row))}\n" for row in valid])
    while batch := "".join(islice(lines, _ROWS_PER_SCRIPT)):
        yield from realm.run("rate", board, batch, "ratings.imported", keys=board_keys(board))
    return len(valid)


def imported(name: str, board: BoardConfig, row: RatingRow) -> Skill:
    """The row as the board would store it. Raises `Invalid` if it does not fit the board's model."""
    try:
        return model_of(board).imported(row)._replace(games=row.games, xp=row.xp)
    except ValueError as lack:
        raise Invalid(f"player {shorten(row.player_id)} {lack}") from None


def erase_rating(realm: Realm, board: str, player_id: str) -> Op[bool]:
    """Remove a player from the board, and say whether he was on it."""
    line = f"{checked(ID, player_id, 'player_id')}\t\n"
    yield from _board(realm, board)
    _, existed = yield from realm.run("rate", board, line, "ratings.erased", keys=board_keys(board))
    return bool(existed)
