"""One pool's rounds under a `target_wait`. A round goes like this:

1. Find the tickets that fresh ones could play with. Only such *contenders* are weighed.
2. Work out what each of them puts up with now.
3. Give open seats to the tickets that put up with them.
4. Make the full matches that their players put up with, those with the most to spare first.
5. Give each overdue ticket its cheapest legal match, whatever that costs.
6. Give each ticket that may start short-handed or with bots the fullest match within its own patience.

While some kind of player is short, such as tanks, the other tickets are *left over*. Giving in would only
change which of them play, so they stay about as choosy as newcomers until they are overdue. In a *deep*
shortage they stay so even then: someone is always overdue, and would force each tank into a match on arrival.
"""

import math
from collections.abc import Iterator, Sequence

from matchmaker.config.durations import ms
from matchmaker.matching.choosing.backfill import Backfiller
from matchmaker.matching.choosing.contenders import Contenders
from matchmaker.matching.choosing.cost import cost_of
from matchmaker.matching.choosing.offers import any_match
from matchmaker.matching.choosing.open_seats import OpenSeats
from matchmaker.matching.choosing.patience import Patience, Temper
from matchmaker.matching.choosing.picking import Picker, put_up_with
from matchmaker.matching.choosing.shortage import Shortage, left_over_among
from matchmaker.matching.choosing.starting import Starter
from matchmaker.matching.choosing.traffic import Learned, Traffic
from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.entries import Entry, Opening, Plan
from matchmaker.matching.pool.pool import Pool
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.goals import Found
from matchmaker.matching.search.turns import Turns

# Rounds in one target wait, while patience grows. An arrival brings the next one forward, to within a second.
_ROUNDS_PER_TARGET, _SHORTEST_ROUND_MS, _ROUND_FOR_ARRIVALS_MS = 40, 100, 1_000
_ROUNDS_REMEMBERED = 8
# An overdue ticket's patience is raised in steps. One leap would put the top and the bottom in one match.
_OVERDUE_GAINS = (2, 4, 12)
# The steps that picking may take: for each second, for each fresh ticket, and for each seat that it fills.
_STEPS_PER_SECOND, _STEPS_PER_TICKET, _STEPS_PER_SEAT = 12_000, 100, 150
_MOST_SECONDS_SAVED = 4
# A late ticket whose match cost under this share of what its players put up with by the target did not lack
# patience.
_EASILY = 0.35
# With enough company, bots and short starts wait this many targets, or they would drain the pool first.
_FULL_FIRST = 2
# Percentiles to one scatter of the ratings, in the middle of a board.
_PERCENTILES_PER_SCATTER = 40
# Within this share of the scatter, those left over are taken in the order of their wait.
_SAME_RATING = 0.05


