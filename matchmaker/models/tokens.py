"""What a backend hands to a player's own client."""

from pydantic import BaseModel, Field


class PlayerToken(BaseModel):
    """A bearer key for one player on one ticket."""

    token: str = Field(description="Send it as `Authorization: Bearer TOKEN`.")
    expires_at: float = Field(description="When it stops working, in seconds since the Unix epoch.")
