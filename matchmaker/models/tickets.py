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
    Items,
    JsonObject,
    Mu,
    Points,
    Sigma,
    Table,
    new_id,
)
from matchmaker.models.quality import MatchOffer

TicketStatus = Literal["waiting", "proposed", "placing", "matched", "cancelled", "expired"]
FINAL_TICKET_STATUSES = frozenset({"matched", "cancelled", "expired"})

_Milliseconds = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=1_000_000)]


def no_empty_lists(attributes: dict[str, Attribute]) -> dict[str, Attribute]:
    for name, value in attributes.items():
        if value == []:
            raise ValueError(f"{name!r} is an empty list, which can match nobody; give it a value")
    return attributes


class Player(Input):
    """One person on a ticket. Without `rating`, or `mu` and `sigma`, the stored rating is used."""

    id: Id = Field(description="Your platform's id for the player.")
    rating: Points | None = Field(
        default=None, description="The rating to match by, in place of the stored one."
    )
    mu: Mu | None = Field(default=None, description="OpenSkill's estimate of skill.")
    sigma: Sigma | None = Field(default=None, description="OpenSkill's uncertainty about `mu`.")
    rtt: Table[Id, _Milliseconds] = Field(
        default_factory=dict, max_length=MAX_REGIONS, description="Ping to each region, in milliseconds."
    )
    roles: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_LIST_LENGTH,
        description="The roles that they accept, first choice first; any if empty.",
    )
    loadout: Id | None = Field(default=None, description="One of the queue's `loadouts`.")
    guest: StrictBool = Field(default=False, description="A guest is matched, but has no stored rating.")
    blocked: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_BLOCKED,
        description="The ids of players whom they must not meet.",
    )
    attributes: JsonObject = Field(
        default_factory=dict, description="Values for the queue's rules. The game server gets them too."
    )


class Ticket(Input):
    """A request for a match, by one player or a party. Submitting it twice is safe."""

    queue: Id = Field(description="The queue's name.")
    players: Items[Player] = Field(
        min_length=1, max_length=MAX_MATCH_SIZE, description="One player, or a party that plays on one team."
    )
    id: Id = Field(
        default_factory=new_id,
        description="Your own id for it, which makes a repeated submit safe. One is made up if"
        " you give none.",
    )
    attributes: Table[Id, Attribute] = Field(
        default_factory=dict,
        max_length=MAX_ATTRIBUTES,
        description="For the queue's `split_by`, `overlap` and rules. A player's own attribute comes first.",
    )
    region: Id | None = Field(default=None, description="Play only in this region.")
    teams: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_MATCH_SIZE,
        description="The named teams that the party is willing to be on; any if empty.",
    )
    max_gap: Annotated[int, Field(strict=True, ge=0, le=2 * MAX_RATING)] | None = Field(
        default=None, description="The ticket's own limit on the rating gap to any other ticket."
    )
    allow_bots: StrictBool = Field(
        default=False, description="Whether bots may fill empty seats after the queue's `bots_after`."
    )
    connection_id: Id | None = Field(
        default=None, description="Groups tickets, so that `drop_connection` cancels them together."
    )
    also: Items[Id] = Field(
        default_factory=list,
        max_length=MAX_ALSO,
        description="Further queues to search at once, each by its own rules. `queue` sets the time limits.",
    )
    join: Id | None = Field(
        default=None,
        description="The id of a live match. The ticket takes open seats there and nowhere else, even while"
        " that match is closed to strangers.",
    )
    no_fill: StrictBool = Field(
        default=False, description="The party wants a team of its own, whose other seats stay empty."
    )

    _no_empty_lists = field_validator("attributes")(no_empty_lists)


