"""Questions about one match or one player. All but one are answered from an index."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Select, false, literal, null, select, tuple_

from matchmaker.errors import NotFound, shorten
from matchmaker.history.database import Database
from matchmaker.history.entries import BOARD, BULK_CAUSES
from matchmaker.history.tables import (
    adjustments,
    ledger,
    ledger_changes,
    matches,
    moment,
    realms,
    seats,
    seconds,
)
from matchmaker.models.matches import Match
from matchmaker.models.players import RatingPoint
from matchmaker.models.ratings import board_and_role

_PLACE = (seats.c.ended_at, seats.c.match_number)
_OF_ROLE = re.compile("\x1e([^\t]*)\t([^\t]*)")
_SCANNED_AT_ONCE = 20_000


class Reader:
    def __init__(self, database: Database, realm: str) -> None:
        self._database, self._realm = database, realm

    def identity(self) -> str:
        """Empty if the realm has never written to this database."""
        found = self._database.rows(select(realms.c.identity).filter_by(realm=self._realm))
        return str(found[0].identity) if found else ""

    def named(self, match_ids: Sequence[str]) -> dict[str, Match]:
        """For each id that is known, the latest match that had it."""
        query = select(matches.c.document).where(matches.c.realm == self._realm, matches.c.id.in_(match_ids))
        return {match.id: match for match in self._matches(query.order_by(matches.c.created_at))}

    def ids_from(self, prefix: str, limit: int) -> list[str]:
        """Match ids that begin so. They sort right after the prefix, and LIKE could not use the index."""
        query = select(matches.c.id).where(matches.c.realm == self._realm, matches.c.id >= prefix)
        following = self._database.rows(query.order_by(matches.c.id).limit(limit))
        return [match_id for (match_id,) in following if match_id.startswith(prefix)]

    def page(
        self, player_id: str, limit: int, before: str | None, status: str | None, queue: str | None = None
    ) -> list[Match]:
        """The status `played` stands for the matches that have a result, or whose play began."""
        # The players of a backfill that lasted to its parent's end have seats in the parent too.
        repeats = matches.c.backfill_of.is_not(None) & (matches.c.reason == "parent_ended")
        query = self._played(player_id, matches.c.document).where(~repeats)
        if queue is not None:
            query = query.where(matches.c.queue == queue)
        if status == "played":
            query = query.where((matches.c.status == "finished") | matches.c.started_at.is_not(None))
        elif status:
            query = query.where(matches.c.status == status)
        if before is not None:
            named = select(matches.c.ended_at, matches.c.number).filter_by(realm=self._realm, id=before)
            place = self._database.rows(named.order_by(matches.c.created_at.desc()))
            if not place:
                raise NotFound(f"before: the history has no match {shorten(before)}; give one from a page")
            query = query.where(tuple_(*_PLACE) < tuple(place[0]))
        return self._matches(query.limit(limit))

    def numbers(self, player_id: str, since: float | None = None) -> list[int]:
        """Of all the player's matches, newest first."""
        query = self._played(player_id, matches.c.number)
        if since is not None:
            query = query.where(seats.c.ended_at >= moment(since))
        return [number for (number,) in self._database.rows(query)]

    def numbered(self, numbers: Sequence[int]) -> list[Match]:
        query = select(matches.c.document).where(matches.c.number.in_(numbers))
        return self._matches(query.order_by(matches.c.ended_at.desc(), matches.c.number.desc()))

    def containing(self, text: str, after: int) -> tuple[int | None, list[Match]]:
        """Some matches whose JSON has this text, and the number to go on after. No index can answer this."""
        rest = select(matches.c.number).where(matches.c.number > after).order_by(matches.c.number)
        last = self._database.rows(rest.offset(_SCANNED_AT_ONCE - 1).limit(1))
        query = rest.with_only_columns(matches.c.document).where(
            matches.c.realm == self._realm, matches.c.document.contains(text, autoescape=True)
        )
        if not last:
            return None, self._matches(query)
        return last[0].number, self._matches(query.where(matches.c.number <= last[0].number))

    def ratings(
        self,
        player_id: str,
        board: str | None,
        limit: int | None,
        before: float | None,
        role: str | None = None,
    ) -> list[RatingPoint]:
        """Newest first. Without a board, on all. A result has the role that was played, on any board."""
        of_seat = (seats.c.ended_at, seats.c.rating_before, seats.c.rating_after, literal("result"))
        results = self._played(
            player_id, *of_seat, matches.c.id, matches.c.board, matches.c.invalidated, seats.c.role
        )
        a = adjustments.c
        others = (
            select(a.at, a.rating_before, a.rating_after, a.action, a.match_id, a.board, null())
            .where(a.player_id == player_id, a.realm == self._realm)
            .order_by(a.at.desc(), a.audit_id.desc())
        )
        if board is not None:
            results = results.where(matches.c.board == board, *([seats.c.role == role] if role else []))
            in_any_role = false() if role else a.board.startswith(board_and_role(board, ""), autoescape=True)
            others = others.where((a.board == board_and_role(board, role)) | in_any_role)
        points = []
        # Of two at one moment, the adjustment is the later: it may take back that result.
        query: Any
        for query in (others, results.where(seats.c.rating_after.is_not(None))):
            columns = query.selected_columns
            query = query if before is None else query.where(columns[0] < moment(before))
            points += [_point(*row) for row in self._database.rows(query.limit(limit))]
        points += [
            one for one in self._set_in_bulk(player_id, board, limit, before) if role in (None, one.role)
        ]
        return sorted(points, key=lambda point: -point.at)[:limit]

    def _set_in_bulk(
        self, player_id: str, board: str | None, limit: int | None, before: float | None
    ) -> list[RatingPoint]:
        c = ledger_changes.c
        query = (
            select(ledger.c.at, c.old, c.new, ledger.c.cause, c.place)
            .join_from(ledger_changes, ledger, (ledger.c.realm == c.realm) & (ledger.c.number == c.number))
            .where(c.name == player_id, c.realm == self._realm, ledger.c.cause.in_(BULK_CAUSES))
            .where(c.place.startswith(BOARD) if board is None else c.place == BOARD + board)
        )
        query = query if before is None else query.where(ledger.c.at < moment(before))
        return [
            _point(at, was, now, BULK_CAUSES[cause], None, place.removeprefix(BOARD), False, role)
            for at, old, new, cause, place in self._database.rows(
                query.order_by(c.number.desc()).limit(limit)
            )
            for role, was, now in _differences(old, new)
        ]

    def _played(self, player_id: str, *columns: Any) -> Select[Any]:
        return (
            select(*columns)
            .join_from(seats, matches, seats.c.match_number == matches.c.number)
            .where(seats.c.player_id == player_id, seats.c.realm == self._realm)
            .order_by(*[column.desc() for column in _PLACE])
        )

    def _matches(self, query: Select[Any]) -> list[Match]:
        return [Match.model_validate_json(document) for (document,) in self._database.rows(query)]


def _differences(old: str, new: str) -> list[tuple[str | None, float | None, float | None]]:
    """The roles in which two stored records differ, or else their overall ratings."""
    was, now = ({unquote(role): float(value) for role, value in _OF_ROLE.findall(one)} for one in (old, new))
    changed = [role for role in was | now if was.get(role) != now.get(role)]
    return [(role, was.get(role), now.get(role)) for role in changed] or [(None, _rating(old), _rating(new))]


def _rating(record: str) -> float | None:
    return float(record.partition("\t")[0]) if record else None


def _point(
    at: Any,
    before: Any,
    after: Any,
    cause: str,
    match_id: Any,
    board: str,
    undone: Any,
    role: str | None = None,
) -> RatingPoint:
    board, _, of_adjustment = board.partition("/")
    return RatingPoint(
        at=seconds(at),
        board=board,
        before=before,
        rating=after,
        cause=cause,
        match_id=match_id,
        invalidated=bool(undone),
        role=role or of_adjustment or None,
    )
