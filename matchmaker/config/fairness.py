"""The settings of `team_split = "fair"` and `party_bonus`."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from matchmaker.models.fields import MAX_MATCH_SIZE, MAX_RATING, Input, Table

# Sides and off-role turns are remembered for about an evening's play.
SESSION_MS = 6 * 3_600_000

_Weight = Annotated[float, Field(strict=True, ge=0, le=MAX_RATING)]
# TOML's and JSON's keys are text, so the size is not strict.
PartyBonus = Table[
    Annotated[int, Field(ge=2, le=MAX_MATCH_SIZE)], Annotated[int, Field(strict=True, ge=0, le=10_000)]
]


class Weights(NamedTuple):
    """What each fault of a match costs, in rating points. docs/matching.md defines them."""

    odds: float = 1
    roles: float = 0
    spare: float = 0
    like: float = 0
    best: float = 0
    parties: float = 0
    newcomers: float = 0
    spread: float = 1
    ping: float = 3


# What `team_split = "closest"` goes by, and what `"fair"` does unless it is told otherwise.
ODDS_ONLY = Weights()
FOR_A_SPLIT = Weights(odds=1, roles=200, spare=400, like=1, best=0.25, parties=40, newcomers=100)
# Under `target_wait` each term is paid for in spread, and so must be worth that to every player.
FOR_A_CHOICE = Weights(odds=4.5, roles=30, spare=60, like=0.1, best=0.05, parties=5, newcomers=20)


def _weight(name: str, meaning: str) -> Any:
    usual, chosen = getattr(FOR_A_SPLIT, name), getattr(FOR_A_CHOICE, name)
    default = f"{usual:g}" if usual == chosen else f"{usual:g}, or {chosen:g} under `target_wait`"
    return Field(default=None, description=f"{meaning} By default {default}.")


class FairWeights(Input):
    """What each fault of a match costs, in rating points."""

    odds: _Weight | None = _weight("odds", "For each point of gap in strength.")
    roles: _Weight | None = _weight("roles", "For each step down a player's list of roles.")
    spare: _Weight | None = _weight("spare", "The same again, for a player who was off-role last time.")
    like: _Weight | None = _weight("like", "For each point of mean gap between counterparts.")
    best: _Weight | None = _weight("best", "For each point of gap between the teams' best players.")
    parties: _Weight | None = _weight("parties", "For each party partner that one team has more.")
    newcomers: _Weight | None = _weight(
        "newcomers", "For each newcomer's worth of uncertainty that one team has more."
    )
    spread: _Weight | None = _weight("spread", "Under `target_wait`, for each point of rating spread.")
    ping: _Weight | None = _weight(
        "ping", "Under `target_wait`, for each millisecond of mean ping above the players' own best."
    )

    def given(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)

    def of_the_split(self) -> "FairWeights":
        """Without the weights that only bear on who plays."""
        return self.model_copy(update={"spread": None, "ping": None})
