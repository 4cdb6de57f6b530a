"""Fills the teams one after another under one case, and backs out of dead ends."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import numbers_in
from matchmaker.matching.search.cases import Case
from matchmaker.matching.search.descent.draft import Draft
from matchmaker.matching.search.descent.mean_wait import surplus_ms
from matchmaker.matching.search.descent.pairs import gets_on_with, may_join, narrow_by_pairs
from matchmaker.matching.search.filters.base import Filter, join_all
from matchmaker.matching.search.goals import Goal

# After this many refusals in a row by pair rules, it is cheaper to ask them about every candidate at once.
_REFUSALS_BEFORE_ASKING_ALL = 16
# A group that fails in these teams is tried in all others, and the nearest for the last seat get that chance.
_TRIES_BEFORE_AIMING = 2
_STEPS_PER_TICKET = 15
# A role is scarce while fewer than this many could take each of its seats.
_AMPLE = 2
# A role's players are chosen before the teams are filled, if there are no more than this to choose from.
_MOST_RESERVABLE = 12
# Up to this many players, trying is cheaper than packing well.
_SMALL_MATCH = 12


class _Team(NamedTuple):
    """The team that is being filled."""

    number: int
    # The sizes that it may end with, the preferred first, and those of the teams before it.
    sizes: Sequence[int]
    closed: tuple[int, ...]


class Descent(Draft):
    """Offers `consider` every lineup that holds `anchor` and is of interest, until `stopped` is set."""

    def __init__(
        self,
        case: Case,
        goal: Goal,
        anchor: int,
        consider: Callable[["Descent"], Steps[bool]],
        pick: Callable[[int], int] | None = None,
    ) -> None:
        """`consider` says whether the players' attributes decided its answer. `pick` says whom to try."""
        super().__init__(case, goal, anchor)
        self._consider, self._pick = consider, pick
        # If known, the tickets that the pair rules keep from each.
        self.conflicts: dict[int, int] = {}
        self.refusals = 0
        self.stopped = False
        # It stops by itself when the meter reaches this.
        self.last_step = math.inf
        self._home = 0

    def run(self, candidates: int) -> Steps[None]:
        case, anchor, index = self.case, self.anchor, self.index
        candidates, states = join_all(case.filters, case.states, anchor, candidates & case.admitted)
        for narrowed in self._reservations(candidates & index.waiting, states):
            yield from self._seat_anchor(narrowed, states)
            if self.stopped:
                return

    def _reservations(self, candidates: int, states: list[Any]) -> Iterator[int]:
        """Sets `reserved` to each choice of players for the scarce roles, and yields the candidates left.

        Otherwise a later team's need for such a player would only show once the earlier teams were full.
        """
        index, case, certain = self.index, self.case, self.reserved | 1 << self.anchor
        if case.party_gaps:
            candidates = self.without_unmatched_parties(candidates)
        if not self.may_reach_mean(candidates, certain):
            return
        small_and_full = self.roles and self.seats.total == self.goal.players <= _SMALL_MATCH
        holders = index.scarcest(candidates & ~certain, certain, _MOST_RESERVABLE) if small_and_full else 0
        if not holders:
            yield candidates
        while holders and not self.stopped:
            ticket = self._pick(holders) if self._pick else index.nearest(holders, index.ratings[self.anchor])
            holders, candidates = holders ^ 1 << ticket, candidates ^ 1 << ticket
            left, joined = join_all(case.filters, states, ticket, candidates & ~certain)
            self.meter.steps += _STEPS_PER_TICKET
            if index.could_seat(left | certain | 1 << ticket) < self.goal.players:
                continue
            others = list(numbers_in(certain))
            if self.seats.place([index.entries[number].kind for number in (*others, ticket)]) is None:
                continue
            if case.pairs and not gets_on_with(case, others, ticket):
                self.failed_by_anything += 1
                continue
            self.reserved ^= 1 << ticket
            yield from self._reservations(left | self.reserved, joined)
            self.reserved ^= 1 << ticket

    def _seat_anchor(self, candidates: int, states: list[Any]) -> Steps[None]:
        case, anchor, index = self.case, self.anchor, self.index
        needed = self.goal.players - index.sizes[anchor]
        for home, order in self.sizes.orders():
            fits = index.fitting[home, self.goal.rooms[home], self.goal.free[home]]
            if not (case.admitted & case.team_admitted[home] & fits) >> anchor & 1:
                continue
            if not self.stopped and may_join(case, self.teams, anchor, home):
                self._home, self.order = home, order
                self.add(anchor, home)
                yield from self._open((), candidates, states, needed)
                self.remove(home)

    def _open(self, closed: tuple[int, ...], candidates: int, states: list[Any], needed: int) -> Steps[None]:
        """Starts on the next team. `closed` has the sizes of those before it."""
        case, place = self.case, len(closed)
        party = self.index.sizes[self.anchor] if self._home in self.order[place:] else 0
        if not needed + party:
            yield from self._finish(states, self.order[place:])
        if not needed + party or place == len(self.order):
            return
        number, self.meter.steps = self.order[place], self.meter.steps + _STEPS_PER_TICKET
        allowed, team_states = case.team_admitted[number], case.team_states[number]
        room, size = self.goal.rooms[number], 0
        if number == self._home:
            allowed, team_states = join_all(case.team_filters[number], team_states, self.anchor, allowed)
            room, size = room - self.index.entries[self.anchor].kind.loads[number], party
        sizes = self.sizes.allowed(self.order, needed + party, closed)
        if sizes := [each for each in sizes if size <= each <= size + needed]:
            if needed and self.hopeless(candidates):
                return
            team = _Team(number, sizes, closed)
            yield from self._extend(team, candidates, states, needed, allowed, team_states, room, size)

    def _extend(
        self,
        team: _Team,
        candidates: int,
        states: list[Any],
        needed: int,
        allowed: int,
        team_states: list[Any],
        room: int,
        size: int,
    ) -> Steps[None]:
        """`candidates` may still join the match, and `allowed` of them this team, which has `size` so far."""
        index, case, number = self.index, self.case, team.number
        filters = case.team_filters[number]
        may_close = size in team.sizes and self.team_complete(number, team_states)
        if may_close and size >= team.sizes[0]:
            may_close = False
            yield from self._open((*team.closed, size), candidates, states, needed)
        free = max(team.sizes) - size
        fewest = min([each for each in team.sizes if each > size], default=size) - size
        refusals = tried = 0
        while free and not self.stopped:
            if self.meter.spend(_STEPS_PER_TICKET):
                yield None
            self.stopped = self.meter.steps > self.last_step
            if case.party_gaps:
                candidates = self.without_unmatched_parties(candidates, number, free)
            if not (candidates := self.narrow(candidates, states, needed)):
                return
            options = candidates & allowed & index.fitting[number, room, free]
            for each, state in zip(filters, team_states):
                options = each.focus(state, options, fewest, free)
            if not options or not self.enough(options, fewest):
                break
            ticket = self._next(
                options, candidates, needed, zip(case.filters + filters, states + team_states)
            )
            if case.pairs and not may_join(case, self.teams, ticket, number):
                self.failed_by_anything += 1
                self.refusals += 1
                allowed &= ~(1 << ticket)
                if (refusals := refusals + 1) == _REFUSALS_BEFORE_ASKING_ALL:
                    candidates, mates = yield from narrow_by_pairs(case, self.teams, candidates, number)
                    allowed &= mates
                continue
            failures, players = self.failures, index.sizes[ticket]
            self.add(ticket, number)
            if not case.lookaheads or self.may_hold(number, free - players, needed - players):
                left, joined = join_all(case.filters, states, ticket, candidates ^ 1 << ticket)
                mates, team_joined = join_all(filters, team_states, ticket, allowed)
                if self.conflicts:
                    left &= ~self.conflicts[ticket]
                    self.failed_by_anything += 1
                load = index.entries[ticket].kind.loads[number]
                yield from self._extend(
                    team, left, joined, needed - players, mates, team_joined, room - load, size + players
                )
            self.remove(number)
            if self.stopped:
                return
            spent = 1 << ticket | self.no_better_than(ticket, states, failures)
            allowed &= ~spent
            tried += 1
            if needed == 1 and tried == _TRIES_BEFORE_AIMING and case.last_players:
                allowed &= self.could_be_last(number)
            # Whatever it could do on a later team, it could have done on this one.
            if not size and self.sizes.interchangeable:
                candidates &= ~spent
        if may_close and not self.stopped:
            yield from self._open((*team.closed, size), candidates, states, needed)

    def _finish(self, states: list[Any], empty: Sequence[int]) -> Steps[None]:
        case = self.case
        if (
            all(each.complete(state) for each, state in zip(case.filters, states))
            and all(self.team_complete(team, case.team_states[team]) for team in empty)
            and self.sizes.may_stay_empty(empty)
        ):
            if self.lacks_elder:
                return
            if case.waits.mean > case.waits.newest and (surplus := surplus_ms(case, self.chosen)) < 0:
                self.too_soon(-surplus / len(self.chosen))
            elif (yield from self._consider(self)):
                self.failed_by_attributes += 1
            else:
                self.failed_by_anything += 1

    def _next(self, options: int, candidates: int, needed: int, states: Iterable[tuple[Filter, Any]]) -> int:
        """Whoever is scarce goes first, so that the others are chosen to suit them."""
        index, waits = self.index, self.case.waits
        options = options & self.reserved or options
        if self.lacks_elder:
            options = options & self.elders or options
        for seats, able in () if self.reserved else self.roles:
            if (open_seats := seats - able.total(self.chosen_bits)) > 0 and (
                able.total(candidates) <= _AMPLE * open_seats
            ):
                options = options & able.more_than(0) or options
        for each, state in states if self.case.has_minimums else ():
            options = options & each.lacking(state) or options
        # Where few tickets will be left over, the large parties must go first or they will not fit.
        if self.goal.players > _SMALL_MATCH and not self.enough(options, 2 * needed):
            options = next(some for larger in reversed(index.players.above) if (some := options & larger))
        if self._pick:
            return self._pick(options)
        if waits.mean > waits.newest and surplus_ms(self.case, self.chosen) < waits.mean * needed:
            options = options & index.waited(waits.mean) or options
        return index.nearest(options, index.ratings[self.anchor])
