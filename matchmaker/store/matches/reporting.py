"""Reporting results."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter

from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import ending
from matchmaker.models.fields import ID, MAX_MATCH_SIZE, Id, checked
from matchmaker.models.matches import Match
from matchmaker.store.matches.amending import try_all
from matchmaker.store.matches.operations import match_after
from matchmaker.store.matches.snapshots import Snapshot
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op
from matchmaker.store.sharing.batches import each, shared

# Each is a key that every report declares. A result on any further board takes one more trip.
_BOARDS_GUESSED = 16

_Ranks = Annotated[
    list[Annotated[int, Field(strict=True, ge=0, le=10**6)]], Field(min_length=1, max_length=MAX_MATCH_SIZE)
]


class Report(NamedTuple):
    match_id: Id
    ranks: _Ranks
    key: Id | None = None


_RANKS: TypeAdapter[list[int]] = TypeAdapter(_Ranks)
_REPORT = TypeAdapter(Report)


def report(realm: Realm, match_id: str, ranks: Sequence[int], key: str | None = None) -> Op[Match]:
    """Apply the result once: one rank a team, lower wins, equal draws. Repeating it is safe."""
    key = None if key is None else checked(ID, key, "key")
    result = Report(checked(ID, match_id, "match_id"), checked(_RANKS, ranks, "ranks"), key)
    return (yield from shared(realm, _report, result))


def report_many(
    realm: Realm, reports: Iterable[Sequence[Any] | Mapping[str, Any]]
) -> Op[list[Match | MatchmakerError]]:
    """`report` for each `(match_id, ranks[, key])`, or mapping of those names: a match or an error object."""
    return (yield from each(realm, _report, "reports", reports, partial(checked, _REPORT, name="report")))


def _report(realm: Realm, results: list[Report]) -> Op[list[Match | MatchmakerError]]:
    ids, seen = [result.match_id for result in results], Snapshot()
    boards = [f"board:{name}" for name in islice(realm.settings.config.ratings, _BOARDS_GUESSED)]
    seen.now_ms, (records, lines) = yield from realm.run("stakes", "\t".join(ids), keys=boards)
    seen.matches = dict(zip(ids, records))
    for line in filter(None, lines.split("\n")):
        board, player_id, stored = line.split("\t", 2)
        seen.ratings[board, player_id] = stored
    steps = [match_after(one.match_id, "parent", ending.report, one.ranks, one.key) for one in results]
    outcomes = yield from try_all(realm, steps, ids, seen)
    yield Confirm()
    return outcomes
