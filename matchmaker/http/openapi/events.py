"""The `data` of each type of event, as docs/events.md lists them."""

from typing import Annotated, Any, Literal, NotRequired, Union, cast

from pydantic import Field, TypeAdapter, create_model
from typing_extensions import TypedDict

from matchmaker.models.ladders import Side
from matchmaker.models.matches import Match, RatingChange
from matchmaker.models.realm import Event


class QueueNamed(TypedDict):
    queue: Annotated[str, Field(description="The queue's name.")]


class QueueAdjusted(QueueNamed):
    scale: Annotated[float, Field(description="What players' patience is now multiplied by.")]
    previous_scale: Annotated[float, Field(description="What it was multiplied by before.")]
    window: Annotated[Any, Field(description="The hard limit on spread: a limit, a schedule, or null.")]
    late_share: Annotated[float, Field(description="The share of tickets that waited past the target.")]


class MatchNamed(QueueNamed):
    id: Annotated[str, Field(description="The match's id.")]


class PlayerInMatch(MatchNamed):
    player_id: Annotated[str, Field(description="The player's id, as your platform gave it.")]


class MatchEnded(MatchNamed):
    reason: Annotated[str, Field(description="Why it happened.")]


class AttemptFailed(MatchEnded):
    attempt: Annotated[int, Field(description="Which call to the game server failed, from 1.")]


class MatchAssigned(MatchNamed):
    assignment: Annotated[
        dict[str, Any],
        Field(
            description="Where the match is played, such as a host and a port: any JSON object, up to 64 KiB."
        ),
    ]
    ticket_ids: Annotated[list[str], Field(description="The ids of the match's tickets, in arrival order.")]


class PlayerDisconnected(PlayerInMatch):
    reconnect_by: Annotated[
        float, Field(description="When a disconnected player's grace ends, in seconds since the Unix epoch.")
    ]


class PlayerLeft(PlayerInMatch):
    reason: Annotated[str, Field(description="Why it happened.")]


class PlayerFlagged(PlayerInMatch):
    kind: Annotated[str, Field(description="What was seen.")]
    evidence: Annotated[dict[str, Any] | None, Field(description="The flag's `detail`.")]


class MatchUpdated(MatchNamed):
    attributes: Annotated[dict[str, str] | None, Field(description="The attributes that were set.")]
    replace_bots: Annotated[bool, Field(description="Whether its bots' seats now count as open.")]


class MatchBackfilled(MatchNamed):
    backfill: Annotated[str, Field(description="The id of the backfill's own match.")]
    player_ids: Annotated[list[str], Field(description="The players who join.")]


class MatchFinished(MatchNamed):
    ranks: NotRequired[
        Annotated[
            list[int],
            Field(description="One rank for each team, in the match's order: lower wins, equal draws."),
        ]
    ]
    key: NotRequired[
        Annotated[
            str, Field(description="The game server's own name for the result. A repeat must bring the same.")
        ]
    ]
    changes: NotRequired[
        Annotated[
            list[RatingChange],
            Field(
                description="What the result did to each stored rating. Fields that are null are left out."
            ),
        ]
    ]
    scores: NotRequired[Annotated[dict[str, float], Field(description="By player; higher is better.")]]
    stats: NotRequired[Annotated[dict[str, Any], Field(description="By player, as they were reported.")]]
    reason: NotRequired[Annotated[str, Field(description="Why it happened.")]]


class MatchCorrected(MatchFinished):
    by: Annotated[str, Field(description="Who did it, for the audit trail.")]
    previous_ranks: Annotated[list[int], Field(description="Those of the result that was taken back.")]


class MatchInvalidated(MatchEnded):
    by: Annotated[str, Field(description="Who did it, for the audit trail.")]


class TicketNamed(QueueNamed):
    id: Annotated[str, Field(description="The ticket's id.")]
    player_ids: Annotated[list[str], Field(description="The ids of the players, without bots.")]


class TicketEnded(TicketNamed):
    reason: Annotated[str, Field(description="Why it happened.")]


class PlayerPardoned(TypedDict):
    player_id: Annotated[str, Field(description="The player's id, as your platform gave it.")]


class PlayerPenalized(PlayerPardoned):
    match_id: Annotated[str, Field(description="The match's id.")]
    queue: NotRequired[Annotated[str, Field(description="The queue, if it has penalties of its own.")]]
    offence: Annotated[Literal["decline", "leave"], Field(description="What they did.")]
    count: Annotated[int, Field(description="Their offences of this kind that are not yet forgiven.")]
    locked_until: Annotated[
        float | None, Field(description="The end of the player's lock-out, in seconds since the Unix epoch.")
    ]


class HistoryRestored(TypedDict):
    """Redis had lost data, and was rolled forward from its history. The lost events stay lost."""

    changes: Annotated[int, Field(description="The ledger's entries since Redis was last level with it.")]


class ConfigApplied(TypedDict):
    changes: Annotated[list[str], Field(description="A line for each change.")]


