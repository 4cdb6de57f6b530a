"""The limits on a realm's lobbies."""

from typing import Annotated

from pydantic import Field

from matchmaker.config.durations import Span
from matchmaker.models.fields import Input


class LobbyConfig(Input):
    """Neither time limit runs while a lobby's match is being played."""

    member_ttl: Span = Field(
        default=1_800, description="Seconds that a member stays with no call, heartbeat or open stream."
    )
    idle_ttl: Span = Field(
        default=7_200, description="Seconds that a lobby stays while nothing in it changes."
    )
    wrong_codes_per_minute: Annotated[int, Field(strict=True, ge=1, le=100)] = Field(
        default=5, description="Wrong codes that one player may try in a minute."
    )
