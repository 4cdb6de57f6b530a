"""For `explain`: the best match on offer to one ticket, and about when it will be taken."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.matching.choosing.offers import Offer, closest_offer
from matchmaker.matching.choosing.picking import put_up_with
from matchmaker.matching.meter import finish
from matchmaker.matching.planner import Planner
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search.turns import Turns
from matchmaker.models.quality import MatchCost, MatchOffer
from matchmaker.rules.candidates import Candidate

# Shares of the target wait, at which patience is tried until some lineup is put up with.
_LOOKS_AHEAD = (0, 0.1, 0.25, 0.5, 0.75, 1)
_STEPS_PER_LOOK = 4_000
_MATCHES_OF_NEIGHBOURS = 5


class Outlook(NamedTuple):
    offer: MatchOffer
    # Whether the ticket is one of more than a shortage has seats for.
    left_over: bool


def outlook(rules: Rules, group: Sequence[Candidate], pool: str | None, now_ms: int) -> Outlook | None:
    """For the first of a group that is in order of closeness to it. None if it has no legal full match."""
    planner = Planner(rules, group, pool)
    chooser = planner.chooser
    assert chooser
    finish(planner.pool.advance(now_ms))
    if not (own := planner.pool.entries_of(group[0])):
        return None
    index, turns, entry = planner.pool.index, Turns(planner.pool, planner.budget), own[0]
    finish(chooser.begin_round(turns))
    nearest = group[: _MATCHES_OF_NEIGHBOURS * rules.size]
    near = bitset([each.number for ticket in nearest for each in planner.pool.entries_of(ticket)])
    best: Offer | None = None
    for share in _LOOKS_AHEAD:
        chooser.picker.last_step = index.meter.steps + _STEPS_PER_LOOK
        patience = chooser.patience_of(near, int(share * chooser.patience.target_ms))
        if best := next(filter(None, chooser.picker.offers(turns.cases, patience, entry)), None):
            break
    if not (best := best or finish(closest_offer(turns.cases, entry.number, index.waiting))):
        return None
    cost, players = best.cost, bitset(best.found.numbers)

    def together(seconds: int) -> float:
        patience = chooser.patience_of(players, 1000 * seconds)
        return put_up_with(patience, list(patience))

    # Where some are left over past the deadline, it binds none of them.
    unbound = chooser.left_over if chooser.left_over & index.waited(rules.deadline_ms) else 0
    waits = [index.wait_of(number) for number in numbers_in(players & ~unbound)]
    latest = max(rules.deadline_ms - max(waits, default=0) + 999, 0) // 1000
    taken_in = bisect_left(range(latest), True, key=lambda seconds: together(seconds) >= cost)
    offer = MatchOffer(cost=MatchCost.of(best.terms), patience=round(together(0), 1), taken_in=taken_in)
    return Outlook(offer, bool(chooser.left_over >> entry.number & 1))
