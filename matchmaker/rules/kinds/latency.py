"""All tickets have a ping of at most `max` to one region, where the match is then played.

Unlike `max_rtt`, it follows the match's wait, and a player with no pings reaches nowhere.
"""

import math
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import model_validator

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.parties import pooled
from matchmaker.rules.protocol import TOLERANCE, Clock, Rule
from matchmaker.rules.schedule import AtMost
from matchmaker.rules.shapes import PairRule, SharedRule


class Latency(SharedRule):
    max: AtMost | None = None
    party: Literal["max", "mean", "min"] = "max"
    # How far a ticket's ping may be from the lowest, or from the players' mean.
    max_distance: AtMost | None = None
    distance_from: Literal["min", "mean"] = "min"

    chooses_region = True

    def values(self, ticket: Candidate, clock: Clock) -> frozenset[Hashable]:
        limit = self.max.at(clock.waited_ms) + TOLERANCE if self.max else math.inf
        return frozenset([region for region in ticket.rtt or () if self.ping(ticket, region) <= limit])

    def shared(self, tickets: Sequence[Candidate], clock: Clock) -> frozenset[Hashable] | None:
        regions = super().shared(tickets, clock)
        if not regions or self.max_distance is None:
            return regions
        limit = self.max_distance.at(clock.waited_ms) + TOLERANCE
        return frozenset([region for region in regions if self._distance(tickets, region) <= limit])

    def reason(self, name: str) -> str:
        return f"without a region in common with you under {name}"

    def refusal(self, name: str, ticket: Candidate, clock: Clock) -> str:
        if not ticket.rtt:
            return f"The rule {name} needs every player's ping to one region, and your ticket lacks that."
        if len(ticket.members) > 1:
            return f"No region is within the ping limit of {name} for your party as a whole."
        return f"Your connection reaches no region within the ping limit of {name}."

    def implied(self) -> Sequence[Rule]:
        return [_NearInPing(kind=self.kind, latency=self, max=self.max_distance)] if self.max_distance else ()

    def ping(self, ticket: Candidate, region: Any) -> float:
        if len(ticket.members) == 1:
            return (ticket.rtt or {})[region]
        return float(pooled([(member.rtt or {})[region] for member in ticket.members], self.party)[0])

    def _distance(self, tickets: Sequence[Candidate], region: Hashable) -> float:
        pings = [ping for ticket in tickets for ping in [self.ping(ticket, region)] * len(ticket.members)]
        reference = min(pings) if self.distance_from == "min" else fmean(pings)
        return max(max(pings) - reference, reference - min(pings))

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.max is None and self.max_distance is None:
            raise ValueError("give max, max_distance or both")
        return self


class _NearInPing(PairRule):
    """What `max_distance` asks of any two tickets."""

    latency: Latency
    max: AtMost

    def allows(self, a: Candidate, b: Candidate, clock: Clock) -> bool:
        ping, sides = self.latency.ping, 1 if self.latency.distance_from == "min" else 2
        limit = sides * (self.max.at(clock.waited_ms) + TOLERANCE)
        regions = (a.rtt or {}).keys() & (b.rtt or {}).keys()
        return any(abs(ping(a, region) - ping(b, region)) <= limit for region in regions)

    def reason(self, name: str) -> str:
        return f"too far away in ping for {name}"
