"""Matches, ratings and tickets of the past."""

from contextlib import suppress
from datetime import UTC, date, datetime
from typing import get_args

from matchmaker.errors import Invalid, NotFound, shorten
from matchmaker.models.fields import ID, checked
from matchmaker.models.matches import Match, MatchStatus
from matchmaker.models.players import RatingPoint
from matchmaker.models.summaries import MatchSummary
from matchmaker.models.tickets import TicketRecord
from matchmaker.store.history.access import ask, required
from matchmaker.store.matches import operations
from matchmaker.store.paging import page
from matchmaker.store.ratings.boards import check_role, open_board
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

Moment = float | date | str

# The year 5138. A larger number is most likely milliseconds.
_LATEST_SECONDS = 10**11
_EARLIEST_TYPED = 10**8


def get_match(realm: Realm, match_id: str) -> Op[Match]:
    """The match, with every deadline that has passed applied. After `retention` it comes from the history."""
    try:
        return (yield from operations.get_match(realm, match_id))
    except NotFound:
        if realm.history and (found := (yield from ask(realm, realm.history.reader.named, [match_id]))):
            return found[match_id]
        raise


def match_history(
    realm: Realm,
    player_id: str,
    limit: int = 20,
    before: str | None = None,
    *,
    status: MatchStatus | None = None,
    queue: str | None = None,
) -> Op[list[Match]]:
    """A player's ended matches, newest first. For the next page, give the last one's id as `before`."""
    if status not in (None, *get_args(MatchStatus)):
        raise Invalid(f"status: must be one of {', '.join(get_args(MatchStatus))}, not {shorten(status)}")
    return (yield from _page(realm, player_id, limit, before, queue, status))


def match_summaries(
    realm: Realm, player_id: str, limit: int = 20, before: str | None = None, *, queue: str | None = None
) -> Op[list[MatchSummary]]:
    """`match_history` in a compact form that is fit for the player's own eyes, and only what was played."""
    found = yield from _page(realm, player_id, limit, before, queue, "played")
    queues = (yield from realm.refresh()).config.queues
    revealing = {name for name, one in queues.items() if "ratings" in one.reveal}
    return [MatchSummary.of(match, player_id, match.queue in revealing) for match in found]


def _page(
    realm: Realm, player_id: str, limit: int, before: str | None, queue: str | None, status: str | None
) -> Op[list[Match]]:
    checked(ID, player_id, "player_id")
    page(limit)
    before = None if before is None else checked(ID, before, "before")
    queue = None if queue is None else checked(ID, queue, "queue")
    return (yield from ask(realm, required(realm).reader.page, player_id, limit, before, status, queue))


def rating_history(
    realm: Realm,
    board: str,
    player_id: str,
    limit: int = 100,
    before: Moment | None = None,
    *,
    role: str | None = None,
) -> Op[list[RatingPoint]]:
    """The changes to a player's rating, newest first. For the next page, give the last `at` as `before`."""
    checked(ID, board, "board")
    checked(ID, player_id, "player_id")
    page(limit)
    until = seconds_of(before, "before")
    yield from realm.refresh()
    yield from check_role(realm, board, role)
    points = yield from rating_points(realm, player_id, board, limit, until, role)
    if not points:
        # So that a misspelt board is an error.
        yield from open_board(realm, board)
    return points


def ticket_history(
    realm: Realm, player_id: str, limit: int = 20, before: Moment | None = None
) -> Op[list[TicketRecord]]:
    """A player's ended tickets, newest first. `before` is the id of the last one of a page, or a time."""
    checked(ID, player_id, "player_id")
    page(limit)
    tickets, place = required(realm).tickets, None
    if isinstance(before, str):
        place = yield from ask(realm, tickets.place_of, player_id, checked(ID, before, "before"))
    if before is not None and place is None:
        try:
            place = seconds_of(before, "before") or 0, 0
        except Invalid:
            if not isinstance(before, str):
                raise
            raise NotFound(
                f"before: the history has no ticket {shorten(before)} of theirs; give one from a page, or a"
                " time such as 2026-03-01T18:00:00Z"
            ) from None
    return (yield from ask(realm, tickets.page, player_id, limit, place))


def rating_points(
    realm: Realm,
    player_id: str,
    board: str | None = None,
    limit: int | None = None,
    before: float | None = None,
    role: str | None = None,
) -> Op[list[RatingPoint]]:
    points = yield from ask(realm, required(realm).reader.ratings, player_id, board, limit, before, role)
    boards = realm.settings.config.ratings
    for point in points:
        if point.board in boards and not boards[point.board].by_role:
            point.role = None
    return points


def seconds_of(given: Moment | None, name: str) -> float | None:
    """Seconds since the Unix epoch, a date, or either as text. A time without a zone is UTC."""
    if given is None:
        return None
    with suppress(ValueError):
        text = str(given).strip()
        if "-" in text:
            value = datetime.fromisoformat(text)
            seconds = value.replace(tzinfo=value.tzinfo or UTC).timestamp()
        else:
            seconds = float(text)
        # Typed as 20260301, a date would pass for a moment in 1970.
        if 0 <= seconds <= _LATEST_SECONDS and not (isinstance(given, str) and 0 < seconds < _EARLIEST_TYPED):
            return seconds
    raise Invalid(
        f"{name}: must be a date such as 2026-03-01 or 2026-03-01T18:00:00Z, or seconds since the Unix epoch,"
        f" not {shorten(given)}"
    )
