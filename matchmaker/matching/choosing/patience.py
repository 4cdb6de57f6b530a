"""The cost that a waiting ticket puts up with, in rating points for each of its players."""

import math

from matchmaker.config.durations import ms
from matchmaker.matching.choosing.cost import cost_per_point
from matchmaker.matching.choosing.sharing import arrival_of
from matchmaker.matching.choosing.traffic import Learned, Traffic
from matchmaker.matching.queue_rules import Rules
from matchmaker.rules.candidates import Candidate

# The usual ticket starts at this share of the ratings' scatter, if a match's worth of players like it arrives
# in one target wait. With more traffic it starts lower, by this power.
START, TRAFFIC_POWER = 1.65, 0.85
# The spread of a match goes with the number of its other players, and in a duel with somewhat less.
_OWN_SEATS = 1.4
# Roles and regions add to any match's cost.
FOR_ROLES, FOR_REGIONS = 1.25, 1.1
# Where few like it arrive it starts higher, by this power and up to this many times. So does a large party.
THIN_POWER, THINNEST, PARTY_POWER = 0.6, 5, 0.1
# In multiples of the usual start: what it gains evenly over one target wait, and in a rush just before the
# target. Holding back until then keeps the pool full, which is what gives a choice.
STEADY_GAIN, RUSH_GAIN, RUSH_ENDS, RUSH_POWER = 0.5, 3, 0.9, 5
# Past the target its own start grows too, with the square of how late it is.
LATE_GAIN = 0.5
# At this many target waits it takes any legal match. The rest of the promised four is for a slow worker.
DEADLINE = 3.75
# Waiting buys almost nothing once the usual ticket would start below this share of the scatter. So busy a
# queue aims at the shorter wait that gives such matches.
GOOD_ENOUGH = 0.13
# Where each point of spread costs more, as in a duel, fewer points are good enough, by this power.
_DEARER_POWER = 0.7


class Patience:
    """In one pool. `least_rate` is the players a second that the pool itself shows to be arriving."""

    def __init__(self, rules: Rules, learned: Learned, traffic: Traffic, least_rate: float = 0) -> None:
        queue = rules.queue
        assert queue.target_wait
        self.traffic, self.target_ms = traffic, ms(queue.target_wait.p90)
        self._rules, self.deadline_ms = rules, deadline_ms(rules)
        rate = max(learned.rate * traffic.pool_share * traffic.party_size, least_rate)
        company = max(rate * queue.target_wait.p90 * traffic.suiting_share, 1)
        per_point = cost_per_point(rules)
        shape = (
            per_point * (FOR_ROLES if rules.seats.has_roles else 1) * (FOR_REGIONS if traffic.pings else 1)
        )
        scarcity = math.pow(max(rules.size - _OWN_SEATS, 0.5) / company, TRAFFIC_POWER)
        self.usual = learned.scale * START * traffic.scatter * shape * scarcity
        self._good = GOOD_ENOUGH * traffic.scatter * shape / math.pow(per_point, _DEARER_POWER)
        self.good_enough = self.usual < self._good
        self._good_ms = self.target_ms * math.pow(min(self.usual / self._good, 1), 1 / TRAFFIC_POWER)

    def thinness(self, ticket: Candidate) -> float:
        """Its start, as a multiple of the usual one."""
        arrival, traffic = arrival_of(self._rules, "", ticket), self.traffic
        place = min(math.pow(traffic.likeness(arrival), -THIN_POWER), THINNEST)
        return place * math.pow(traffic.party_share(arrival.size), -PARTY_POWER)

    def at(self, thinness: float, waited_ms: float) -> float:
        waited_ms = min(waited_ms, self.deadline_ms)
        own = self.usual * _grown(thinness, waited_ms / self.target_ms)
        # Whom the shorter wait does not suit still has the whole target, before giving in any further.
        return (
            max(own, self._good * _grown(thinness, min(waited_ms / self._good_ms, 1)))
            if self.good_enough
            else own
        )

    def left_over(self, thinness: float, waited_ms: float) -> float:
        """For a ticket that waits because of a shortage. It grows just enough to keep their order."""
        return self.at(thinness, self._good_ms / 2 * waited_ms / (waited_ms + self.target_ms))


def _grown(thinness: float, waits: float) -> float:
    """Patience after so many target waits, in multiples of the usual start."""
    if waits < RUSH_ENDS:
        return thinness + STEADY_GAIN * waits + RUSH_GAIN * math.pow(waits / RUSH_ENDS, RUSH_POWER)
    return thinness * (1 + LATE_GAIN * (waits - RUSH_ENDS) ** 2) + STEADY_GAIN * waits + RUSH_GAIN


def deadline_ms(rules: Rules) -> int:
    """The wait from which a ticket takes any legal match. It comes before the ticket expires."""
    queue = rules.queue
    assert queue.target_wait
    target = queue.target_wait.p90
    before_expiry = target + 0.9 * ((queue.ticket_ttl or math.inf) - target)
    return ms(min(DEADLINE * target, before_expiry))
