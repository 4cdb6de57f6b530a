"""The cost that a waiting ticket puts up with, in rating points for each of its players."""

import math
from typing import NamedTuple

from matchmaker.config.durations import ms
from matchmaker.matching.choosing.cost import cost_per_point
from matchmaker.matching.choosing.sharing import arrival_of
from matchmaker.matching.choosing.traffic import Learned, Traffic
from matchmaker.matching.queue_rules import Rules
from matchmaker.rules.candidates import Candidate

# The usual ticket starts at this share of the ratings' scatter, if a match's worth of players like it arrives
# in one target wait. With more traffic it starts lower, by this power.
START, TRAFFIC_POWER = 1.25, 0.95
# The spread of a match goes with the number of its other players, and in a duel with somewhat less.
_OWN_SEATS = 1.4
# Roles and regions add to any match's cost. So do parties in teams, by this much if everyone came in one.
FOR_ROLES, FOR_REGIONS, FOR_PARTIES = 1.25, 1.1, 0.4
# Where few like it arrive it starts higher, by this power and up to this many times. So does a large party.
THIN_POWER, THINNEST, PARTY_POWER = 0.5, 10, 0.05
# It gains this share of its own start by the target, and this share of the usual one in each target wait.
OWN_GAIN, STEADY_GAIN = 0.65, 0.5
# What it gains in a rush just before the target, in multiples of the usual start. Holding back until then
# keeps the pool full, which is what gives a choice.
RUSH_GAIN, RUSH_ENDS, RUSH_POWER = 4.4, 0.91, 5.5
# A party has a say for each of its players, but is late only once. So each rushes less, by this power.
SHARED_RUSH_POWER = 0.7
# Past the target its own start grows again, with the cube of how late it is.
LATE_GAIN = 0.4
# Waiting buys almost nothing once the usual ticket would start below this share of the scatter. So busy a
# queue aims at the shorter wait that gives such matches.
GOOD_ENOUGH = 0.085
# Where each point of spread costs more, as in a duel, fewer points are good enough, by this power.
_DEARER_POWER = 0.7
# Where this many matches' worth of players arrive in a target wait, enough patience would meet it.
_ENOUGH_COMPANY = 1.1


class Temper(NamedTuple):
    """How one ticket's patience grows, in multiples of the usual start."""

    start: float
    rush: float

    def after(self, waits: float) -> float:
        """After so many target waits."""
        early, late = min(waits / RUSH_ENDS, 1), max(waits - RUSH_ENDS, 0)
        own = self.start * (1 + OWN_GAIN * early + LATE_GAIN * late**3)
        return own + STEADY_GAIN * waits + self.rush * math.pow(early, RUSH_POWER)


class Patience:
    """In one pool. `least_rate` is the players a second that the pool itself shows to be arriving."""

    def __init__(self, rules: Rules, learned: Learned, traffic: Traffic, least_rate: float = 0) -> None:
        queue = rules.queue
        assert queue.target_wait
        self.traffic, self.target_ms = traffic, ms(queue.target_wait.p90)
        self._rules = rules
        rate = max(learned.rate * traffic.pool_share * traffic.party_size, least_rate)
        # The players who suit the usual ticket, and arrive in one target wait.
        company = max(rate * queue.target_wait.p90 * traffic.suiting_share, 1)
        self.enough_company = company >= _ENOUGH_COMPANY * rules.size
        per_point = self.per_point = cost_per_point(rules, traffic.in_parties)
        shape = per_point * (1 + FOR_PARTIES * traffic.in_parties * (len(rules.layout) > 1))
        shape *= (FOR_ROLES if rules.seats.has_roles else 1) * (FOR_REGIONS if traffic.pings else 1)
        scarcity = math.pow(max(rules.size - _OWN_SEATS, 0.5) / company, TRAFFIC_POWER)
        self.usual = learned.scale * START * traffic.scatter * shape * scarcity
        self._good = GOOD_ENOUGH * traffic.scatter * shape / math.pow(per_point, _DEARER_POWER)
        self.good_enough = self.usual < self._good
        self._good_ms = self.target_ms * math.pow(min(self.usual / self._good, 1), 1 / TRAFFIC_POWER)

    def temper(self, ticket: Candidate) -> Temper:
        arrival, traffic = arrival_of(self._rules, "", ticket), self.traffic
        place = min(math.pow(traffic.likeness(arrival), -THIN_POWER), THINNEST)
        return Temper(
            place * math.pow(traffic.party_share(arrival.size), -PARTY_POWER),
            RUSH_GAIN * math.pow(traffic.party_size / arrival.size, SHARED_RUSH_POWER),
        )

    def at(self, temper: Temper, waited_ms: float) -> float:
        waited_ms = min(waited_ms, self._rules.deadline_ms)
        own = self.usual * temper.after(waited_ms / self.target_ms)
        # Whom the shorter wait does not suit still has the whole target, before giving in any further.
        return (
            max(own, self._good * temper.after(min(waited_ms / self._good_ms, 1)))
            if self.good_enough
            else own
        )

    def left_over(self, temper: Temper, waited_ms: float) -> float:
        """For a ticket that waits because of a shortage. It grows just enough to keep their order."""
        return self.at(temper, self._good_ms / 2 * waited_ms / (waited_ms + self.target_ms))
