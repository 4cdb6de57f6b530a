"""A page of a board, and what taking a result back would do to it."""

from matchmaker.models.console import BoardPage
from matchmaker.models.players import Refund
from matchmaker.store.history.looking_up import get_match
from matchmaker.store.players.moderating import refunds_for
from matchmaker.store.ratings.boards import leaderboard
from matchmaker.store.ratings.rows import ranks_key
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


def board_page(realm: Realm, board: str, limit: int, offset: int, role: str | None = None) -> Op[BoardPage]:
    ratings = yield from leaderboard(realm, board, limit, offset, role=role)
    _, (rated, ranked) = yield from realm.read(("HLEN", f"board:{board}"), ("ZCARD", ranks_key(board, role)))
    config = realm.settings.config.ratings.get(board)
    return BoardPage(
        ratings=ratings,
        ranked=ranked,
        # Nothing counts those who have a role, but no rank in it.
        unranked=0 if role else rated - ranked,
        roles=realm.settings.config.roles_on(board) if config and config.by_role else [],
        placement_games=config.placement_games if config else 0,
        inactive_after=config.inactive_after if config else None,
    )


def refunds_of(realm: Realm, match_id: str) -> Op[list[Refund]]:
    """On the match's board, and on those of the seasons that have carried its result."""
    match = yield from get_match(realm, match_id)
    return refunds_for([match], realm.settings.seasons)
