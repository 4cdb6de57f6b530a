"""A player's place on a board."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from matchmaker.models.fields import MAX_RATING, Id, Input, Mu, Sigma

# Far above real use, and still exact as one of Lua's floats.
MAX_COUNT = 10**15

_Rating = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-MAX_RATING, le=MAX_RATING)]
Deviation = Annotated[float, Field(strict=True, gt=0, le=10_000)]
Volatility = Annotated[float, Field(strict=True, ge=1e-6, le=1)]
_Count = Annotated[int, Field(strict=True, ge=0, le=MAX_COUNT)]


def board_and_role(board: str, role: str | None) -> str:
    """One name for both, such as `ranked/tank`. No board's name has a slash."""
    return board if role is None else f"{board}/{role}"


class RatingRow(Input):
    """A rating to import: `rating`, or `mu` and `sigma`, or all three. What is left out keeps its value."""

    player_id: Id = Field(description="The player's id, as your platform gave it.")
    rating: _Rating | None = Field(default=None, description="The rating, in points.")
    mu: Mu | None = Field(default=None, description="OpenSkill's estimate of skill.")
    sigma: Sigma | None = Field(default=None, description="OpenSkill's uncertainty about `mu`.")
    games: _Count | None = Field(default=None, description="Rated results on this board.")
    xp: _Count | None = Field(default=None, description="Experience points from rated results.")
    deviation: Deviation | None = Field(default=None, description="Glicko-2's uncertainty, in rating points.")
    volatility: Volatility | None = Field(
        default=None, description="Glicko-2's measure of how erratic the results are."
    )
    last_played: Annotated[float, Field(strict=True, ge=0, lt=10**10)] | None = Field(
        default=None, description="Their last rated result, in seconds since the Unix epoch."
    )
    role: Id | None = Field(default=None, description="On a board with `by_role`, the role that it is for.")
    # Taken so that a `Rating` can be passed back, but the board works them out for itself.
    tier: Id | None = Field(default=None, description="Ignored, so that an export can be imported again.")
    provisional: bool = Field(default=False, description="Ignored, so that an export can be imported again.")
    inactive: bool = Field(default=False, description="Ignored, so that an export can be imported again.")

    @model_validator(mode="after")
    def _has_a_rating(self) -> Self:
        if self.deviation and self.sigma and self.mu is None:
            raise ValueError("sigma is OpenSkill's; give Glicko-2's as volatility")
        if (self.mu is None) != (self.sigma is None):
            raise ValueError("mu and sigma go together; give both or neither")
        if self.rating is None and self.mu is None:
            raise ValueError("give a rating, or mu and sigma")
        return self


class Rating(BaseModel):
    """A stored rating. Rank 1 is the best.

    `mu` and `sigma` are OpenSkill's, and `deviation` and `volatility` are Glicko-2's.
    """

    player_id: str = Field(description="The player's id, as your platform gave it.")
    rating: float = Field(description="The rating, in points.")
    mu: float | None = Field(default=None, description="OpenSkill's estimate of skill.")
    sigma: float | None = Field(default=None, description="OpenSkill's uncertainty about `mu`.")
    games: int = Field(default=0, description="Rated results on this board.")
    xp: int = Field(default=0, description="Experience points from rated results.")
    rank: int | None = Field(
        default=None, description="Their place on the board, from 1; null if they are not ranked."
    )
    percentile: float | None = Field(
        default=None, description="The share of ranked players below them, from 0 to 100."
    )
    deviation: float | None = Field(default=None, description="Glicko-2's uncertainty, in rating points.")
    volatility: float | None = Field(
        default=None, description="Glicko-2's measure of how erratic the results are."
    )
    last_played: float | None = Field(default=None, description="Of the last rated result; Unix seconds.")
    tier: str | None = Field(default=None, description="None while the rating is provisional.")
    provisional: bool = Field(default=False, description="Short of `placement_games`, and so not ranked.")
    inactive: bool = Field(default=False, description="Away for `inactive_after`, and so not ranked.")
    role: str | None = Field(
        default=None, description="The role that it is for; null for the overall rating."
    )


class Season(BaseModel):
    """A board that was carried over into another."""

    old: str = Field(description="The board whose season ended.")
    new: str = Field(description="The board that it was carried into.")
    started_at: float = Field(default=0, description="When the queues were repointed; Unix seconds.")
    keep: float = Field(description="The share of their distance from the mean that each player kept.")
    mean: float = Field(description="The old board's mean rating.")
    players: int = Field(description="How many were on the old board.")
    queues: list[str] = Field(description="Those that were pointed at the new board.")
    ladders: list[str] = Field(description="Those that were pointed at the new board.")
