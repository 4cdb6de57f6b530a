"""A tick: a bounded piece of whatever work is due."""

from contextlib import suppress

from pydantic_core import to_json

from matchmaker.config.durations import ms
from matchmaker.errors import Unavailable
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.fields import new_id
from matchmaker.store.configuration.following import follow_targets
from matchmaker.store.history.access import attach
from matchmaker.store.history.archiving import Archiver
from matchmaker.store.ladders.rounds import drive
from matchmaker.store.ledger.recovery import roll_forward
from matchmaker.store.lobbies.upkeep import expire_lobbies
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.planning.passes import LEASE_MS, Pass
from matchmaker.store.ratings.upkeep import tend_boards
from matchmaker.store.realm import BehindHistory, Realm, Stale, configured
from matchmaker.store.redis.requests import Op

_EXPIRIES_PER_TICK = 200
_PURGED_ROWS_PER_TICK = 500
_MATCHES_PER_TICK = 50
# A tick starts one pass and takes a turn at one that is under way, so a slow pool holds up no other. More
# than this many could not all have a turn within their leases.
_PASSES_AT_ONCE = 64
_NO_CAP = 10**12


@configured
def tick(realm: Realm) -> Op[bool]:
    """Do a bounded piece of the work that is due, and say whether there was any. A worker loops on this."""
    settings = realm.settings
    if settings.restorer:
        if (yield from realm.refresh()).restorer:
            return (yield from roll_forward(realm))
        raise Stale
    config = settings.config
    most_overdue = _NO_CAP if config.max_unarchived is None else config.max_unarchived
    options = {
        "retention_ms": ms(config.retention),
        "event_retention_ms": ms(config.event_retention),
        "max_events": config.max_events,
        "lease_ms": LEASE_MS,
        "matches": _MATCHES_PER_TICK,
        "max_unarchived": most_overdue,
        "history": realm.history is not None and realm.token,
        "outage": realm.outage,
    }
    token = new_id() if len(realm.passes) < _PASSES_AT_ONCE else ""
    try:
        now_ms, (chores, pool, match_ids, owed, position, any_gate) = yield from realm.run(
            "poll", to_json(options), token, version=settings.version
        )
    except Unavailable:
        realm.outage = True
        raise
    realm.outage = False

    if "attach" in chores:
        yield from attach(realm)
    if "expire" in chores:
        yield from realm.run("expire", str(_EXPIRIES_PER_TICK))
    if match_ids:
        # Written even if nothing was due after all, which turns the lease back into the real deadline.
        yield from perform_all(
            realm, [on_match(match_id, UnitOfWork.touch) for match_id in match_ids], match_ids
        )
    if "ladders" in chores:
        yield from drive(realm, settings, now_ms)
    if "lobbies" in chores:
        yield from expire_lobbies(realm)
    tended = yield from tend_boards(realm, now_ms)
    if "purge" in chores:
        yield from realm.run(
            "purge", str(options["retention_ms"]), str(_PURGED_ROWS_PER_TICK), str(most_overdue)
        )

    # Before any pass, which goes by what has been learned.
    adjusted = yield from follow_targets(realm, now_ms)

    passes = [Pass(realm, pool, token, now_ms, bool(any_gate))] if pool else []
    # Another thread may take the last one first.
    with suppress(IndexError):
        passes.append(realm.passes.popleft())
    for one in passes:
        if (yield from one.step(now_ms)):
            realm.passes.append(one)
    busy = bool(adjusted or chores or tended or match_ids or passes)
    if realm.history:
        realm.archiver = realm.archiver or Archiver(realm, realm.history)
        try:
            busy |= yield from realm.archiver.step(owed, position, now_ms, idle=not busy)
        except BehindHistory:
            yield from roll_forward(realm)
            return True
    return busy
