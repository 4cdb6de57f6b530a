"""Reading boards."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, TypeAdapter

from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.fields import ID, Id, checked
from matchmaker.models.ratings import Rating, board_and_role
from matchmaker.rating.roles import in_role
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.history.access import refuse_if_lost
from matchmaker.store.paging import MAX_PAGE, page
from matchmaker.store.ratings.rows import ranks_key, read_ratings, scan_records
from matchmaker.store.ratings.upkeep import catch_up
from matchmaker.store.realm import BehindHistory, Realm, unknown
from matchmaker.store.redis.requests import Op

_PLAYER_IDS = TypeAdapter(Annotated[list[Id], Field(max_length=MAX_PAGE)])
# Each player's rating, and whether it is ranked.
Scanned = dict[str, tuple[Skill, bool]]


def open_board(realm: Realm, board: str) -> Op[Standings]:
    """A board that is configured, brought up to date, or one that has left the configuration."""
    settings = yield from realm.refresh()
    if settings.restorer and not realm.holds_restore:
        raise BehindHistory
    if checked(ID, board, "board") in settings.config.ratings:
        yield from catch_up(realm, board)
    # No board's name has a colon, but keys beside a board's do.
    elif ":" in board or not (yield from realm.read(("EXISTS", f"board:{board}")))[1][0]:
        yield from refuse_if_lost(realm)
        raise NotFound(unknown("board", board, settings.config.ratings))
    return Standings(realm.settings.for_matches.ratings.get(board) or BoardConfig())


def check_role(realm: Realm, board: str, role: str | None) -> Op[None]:
    """A role that has left the queues can still be read, as can those of a board that no queue uses."""
    if role is None:
        return
    config, name = realm.settings.config, checked(ID, role, "role")
    if board in config.ratings and not config.ratings[board].by_role:
        raise Invalid(
            f"role: board {board!r} has one rating for all roles; leave it out, or set by_role = true"
        )
    known = config.roles_on(board)
    if known and name not in known and not (yield from realm.read(("EXISTS", ranks_key(board, name))))[1][0]:
        raise NotFound(unknown("role", name, known))


def get_rating(realm: Realm, board: str, player_id: str, *, role: str | None = None) -> Op[Rating]:
    """A player's rating. One who has none gets that which they would start with, no games and no rank.

    On a board with `by_role`, it is their rating in `role`, or without one their overall.
    """
    checked(ID, player_id, "player_id")
    standings = yield from open_board(realm, board)
    yield from check_role(realm, board, role)
    for rating in (yield from placed(realm, board, standings, [player_id], role)):
        return rating
    if board not in realm.settings.config.ratings:
        raise NotFound(f"player {shorten(player_id)} has no rating on board {board!r}")
    return standings.shown(player_id, standings.newcomer, None, role)


def ratings_of(realm: Realm, board: str, player_id: str) -> Op[dict[str, Rating]]:
    """The player's overall rating, and that in each role that they have, by `board_and_role`."""
    ratings = {board: (yield from get_rating(realm, board, player_id))}
    standings = Standings(realm.settings.for_matches.ratings.get(board) or BoardConfig())
    for _, skill in (yield from read_ratings(realm, board, [player_id]))[1].values():
        for role in skill.roles or ():
            for rating in (yield from placed(realm, board, standings, [player_id], role)):
                ratings[board_and_role(board, role)] = rating
    return ratings


def leaderboard(
    realm: Realm,
    board: str,
    limit: int = 100,
    offset: int = 0,
    *,
    around: str | None = None,
    players: Sequence[str] | None = None,
    role: str | None = None,
) -> Op[list[Rating]]:
    """A page of the ranked players, best first. Equal ratings share a rank.

    `around` puts that player in the middle of the page. `players` keeps only those, such as one's friends.
    On a board with `by_role`, `role` chooses that role's leaderboard in place of the overall one.
    """
    first, last = page(limit, offset)
    if around is not None and (offset or players is not None):
        raise Invalid("around: chooses the page by itself, so leave out offset and players")
    standings = yield from open_board(realm, board)
    yield from check_role(realm, board, role)
    if players is not None:
        ratings = yield from placed(realm, board, standings, checked(_PLAYER_IDS, players, "players"), role)
        ranked = [rating for rating in ratings if rating.rank]
        return sorted(ranked, key=lambda one: (one.rating, one.player_id), reverse=True)[first : last + 1]
    if around is not None:
        first = yield from _start_around(realm, board, standings, checked(ID, around, "around"), limit, role)
    _, (player_ids,) = yield from realm.read(("ZREVRANGE", ranks_key(board, role), first, first + limit - 1))
    return [one for one in (yield from placed(realm, board, standings, player_ids, role)) if one.rank]


def _start_around(
    realm: Realm, board: str, standings: Standings, player_id: str, limit: int, role: str | None
) -> Op[int]:
    """A player who has no rank is put where their rating would be."""
    _, found = yield from read_ratings(realm, board, [player_id])
    rating = in_role(standings.model, found[player_id].skill if found else standings.newcomer, role).rating
    ranks = ranks_key(board, role)
    _, (index, above, total) = yield from realm.read(
        ("ZREVRANK", ranks, player_id), ("ZCOUNT", ranks, f"({rating!r}", "+inf"), ("ZCARD", ranks)
    )
    start: int = min((above if index == "" else index) - limit // 2, total - limit)
    return max(start, 0)


def placed(
    realm: Realm, board: str, standings: Standings, player_ids: Sequence[str], role: str | None = None
) -> Op[list[Rating]]:
    """The ratings of those who are on the board, with their ranks."""
    now_ms, stored = yield from read_ratings(realm, board, player_ids)
    if not stored:
        return []
    found = {name: in_role(standings.model, skill, role) for name, (_, skill) in stored.items()}
    ranks, ratings = ranks_key(board, role), list({skill.rating for skill in found.values()})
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
            name, standings.rested(skill, now_ms), None if score is None else places[skill.rating], role
        )
        for (name, skill), score in zip(found.items(), scores)
    ]


def scan_ratings(realm: Realm, board: str, cursor: str) -> Op[tuple[str | None, dict[str | None, Scanned]]]:
    """Some of a board, overall and by role, and the cursor for more. A player may come twice."""
    yield from open_board(realm, board)
    cursor, records = yield from scan_records(realm, board, cursor)
    _, found = yield from read_ratings(realm, board, list(records))
    by_role: dict[str | None, dict[str, Skill]] = {}
    for name, (_, skill) in found.items():
        for role, own in [(None, skill), *(skill.roles or {}).items()]:
            by_role.setdefault(role, {})[name] = own
    _, scores = yield from realm.read(*[("ZMSCORE", ranks_key(board, r), *own) for r, own in by_role.items()])
    rows = {
        role: {name: (skill, score is not None) for (name, skill), score in zip(skills.items(), listed)}
        for (role, skills), listed in zip(by_role.items(), scores)
    }
    return None if cursor == "0" else cursor, rows
