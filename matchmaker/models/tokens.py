"""What a backend hands to a player's own client."""

from pydantic import BaseModel


class PlayerToken(BaseModel):
    """A bearer key for one player on one ticket."""

    token: str
    expires_at: float
