"""Which rule holds the most players of a queue back, going by `explain` on a sample of its tickets."""

import time
from contextlib import suppress

from matchmaker.errors import NotFound
from matchmaker.models.console import Hold, Holds
from matchmaker.store.explaining.tickets import explain
from matchmaker.store.format.records import id_in
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

TICKETS_EXPLAINED = 30
# An explanation's cost follows the neighbours that it weighs, and heavy rules make each cost more.
MOST_NEIGHBOURS = 2_000
_MOST_CPU_SECONDS = 0.3
# Close to the golden section of the sample, so that however early it stops, it is spread over all the waits.
_STRIDE = 19


def holds(realm: Realm, queue: str) -> Op[Holds]:
    """The sample is spread evenly from the longest wait to the shortest."""
    (yield from realm.refresh()).queue(queue)
    arrivals = f"arrivals:{queue}"
    _, (waiting,) = yield from realm.read(("ZCARD", arrivals))
    steps = [turn * _STRIDE % TICKETS_EXPLAINED for turn in range(TICKETS_EXPLAINED)]
    places = dict.fromkeys(step * waiting // TICKETS_EXPLAINED for step in steps)
    _, found = yield from realm.read(*[("ZRANGE", arrivals, place, place) for place in places])
    by_rule: dict[str | None, Hold] = {}
    sampled, weighed, give_up = 0, 0, time.thread_time() + _MOST_CPU_SECONDS
    for (member,) in filter(None, found):
        if weighed >= MOST_NEIGHBOURS or time.thread_time() > give_up:
            break
        with suppress(NotFound):
            whole = yield from explain(realm, id_in(member))
            weighed += sum(one.candidates for one in (whole, *whole.also))
            told = next((there for there in whole.also if there.queue == queue), whole)
            if told.status == "waiting":
                example = Hold(rule=told.held_by, players=0, ticket_id=told.ticket_id, summary=told.summary)
                by_rule.setdefault(example.rule, example).players += int(member.split(" ", 2)[1])
                sampled += 1
    return Holds(
        waiting=waiting, sampled=sampled, holds=sorted(by_rule.values(), key=lambda one: -one.players)
    )
