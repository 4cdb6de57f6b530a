"""Reporting results."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter

from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import ending
from matchmaker.models.fields import ID, MAX_MATCH_SIZE, Id, checked
from matchmaker.models.matches import Match
from matchmaker.store.matches.amending import Step, perform, perform_all
from matchmaker.store.matches.operations import match_after
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op
from matchmaker.store.sharing.batches import each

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
    return (yield from perform(realm, _step(result), [match_id]))


def report_many(
    realm: Realm, reports: Iterable[Sequence[Any] | Mapping[str, Any]]
) -> Op[list[Match | MatchmakerError]]:
    """`report` for each `(match_id, ranks[, key])`, or mapping of those names: a match or an error object."""
    return (yield from each(realm, _report, "reports", reports, partial(checked, _REPORT, name="report")))


def _step(result: Report) -> Step[Match]:
    return match_after(result.match_id, "parent", ending.report, result.ranks, result.key)


def _report(realm: Realm, results: list[Report]) -> Op[list[Match | MatchmakerError]]:
    outcomes = yield from perform_all(realm, list(map(_step, results)), [one.match_id for one in results])
    yield Confirm()
    return outcomes
