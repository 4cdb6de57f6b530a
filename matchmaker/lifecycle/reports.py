"""What a game server says of a match, held against the match."""

from collections.abc import Mapping
from typing import Any

from matchmaker.errors import Invalid, shorten
from matchmaker.lifecycle.erasing import Alias
from matchmaker.models.matches import Match, Result

Ranks = list[int] | dict[str, int]


def as_result(
    match: Match,
    ranks: Ranks,
    key: str | None,
    scores: Mapping[str, float] | None,
    stats: Mapping[str, Any] | None,
) -> Result:
    result = Result(ranks=_in_order(match, ranks), key=key)
    if scores or stats:
        result.scores, result.stats = dict(scores or {}), dict(stats or {})
        _keep_to_the_seats(match, result)
    return result


def difference(match: Match, standing: Result, new: Result) -> str | None:
    """Which part of a result is not as before."""
    if standing.ranks != new.ranks:
        return "ranks"
    # An erasure has rewritten what was stored.
    if _placeholders(match):
        return None
    return "scores" if standing.scores != new.scores else "stats" if standing.stats != new.stats else None


def _in_order(match: Match, ranks: Ranks) -> list[int]:
    count = len(match.teams)
    if isinstance(ranks, dict):
        names = [team.name for team in match.teams]
        if strays := [name for name in ranks if name not in names]:
            known = shorten(", ".join(names))
            raise Invalid(f"ranks: match {match.id} has no team {shorten(strays[0])}; it has {known}")
        if absent := [name for name in names if name not in ranks]:
            raise Invalid(f"ranks: team {shorten(absent[0])} has no rank; give one for every team")
        ranks = [ranks[name] for name in names]
    if len(ranks) != count:
        raise Invalid(f"ranks: match {match.id} has {count} teams, so give {count} ranks")
    if max(ranks) > count:
        raise Invalid(
            f"ranks: {max(ranks)} is no place among {count} teams. Ranks are places and not scores: the"
            " winner has 1, the next 2, and equal ranks draw. Players' points go in `scores`."
        )
    return ranks


def _keep_to_the_seats(match: Match, result: Result) -> None:
    """A game server does not know that a player was erased in play, and must not bring their id back."""
    seated, placeholders = {seat.id for seat in match.seats}, _placeholders(match)
    strays = [name for name in {**result.scores, **result.stats} if name not in seated]
    if len(strays) > len(placeholders):
        field = "scores" if strays[-1] in result.scores else "stats"
        raise Invalid(f"{field}: player {shorten(strays[-1])} has no seat in match {match.id}")
    for name in strays:
        result.scores.pop(name, None)
        result.stats.pop(name, None)
        result.stats = Alias(name, placeholders[0]).json(result.stats)


def _placeholders(match: Match) -> list[str]:
    erased = {entry.player_id for entry in match.timeline if entry.type == "player_erased"}
    return [name for name in match.player_ids if name in erased]
