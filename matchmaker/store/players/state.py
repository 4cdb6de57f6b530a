"""Where a player stands now."""

from collections.abc import Sequence
from contextlib import suppress

from matchmaker.config.durations import ms
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.errors import NotFound
from matchmaker.models.fields import ID, checked
from matchmaker.models.matches import Match, PlayerState
from matchmaker.store.format.records import ITEM
from matchmaker.store.matches.operations import get_match
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.waiting import ticket_records


def get_player(realm: Realm, player_id: str) -> Op[PlayerState]:
    """A player's active ticket, live match, recent tickets and lock-out. All are empty for an unknown one."""
    _, (record,) = yield from realm.read(("HGET", "players", checked(ID, player_id, "player_id")))
    latest, match_id, ladder, earlier = [*record.split("\t"), "", "", ""][:4]
    found = yield from ticket_records(realm, [name for name in (latest, *earlier.split(ITEM)) if name])
    # After retention an earlier id may be somebody else's.
    recent = [one.state for one in found if player_id in [p.id for p in one.ticket.players]]
    player = PlayerState(id=player_id, ladder=ladder or None, recent=recent)
    of_tickets = [state.match_id or "" if state.status == "matched" else "" for state in recent]
    newer = 1 if recent and recent[0].id == latest else 0
    if newer and not recent[0].final:
        player.ticket = recent[0]
    player.match = yield from _live_match(
        realm, player_id, [*of_tickets[:newer], match_id, *of_tickets[newer:]]
    )
    # After the match, in which a grace period may just have run out.
    if rules := realm.settings.config.penalties:
        now_ms, (offences,) = yield from realm.read(("HGET", "notes", f"offences\t{player_id}"))
        _show_offences(player, offences or "0 0 0 0", rules, now_ms)
    return player


def locked_out_for(realm: Realm, player_ids: Sequence[str]) -> Op[dict[str, int]]:
    """The milliseconds left for those of these players who are locked out."""
    if not (player_ids and realm.settings.config.penalties):
        return {}
    now_ms, (records,) = yield from realm.read(
        ("HMGET", "notes", *[f"offences\t{one}" for one in player_ids])
    )
    left = {one: _offences(record)[-1] - now_ms for one, record in zip(player_ids, records) if record}
    return {one: left_ms for one, left_ms in left.items() if left_ms > 0}


def _offences(record: str) -> list[int]:
    """From `include/offences.lua`: declines, leaves, the last one's time, and the lock-out's end."""
    return [int(field) for field in record.partition("\t")[0].split()]


def _live_match(realm: Realm, player_id: str, newest_first: Sequence[str]) -> Op[Match | None]:
    ids = [match_id for match_id in dict.fromkeys(newest_first) if match_id]
    _, timers = yield from realm.read(*[("ZSCORE", "match_deadlines", match_id) for match_id in ids])
    for match_id in [match_id for match_id, timer in zip(ids, timers) if timer]:
        with suppress(NotFound):
            match = yield from get_match(realm, match_id)
            if match.backfill_of:
                match = yield from get_match(realm, match.backfill_of)
            if not match.final and any(seat.id == player_id and seat.state != "left" for seat in match.seats):
                return match
    return None


def _show_offences(player: PlayerState, record: str, rules: PenaltyConfig, now_ms: int) -> None:
    declines, leaves, last_ms, until_ms = _offences(record)
    forgiven = max(now_ms - last_ms, 0) // ms(rules.forgive_after)
    counts = {"decline": declines - forgiven, "leave": leaves - forgiven}
    player.offences = {kind: count for kind, count in counts.items() if count > 0}
    player.locked_until = until_ms / 1000 if until_ms > now_ms else None
