"""What the tickets of a match must have in common, as the queue's rules say it of one ticket."""

import math
import zlib
from collections.abc import Hashable

from matchmaker.config.durations import ms
from matchmaker.matching.choosing.traffic import Arrival
from matchmaker.matching.queue_rules import Rules
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.shapes import RangeRule, SharedRule

# A region suits a ticket about as well as its best if the ping is within this.
_LIKE_PING_MS = 30
_MOST_KEPT = 8
_BANDS_PER_WIDTH = 4

# None stands for any.
Values = frozenset[Hashable] | None


def shared(rules: Rules, ticket: Candidate, waited_ms: int) -> tuple[Values, list[Values]]:
    """After such a wait: the regions that it may play in, and its values for each other rule."""
    waits = Waits(waited_ms, waited_ms, waited_ms, ticket.created_ms + waited_ms)
    regions: Values = None
    others = []
    for each in rules.key_rules + rules.named_rules.hard:
        if isinstance(rule := each.rule, SharedRule) and not each.per_team:
            values = rule.values(ticket, clock) if (clock := each.clock(waits)) else None
            if not rule.chooses_region:
                others.append(values)
            elif values is not None:
                regions = values if regions is None else regions & values
    ranges = [e for e in rules.named_rules.hard if isinstance(e.rule, RangeRule) and not e.per_team]
    # The bands of two rules would multiply into too many.
    return regions, others + [_bands(rules, each, ticket) for each in ranges[:1]]


def _bands(rules: Rules, applied: Applied, ticket: Candidate) -> Values:
    """Stretches of a rule's numbers. They overlap, so that any tickets which keep it have one in common."""
    rule, last_ms = applied.rule, rules.deadline_ms
    assert isinstance(rule, RangeRule)
    clock = applied.clock(Waits(last_ms, last_ms, last_ms, ticket.created_ms + last_ms))
    if not clock or (width := rule.width(clock)) == math.inf:
        return None
    low, high = rule.span(ticket)
    if not (step := width / _BANDS_PER_WIDTH):
        return frozenset([low])
    return frozenset(range(int(high // step) - _BANDS_PER_WIDTH, int(low // step) + 1))


def arrival_of(rules: Rules, pool: str, ticket: Candidate) -> Arrival:
    """By the rules that still hold halfway to the target."""
    target, named = rules.queue.target_wait, rules.named_rules
    assert target
    pings = sorted([(ping, region) for region, ping in (ticket.rtt or {}).items()])[:_MOST_KEPT]
    near = [region for ping, region in pings if ping <= pings[0][0] + _LIKE_PING_MS]
    tastes = []
    if (rules.queue.overlap or named.hard) and (not named.reads or named.readable([ticket])):
        for values in shared(rules, ticket, ms(target.p90) // 2)[1]:
            tastes.append(sorted([zlib.crc32(repr(value).encode()) for value in values or ()])[:_MOST_KEPT])
    size = len(ticket.seats)
    return Arrival(
        pool, ticket.points / size, size, near or ([ticket.region] if ticket.region else []), tastes
    )
