"""Queues with a target wait, played in the simulator."""

import math
from statistics import fmean, quantiles

from matchmaker import Config
from matchmaker.simulation.playback import play
from matchmaker.simulation.population import generate
from matchmaker.simulation.traffic import Arrival, Demand, Traffic
from matchmaker.simulation.variants import Variant

ROLES = {"tank": 1, "healer": 1, "damage": 3}


def variant(p90=None, **queue):
    target = {"target_wait": {"p90": p90}} if p90 else {}
    return Variant("v", "q", Config(queues={"q": target | queue}))


def played(rules, *arrivals, duration=200):
    """Each arrival is a time and a ticket. Returns the fates by ticket."""
    traffic = Traffic([Arrival(at, ticket, math.inf) for at, ticket in arrivals], duration, [])
    return {fate.arrival.ticket.id: fate for fate in play(rules, traffic, tick=0.5)}


def flow(rules, scales=None, **demand):
    return play(rules, generate(Demand(**demand), [rules]), tick=1, scales=scales)


def matched(fates):
    return [fate for fate in fates if fate.outcome == "matched"]


def p90(fates):
    return quantiles([fate.waited for fate in matched(fates)], n=10)[-1]


def mean(fates, figure):
    return fmean(value for fate in fates if (value := getattr(fate, figure)) is not None)
