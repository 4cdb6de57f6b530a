"""Turns proposals into offers: legal full matches, each with its best split and its cost."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.matching.choosing.cost import cost_of
from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.bitsets import bitset
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.goals import Found, Goal
from matchmaker.matching.search.judge import Judge
from matchmaker.matching.search.search import Search
from matchmaker.matching.teams.lineup import region_of
from matchmaker.matching.teams.splitting import best_split, splitter_for
from matchmaker.rules.applied import Waits

# A search for an offer is given up after this many steps for each seat. One for an overdue ticket is not.
_STEPS_PER_SEAT = 600


class Offer(NamedTuple):
    found: Found
    terms: dict[str, float]

    @property
    def cost(self) -> float:
        return math.fsum(self.terms.values())


def offer_of(cases: Cases, numbers: Sequence[int]) -> Steps[Offer | None]:
    """The match of exactly these tickets."""
    index, rules = cases.index, cases.index.rules
    if len(numbers) > EXACT_TICKETS:
        return (yield from closest_offer(cases, numbers[0], bitset(numbers), choosy=False))
    search = Search(cases, Goal.new_match(rules, rules.size), numbers[0], 0, True)
    if len({index.entries[number].owner for number in numbers}) < len(numbers):
        return None
    teams = search.seat(list(numbers))
    found = teams and (yield from Judge(index, search.goal, True).new_match(teams, None))
    return (yield from priced(cases, found)) if found else None


def any_match(cases: Cases, anchor: int, among: int) -> Steps[Search]:
    """A brief search for a full match of one ticket."""
    index, rules = cases.index, cases.index.rules
    search = Search(cases, Goal.new_match(rules, rules.size), anchor, among & ~(1 << anchor), True)
    last_step = index.meter.steps + _STEPS_PER_SEAT * rules.size
    for _ in search.find_any() if search.may_succeed() else ():
        yield None
        if index.meter.steps > last_step:
            break
    return search


def closest_offer(cases: Cases, anchor: int, among: int, choosy: bool = True) -> Steps[Offer | None]:
    """The search's own choice for one ticket, which goes by spread and preferences alone."""
    search = yield from any_match(cases, anchor, among)
    if search.best and choosy:
        yield from search.improve()
    return (yield from priced(cases, search.best)) if search.best else None


def priced(cases: Cases, found: Found) -> Steps[Offer]:
    index = cases.index
    seating = [[index.entries[number] for number in team] for team in found.teams]
    tickets = [index.tickets[number] for number in found.numbers]
    if found.split is None and len(seating) > 1 and not len(seating) == len(tickets) == index.rules.size:
        splitter = splitter_for(index, seating, Waits.of(tickets, index.now_ms), found.goal.bots)
        found.split = yield from best_split(splitter, seating)
    index.meter.steps += 40 + 5 * len(tickets)
    teams = found.split.teams if found.split else seating
    return Offer(
        found,
        cost_of(
            index.rules, teams, region_of(index.rules, tickets, index.now_ms), found.penalty, found.goal.bots
        ),
    )
