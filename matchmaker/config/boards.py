"""A board: one population of ratings, and the model that moves them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from matchmaker.models.fields import MAX_RATING, Input, Mu, Sigma

_Xp = Annotated[int, Field(strict=True, ge=0, le=10**6)]
_KEYS_OF_THE_OTHER_MODEL = {"elo": ("mu", "sigma"), "openskill": ("initial", "k")}


class XpConfig(Input):
    win: _Xp = 100
    draw: _Xp = 50
    loss: _Xp = 25


class BoardConfig(Input):
    model: Literal["elo", "openskill"] = "elo"
    initial: Annotated[float, Field(strict=True, ge=-MAX_RATING, le=MAX_RATING)] = 1500
    k: Annotated[float, Field(strict=True, gt=0, le=10_000)] = 32
    mu: Mu = 25
    sigma: Sigma = 25 / 3
    xp: XpConfig = XpConfig()

    @model_validator(mode="after")
    def _keys_fit_the_model(self) -> Self:
        for key in _KEYS_OF_THE_OTHER_MODEL[self.model]:
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"{key}: has no meaning for model = {self.model!r}")
        return self
