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


class RatingRow(Input):
    """A rating to import: `rating`, or `mu` and `sigma`, or all three. `last_played` is in Unix seconds."""

    player_id: Id
    rating: _Rating | None = None
    mu: Mu | None = None
    sigma: Sigma | None = None
    games: _Count = 0
    xp: _Count = 0
    deviation: Deviation | None = None
    volatility: Volatility | None = None
    last_played: Annotated[float, Field(strict=True, ge=0, lt=10**10)] | None = None
    # Taken so that a `Rating` can be passed back, but the board works them out for itself.
    tier: Id | None = None
    provisional: bool = False
    inactive: bool = False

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

    player_id: str
    rating: float
    mu: float | None = None
    sigma: float | None = None
    games: int = 0
    xp: int = 0
    rank: int | None = None
    percentile: float | None = None
    deviation: float | None = None
    volatility: float | None = None
    last_played: float | None = Field(default=None, description="Of the last rated result; Unix seconds.")
    tier: str | None = Field(default=None, description="None while the rating is provisional.")
    provisional: bool = Field(default=False, description="Short of `placement_games`, and so not ranked.")
    inactive: bool = Field(default=False, description="Away for `inactive_after`, and so not ranked.")


class Season(BaseModel):
    """A board that was carried over into another."""

    old: str
    new: str
    started_at: float = Field(default=0, description="When the queues were repointed; Unix seconds.")
    keep: float = Field(description="The share of their distance from the mean that each player kept.")
    mean: float = Field(description="The old board's mean rating.")
    players: int = Field(description="How many were on the old board.")
    queues: list[str] = Field(description="Those that were pointed at the new board.")
    ladders: list[str] = Field(description="Those that were pointed at the new board.")
