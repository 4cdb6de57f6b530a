"""A board: one population of ratings, and the model that moves them."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from matchmaker.config.durations import Span
from matchmaker.models.fields import MAX_RATING, Id, Input, Mu, Sigma, Table
from matchmaker.models.ratings import Deviation, Volatility

_Xp = Annotated[int, Field(strict=True, ge=0, le=10**6)]
_Points = Annotated[float, Field(strict=True, ge=-MAX_RATING, le=MAX_RATING)]
MODEL_KEYS = {
    "elo": ("initial", "k"),
    "glicko2": ("initial", "deviation", "volatility", "tau", "period"),
    "openskill": ("mu", "sigma", "beta", "tau"),
}


class XpConfig(Input):
    win: _Xp = Field(default=100, description="For a win.")
    draw: _Xp = Field(default=50, description="For a draw.")
    loss: _Xp = Field(default=25, description="For a loss.")


class DecayConfig(Input):
    """`points` go once a player has been away for `after`, and again each `every`, down to `floor`."""

    after: Span = Field(description="Seconds away before the first loss.")
    points: Annotated[_Points, Field(gt=0)] = Field(description="Points lost each time.")
    every: Span = Field(default=604_800, description="Seconds between losses.")
    floor: _Points | None = Field(
        default=None, description="Decay stops here; by default at a newcomer's rating."
    )


class BoardConfig(Input):
    model: Literal["elo", "openskill", "glicko2"] = Field(
        default="elo", description="How results move ratings."
    )
    initial: _Points = Field(default=1500, description="A newcomer's rating, for Elo and Glicko-2.")
    k: Annotated[float, Field(strict=True, gt=0, le=10_000)] = Field(
        default=32, description="Elo's largest change for one game."
    )
    mu: Mu = Field(default=25, description="A newcomer's skill, for OpenSkill.")
    sigma: Sigma = Field(default=25 / 3, description="A newcomer's uncertainty, for OpenSkill.")
    beta: Annotated[float, Field(strict=True, ge=1e-6, le=10**7)] | None = Field(
        default=None,
        description="OpenSkill's spread of performance in one game. By default it scales with the board.",
    )
    tau: Annotated[float, Field(strict=True, ge=0, le=10**7)] | None = Field(
        default=None,
        description="OpenSkill's added uncertainty for each game, or how fast Glicko-2's"
        " volatility can change.",
    )
    deviation: Deviation = Field(default=350, description="A newcomer's uncertainty, for Glicko-2.")
    volatility: Volatility = Field(default=0.06, description="A newcomer's volatility, for Glicko-2.")
    period: Span = Field(
        default=86_400, description="Each this many seconds without a game widen a Glicko-2 deviation."
    )
    xp: XpConfig = Field(default=XpConfig(), description="Experience points for each outcome.")
    leaver_relief: Annotated[float, Field(strict=True, ge=0, le=1)] = Field(
        default=0, description="The share of their loss that a leaver's teammates are spared."
    )
    by_role: StrictBool = Field(default=False, description="Each player has a rating for each role.")
    use_scores: StrictBool = Field(
        default=False, description="Players' `scores` in a report move their ratings too."
    )
    placement_games: Annotated[int, Field(strict=True, ge=0, le=10**6)] = Field(
        default=0, description="With fewer games a player has no rank or tier."
    )
    inactive_after: Span | None = Field(
        default=None, description="Seconds without a game after which a player has no rank."
    )
    decay: DecayConfig | None = Field(default=None, description="Points that absent players lose.")
    tiers: Table[Id, _Points] = Field(
        default_factory=dict, max_length=100, description="Each tier's lowest rating."
    )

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
