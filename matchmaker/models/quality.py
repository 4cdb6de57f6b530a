"""How fair a match is."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, Field


class Quality(BaseModel):
    """Ratings are the seats' own, without any party's bonus."""

    spread: int = Field(description="Highest minus lowest rating of the players, without bots.")
    team_gap: float = Field(description="Highest minus lowest of the teams' mean ratings.")
    imbalance: float = Field(description="Half the gap between the best and worst chance: 0.1 is 60 to 40.")
    party_gap: int = Field(description="How far the teams' largest parties differ in size.")
    off_role: int = Field(description="How many players are not in the role that they listed first.")


class MatchCost(BaseModel):
    """A match's cost under `target_wait`: rating points for each of its players, by term."""

    total: float = Field(description="The sum of the other fields.")
    spread: float = Field(0, description="For the gap between its highest and lowest ticket.")
    odds: float = Field(0, description="For the gap in strength between its teams.")
    roles: float = Field(0, description="For the players who miss their first choice of role.")
    like: float = Field(0, description="For the gaps between counterparts.")
    best: float = Field(0, description="For the gap between the teams' best players.")
    parties: float = Field(0, description="For parties that are spread unevenly over the teams.")
    newcomers: float = Field(0, description="For newcomers who are spread unevenly over the teams.")
    ping: float = Field(0, description="For ping above the players' own best.")
    preferences: float = Field(0, description="For the preferences that it breaks.")

    @classmethod
    def of(cls, terms: Mapping[str, float]) -> Self:
        rounded = {name: round(cost, 1) for name, cost in terms.items()}
        return cls(total=round(sum(rounded.values()), 1), **rounded)


class MatchOffer(BaseModel):
    """The best full match that a waiting ticket could have now."""

    cost: MatchCost = Field(description="What it would cost, by term.")
    patience: float = Field(description="The cost that its players together put up with now.")
    taken_in: float = Field(description="About the seconds until it is made, unless a better one comes.")
