"""Reporting results."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, TypeAdapter
from pydantic_core import to_json

from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle import ending
from matchmaker.lifecycle.reports import Ranks
from matchmaker.models.fields import ID, MAX_MATCH_SIZE, Id, Items, JsonObject, Table, checked, few_keys
from matchmaker.models.matches import Match
from matchmaker.store.matches.amending import try_all
from matchmaker.store.matches.operations import match_after
from matchmaker.store.matches.snapshots import Snapshot
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op
from matchmaker.store.sharing.batches import each, shared

# Each is a key that every report declares. A result on any further board takes one more trip.
_BOARDS_GUESSED = 16

MAX_STATS_BYTES = 65_536


def _small(stats: dict[str, Any]) -> dict[str, Any]:
    if (size := len(to_json(stats))) > MAX_STATS_BYTES:
        raise ValueError(f"is {size:,} bytes in all, over the limit of {MAX_STATS_BYTES:,}")
    return stats


_Rank = Annotated[int, Field(strict=True, ge=0)]
_Some = Field(min_length=1, max_length=MAX_MATCH_SIZE)
_IN_ORDER: TypeAdapter[list[int]] = TypeAdapter(Annotated[Items[_Rank], _Some])
_BY_NAME: TypeAdapter[dict[str, int]] = TypeAdapter(Annotated[Table[Id, _Rank], _Some])
_Score = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Scores = Annotated[Table[Id, _Score], Field(max_length=MAX_MATCH_SIZE)] | None
_Stats = Annotated[JsonObject, AfterValidator(_small)] | None


def _ranks(given: object) -> Ranks:
    """Unlike a union, this blames only the form that was meant."""
    return (_BY_NAME if isinstance(given, Mapping) else _IN_ORDER).validate_python(given)


_Ranks = Annotated[Ranks, PlainValidator(_ranks)]


class Report(NamedTuple):
    match_id: Id
    ranks: _Ranks
    key: Id | None = None
    scores: _Scores = None
    stats: _Stats = None


_RANKS: TypeAdapter[Ranks] = TypeAdapter(_Ranks)
_SCORES: TypeAdapter[dict[str, float] | None] = TypeAdapter(_Scores)
_STATS: TypeAdapter[dict[str, Any] | None] = TypeAdapter(_Stats)
_REPORT: TypeAdapter[Report] = TypeAdapter(Annotated[Report, BeforeValidator(few_keys)])


def checked_report(match_id: str, ranks: object, key: str | None, scores: object, stats: object) -> Report:
    return Report(
        checked(ID, match_id, "match_id"),
        checked(_RANKS, ranks, "ranks"),
        None if key is None else checked(ID, key, "key"),
        None if scores is None else checked(_SCORES, scores, "scores"),
        None if stats is None else checked(_STATS, stats, "stats"),
    )


def report(
    realm: Realm,
    match_id: str,
    ranks: Sequence[int] | Mapping[str, int],
    key: str | None = None,
    scores: Mapping[str, float] | None = None,
    stats: Mapping[str, Any] | None = None,
) -> Op[Match]:
    """Apply the result once: a place for each team, in order or by name. Lower wins, and equal draws.

    `scores` has a number for each player, higher being better, and `stats` any JSON. A repeat is safe.
    """
    return (yield from shared(realm, _report, checked_report(match_id, ranks, key, scores, stats)))


def report_many(
    realm: Realm, reports: Iterable[Sequence[Any] | Mapping[str, Any]]
) -> Op[list[Match | MatchmakerError]]:
    """`report` for each tuple of its arguments, or mapping of their names: a match or an error object."""
    return (yield from each(realm, _report, "reports", reports, partial(checked, _REPORT, name="report")))


def _report(realm: Realm, results: list[Report]) -> Op[list[Match | MatchmakerError]]:
    ids, seen = [result.match_id for result in results], Snapshot()
    boards = [f"board:{name}" for name in islice(realm.settings.config.ratings, _BOARDS_GUESSED)]
    seen.now_ms, (records, lines) = yield from realm.run("read_with_ratings", "\t".join(ids), keys=boards)
    seen.matches = dict(zip(ids, records))
    for line in filter(None, lines.split("\n")):
        board, player_id, stored = line.split("\t", 2)
        seen.ratings[board, player_id] = stored
    steps = [match_after(one.match_id, "parent", ending.report, *one[1:]) for one in results]
    outcomes = yield from try_all(realm, steps, ids, seen)
    yield Confirm()
    return outcomes
