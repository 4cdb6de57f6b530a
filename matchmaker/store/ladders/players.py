"""Joining a ladder, staying on it, leaving it and looking at it."""

from contextlib import suppress

from matchmaker.errors import QueueClosed
from matchmaker.models.fields import BOOLEAN, ID, checked, new_id
from matchmaker.models.ladders import LadderPlace, LadderState
from matchmaker.store.configuration.queues import exclusive_queues
from matchmaker.store.ladders.calls import Calls, StoredDuel, not_on_ladder, on_ladder
from matchmaker.store.ladders.results import rate_forfeits
from matchmaker.store.realm import Stale
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.answers import already_queued, locked_out, still_playing


@on_ladder
def join(ladder: Calls, player_id: str) -> Op[LadderPlace]:
    """Get in line for the next round that has room. A player who is on the ladder keeps their place."""
    return (yield from _place(ladder, player_id, ladder.rules.max_waiting))


@on_ladder
def heartbeat(ladder: Calls, player_id: str) -> Op[LadderPlace]:
    """Keep a player for another `heartbeat_ttl`, and say where they are. It cannot bring one back."""
    return (yield from _place(ladder, player_id, None))


def _place(ladder: Calls, player_id: str, max_waiting: int | None) -> Op[LadderPlace]:
    checked(ID, player_id, "player_id")
    config = ladder.settings.config
    exclusive = exclusive_queues(config) if max_waiting and ladder.rules.rating else None
    _, answer = yield from ladder.run(
        "ladder_join",
        player=player_id,
        max_waiting=max_waiting,
        penalties=bool(config.penalties),
        exclusive=exclusive,
    )
    match answer:
        case ["absent"]:
            raise not_on_ladder(ladder.name, player_id)
        case ["already_queued", holder]:
            raise already_queued(f"{player_id}\t{holder}")
        case ["locked_out", wait_ms]:
            raise locked_out(player_id, wait_ms)
        case ["playing", match_id]:
            raise still_playing(f"{player_id}\t{match_id}")
        case ["full"]:
            raise QueueClosed(
                f"ladder {ladder.name!r} has a full line (max_waiting is {max_waiting:,}); try again later"
            )
    _, number, rank, position = answer
    return LadderPlace(
        ladder=ladder.name, player_id=player_id, round=number, rank=rank or None, position=position or None
    )


@on_ladder
def leave(ladder: Calls, player_id: str, *, forfeit: bool = True) -> Op[LadderPlace]:
    """Leave the line or the arena. An opponent moves up, and wins a duel that is still open.

    Without `forfeit`, that win is rated only if it is reported.
    """
    checked(BOOLEAN, forfeit, "forfeit")
    checked(ID, player_id, "player_id")
    _, answer = yield from ladder.run("ladder_leave", player=player_id, call=new_id(), forfeit=forfeit)
    if answer == ["absent"]:
        raise not_on_ladder(ladder.name, player_id)
    if ladder.rules.rating:
        # Starting again would find the player gone, and the next round's start rates it in any case.
        with suppress(Stale):
            yield from rate_forfeits(ladder)
    return LadderPlace(ladder=ladder.name, player_id=player_id, round=answer[1])


@on_ladder
def state(ladder: Calls) -> Op[LadderState]:
    """The round, its arenas from the top, and the line."""
    _, (_, number, ends_ms, records, waiting) = yield from ladder.run("ladder_state")
    duels = [StoredDuel.parse(record) for record in records.split("\n") if record]
    return LadderState(
        name=ladder.name,
        round=number,
        ends_at=ends_ms / 1000 if ends_ms else None,
        arenas=[duel.shown(rank) for rank, duel in enumerate(duels, 1) if duel.present],
        waiting=waiting.split("\n") if waiting else [],
    )
