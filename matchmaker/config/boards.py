"""A board: one population of ratings, and the model that moves them."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from matchmaker.config.durations import Span
from matchmaker.models.fields import MAX_RATING, Id, Input, Mu, Sigma
from matchmaker.models.ratings import Deviation, Volatility

_Xp = Annotated[int, Field(strict=True, ge=0, le=10**6)]
_Points = Annotated[float, Field(strict=True, ge=-MAX_RATING, le=MAX_RATING)]
MODEL_KEYS = {
    "elo": ("initial", "k"),
    "glicko2": ("initial", "deviation", "volatility", "tau", "period"),
    "openskill": ("mu", "sigma", "beta", "tau"),
}


class XpConfig(Input):
    win: _Xp = 100
    draw: _Xp = 50
    loss: _Xp = 25


class DecayConfig(Input):
    """`points` go once a player has been away for `after`, and again each `every`, down to `floor`."""

    after: Span
    points: Annotated[_Points, Field(gt=0)]
    every: Span = 604_800
    floor: _Points | None = None


class BoardConfig(Input):
    model: Literal["elo", "openskill", "glicko2"] = "elo"
    initial: _Points = 1500
    k: Annotated[float, Field(strict=True, gt=0, le=10_000)] = 32
    mu: Mu = 25
    sigma: Sigma = 25 / 3
    beta: Annotated[float, Field(strict=True, ge=1e-6, le=10**7)] | None = None
    tau: Annotated[float, Field(strict=True, ge=0, le=10**7)] | None = None
    deviation: Deviation = 350
    volatility: Volatility = 0.06
    period: Span = 86_400
    xp: XpConfig = XpConfig()
    leaver_relief: Annotated[float, Field(strict=True, ge=0, le=1)] = 0
    placement_games: Annotated[int, Field(strict=True, ge=0, le=10**6)] = 0
    inactive_after: Span | None = None
    decay: DecayConfig | None = None
    tiers: dict[Id, _Points] = Field(default_factory=dict, max_length=100)

    @field_validator("tiers")
    @classmethod
    def _tiers_differ(cls, tiers: dict[str, float]) -> dict[str, float]:
        for lower, upper in pairwise(sorted(tiers, key=tiers.__getitem__)):
            if tiers[lower] == tiers[upper]:
                raise ValueError(f"{lower!r} and {upper!r} start at the same rating; move one")
        return tiers

    @model_validator(mode="after")
    def _keys_fit_the_model(self) -> Self:
        for key in [key for keys in MODEL_KEYS.values() for key in keys if key not in MODEL_KEYS[self.model]]:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"{key}: has no meaning for model = {self.model!r}")
        if self.model == "glicko2" and self.tau is not None and not 0.01 <= self.tau <= 5:
            raise ValueError("tau: must be from 0.01 to 5 for model = 'glicko2'; 0.3 to 1.2 is usual")
        return self
