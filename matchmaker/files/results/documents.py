"""Results as JSON with `teams`: lists of players beside `ranks`, or whole matches as the API gives them."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from matchmaker.files.records import Records
from matchmaker.files.results.rows import Row
from matchmaker.models.fields import MAX_MATCH_SIZE, Id
from matchmaker.models.matches import Match
from matchmaker.rating.backtest import Game


class _Lists(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    teams: list[Annotated[list[str], Field(min_length=1)]]
    ranks: list[int]
    scores: dict[Id, FiniteFloat] = {}
    roles: dict[Id, Id] = {}


def game_of_document(records: Records, row: Row) -> Game:
    if "status" in row.values and "player_ids" in row.values:
        return _of_match(records.validate(row.line, Match, row.values), row)
    lists = records.validate(row.line, _Lists, row.values)
    return _checked(Game(row.at_ms, lists.teams, lists.ranks, False, lists.scores, lists.roles), row)


def _of_match(match: Match, row: Row) -> Game:
    if match.result is None or match.result.invalidated or match.bots or match.backfill_of:
        return Game(row.at_ms, [], [])
    teams = [[seat.id for seat in team.players if not seat.backfilled] for team in match.teams]
    roles = {seat.id: seat.role for seat in match.seats if seat.role}
    return _checked(Game(row.at_ms, teams, match.result.ranks, False, match.result.scores, roles), row)


def _checked(game: Game, row: Row) -> Game:
    players = [player for team in game.teams for player in team]
    if len(game.ranks) != len(game.teams):
        raise row.error(f"there are {len(game.teams)} teams and {len(game.ranks)} ranks; give one for each")
    if not len(set(players)) == len(players) <= MAX_MATCH_SIZE:
        raise row.error(f"a player is in the game twice, or it has over {MAX_MATCH_SIZE}; correct it")
    playing = [(team, rank) for team, rank in zip(game.teams, game.ranks) if team]
    return game._replace(teams=[team for team, _ in playing], ranks=[rank for _, rank in playing])