class BoardChanged(TypedDict):
    board: Annotated[str, Field(description="The name of a board of ratings.")]
    players: Annotated[int, Field(description="How many players' ratings changed.")]


class RoundArena(TypedDict):
    rank: Annotated[int, Field(description="Its place on the ladder; 1 is the top.")]
    name: Annotated[str, Field(description="The physical arena that the duel was given.")]
    player_ids: Annotated[list[str], Field(description="The ids of the players, without bots.")]
    sides: Annotated[list[Side], Field(description="Each player's side.")]
    spawns: Annotated[list[tuple[float, float, float]], Field(description="Each player's spawn point.")]
    winner_id: NotRequired[Annotated[str, Field(description="The player with a bye.")]]


class RoundStarted(TypedDict):
    ladder: Annotated[str, Field(description="The ladder's name.")]
    round: Annotated[int, Field(description="The round's number, from 1.")]
    ends_at: Annotated[float, Field(description="When the round ends, in seconds since the Unix epoch.")]
    arenas: Annotated[list[RoundArena], Field(description="The round's duels, from the top.")]


class LadderJoined(TypedDict):
    ladder: Annotated[str, Field(description="The ladder's name.")]
    player_id: Annotated[str, Field(description="The player's id, as your platform gave it.")]
    position: Annotated[int, Field(description="Their place in the line, from 1.")]


class LadderLeft(TypedDict):
    ladder: Annotated[str, Field(description="The ladder's name.")]
    player_id: Annotated[str, Field(description="The player's id, as your platform gave it.")]
    reason: Annotated[str, Field(description="Why it happened.")]


class DuelDecided(TypedDict):
    ladder: Annotated[str, Field(description="The ladder's name.")]
    round: Annotated[int, Field(description="The round's number, from 1.")]
    rank: Annotated[int, Field(description="The arena's rank.")]
    winner_id: Annotated[str, Field(description="The player who won the duel, and moves up.")]
    loser_id: Annotated[str, Field(description="The player who lost, and moves down.")]
    match_id: Annotated[str | None, Field(description="The finished match; null on an unrated ladder.")]


class LobbyNamed(TypedDict):
    id: Annotated[str, Field(description="The lobby's id.")]


class PlayerInLobby(LobbyNamed):
    player_id: Annotated[str, Field(description="The member's id.")]


class LobbyLeft(PlayerInLobby):
    reason: Annotated[str, Field(description="`left`, `removed` or `idle`.")]


class LobbyChanged(LobbyNamed):
    fields: Annotated[list[str], Field(description="The names of the fields that changed.")]


class LobbyMemberChanged(PlayerInLobby, LobbyChanged):
    pass


class LobbyQueued(LobbyNamed, QueueNamed):
    ticket_id: NotRequired[
        Annotated[str, Field(description="The ticket's id. A token finds it in the lobby.")]
    ]


class LobbyStarted(LobbyNamed, QueueNamed):
    match_id: NotRequired[Annotated[str, Field(description="The match's id. A token finds it in the lobby.")]]


class LobbyClosed(LobbyNamed):
    reason: Annotated[str, Field(description="`empty`, `idle` or `requested`.")]


DATA: dict[str, type] = {
    **dict.fromkeys(["match.proposed", "match.placing", "match.ready"], Match),
    **dict.fromkeys(["match.accepted", "match.player_reconnected", "match.player_eliminated"], PlayerInMatch),
    **dict.fromkeys(["match.started", "match.backfill_opened", "match.backfill_closed"], MatchNamed),
    **dict.fromkeys(["match.failed", "match.cancelled", "match.void"], MatchEnded),
    "match.attempt_failed": AttemptFailed,
    "match.assigned": MatchAssigned,
    "match.player_disconnected": PlayerDisconnected,
    "match.player_left": PlayerLeft,
    "match.updated": MatchUpdated,
    "match.backfilled": MatchBackfilled,
    "match.flagged": PlayerFlagged,
    "match.finished": MatchFinished,
    "match.corrected": MatchCorrected,
    "match.invalidated": MatchInvalidated,
    "ticket.waiting": TicketNamed,
    **dict.fromkeys(["ticket.cancelled", "ticket.expired"], TicketEnded),
    "player.penalized": PlayerPenalized,
    "player.pardoned": PlayerPardoned,
    "config.applied": ConfigApplied,
    "history.restored": HistoryRestored,
    **dict.fromkeys(["queue.paused", "queue.draining", "queue.open"], QueueNamed),
    "queue.adjusted": QueueAdjusted,
    **dict.fromkeys(["ratings.imported", "ratings.adjusted", "ratings.erased"], BoardChanged),
    **dict.fromkeys(["lobby.created", "lobby.joined"], PlayerInLobby),
    "lobby.left": LobbyLeft,
    "lobby.member_changed": LobbyMemberChanged,
    "lobby.changed": LobbyChanged,
    "lobby.queued": LobbyQueued,
    "lobby.started": LobbyStarted,
    "lobby.closed": LobbyClosed,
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
