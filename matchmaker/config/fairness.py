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
    """What each fault of a split costs, in rating points. docs/matching.md defines them."""

    odds: _Weight = Field(default=1, description="For each point of gap in strength.")
    roles: _Weight = Field(default=200, description="For each step down a player's list of roles.")
    spare: _Weight = Field(
        default=400, description="The same again, for a player who was off-role last time."
    )
    like: _Weight = Field(default=1, description="For each point of mean gap between counterparts.")
    best: _Weight = Field(default=0.25, description="For each point of gap between the teams' best players.")
    parties: _Weight = Field(default=40, description="For each party partner that one team has more.")
    newcomers: _Weight = Field(
        default=100, description="For each newcomer's worth of uncertainty that one team has more."
    )


# The cost that `team_split = "closest"` goes by.
ODDS_ONLY = FairWeights(roles=0, spare=0, like=0, best=0, parties=0, newcomers=0)
