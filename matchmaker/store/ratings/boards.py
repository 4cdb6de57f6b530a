"""Reading boards."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, TypeAdapter

from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.fields import ID, Id, checked
from matchmaker.models.ratings import Rating
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.paging import MAX_PAGE, page
from matchmaker.store.ratings.rows import read_ratings, scan_records
from matchmaker.store.ratings.upkeep import catch_up
from matchmaker.store.realm import BehindHistory, Realm, unknown
from matchmaker.store.redis.requests import Op

_PLAYER_IDS = TypeAdapter(Annotated[list[Id], Field(max_length=MAX_PAGE)])


def open_board(realm: Realm, board: str) -> Op[Standings]:
    """A board that is configured, brought up to date, or one that has left the configuration."""
    settings = yield from realm.refresh()
    if settings.restorer and not realm.holds_restore:
        raise BehindHistory
    if checked(ID, board, "board") in settings.config.ratings:
        yield from catch_up(realm, board)
    # No board's name has a colon, but keys beside a board's do.
    elif ":" in board or not (yield from realm.read(("EXISTS", f"board:{board}")))[1][0]:
        raise NotFound(unknown("board", board, settings.config.ratings))
    return Standings(realm.settings.for_matches.ratings.get(board) or BoardConfig())


def get_rating(realm: Realm, board: str, player_id: str) -> Op[Rating]:
    """A player's rating. One who has none gets the board's initial rating, with no games and no rank."""
    checked(ID, player_id, "player_id")
    standings = yield from open_board(realm, board)
    for rating in (yield from placed(realm, board, standings, [player_id])):
        return rating
    if board not in realm.settings.config.ratings:
        raise NotFound(f"player {shorten(player_id)} has no rating on board {board!r}")
    return standings.shown(player_id, standings.newcomer, None)


def leaderboard(
    realm: Realm,
    board: str,
    limit: int = 100,
    offset: int = 0,
    *,
    around: str | None = None,
    players: Sequence[str] | None = None,
) -> Op[list[Rating]]:
    """A page of the ranked players, best first. Equal ratings share a rank.

    `around` puts that player in the middle of the page. `players` keeps only those, such as one's friends.
    """
    first, last = page(limit, offset)
    if around is not None and (offset or players is not None):
        raise Invalid("around: chooses the page by itself, so leave out offset and players")
    standings = yield from open_board(realm, board)
    if players is not None:
        ratings = yield from placed(realm, board, standings, checked(_PLAYER_IDS, players, "players"))
        ranked = [rating for rating in ratings if rating.rank]
        return sorted(ranked, key=lambda one: (one.rating, one.player_id), reverse=True)[first : last + 1]
    if around is not None:
        first = yield from _start_around(realm, board, standings, checked(ID, around, "around"), limit)
    _, (player_ids,) = yield from realm.read(("ZREVRANGE", f"ranks:{board}", first, first + limit - 1))
    return [rating for rating in (yield from placed(realm, board, standings, player_ids)) if rating.rank]


def _start_around(realm: Realm, board: str, standings: Standings, player_id: str, limit: int) -> Op[int]:
    """A player who has no rank is put where their rating would be."""
    _, found = yield from read_ratings(realm, board, [player_id])
    rating = (found[player_id].skill if found else standings.newcomer).rating
    ranks = f"ranks:{board}"
    _, (index, above, total) = yield from realm.read(
        ("ZREVRANK", ranks, player_id), ("ZCOUNT", ranks, f"({rating!r}", "+inf"), ("ZCARD", ranks)
    )
    start: int = min((above if index == "" else index) - limit // 2, total - limit)
    return max(start, 0)


def placed(realm: Realm, board: str, standings: Standings, player_ids: Sequence[str]) -> Op[list[Rating]]:
    """The ratings of those who have one, with their ranks."""
    now_ms, found = yield from read_ratings(realm, board, player_ids)
    if not found:
        return []
    ranks, ratings = f"ranks:{board}", list({skill.rating for _, skill in found.values()})
    _, (total, scores, *counts) = yield from realm.read(
        ("ZCARD", ranks),
        ("ZMSCORE", ranks, *found),
        *[
            ("ZCOUNT", ranks, *bounds)
            for r in ratings
            for bounds in ((f"({r!r}", "+inf"), ("-inf", f"({r!r}"))
        ],
    )
    places = {r: (above, below, total) for r, above, below in zip(ratings, counts[::2], counts[1::2])}
    return [
        standings.shown(
            name, standings.rested(skill, now_ms), None if score is None else places[skill.rating]
        )
        for (name, (_, skill)), score in zip(found.items(), scores)
    ]


def scan_ratings(
    realm: Realm, board: str, cursor: str
) -> Op[tuple[str | None, dict[str, tuple[Skill, bool]]]]:
    """Some of a board, who is ranked, and the cursor for more. A player may come twice; none is missed."""
    yield from open_board(realm, board)
    cursor, records = yield from scan_records(realm, board, cursor)
    _, found = yield from read_ratings(realm, board, list(records))
    scores = (yield from realm.read(("ZMSCORE", f"ranks:{board}", *found)))[1][0] if found else []
    rows = {name: (skill, score is not None) for (name, (_, skill)), score in zip(found.items(), scores)}
    return None if cursor == "0" else cursor, rows
