"""Which rule holds the most players of a queue back, going by `explain` on a sample of its tickets."""

from contextlib import suppress

from matchmaker.errors import NotFound
from matchmaker.models.console import Hold, Holds
from matchmaker.store.explaining.tickets import explain
from matchmaker.store.format.records import id_in
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

TICKETS_EXPLAINED = 30


def holds(realm: Realm, queue: str) -> Op[Holds]:
    """The sample is spread evenly from the longest wait to the shortest. A hold's example is its oldest."""
    (yield from realm.refresh()).queue(queue)
    arrivals = f"arrivals:{queue}"
    _, (waiting,) = yield from realm.read(("ZCARD", arrivals))
    places = sorted({step * waiting // TICKETS_EXPLAINED for step in range(TICKETS_EXPLAINED)})
    _, found = yield from realm.read(*[("ZRANGE", arrivals, place, place) for place in places])
    by_rule: dict[str | None, Hold] = {}
    sampled = 0
    for (member,) in filter(None, found):
        with suppress(NotFound):
            whole = yield from explain(realm, id_in(member))
            told = next((there for there in whole.also if there.queue == queue), whole)
            if told.status == "waiting":
                example = Hold(rule=told.held_by, players=0, ticket_id=told.ticket_id, summary=told.summary)
                by_rule.setdefault(example.rule, example).players += int(member.split(" ", 2)[1])
                sampled += 1
    return Holds(
        waiting=waiting, sampled=sampled, holds=sorted(by_rule.values(), key=lambda one: -one.players)
    )