class Chooser:
    """`name` is the pool's, if it is known."""

    def __init__(self, pool: Pool, name: str | None) -> None:
        rules = self._rules = pool.rules
        assert rules.queue.target_wait
        self._pool, self._name = pool, name
        self._target_ms = ms(rules.queue.target_wait.p90)
        self._round_ms = max(self._target_ms // _ROUNDS_PER_TARGET, _SHORTEST_ROUND_MS)
        self._contenders = Contenders(pool.index, rules.size)
        self.picker = Picker(rules, _ROUNDS_REMEMBERED * self._round_ms)
        self._backfiller, self._starter = Backfiller(), Starter(pool.index, self.patience_of)
        self._learned: Learned | None = None
        self._tempers: dict[Entry, Temper] = {}
        self._last_ms, self._growing, self._credit = -math.inf, False, 0.0
        self.left_over = self._in_line = 0
        self._cases = Cases(pool.index)

    def next_round_ms(self, change_ms: int | None) -> int | None:
        """`change_ms` is when the pool next has a fresh ticket."""
        soonest_ms = self._last_ms + min(self._round_ms, _ROUND_FOR_ARRIVALS_MS)
        times = [] if change_ms is None else [max(change_ms, soonest_ms)]
        times += [self._last_ms + self._round_ms] if self._growing else []
        return int(min(times)) if times else None

    def is_due(self, now_ms: int) -> bool:
        return not 0 <= now_ms - self._last_ms < min(self._round_ms, _ROUND_FOR_ARRIVALS_MS)

    def matches(self, turns: Turns, openings: Sequence[Opening]) -> Iterator[Found | None]:
        index = self._pool.index
        # Those who were left over until now. In another index, their numbers may be anyone's.
        spared = index.everyone if self.left_over and self._cases.index is not index else self.left_over
        reached = yield from self.begin_round(turns)
        overdue = index.waited(self._rules.deadline_ms) & index.waiting
        yield from self._backfiller.fills(turns, openings, self.patience_of, overdue & ~self.left_over)
        yield from self._pick(turns)

        pressed = (reached | overdue & (turns.fresh | spared)) & ~self.left_over
        for gain in _OVERDUE_GAINS:
            if pressed & index.waiting:
                yield from self._pick(turns, pressed, gain)
        if pressed := pressed & index.waiting:
            narrowed = turns.narrowed(pressed, index.everyone, list(index.by_age.rising(pressed)))
            yield from narrowed.cheapest_full_matches()
            self._contenders.bits &= ~pressed | narrowed.untried
            for number in numbers_in(narrowed.untried):
                self._pool.wake(index.entries[number].owner, index.now_ms + 1)
        rating_per_cost = self._rating_per_point / self.patience.per_point
        least_ms = _FULL_FIRST * self._target_ms if self._expects_full_matches() else 0
        yield from self._starter.matches(turns, least_ms, overdue, rating_per_cost)
        self._growing = (
            self._starter.growing
            or bool(openings and index.waiting & ~overdue)
            or index.could_seat(self._contenders.bits & index.waiting) >= self._rules.size
        )

    def begin_round(self, turns: Turns) -> Steps[int]:
        """Returns the overdue tickets that might have a new match."""
        pool, index, learned = self._pool, self._pool.index, self._rules.learned
        if learned is not self._learned:
            self._learned, self._tempers = learned, {}
            self._traffic = Traffic(
                learned.sample, self._name, isinstance(self._rules.queue.rating_from, str)
            )
            by_percentile = self._rules.queue.match_by == "percentile"
            self._rating_per_point = _PERCENTILES_PER_SCATTER / self._traffic.scatter if by_percentile else 1
        self.patience = self._patience_in(0)
        seconds = min(abs(index.now_ms - self._last_ms) / 1000, _MOST_SECONDS_SAVED)
        saved = min(self._credit + _STEPS_PER_SECOND * seconds, _STEPS_PER_SECOND * _MOST_SECONDS_SAVED)
        self._credit, self._last_ms = saved + _STEPS_PER_TICKET * len(pool.fresh), index.now_ms
        self._cases = turns.cases
        for ticket in pool.fresh:
            self.picker.lines.forget(pool.entries_of(ticket))
            if (at_ms := ticket.created_ms + self._rules.deadline_ms) > index.now_ms:
                pool.wake(ticket, at_ms)
        overdue = index.waited(self._rules.deadline_ms) & index.waiting
        reached = yield from self._contenders.admit(turns.cases, turns.fresh, overdue)
        shortage = Shortage(index, index.waiting, self._target_ms)
        self.picker.proposer.require(shortage.quotas)
        suspects, self._in_line = shortage.left_over(), shortage.in_line()
        self.left_over = left_over_among(turns.cases, suspects, self._contenders.bits, self._target_ms)
        return reached

    def _patience_in(self, later_ms: int) -> Patience:
        """Until the queue knows its rate, and in a sudden rush, the pool itself says more."""
        index, learned, span_ms = self._pool.index, self._rules.learned, self._target_ms // 2
        if index.waiting and not learned.rate:
            oldest_ms = index.wait_of(index.by_age.lowest(index.waiting)) + later_ms
            span_ms = min(oldest_ms + _ROUND_FOR_ARRIVALS_MS, span_ms)
        newcomers = index.players.total(index.waiting & ~index.waited(max(span_ms - later_ms, 0)))
        return Patience(self._rules, learned.after(later_ms), self._traffic, 1000 * newcomers / span_ms)

    def _expects_full_matches(self) -> bool:
        """Not in a shortage, nor from a rate that rests on fewer tickets than a match has."""
        index, size = self._pool.index, self._rules.size
        seen = max(len(self._rules.learned.sample), index.players.total(index.waiting))
        return not self._in_line and seen >= size and self.patience.enough_company

    def patience_of(self, tickets: int, later_ms: int = 0) -> dict[Entry, float]:
        index, known, found = self._pool.index, self._tempers, {}
        patience, now_ms = self._patience_in(later_ms) if later_ms else self.patience, index.now_ms + later_ms
        for part, at in (
            (tickets & ~self.left_over, patience.at),
            (tickets & self.left_over, patience.left_over),
        ):
            for number in numbers_in(part):
                entry = index.entries[number]
                temper = known.get(entry) or known.setdefault(entry, patience.temper(entry.ticket))
                found[entry] = at(temper, max(now_ms - entry.age[0], 0))
        return found

    def record(self, found: Found, plan: Plan) -> Steps[None]:
        """Writes on a plan what it costs, and how many of its tickets are late, before they leave."""
        index, opening = self._pool.index, found.goal.opening
        entries = {index.tickets[number]: index.entries[number] for number in found.numbers}
        teams = {
            team.name: list(dict.fromkeys([entries[seat[0]] for seat in team.seats])) for team in plan.teams
        }
        seating = [teams.get(name, []) for name in self._rules.seats.names]
        if opening:
            plan.cost = OpenSeats(self._rules, opening).terms(seating) | {"preferences": found.penalty}
        else:
            plan.cost = cost_of(self._rules, seating, plan.region, found.penalty, found.goal.bots)
        if late := bitset(found.numbers) & index.waited(self._target_ms + 1):
            curable = late & ~self.left_over & ~self._in_line
            if curable and not (yield from self._lacked_patience(found, plan.cost)):
                curable = 0
            plan.late, plan.excused = curable.bit_count(), (late ^ curable).bit_count()

    def _lacked_patience(self, found: Found, cost: dict[str, float]) -> Steps[bool]:
        """Not if the match was an easy one, or if its oldest ticket had none before its newest came."""
        index, size = self._pool.index, self._rules.size
        if index.players.total(index.waiting) < size and self.patience.enough_company:
            # Nothing held it back but that others had been choosy, and the pool had run dry.
            return True
        at, temper = self.patience.at, self.patience.temper
        patience = {
            index.entries[n]: at(temper(index.tickets[n]), min(index.wait_of(n), self._target_ms))
            for n in found.numbers
        }
        if sum(cost.values()) < _EASILY * put_up_with(patience, list(patience)):
            return False
        by_age = sorted(found.numbers, key=index.by_age.keys.__getitem__)
        if found.goal.players < self._rules.size or index.wait_of(by_age[-1]) > self._target_ms // 2:
            return True
        index.put_back(by_age[:-1])
        search = yield from any_match(self._cases, by_age[0], index.waiting)
        index.take(by_age[:-1])
        return search.best is not None

    def _pick(self, turns: Turns, pressed: int = 0, gain: float = 1) -> Iterator[Found | None]:
        """The `pressed` tickets have `gain` times their patience."""
        index, picker, cases = self._pool.index, self.picker, turns.cases
        tickets = self._contenders.bits & index.waiting
        if self._credit <= 0 or index.could_seat(tickets) < self._rules.size:
            return
        band = _SAME_RATING * self._traffic.scatter * self._rating_per_point
        tickets = yield from Shortage(index, tickets, self._target_ms).thinned(cases, tickets, band)
        picker.last_step = index.meter.steps + self._credit
        pressed &= index.waiting
        patience = self.patience_of(tickets | pressed)
        for number in numbers_in(pressed):
            patience[index.entries[number]] *= gain
        for offer in picker.offers(cases, patience):
            if offer:
                index.take(offer.found.numbers)
                picker.last_step += _STEPS_PER_SEAT * self._rules.size
            yield offer and offer.found
        self._credit = picker.last_step - index.meter.steps
