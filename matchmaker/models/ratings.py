"""A player's place on a board."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from matchmaker.models.fields import MAX_RATING, Id, Input, Mu, Sigma

# Far above real use, and still exact as one of Lua's floats.
MAX_COUNT = 10**15

_Rating = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-MAX_RATING, le=MAX_RATING)]
_Count = Annotated[int, Field(strict=True, ge=0, le=MAX_COUNT)]


class RatingRow(Input):
    """A rating to import: `rating`, or `mu` and `sigma`, or all three."""

    player_id: Id
    rating: _Rating | None = None
    mu: Mu | None = None
    sigma: Sigma | None = None
    games: _Count = 0
    xp: _Count = 0

    @model_validator(mode="after")
    def _has_a_rating(self) -> Self:
        if (self.mu is None) != (self.sigma is None):
            raise ValueError("mu and sigma go together; give both or neither")
        if self.rating is None and self.mu is None:
            raise ValueError("give a rating, or mu and sigma")
        return self


class Rating(BaseModel):
    """A stored rating. Only an OpenSkill board has `mu` and `sigma`. Rank 1 is the best."""

    player_id: str
    rating: float
    mu: float | None = None
    sigma: float | None = None
    games: int = 0
    xp: int = 0
    rank: int | None = None
    percentile: float | None = None