class TicketState(BaseModel):
    """Where a ticket stands. `estimated_wait` is the whole wait to expect, going by similar tickets.

    `queue` is that of its match if it has one, and otherwise its own.
    """

    id: str = Field(description="The ticket's id.")
    queue: str = Field(description="The queue's name.")
    status: TicketStatus = Field(
        description="`waiting`, `proposed` and `placing` hold the players. The other three are final."
    )
    reason: str | None = Field(default=None, description="Why it was cancelled or expired.")
    match_id: str | None = Field(default=None, description="The match's id.")
    assignment: JsonObject | None = Field(
        default=None,
        description="Where the match is played, such as a host and a port: any JSON object, up to 64 KiB.",
    )
    waited: float = Field(
        default=0.0, description="Seconds that the ticket has waited, or had when its wait ended."
    )
    estimated_wait: float | None = Field(
        default=None,
        description="The whole wait to expect, in seconds; null when there is too little to go by.",
    )

    @property
    def final(self) -> bool:
        return self.status in FINAL_TICKET_STATUSES


class TicketRecord(BaseModel):
    """A ticket as it was submitted, with the rating that it is matched by. `arrival` orders the realm's."""

    ticket: Ticket = Field(description="As it was submitted.")
    state: TicketState = Field(description="Where it stands.")
    rating: int = Field(description="The rating that it is matched by.")
    created_at: float = Field(description="When it was made, in seconds since the Unix epoch.")
    arrival: int = Field(description="Its number in the realm's order of arrival.")
    requeues: int = Field(
        default=0, description="How often the ticket went back to waiting after a match fell through."
    )


class QueueSize(BaseModel):
    """How many wait in a queue, in all its pools and regions."""

    queue: str = Field(description="The queue's name.")
    players: int = Field(description="The players who wait. Past 2,000 tickets it is an estimate.")
    tickets: int = Field(description="Their tickets.")


class Obstacle(BaseModel):
    """A rule, and how many of the nearest candidates it rules out."""

    rule: str = Field(description="The rule's key, or the name that its author gave it.")
    count: int = Field(description="How many candidates it rules out.")
    message: str = Field(description="The same in words.")


class Sentence(BaseModel):
    """One sentence of an explanation."""

    text: str = Field(description="Plain words, which can be passed on to the player.")
    rules: list[str] = Field(default_factory=list, description="The keys and named rules behind it.")


class Explanation(BaseModel):
    """Why a ticket waits, or how its wait ended. A limit of `None` has been lifted."""

    ticket_id: str = Field(description="The ticket's id.")
    queue: str = Field(description="The queue's name.")
    status: TicketStatus = Field(description="The ticket's status.")
    summary: str = Field(
        description="The explanation in plain sentences, which can be passed on to the player."
    )
    waited: float = Field(description="Seconds that the ticket has waited, or had when its wait ended.")
    estimated_wait: float | None = Field(
        default=None,
        description="The whole wait to expect, in seconds; null when there is too little to go by.",
    )
    reason: str | None = Field(default=None, description="Why it happened.")
    match_id: str | None = Field(default=None, description="The match's id.")
    requeues: int = Field(
        default=0, description="How often the ticket went back to waiting after a match fell through."
    )
    limits: dict[str, float | None] = Field(
        default_factory=dict, description="Each limit in force for this ticket; null if lifted."
    )
    relaxes_in: float | None = Field(default=None, description="Seconds until a limit next relaxes.")
    next_limits: dict[str, float | None] = Field(default_factory=dict, description="The limits after that.")
    candidates: int = Field(default=0, description="How many of the nearest waiting tickets were looked at.")
    ruled_out: list[Obstacle] = Field(
        default_factory=list, description="The rules that keep those candidates away."
    )
    needs: list[str] = Field(default_factory=list, description="What a match still lacks.")
    held_by: str | None = Field(
        default=None,
        description="The rule most in its way. Null if it only lacks players, or can be matched.",
    )
    offer: MatchOffer | None = Field(
        default=None, description="Under `target_wait`, the best match on offer."
    )
    also: list["Explanation"] = Field(
        default_factory=list, description="While it waits, the same for each queue in the ticket's `also`."
    )
    sentences: list[Sentence] = Field(default_factory=list, description="`summary`, a sentence at a time.")


class PlayerExplanation(BaseModel):
    """Where a player stands, in words."""

    player_id: str = Field(description="The player's id, as your platform gave it.")
    summary: str = Field(description="Plain sentences, which can be passed on to the player.")
    sentences: list[Sentence] = Field(description="`summary`, a sentence at a time.")
    ticket: Explanation | None = Field(
        description="Their active ticket's explanation, or else their latest's."
    )
