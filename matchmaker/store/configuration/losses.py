"""What a new configuration would take away for good: records, events and tickets."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from matchmaker.config import Config
from matchmaker.store.format.records import StoredTicket, in_each_queue
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs
from matchmaker.store.tickets.cancelling import cancel_for
from matchmaker.store.tickets.states import STATES_PER_SCRIPT

# Starts each line of `apply`'s answer that tells of a loss.
WARNING = "warning: "

_REASON = "loadout_removed"
_ACTIVE = ("waiting", "proposed", "placing")
_TICKETS_PER_SCAN = 500
_KEEPING = {
    "retention": "tickets and matches that ended over {:,.10g} s ago are purged",
    "event_retention": "events over {:,.10g} s old are trimmed",
    "history_retention": "matches that ended over {:,.10g} s ago are deleted from the history",
    "ticket_history_retention": "tickets that came over {:,.10g} s ago are deleted from the history",
    "max_unarchived": "all but the newest {:,} of the matches that wait for the history are dropped",
    "max_events": "all but the newest {:,} events are dropped",
}


def warnings(old: Config, new: Config, stranded: Mapping[str, list[str]]) -> Iterator[str]:
    for key, effect in _KEEPING.items():
        if (value := _limit(new, key)) < _limit(old, key):
            yield f"{WARNING}{key} falls, so {effect.format(value)} at once"
    for queue, ids in stranded.items():
        tickets = "1 ticket has" if len(ids) == 1 else f"{len(ids):,} tickets have"
        yield f"{WARNING}queues.{queue}.loadouts: {tickets} a loadout that goes, and will end as {_REASON}"


def _limit(config: Config, key: str) -> float:
    return math.inf if (value := getattr(config, key)) is None else value


def stranded_tickets(realm: Realm, old: Config | None, new: Config) -> Op[dict[str, list[str]]]:
    """By queue, the active tickets with a loadout that `new` does not allow. `old` saves looking."""
    narrowed = {}
    for name in new.queues.keys() & (old or new).queues.keys():
        # No list allows every loadout.
        before, after = set(old.queues[name].loadouts if old else ()), set(new.queues[name].loadouts)
        if after and (not before or before - after):
            narrowed[name] = after | {None}

    def is_stranded(ticket: StoredTicket) -> bool:
        return not {player.get("loadout") for player in ticket.content()["players"]} <= narrowed[ticket.queue]

    return (yield from active_tickets(realm, narrowed, is_stranded))


def active_tickets(
    realm: Realm, queues: Collection[str], wanted: Callable[[StoredTicket], bool]
) -> Op[dict[str, list[str]]]:
    """Their ids, by queue."""
    found: dict[str, set[str]] = defaultdict(set)
    cursor = ""
    # Not by the queues' own indexes, which leave out held tickets although those may wait again.
    while queues and cursor != "0":
        _, ((cursor, flat),) = yield from realm.read(
            ("HSCAN", "tickets", cursor or 0, "COUNT", _TICKETS_PER_SCAN)
        )
        for ticket_id, record in pairs(flat).items():
            if not record.startswith(_ACTIVE):
                continue
            for ticket in map(StoredTicket.parse, in_each_queue(record)):
                if ticket.queue in queues and wanted(ticket):
                    found[ticket.queue].add(ticket_id)
    return {queue: sorted(ids) for queue, ids in sorted(found.items())}


def end_tickets(realm: Realm, stranded: Mapping[str, list[str]]) -> Op[None]:
    for ids in stranded.values():
        for start in range(0, len(ids), STATES_PER_SCRIPT):
            yield from cancel_for(realm, ids[start : start + STATES_PER_SCRIPT], _REASON)
