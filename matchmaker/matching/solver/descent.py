"""Fills the teams one after another under one case, and backs out of dead ends."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.bitsets import bitset, numbers_in
from matchmaker.matching.solver.cases import Case
from matchmaker.matching.solver.filters import RangeFilter, join_all
from matchmaker.matching.solver.goals import Goal, Teams
from matchmaker.matching.solver.sizes import TeamSizes
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Lineup

# After this many refusals in a row by pair rules, it is cheaper to ask them about every candidate at once.
_REFUSALS_BEFORE_ASKING_ALL = 16
_STEPS_PER_TICKET = 10
_STEPS_PER_ASKING = 500
# Up to this many players, trying is cheaper than packing well.
_SMALL_MATCH = 12


class Descent:
    """Calls `found` with every lineup that holds `anchor` and may beat the last, until `stopped` is set."""

    def __init__(
        self,
        case: Case,
        goal: Goal,
        anchor: int,
        found: Callable[[Teams, Case], Steps[None]],
        pick: Callable[[int], int] | None = None,
    ) -> None:
        self.case, self.goal, self.anchor, self.found, self.pick = case, goal, anchor, found, pick
        self.index = index = case.index
        self.meter, self.seats = index.run.meter, index.run.rules.seats
        self.sizes = TeamSizes.of(case, goal, index.sizes[anchor])
        self.teams: Teams = [[] for _ in case.names]
        self.chosen: list[int] = []
        self.order: Sequence[int] = ()
        self.stopped = False
        # The widest spread of ratings that is still of interest.
        self.widest = math.inf
        # If not 0, the match must hold one of these tickets.
        self.one_of = 0
        # Counts of dead ends that a ticket with other attributes might avoid, and that any other might.
        self._by_attributes = self._by_anything = 0

    def run(self, candidates: int) -> Steps[None]:
        case, anchor = self.case, self.anchor
        candidates = (candidates | 1 << anchor) & case.admitted
        if not candidates >> anchor & 1:
            return
        for order in self.sizes.orders():
            self.order = order
            yield from self._open(0, candidates, case.states, self.goal.players, ())

    def _open(
        self, place: int, candidates: int, states: list[Any], needed: int, closed: tuple[int, ...]
    ) -> Steps[None]:
        """Starts on the team at `place` in the order. `closed` has the sizes of those before it."""
        case = self.case
        if not needed:
            yield from self._finish(states, place)
        elif place < len(self.order) and (sizes := self.sizes.allowed(self.order, needed, closed)):
            team = self.order[place]
            filling = _Team(team, place, sizes, closed)
            allowed = case.team_admitted[team] if place else case.team_admitted[team] & 1 << self.anchor
            yield from self._extend(
                filling, candidates, states, needed, allowed, case.team_states[team], self.goal.rooms[team], 0
            )

    def _extend(
        self,
        team: "_Team",
        candidates: int,
        states: list[Any],
        needed: int,
        allowed: int,
        team_states: list[Any],
        room: int,
        size: int,
    ) -> Steps[None]:
        """`candidates` may still join the match, and `allowed` of them this team, which has `size` so far."""
        index, case, chosen, number = self.index, self.case, self.chosen, team.number
        filters = case.team_filters[number]
        may_close = size in team.sizes and bool(chosen) and self._complete(number, team_states)
        if may_close and size >= team.sizes[0]:
            may_close = False
            yield from self._open(team.place + 1, candidates, states, needed, (*team.closed, size))
        free = team.largest - size
        fewest = min([each for each in team.sizes if each > size], default=size) - size
        refusals = 0
        while free and not self.stopped:
            if self.meter.spend(_STEPS_PER_TICKET):
                yield None
            if chosen:
                candidates = self._narrow(candidates, states, needed)
            options = candidates & allowed & index.fitting[number, room, free]
            if chosen:
                for each, state in zip(filters, team_states):
                    if each.looks_ahead:
                        options = each.focus(state, options, fewest, free)
            if not options or (chosen and fewest > 1 and not self._enough(options, fewest)):
                break
            ticket = self._next(options, needed)
            bit = 1 << ticket
            if case.pairs and not self._welcome([ticket], number)[1]:
                self._by_anything += 1
                refusals += 1
                allowed &= ~bit
                if refusals == _REFUSALS_BEFORE_ASKING_ALL:
                    candidates, allowed = yield from self._ask_about_all(candidates, allowed, number)
                continue
            before = self._by_attributes, self._by_anything
            chosen.append(ticket)
            self.teams[number].append(ticket)
            players = index.sizes[ticket]
            if not case.lookaheads or self._may_hold(team, free - players, needed - players):
                left, joined = join_all(case.filters, states, ticket, candidates ^ bit)
                mates = allowed if len(chosen) > 1 else case.team_admitted[number]
                mates, team_joined = join_all(filters, team_states, ticket, mates)
                load = index.entries[ticket].kind.loads[number]
                yield from self._extend(
                    team, left, joined, needed - players, mates, team_joined, room - load, size + players
                )
            chosen.pop()
            self.teams[number].pop()
            if self.stopped or not chosen:
                return
            spent = bit | self._no_better_than(ticket, before)
            allowed &= ~spent
            # Whatever it could do on a later team, it could have done on this one.
            if not size and self.sizes.interchangeable:
                candidates &= ~spent
        if may_close and not self.stopped:
            yield from self._open(team.place + 1, candidates, states, needed, (*team.closed, size))

    def _finish(self, states: list[Any], place: int) -> Steps[None]:
        case = self.case
        if (
            all(each.complete(state) for each, state in zip(case.filters, states))
            and all(self._complete(team, case.team_states[team]) for team in self.order[place:])
            and self.sizes.may_stay_empty(self.order[place:])
        ):
            yield from self.found(self.teams, case)
            if self.index.run.rules.judged_by_attributes:
                self._by_attributes += 1
            else:
                self._by_anything += 1

    def _complete(self, team: int, states: list[Any]) -> bool:
        """A rule for every team passes over an empty one."""
        filters = self.case.team_filters[team]
        if not filters:
            return True
        empty = not (self.teams[team] or self.case.seated[team])
        return all(f.complete(state) or (empty and not f.rule.team) for f, state in zip(filters, states))

    def _narrow(self, candidates: int, states: list[Any], needed: int) -> int:
        """The candidates that are still of interest; none if they cannot supply `needed` more players."""
        index, case, chosen = self.index, self.case, self.chosen
        candidates &= index.waiting
        if self.widest < math.inf:
            ratings = [index.ratings[number] for number in chosen] + self.goal.seated_ratings
            low, high = min(ratings), max(ratings)
            if high - low > self.widest:
                return 0
            candidates &= index.rated_from[high - self.widest] & index.rated_up_to[low + self.widest]
        for each, state in zip(case.filters, states):
            if each.looks_ahead:
                candidates = each.focus(state, candidates, needed, needed)
        lacks_one = self.one_of and not any(self.one_of >> number & 1 for number in chosen)
        if lacks_one and (needed == 1 or not candidates & self.one_of):
            candidates &= self.one_of
        if not candidates or not self._enough(candidates, needed):
            return 0
        if case.waits.mean > case.waits.newest and not self._may_reach_mean(candidates, needed):
            self._by_anything += 1
            return 0
        # Looking further ahead pays at the start of a team, and costs too much at every seat.
        if needed > 1 and self.sizes.starting(self.teams, self.order) and self._hopeless(candidates, needed):
            return 0
        return candidates

    def _enough(self, tickets: int, players: int) -> bool:
        return tickets.bit_count() >= players or self.index.players.total(tickets) >= players

    def _hopeless(self, candidates: int, needed: int) -> bool:
        """Whether some role, or some team still to come, cannot be supplied."""
        index, case = self.index, self.case
        if not case.opening and index.role_supply:
            everyone = candidates | bitset(self.chosen)
            self.meter.steps += len(index.role_supply)
            if (
                sum([min(seats, able.total(everyone)) for seats, able in index.role_supply])
                < self.goal.players
            ):
                return True
        if self.sizes.interchangeable and case.team_filters[0]:
            everyone, teams = candidates | bitset(self.chosen), len(self.teams)
            if not all(each.supplies(everyone, teams, self.goal.players) for each in case.team_filters[0]):
                return True
        empty = [team for team in self.order if not self.teams[team]]
        for team in empty if self.seats.named else empty[:1]:
            if fewest := self.sizes.fewest(team):
                free = self.goal.free[team]
                options = (
                    candidates & case.team_admitted[team] & index.fitting[team, self.goal.rooms[team], free]
                )
                for each, state in zip(case.team_filters[team], case.team_states[team]):
                    options = each.focus(state, options, fewest, free)
                if not self._enough(options, fewest):
                    return True
        return False

    def _may_reach_mean(self, candidates: int, needed: int) -> bool:
        index, mean = self.index, self.case.waits.mean
        surplus = sum([index.waits[number] - mean for number in self.chosen])
        fewest = math.ceil(needed / len(index.players.above))
        for taken in range(needed):
            if not candidates:
                break
            oldest = index.by_age.lowest(candidates)
            gain = index.waits[oldest] - mean
            self.meter.steps += 3
            if gain <= 0 and taken >= fewest:
                break
            surplus += gain
            candidates ^= 1 << oldest
        return surplus >= 0

    def _next(self, options: int, needed: int) -> int:
        index = self.index
        if not self.chosen:
            return self.anchor
        # Where few tickets will be left over, the large parties must go first or they will not fit.
        if self.goal.players > _SMALL_MATCH and not self._enough(options, 2 * needed):
            options = next(some for larger in reversed(index.players.above) if (some := options & larger))
        mean = self.case.waits.mean
        if (
            mean > self.case.waits.newest
            and sum([index.waits[n] - mean for n in self.chosen]) < mean * needed
        ):
            options = options & index.by_wait.at_least(mean) or options
        return self.pick(options) if self.pick else index.nearest(options, index.ratings[self.anchor])

    def _no_better_than(self, ticket: int, before: tuple[int, int]) -> int:
        """The tickets that would only repeat what this one has been through."""
        index, case = self.index, self.case
        if self._by_anything > before[1]:
            return 0
        twins = index.same_kind(ticket)
        if self._by_attributes > before[0]:
            twins &= index.same_attributes(ticket)
        rating, centre = index.ratings[ticket], index.ratings[self.anchor]
        rating_matters = self.widest < math.inf or self._by_attributes > before[0]
        for each in case.every_filter:
            if isinstance(each, RangeFilter) and each.on_rating:
                rating_matters = True
            else:
                twins &= each.alike(ticket)
        for admitted in case.team_admitted if self.seats.named or case.opening else ():
            twins &= admitted if admitted >> ticket & 1 else ~admitted
        if rating_matters and rating != centre:
            twins &= index.rated_from[rating] if rating > centre else index.rated_up_to[rating]
        self.meter.steps += 3
        return twins

    def _may_hold(self, team: "_Team", free_in_team: int, needed: int) -> bool:
        case, tickets = self.case, self.index.tickets
        teams = [seated + [tickets[number] for number in own] for seated, own in zip(case.seated, self.teams)]
        free = [0] * len(teams)
        free[team.number] = free_in_team
        for later in self.order[team.place + 1 :]:
            free[later] = min(self.goal.free[later], needed)
        self.meter.steps += len(teams) + len(self.chosen)
        for rule, clock in case.lookaheads:
            if not rule.may_hold(Lineup(teams, case.names), free, clock):
                self._by_attributes += rule.attributes_only
                self._by_anything += not rule.attributes_only
                return False
        return True

    def _welcome(self, numbers: list[int], team: int) -> tuple[list[int], list[int]]:
        """Of these tickets, those that the pair rules allow in the match, and those allowed on `team`."""
        case, tickets = self.case, self.index.tickets
        on_team = None
        for applied, rule, clock, concerned in case.pairs:
            allows = rule.allows
            everywhere = not (applied.per_team or rule.compares_teams)
            kept = numbers if everywhere or on_team is None else on_team
            for other, picky in self._met_under(applied.per_team, rule, concerned, team):
                self.meter.steps += len(kept)
                kept = [n for n in kept if not (picky or concerned[n]) or allows(other, tickets[n], clock)]
            if everywhere:
                numbers = kept
            else:
                on_team = kept
        return numbers, numbers if on_team is None else list(set(numbers).intersection(on_team))

    def _met_under(
        self, per_team: bool, rule: Any, concerned: list[bool], team: int
    ) -> list[tuple[Candidate, bool]]:
        case, tickets, now_ms = self.case, self.index.tickets, self.index.run.now_ms
        met: list[tuple[Candidate, bool]] = []
        for number, own in enumerate(self.teams):
            if per_team and (number != team or rule.team not in (None, case.names[team])):
                continue
            if not (rule.compares_teams and number == team):
                met += [(tickets[n], concerned[n]) for n in own]
                if case.seated[number] and not rule.ignores_seated:
                    met += [(ticket, rule.concerns(ticket, now_ms)) for ticket in case.seated[number]]
        return met

    def _ask_about_all(self, candidates: int, allowed: int, team: int) -> Steps[tuple[int, int]]:
        numbers = list(numbers_in(candidates))
        in_match: list[int] = []
        on_team: list[int] = []
        for start in range(0, len(numbers), _STEPS_PER_ASKING):
            before = self.meter.steps
            some, mates = self._welcome(numbers[start : start + _STEPS_PER_ASKING], team)
            in_match += some
            on_team += mates
            # Once for each of the first tickets, this is no sign of a search that is running away.
            self.meter.grant(self.meter.steps - before if len(self.chosen) == 1 else 0)
            if self.meter.spend(0):
                yield None
        return bitset(in_match), allowed & bitset(on_team)


class _Team:
    """The team that is being filled. `sizes` are those that it may end with, the preferred first."""

    __slots__ = ("closed", "largest", "number", "place", "sizes")

    def __init__(self, number: int, place: int, sizes: Sequence[int], closed: tuple[int, ...]) -> None:
        self.number, self.place, self.sizes, self.closed = number, place, sizes, closed
        self.largest = max(sizes)
