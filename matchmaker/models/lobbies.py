"""A group of players who gather by a code. Times are seconds since the Unix epoch."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from matchmaker.models.attributes import Attribute
from matchmaker.models.fields import MAX_ATTRIBUTES, MAX_LIST_LENGTH, MAX_MATCH_SIZE, Id, Items, Table
from matchmaker.models.matches import Match
from matchmaker.models.tickets import Player, TicketState, no_empty_lists

DEFAULT_LOBBY_SIZE = 16

LobbySize = Annotated[int, Field(strict=True, ge=1, le=MAX_MATCH_SIZE)]
LobbyAttributes = Annotated[
    Table[Id, Attribute], Field(max_length=MAX_ATTRIBUTES), AfterValidator(no_empty_lists)
]
Roles = Annotated[Items[Id], Field(max_length=MAX_LIST_LENGTH)]
LobbyStatus = Literal["open", "queued", "playing", "closed"]


class LobbyMember(BaseModel):
    """One player in a lobby."""

    id: str = Field(description="The player's id.")
    joined_at: float = Field(description="When they joined.")
    ready: bool = Field(default=False, description="Whether they are ready. Each game clears it.")
    roles: list[str] = Field(default_factory=list, description="The roles that they accept, best first.")
    team: str | None = Field(default=None, description="The team that they chose for a private match.")
    player: Player | None = Field(
        default=None,
        description="What your backend said of them, without `roles`. Listings and tokens leave it out.",
    )


class Lobby(BaseModel):
    """Players who queue as one party, or play each other, game after game."""

    id: str = Field(description="The lobby's id.")
    code: str = Field(description="What a player joins by. Letter case, spaces and dashes do not matter.")
    status: LobbyStatus = Field(
        description="`queued` while its ticket is active, and `playing` while its match is live."
    )
    leader: str | None = Field(description="The leader's id. Null once the lobby is closed.")
    members: list[LobbyMember] = Field(description="In the order in which they joined.")
    max_players: int = Field(description="The most members that it takes.")
    public: bool = Field(description="Whether it is listed while it has room.")
    locked: bool = Field(description="Whether it takes no new members.")
    attributes: dict[str, Attribute] = Field(description="It is listed by them, and its tickets carry them.")
    created_at: float = Field(description="When it was made.")
    ticket_id: str | None = Field(default=None, description="Its active ticket, or that of its live match.")
    match_id: str | None = Field(default=None, description="Its match, from the proposal to the end.")
    ticket: TicketState | None = Field(
        default=None, description="Its latest ticket, even one that has ended. Listings leave it out."
    )
    match: Match | None = Field(default=None, description="The match of `match_id`. Listings leave it out.")
