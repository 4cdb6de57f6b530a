"""How fair a match is."""

from pydantic import BaseModel, Field


class Quality(BaseModel):
    """Ratings are the seats' own, without any party's bonus."""

    spread: int = Field(description="Highest minus lowest rating of the players, without bots.")
    team_gap: float = Field(description="Highest minus lowest of the teams' mean ratings.")
    imbalance: float = Field(description="Half the gap between the best and worst chance: 0.1 is 60 to 40.")
    party_gap: int = Field(description="How far the teams' largest parties differ in size.")
    off_role: int = Field(description="How many players are not in the role that they listed first.")
