"""A played match as one of its players may see it. Times are seconds since the Unix epoch."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from matchmaker.models.matches import Match, Result, Seat

Outcome = Literal["won", "lost", "drawn"]


def outcome_of(ranks: Sequence[int], team: int) -> Outcome:
    return "lost" if ranks[team] > min(ranks) else "drawn" if ranks.count(ranks[team]) > 1 else "won"


def place_of(ranks: Sequence[int], team: int) -> int:
    return 1 + sum([other < ranks[team] for other in ranks])


class SeatSummary(BaseModel):
    id: str = Field(description="The player's id, or a bot's.")
    role: str | None = Field(default=None, description="The role that they played.")
    bot: bool = Field(default=False, description="Whether a bot had the seat.")
    left: bool = Field(default=False, description="Whether they quit.")
    score: float | None = Field(default=None, description="Their score in the report.")
    stats: Any = Field(default=None, description="Their stats in the report.")

    @classmethod
    def of(cls, seat: Seat, result: Result | None) -> Self:
        summary = cls(id=seat.id, role=seat.role, bot=seat.bot, left=seat.state == "left")
        if result:
            summary.score, summary.stats = result.scores.get(seat.id), result.stats.get(seat.id)
        return summary


class TeamSummary(BaseModel):
    name: str = Field(description="The team's name.")
    place: int | None = Field(default=None, description="1 for the winners. Teams that drew share a place.")
    players: list[SeatSummary] = Field(description="Everyone who had a seat in it.")


class MatchSummary(BaseModel):
    """Fit to pass on to a game client: it has no assignment, no odds and nobody else's rating."""

    id: str = Field(description="The match's id.")
    queue: str = Field(description="The queue's name.")
    region: str | None = Field(default=None, description="Where it was hosted.")
    attributes: dict[str, str] = Field(description="What its players shared, such as the map.")
    started_at: float = Field(description="When play began, or else when the match was made.")
    ended_at: float = Field(description="When it ended.")
    team: str = Field(description="The name of the player's own team.")
    outcome: Outcome | None = Field(default=None, description="For the player. Null if the match was void.")
    forfeit: bool = Field(default=False, description="Whether it ended because a side was gone.")
    invalidated: bool = Field(default=False, description="Whether its result was taken back.")
    rated: bool = Field(default=False, description="Whether it counts on a board.")
    xp: int = Field(default=0, description="The experience points that the player gained.")
    tier_before: str | None = Field(default=None, description="The player's tier before the match.")
    tier_after: str | None = Field(default=None, description="Their tier after it.")
    rating_before: float | None = Field(default=None, description="Only if the queue reveals ratings.")
    rating_after: float | None = Field(default=None, description="Only if the queue reveals ratings.")
    teams: list[TeamSummary] = Field(description="In the match's order.")

    @classmethod
    def of(cls, match: Match, player_id: str, reveals_ratings: bool) -> Self:
        result = match.result
        (own,) = [n for n, team in enumerate(match.teams) if player_id in [seat.id for seat in team.players]]
        summary = cls(
            id=match.id,
            queue=match.queue,
            region=match.region,
            attributes=match.attributes,
            started_at=match.started_at or match.created_at,
            ended_at=match.ended_at or match.created_at,
            team=match.teams[own].name,
            outcome=outcome_of(result.ranks, own) if result else None,
            forfeit=match.reason == "forfeit" and result is not None,
            invalidated=bool(result and result.invalidated),
            teams=[
                TeamSummary(
                    name=team.name,
                    place=place_of(result.ranks, number) if result else None,
                    players=[SeatSummary.of(seat, result) for seat in team.players],
                )
                for number, team in enumerate(match.teams)
            ],
        )
        for made in result.changes if result and not result.invalidated else ():
            if made.player_id == player_id:
                summary.rated, summary.xp = True, made.xp
                summary.tier_before, summary.tier_after = made.tier_before, made.tier_after
                if reveals_ratings:
                    summary.rating_before, summary.rating_after = made.before, made.after
        return summary
