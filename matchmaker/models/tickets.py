"""What a platform submits, and what it gets back."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, field_validator

from matchmaker.models.attributes import Attribute
from matchmaker.models.fields import (
    MAX_ALSO,
    MAX_ATTRIBUTES,
    MAX_BLOCKED,
    MAX_LIST_LENGTH,
    MAX_MATCH_SIZE,
    MAX_RATING,
    MAX_REGIONS,
    Id,
    Input,
    JsonObject,
    Mu,
    Points,
    Sigma,
    new_id,
)

TicketStatus = Literal["waiting", "proposed", "placing", "matched", "cancelled", "expired"]
FINAL_TICKET_STATUSES = frozenset({"matched", "cancelled", "expired"})

_Milliseconds = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=1_000_000)]


class Player(Input):
    """One person on a ticket. Without `rating`, or `mu` and `sigma`, the stored rating is used."""

    id: Id
    rating: Points | None = None
    mu: Mu | None = None
    sigma: Sigma | None = None
    rtt: dict[Id, _Milliseconds] = Field(default_factory=dict, max_length=MAX_REGIONS)
    roles: list[Id] = Field(default_factory=list, max_length=MAX_LIST_LENGTH)
    loadout: Id | None = None
    guest: StrictBool = False
    blocked: list[Id] = Field(default_factory=list, max_length=MAX_BLOCKED)
    attributes: JsonObject = Field(default_factory=dict)


class Ticket(Input):
    """A request for a match, by one player or a party. Submitting it twice is safe."""

    queue: Id
    players: list[Player] = Field(min_length=1, max_length=MAX_MATCH_SIZE)
    id: Id = Field(default_factory=new_id)
    attributes: dict[Id, Attribute] = Field(default_factory=dict, max_length=MAX_ATTRIBUTES)
    region: Id | None = None
    teams: list[Id] = Field(default_factory=list, max_length=MAX_MATCH_SIZE)
    max_gap: Annotated[int, Field(strict=True, ge=0, le=2 * MAX_RATING)] | None = None
    allow_bots: StrictBool = False
    connection_id: Id | None = None
    also: list[Id] = Field(
        default_factory=list,
        max_length=MAX_ALSO,
        description="Further queues to search at once, each by its own rules. `queue` sets the time limits.",
    )

    @field_validator("attributes")
    @classmethod
    def _no_empty_lists(cls, attributes: dict[str, Attribute]) -> dict[str, Attribute]:
        for name, value in attributes.items():
            if value == []:
                raise ValueError(f"{name!r} is an empty list, which can match nobody; give it a value")
        return attributes


class TicketState(BaseModel):
    """Where a ticket stands. `estimated_wait` is the whole wait to expect, going by similar tickets.

    `queue` is that of its match if it has one, and otherwise its own.
    """

    id: str
    queue: str
    status: TicketStatus
    reason: str | None = None
    match_id: str | None = None
    assignment: JsonObject | None = None
    waited: float = 0.0
    estimated_wait: float | None = None

    @property
    def final(self) -> bool:
        return self.status in FINAL_TICKET_STATUSES


class TicketRecord(BaseModel):
    """A ticket as it was submitted, with the rating that it is matched by. `arrival` orders the realm's."""

    ticket: Ticket
    state: TicketState
    rating: int
    created_at: float
    arrival: int
    requeues: int = 0


class Obstacle(BaseModel):
    """A rule, and how many of the nearest candidates it rules out."""

    rule: str
    count: int
    message: str


class Sentence(BaseModel):
    """One sentence of an explanation."""

    text: str = Field(description="Plain words, which can be passed on to the player.")
    rules: list[str] = Field(default_factory=list, description="The keys and named rules behind it.")


class Explanation(BaseModel):
    """Why a ticket waits, or how its wait ended. A limit of `None` has been lifted."""

    ticket_id: str
    queue: str
    status: TicketStatus
    summary: str
    waited: float
    estimated_wait: float | None = None
    reason: str | None = None
    match_id: str | None = None
    requeues: int = 0
    limits: dict[str, float | None] = Field(default_factory=dict)
    relaxes_in: float | None = None
    next_limits: dict[str, float | None] = Field(default_factory=dict)
    candidates: int = 0
    ruled_out: list[Obstacle] = Field(default_factory=list)
    needs: list[str] = Field(default_factory=list)
    held_by: str | None = Field(
        default=None,
        description="The rule most in its way. Null if it only lacks players, or can be matched.",
    )
    also: list["Explanation"] = Field(
        default_factory=list, description="While it waits, the same for each queue in the ticket's `also`."
    )
    sentences: list[Sentence] = Field(default_factory=list, description="`summary`, a sentence at a time.")


class PlayerExplanation(BaseModel):
    """Where a player stands, in words."""

    player_id: str
    summary: str = Field(description="Plain sentences, which can be passed on to the player.")
    sentences: list[Sentence] = Field(description="`summary`, a sentence at a time.")
    ticket: Explanation | None = Field(
        description="Their active ticket's explanation, or else their latest's."
    )
