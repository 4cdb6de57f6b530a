"""What a ticket's stored state comes to, in a player's words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from matchmaker.config.queues import QueueConfig
from matchmaker.models.tickets import Sentence, Ticket, TicketRecord, TicketState
from matchmaker.rules.wording import duration, listed, seconds

_UNDER_WAY = {
    "proposed": "A match was found after {waited}, and waits for every player to accept.",
    "placing": "A match was found after {waited}, and waits for a game server.",
    "matched": "Matched after {waited}.",
}
# By a final ticket's reason: the cause, and the key behind it.
_CAUSES = {
    "requested": ("you or an operator asked for that", None),
    "declined": ("the match was declined", None),
    "accept_timeout": ("the match was not accepted in time", "accept_within"),
    "connection_dropped": ("your connection was lost", None),
    "replaced": ("a new ticket took its place", None),
    "before_arrival": ("the cancel came before the ticket", None),
    "queue_cleared": ("an operator cleared the queue", None),
    "loadout_removed": ("your loadout is no longer offered", "loadouts"),
    "match_ended": ("the match that you asked to join has ended", "join"),
    "lobby_changed": ("your lobby changed while it waited", None),
    "restored": ("the matchmaker was restored from a backup", None),
    "erased": ("a player's data was erased", None),
    "ticket_ttl": ("no match was found in the time that a ticket may wait", "ticket_ttl"),
    "heartbeat_ttl": ("your game stopped saying that you were still there", "heartbeat_ttl"),
}
# By the causes that lifecycle/closing.py gives.
_SETBACKS = {
    "declined": "another player declined",
    "accept_timeout": "another player did not accept in time",
    "no_server": "no game server took the match",
    "called_off": "the match was called off",
}


def outcome(state: TicketState) -> Sentence:
    waited = duration(round(state.waited, 1))
    if state.status in _UNDER_WAY:
        return Sentence(text=_UNDER_WAY[state.status].format(waited=waited))
    cause, key = _CAUSES.get(state.reason or "", (state.reason, None))
    return Sentence(
        text=f"{state.status.capitalize()} after {waited}, because {cause}.", rules=[key] if key else []
    )


def last_wait(past: TicketRecord) -> list[Sentence]:
    """Of a ticket that only the history has."""
    came = datetime.fromtimestamp(past.created_at, UTC).strftime("%Y-%m-%d at %H:%M UTC")
    said = [Sentence(text=f"You last queued for {past.ticket.queue} on {came}."), outcome(past.state)]
    return [*said, setbacks(past.requeues, ())] if past.requeues else said


def place(ticket: Ticket, queue: QueueConfig, state: TicketState) -> Sentence:
    """How long it has waited, as what, and among whom."""
    party = len(ticket.players)
    who = "You have" if party == 1 else f"Your party of {party} has"
    text = f"{who} waited {duration(int(state.waited))} in {state.queue}"
    either = " or " if party == 1 else "/"
    roles = [either.join(player.roles) or "any role" for player in ticket.players]
    if with_roles := any(player.roles for player in ticket.players):
        text += f" as {listed(roles)}"
    if ticket.no_fill:
        text += ", for a team without strangers"
    values = {**queue.defaults, **ticket.attributes}
    if pool := [f"{name} {values[name]}" for name in queue.split_by if name in values]:
        text += f", among players with {listed(pool)}"
    return Sentence(text=f"{text}.", rules=["roles"] * with_roles + ["split_by"] * bool(pool))


def also_in(queue: str) -> Sentence:
    return Sentence(text=f"You are also waiting in {queue}.", rules=["also"])


def setbacks(requeues: int, causes: Sequence[str]) -> Sentence:
    """Only the last few causes are kept, and none for long."""
    why = [
        _SETBACKS[cause] + (f" ({_times(count)})" if requeues > 1 else "")
        for cause, count in Counter(causes).most_common()
    ]
    text = f"You went back to waiting {_times(requeues)}, keeping your place"
    return Sentence(text=f"{text}, because {listed(why)}." if why else f"{text}.")


def lock_outs(left_ms: Mapping[tuple[str, str], int], alone: bool) -> list[Sentence]:
    return [
        Sentence(
            text=f"{'You are' if alone else f'{player_id} is'} locked out of {queue or 'the queues'}"
            f" for another {seconds(ms)}, for declining or leaving matches.",
            rules=["penalties"],
        )
        for (player_id, queue), ms in left_ms.items()
    ]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
