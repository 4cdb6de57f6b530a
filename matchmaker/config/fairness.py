"""The settings of `team_split = "fair"` and `party_bonus`."""

from typing import Annotated

from pydantic import Field

from matchmaker.models.fields import MAX_MATCH_SIZE, MAX_RATING, Input

# Sides and off-role turns are remembered for about an evening's play.
SESSION_MS = 6 * 3_600_000

_Weight = Annotated[float, Field(strict=True, ge=0, le=MAX_RATING)]
# TOML's and JSON's keys are text, so the size is not strict.
PartyBonus = dict[
    Annotated[int, Field(ge=2, le=MAX_MATCH_SIZE)], Annotated[int, Field(strict=True, ge=0, le=10_000)]
]


class FairWeights(Input):
    """What each fault of a split costs, in rating points. docs/fairness.md defines them."""

    odds: _Weight = 1
    roles: _Weight = 200
    spare: _Weight = 400
    like: _Weight = 1
    best: _Weight = 0.25
    parties: _Weight = 40
    newcomers: _Weight = 100


# The cost that `team_split = "closest"` goes by.
ODDS_ONLY = FairWeights(roles=0, spare=0, like=0, best=0, parties=0, newcomers=0)
