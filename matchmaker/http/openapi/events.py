"""The `data` of each type of event, as docs/events.md lists them."""

from typing import Annotated, Any, Literal, NotRequired, Union, cast

from pydantic import Field, TypeAdapter, create_model
from typing_extensions import TypedDict

from matchmaker.models.ladders import Side
from matchmaker.models.matches import Match, RatingChange
from matchmaker.models.realm import Event


class QueueNamed(TypedDict):
    queue: str


class QueueAdjusted(QueueNamed):
    scale: Annotated[float, Field(description="What the configured `window` is now multiplied by.")]
    previous_scale: Annotated[float, Field(description="What it was multiplied by before.")]
    window: Annotated[Any, Field(description="The window now in force: a limit or a schedule.")]
    late_share: Annotated[float, Field(description="The share of tickets that waited past the target.")]


class MatchNamed(QueueNamed):
    id: Annotated[str, Field(description="The match's id.")]


class PlayerInMatch(MatchNamed):
    player_id: str


class MatchEnded(MatchNamed):
    reason: str


class AttemptFailed(MatchEnded):
    attempt: int


class MatchAssigned(MatchNamed):
    assignment: dict[str, Any]
    ticket_ids: list[str]


class PlayerDisconnected(PlayerInMatch):
    reconnect_by: float


class PlayerLeft(PlayerInMatch):
    reason: str


class PlayerFlagged(PlayerInMatch):
    kind: str
    evidence: dict[str, Any] | None


class MatchBackfilled(MatchNamed):
    backfill: str
    player_ids: list[str]


class MatchFinished(MatchNamed):
    ranks: NotRequired[list[int]]
    key: NotRequired[str]
    changes: NotRequired[list[RatingChange]]
    reason: NotRequired[str]


class MatchInvalidated(MatchEnded):
    by: str


class TicketNamed(QueueNamed):
    id: Annotated[str, Field(description="The ticket's id.")]
    player_ids: list[str]


class TicketEnded(TicketNamed):
    reason: str


class PlayerPardoned(TypedDict):
    player_id: str


class PlayerPenalized(PlayerPardoned):
    match_id: str
    offence: Literal["decline", "leave"]
    count: int
    locked_until: float | None


class ConfigApplied(TypedDict):
    changes: list[str]


class BoardChanged(TypedDict):
    board: str
    players: int


class RoundArena(TypedDict):
    rank: int
    name: str
    player_ids: list[str]
    sides: list[Side]
    spawns: list[tuple[float, float, float]]
    winner_id: NotRequired[str]


class RoundStarted(TypedDict):
    ladder: str
    round: int
    ends_at: float
    arenas: list[RoundArena]


class LadderJoined(TypedDict):
    ladder: str
    player_id: str
    position: int


class LadderLeft(TypedDict):
    ladder: str
    player_id: str
    reason: str


class DuelDecided(TypedDict):
    ladder: str
    round: int
    rank: int
    winner_id: str
    loser_id: str
    match_id: str | None


DATA: dict[str, type] = {
    **dict.fromkeys(["match.proposed", "match.placing", "match.ready"], Match),
    **dict.fromkeys(["match.accepted", "match.player_reconnected"], PlayerInMatch),
    **dict.fromkeys(["match.started", "match.backfill_opened", "match.backfill_closed"], MatchNamed),
    **dict.fromkeys(["match.failed", "match.cancelled", "match.void"], MatchEnded),
    "match.attempt_failed": AttemptFailed,
    "match.assigned": MatchAssigned,
    "match.player_disconnected": PlayerDisconnected,
    "match.player_left": PlayerLeft,
    "match.backfilled": MatchBackfilled,
    "match.flagged": PlayerFlagged,
    "match.finished": MatchFinished,
    "match.invalidated": MatchInvalidated,
    "ticket.waiting": TicketNamed,
    **dict.fromkeys(["ticket.cancelled", "ticket.expired"], TicketEnded),
    "player.penalized": PlayerPenalized,
    "player.pardoned": PlayerPardoned,
    "config.applied": ConfigApplied,
    **dict.fromkeys(["queue.paused", "queue.draining", "queue.open"], QueueNamed),
    "queue.adjusted": QueueAdjusted,
    **dict.fromkeys(["ratings.imported", "ratings.adjusted", "ratings.erased"], BoardChanged),
    "ladder.round": RoundStarted,
    "ladder.joined": LadderJoined,
    "ladder.left": LadderLeft,
    "ladder.decided": DuelDecided,
}


def event_schemas(ref_template: str) -> dict[str, Any]:
    """`Event` as a union that `type` tells apart, and the schemas that it refers to, by name."""
    members = tuple(
        create_model(
            kind.title().replace(".", "").replace("_", "") + "Event",
            __base__=Event,
            id=(str, Field(description="Its place in the stream, from which a reader can resume.")),
            type=(cast(Any, Literal)[kind], Field(description="What happened.")),
            data=(data, Field(description="The details.")),
        )
        for kind, data in DATA.items()
    )
    union: Any = Annotated[Union[members], Field(discriminator="type")]  # noqa: UP007
    schema = TypeAdapter(union).json_schema(ref_template=ref_template, mode="serialization")
    schema["description"] = "One entry of the realm's stream. Ignore types and fields that you do not know."
    return {**schema.pop("$defs"), "Event": schema}
