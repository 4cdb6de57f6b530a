"""Why a ticket that names a match in `join` has no seat there yet."""

from matchmaker.matching.pool.entries import Candidate, Opening
from matchmaker.models.tickets import Explanation, Sentence
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.protocol import Lineup
from matchmaker.rules.shapes import SharedRule
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.matches.snapshots import Snapshot
from matchmaker.store.planning.joiners import Seating, read_target
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


def diagnose_joiner(realm: Realm, queue: Queue, ticket: Candidate, told: Explanation) -> Op[None]:
    seen = Snapshot()
    target = yield from read_target(realm, queue, ticket.join or "", seen)
    now_ms, rule = seen.now_ms, None
    told.limits = queue.rules.limits_at(now_ms - ticket.created_ms)
    if target is None:
        text = "The match that you asked to join has ended."
    elif target.record.match.status != "ready":
        text = "The match that you asked to join has not started yet."
    elif (seats := target.opening_for(ticket)) is None:
        text = "The match that you asked to join is full, so you wait for somebody to leave."
    elif any(Seating(target, [ticket], now_ms).plans()):
        text = "There is a seat for you in the match that you asked to join, and a worker will give you it."
    elif rule := _in_the_way(queue, target.adapted(ticket), seats, now_ms):
        text = f"The players of the match that you asked to join are {rule.rule.reason(rule.name)}."
    else:
        text = "The match that you asked to join has no open seats that fit your team, roles or party."
    told.held_by = rule.name if rule else None
    told.sentences.append(Sentence(text=text, rules=[rule.name if rule else "join"]))


def _in_the_way(queue: Queue, ticket: Candidate, seats: Opening, now_ms: int) -> Applied | None:
    waits = Waits.of([ticket], now_ms)
    for each in queue.rules.of_groups:
        rule, clock = each.rule, each.clock(waits)
        if clock is None or rule.weight is not None:
            continue
        if isinstance(rule, SharedRule) and rule.chooses_region:
            reached = rule.values(ticket, clock)
            if seats.region and reached is not None and seats.region not in reached:
                return each
        elif each.measure(Lineup([[ticket, *([] if rule.ignores_seated else seats.present)]], [""]), waits):
            return each
    return None
