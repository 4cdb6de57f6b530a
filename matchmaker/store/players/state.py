"""Where a player stands now."""

from collections.abc import Sequence
from itertools import product

from matchmaker.config.durations import ms
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.models.fields import ID, checked
from matchmaker.models.matches import Match, Penalty, PlayerState
from matchmaker.store.format.records import ITEM
from matchmaker.store.lobbies.indexes import player_name
from matchmaker.store.lobbies.lookup import lobby_of
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.matches.operations import played
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.waiting import ticket_records


def get_player(realm: Realm, player_id: str) -> Op[PlayerState]:
    """A player's active ticket, live matches, recent tickets and lock-outs. All are empty for a stranger."""
    _, (record, in_lobby) = yield from realm.read(
        ("HGET", "players", checked(ID, player_id, "player_id")),
        ("HEXISTS", "lobby_names", player_name(player_id)),
    )
    latest, match_ids, ladder, earlier = [*record.split("\t"), "", "", ""][:4]
    found = yield from ticket_records(realm, [name for name in (latest, *earlier.split(ITEM)) if name])
    # After retention an earlier id may be somebody else's.
    recent = [one.state for one in found if player_id in [p.id for p in one.ticket.players]]
    player = PlayerState(id=player_id, ladder=ladder or None, recent=recent)
    if in_lobby and (lobby := (yield from lobby_of(realm, player_id))):
        player.lobby_id = lobby.id
    of_tickets = [state.match_id or "" if state.status == "matched" else "" for state in recent]
    newer = 1 if recent and recent[0].id == latest else 0
    if newer and not recent[0].final:
        player.ticket = recent[0]
    newest_first = [*of_tickets[:newer], *match_ids.split(ITEM), *of_tickets[newer:]]
    player.matches = yield from _live_matches(realm, player_id, newest_first)
    player.match = next(iter(player.matches), None)
    # After the matches, in which a grace period may just have run out.
    player.penalties = yield from _penalties(realm, player_id)
    if of_realm := player.penalties.pop("", None):
        player.offences, player.locked_until = of_realm.offences, of_realm.locked_until
    return player


def locked_out_for(realm: Realm, player_ids: Sequence[str]) -> Op[dict[tuple[str, str], int]]:
    """The milliseconds left of these players' lock-outs, by player and by queue as in `_rules`."""
    if not (wanted := list(product(player_ids, _rules(realm)))):
        return {}
    now_ms, (records,) = yield from realm.read(("HMGET", "notes", *[_note(*one) for one in wanted]))
    left = {one: _offences(record)[-1] - now_ms for one, record in zip(wanted, records) if record}
    return {one: left_ms for one, left_ms in left.items() if left_ms > 0}


def _rules(realm: Realm) -> dict[str, PenaltyConfig]:
    """By queue, with the realm's own under an empty name."""
    config = realm.settings.config
    every = {"": config.penalties} | {name: queue.penalties for name, queue in config.queues.items()}
    return {name: rules for name, rules in every.items() if rules and (rules.decline or rules.leave)}


def _note(player_id: str, queue: str) -> str:
    return "\t".join(filter(None, ("offences", queue, player_id)))


def _offences(record: str) -> list[int]:
    """From `include/offences.lua`: declines, leaves, the last one's time, and the lock-out's end."""
    return [int(field) for field in record.partition("\t")[0].split()]


def _live_matches(realm: Realm, player_id: str, newest_first: Sequence[str]) -> Op[list[Match]]:
    ids = [match_id for match_id in dict.fromkeys(newest_first) if match_id]
    _, timers = yield from realm.read(*[("ZSCORE", "match_deadlines", match_id) for match_id in ids])
    ids = [match_id for match_id, timer in zip(ids, timers) if timer]
    looks = [on_match(match_id, lambda work, record: played(work, record).match) for match_id in ids]
    found = yield from perform_all(realm, looks, ids)
    live = [match for match in found if isinstance(match, Match) and not match.final]
    return [*{m.id: m for m in live if any(s.id == player_id and not s.out for s in m.seats)}.values()]


def _penalties(realm: Realm, player_id: str) -> Op[dict[str, Penalty]]:
    if not (ruled := _rules(realm)):
        return {}
    now_ms, (records,) = yield from realm.read(
        ("HMGET", "notes", *[_note(player_id, name) for name in ruled])
    )
    found = {name: _penalty(record, ruled[name], now_ms) for name, record in zip(ruled, records) if record}
    return {name: one for name, one in found.items() if one.offences or one.locked_until}


def _penalty(record: str, rules: PenaltyConfig, now_ms: int) -> Penalty:
    declines, leaves, last_ms, until_ms = _offences(record)
    forgiven = max(now_ms - last_ms, 0) // ms(rules.forgive_after)
    counts = {"decline": declines - forgiven, "leave": leaves - forgiven}
    return Penalty(
        offences={kind: count for kind, count in counts.items() if count > 0},
        locked_until=until_ms / 1000 if until_ms > now_ms else None,
    )
