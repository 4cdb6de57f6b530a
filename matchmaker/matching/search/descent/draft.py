"""A match in the making, and the ways to tell early that it leads nowhere."""

import math
from collections.abc import Sequence
from operator import gt
from typing import Any

from matchmaker.matching.pool.bitsets import Tally, bitset
from matchmaker.matching.search.cases import Case
from matchmaker.matching.search.descent.mean_wait import best_surplus_ms
from matchmaker.matching.search.descent.sizes import TeamSizes
from matchmaker.matching.search.goals import Goal, Teams
from matchmaker.rules.protocol import Lineup, Rule


class Draft:
    def __init__(self, case: Case, goal: Goal, anchor: int) -> None:
        self.case, self.goal, self.anchor = case, goal, anchor
        self.index = index = case.index
        self.meter, self.seats = index.meter, index.rules.seats
        self.sizes = TeamSizes.of(case, goal, index.sizes[anchor])
        self.teams: Teams = [[] for _ in case.names]
        self.chosen: list[int] = []
        self.chosen_bits = 0
        # Tickets of a scarce role, which the match must take although they have no team yet.
        self.reserved = 0
        # The order in which the teams are filled.
        self.order: Sequence[int] = ()
        # The widest spread of ratings that is still of interest.
        self.widest = math.inf
        # Unless the anchor has waited as long as the case asks, one of these must join it.
        self.elders = 0 if index.wait_of(anchor) >= case.waits.oldest else index.waited(case.waits.oldest)
        # Counts of dead ends that a ticket with other attributes might avoid, an older one, and any other.
        self.failed_by_attributes = self.failed_by_wait = self.failed_by_anything = 0
        # No dead end for want of a longer mean wait opens up before this.
        self.retry_ms = math.inf
        # For each role that a new match must fill: its seats, and who could take one.
        self.roles = () if case.opening else index.role_supply

    @property
    def failures(self) -> tuple[int, int, int]:
        return self.failed_by_attributes, self.failed_by_wait, self.failed_by_anything

    @property
    def lacks_elder(self) -> bool:
        return bool(self.elders and not self.elders & self.chosen_bits)

    def add(self, ticket: int, team: int) -> None:
        self.chosen.append(ticket)
        self.chosen_bits |= 1 << ticket
        self.teams[team].append(ticket)

    def remove(self, team: int) -> None:
        self.chosen_bits ^= 1 << self.chosen.pop()
        self.teams[team].pop()

    def enough(self, tickets: int, players: int) -> bool:
        return tickets.bit_count() >= players or self.index.players.total(tickets) >= players

    def team_complete(self, team: int, states: list[Any]) -> bool:
        """A rule for every team passes over an empty one."""
        empty = not (self.teams[team] or self.case.seated[team])
        return all(
            each.complete(state) or (empty and not each.rule.team)
            for each, state in zip(self.case.team_filters[team], states)
        )

    def narrow(self, candidates: int, states: list[Any], needed: int) -> int:
        """The candidates that are still of interest; none if they cannot supply `needed` more players."""
        index, case = self.index, self.case
        candidates &= index.waiting
        # A search that was paused may have lost a ticket since.
        if self.chosen_bits & index.waiting != self.chosen_bits:
            self.failed_by_anything += 1
            return 0
        if self.widest < math.inf:
            low, high = self._ratings()
            if high - low > self.widest:
                return 0
            candidates &= index.rated_from[high - self.widest] & index.rated_up_to[low + self.widest]
        for each, state in zip(case.filters, states):
            candidates = each.focus(state, candidates, needed, needed)
        if self.lacks_elder and (needed == 1 or not candidates & self.elders):
            candidates &= self.elders
        if not candidates or not self.enough(candidates, needed):
            return 0
        if self.reserved and self.reserved & (candidates | self.chosen_bits) != self.reserved:
            return 0
        if self.roles and index.could_seat(candidates | self.chosen_bits) < self.goal.players:
            return 0
        if case.has_minimums and not self._supplies_every_team(candidates):
            return 0
        # Tickets are mostly tried oldest first, so this is worth asking only once a mean has fallen short.
        if self.failed_by_wait and not self.may_reach_mean(candidates, self.chosen_bits | self.reserved):
            return 0
        return candidates

    def without_unmatched_parties(self, candidates: int, team: int | None = None, free: int = 0) -> int:
        """Leaves out parties that some team could not answer with one of about their size.

        Otherwise that would only show on the last team, after every way to fill the earlier ones. `team` is
        being filled, and has `free` seats.
        """
        index, case = self.index, self.case
        if not case.party_gaps or case.opening or self.goal.players < self.seats.total:
            return candidates
        sizes = index.column("members", Tally, lambda start: [len(t.members) for t in index.tickets[start:]])
        certain = self.chosen_bits | self.reserved | 1 << self.anchor
        present = candidates | certain
        # No lineup gives every team a party of more than this.
        answer = sum([(present & larger).bit_count() >= len(self.teams) for larger in sizes.above])
        for number in () if team is None else self.order[: self.order.index(team) + 1]:
            answer = min(answer, max(sizes.largest(bitset(self.teams[number])), free * (number == team)))
        for rule, gap in case.party_gaps:
            if too_large := present & sizes.more_than(answer + gap):
                self._blame(rule)
                candidates = 0 if too_large & certain else candidates & ~too_large
        return candidates

    def hopeless(self, candidates: int) -> bool:
        """Whether a team still to come cannot be supplied. Too slow to ask at every seat."""
        index, case, goal = self.index, self.case, self.goal
        candidates &= index.waiting
        if not self._supplies_every_team(candidates):
            return True
        empty = [team for team in self.order if not self.teams[team]]
        for team in empty if self.seats.named else empty[:1]:
            if fewest := self.sizes.fewest(team):
                free = goal.free[team]
                options = candidates & case.team_admitted[team] & index.fitting[team, goal.rooms[team], free]
                for each, state in zip(case.team_filters[team], case.team_states[team]):
                    options = each.focus(state, options, fewest, free)
                self.meter.steps += 2
                if not self.enough(options, fewest):
                    return True
        return False

    def may_hold(self, team: int, free_in_team: int, needed: int) -> bool:
        """Asks the lineup rules that can judge an unfinished match."""
        case, lineup = self.case, self._lineup()
        free = [0] * len(self.teams)
        free[team] = free_in_team
        for later in self.order[self.order.index(team) + 1 :]:
            taken = sum([self.index.sizes[number] for number in self.teams[later]])
            free[later] = min(self.goal.free[later] - taken, needed)
        self.meter.steps += len(case.lookaheads) * (len(free) + 2 * len(self.chosen))
        for rule, clock in case.lookaheads:
            if not rule.may_hold(lineup, free, clock):
                self._blame(rule)
                return False
        return True

    def could_be_last(self, team: int) -> int:
        """The tickets that the lineup rules might accept, if one more player on `team` is all it lacks."""
        tickets, lineup = self.index.everyone, self._lineup()
        for rule, clock in self.case.last_players:
            self.meter.steps += len(self.chosen) + 10
            if wanted := rule.last_player(lineup, team, clock):
                tickets &= self.index.solos_between(*wanted)
                self._blame(rule)
        return tickets

    def no_better_than(self, ticket: int, states: list[Any], failures_before: tuple[int, int, int]) -> int:
        """The tickets that would get no further in the seat where this one has just been tried."""
        index, case = self.index, self.case
        by_attributes, by_wait, by_anything = map(gt, self.failures, failures_before)
        if by_anything:
            return 0
        worse = index.same_kind(ticket) & ~self.reserved
        if by_wait:
            worse &= index.by_age.at_least[index.tickets[ticket].created_ms]
        if self.lacks_elder and not self.elders >> ticket & 1:
            worse &= ~self.elders
        if by_attributes:
            worse &= index.same_attributes(ticket)
        if by_attributes or self.widest < math.inf:
            rating, (low, high) = index.ratings[ticket], self._ratings()
            if not low <= rating <= high:
                worse &= index.rated_from[rating] if rating > high else index.rated_up_to[rating]
        for each, state in zip(case.filters, states):
            worse &= each.no_easier(state, ticket)
        # The two might trade teams, so the teams' own rules must not tell them apart.
        for each in case.all_team_filters:
            worse &= each.alike(ticket)
        for admitted in case.team_admitted if self.seats.named or case.opening else ():
            worse &= admitted if admitted >> ticket & 1 else ~admitted
        self.meter.steps += 3
        return worse

    def _blame(self, rule: Rule) -> None:
        self.failed_by_attributes += rule.attributes_only
        self.failed_by_anything += not rule.attributes_only

    def _lineup(self) -> Lineup:
        case, tickets = self.case, self.index.tickets
        return Lineup(
            [old + [tickets[n] for n in new] for old, new in zip(case.seated, self.teams)], case.names
        )

    def _supplies_every_team(self, candidates: int) -> bool:
        alike = self.case.team_filters[0] if self.sizes.interchangeable else ()
        everyone = candidates | self.chosen_bits if alike else 0
        return all(each.supplies(everyone, len(self.teams), self.goal.players) for each in alike)

    def _ratings(self) -> tuple[float, float]:
        ratings = [self.index.ratings[number] for number in self.chosen] + self.goal.seated_ratings
        return min(ratings), max(ratings)

    def may_reach_mean(self, candidates: int, certain: int) -> bool:
        if self.case.waits.mean <= self.case.waits.newest:
            return True
        if not (candidates | certain) & self.index.waited(self.case.waits.mean):
            oldest = self.index.by_age.lowest(candidates | certain)
            self.too_soon(self.case.waits.mean - self.index.wait_of(oldest))
            return False
        surplus_ms = best_surplus_ms(self.case, certain, candidates & ~certain, self.goal.players)
        if surplus_ms < 0:
            self.too_soon(-surplus_ms / self.goal.players)
        return surplus_ms >= 0

    def too_soon(self, by_ms: float) -> None:
        self.failed_by_wait += 1
        self.retry_ms = min(self.retry_ms, self.index.now_ms + by_ms)
