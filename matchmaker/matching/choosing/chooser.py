"""One pool's rounds under a `target_wait`. A round goes like this:

1. Find the tickets that fresh ones could play with. Only such *contenders* are weighed.
2. Work out what each of them puts up with now.
3. Give open seats to the tickets that put up with them.
4. Make the full matches that their players put up with, those with the most to spare first.
5. Give each overdue ticket its cheapest legal match, whatever that costs.
6. Give each ticket that may start short-handed or with bots the fullest match within its own patience.

While a role or a side is short, the tickets that cannot take it are *left over*. Giving in would only change
which of them play, so they stay about as choosy as newcomers, and are never overdue.
"""

import math
from collections.abc import Hashable, Iterator, Sequence

from matchmaker.config.durations import ms
from matchmaker.matching.choosing.contenders import Contenders, Shortage, partners
from matchmaker.matching.choosing.cost import cost_of, cost_per_point, extra_ping, points_of
from matchmaker.matching.choosing.patience import Patience, deadline_ms
from matchmaker.matching.choosing.picking import Picker, put_up_with
from matchmaker.matching.choosing.traffic import Learned, Traffic
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.entries import Entry, Opening, Plan
from matchmaker.matching.pool.pool import Pool
from matchmaker.matching.search.goals import Found
from matchmaker.matching.search.turns import Turns

# Rounds in one target wait, while patience grows. An arrival brings the next one forward, to within a second.
_ROUNDS_PER_TARGET, _SHORTEST_ROUND_MS, _ROUND_FOR_ARRIVALS_MS = 40, 100, 1_000
_ROUNDS_REMEMBERED = 8
# The steps that picking may take: for each second, for each fresh ticket, and for each seat that it fills.
_STEPS_PER_SECOND, _STEPS_PER_TICKET, _STEPS_PER_SEAT = 12_000, 100, 150
_MOST_SECONDS_SAVED = 4
# A late ticket whose match cost under this share of what its players put up with by the target did not lack
# patience.
_EASILY = 0.35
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
        self._target_ms, self._deadline_ms = ms(rules.queue.target_wait.p90), deadline_ms(rules)
        self._round_ms = max(self._target_ms // _ROUNDS_PER_TARGET, _SHORTEST_ROUND_MS)
        self._contenders = Contenders(pool.index)
        self.picker = Picker(rules, _ROUNDS_REMEMBERED * self._round_ms)
        # The wait from which a ticket may be in a match that is not full.
        early = [one.waited_ms for one in rules.levels if one.bots or one.min_players < rules.size]
        self._may_start_ms = min(early, default=None)
        self._learned: Learned | None = None
        self._thinness: dict[Entry, float] = {}
        self._last_ms, self._growing, self._credit = -math.inf, False, 0.0
        self.left_over = self._in_line = 0
        # By the state of an opening, the tickets that have been tried for it.
        self._tried: dict[Hashable, set[Entry]] = {}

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
        was_short = bool(self.left_over)
        self.begin_round(turns)
        overdue = index.waited(self._deadline_ms) & index.waiting
        reached = yield from self._contenders.admit(turns.cases, turns.fresh, overdue)
        yield from self._backfill(turns, openings)
        yield from self._pick(turns)

        pressed = overdue if was_short and not self.left_over else reached | overdue & turns.fresh
        if pressed := pressed & index.waiting & ~self.left_over:
            narrowed = turns.narrowed(pressed, index.everyone)
            yield from narrowed.cheapest_full_matches()
            self._contenders.bits &= ~pressed | narrowed.untried
            for number in numbers_in(narrowed.untried):
                self._pool.wake(index.entries[number].owner, index.now_ms + 1)
        early = 0
        if self._may_start_ms is not None:
            early = index.waited(self._may_start_ms) & index.waiting & ~overdue
            yield from self._start_early(turns, early, overdue)
        contenders = self._contenders.bits & index.waiting
        others = (index.everyone if openings else early) & index.waiting & ~overdue
        self._growing = bool(others) or index.could_seat(contenders) >= self._rules.size

    def begin_round(self, turns: Turns) -> None:
        pool, index, learned = self._pool, self._pool.index, self._rules.learned
        if learned is not self._learned:
            self._learned, self._thinness = learned, {}
            self._traffic = Traffic(
                learned.sample, self._name, isinstance(self._rules.queue.rating_from, str)
            )
        # Until the queue knows its rate, and in a sudden rush, the pool itself says more.
        span_ms = self._target_ms // 2
        if index.waiting and not learned.rate:
            span_ms = min(index.wait_of(index.by_age.lowest(index.waiting)) + _ROUND_FOR_ARRIVALS_MS, span_ms)
        newcomers = index.players.total(index.waiting & ~index.waited(span_ms))
        self.patience = Patience(self._rules, learned, self._traffic, 1000 * newcomers / span_ms)
        seconds = min(abs(index.now_ms - self._last_ms) / 1000, _MOST_SECONDS_SAVED)
        saved = min(self._credit + _STEPS_PER_SECOND * seconds, _STEPS_PER_SECOND * _MOST_SECONDS_SAVED)
        self._credit, self._last_ms = saved + _STEPS_PER_TICKET * len(pool.fresh), index.now_ms
        self._cases = turns.cases
        shortage = Shortage(index, index.waiting)
        self.left_over, self._in_line = shortage.left_over(index.waited(self._target_ms)), shortage.in_line()
        for ticket in pool.fresh:
            self.picker.lines.forget(pool.entries_of(ticket))
            if (at_ms := ticket.created_ms + self._deadline_ms) > index.now_ms:
                pool.wake(ticket, at_ms)

    def patience_of(self, tickets: int, later_ms: int = 0) -> dict[Entry, float]:
        index, patience, known, found = self._pool.index, self.patience, self._thinness, {}
        now_ms = index.now_ms + later_ms
        for part, at in (
            (tickets & ~self.left_over, patience.at),
            (tickets & self.left_over, patience.left_over),
        ):
            for number in numbers_in(part):
                entry = index.entries[number]
                thinness = known.get(entry) or known.setdefault(entry, patience.thinness(entry.ticket))
                found[entry] = at(thinness, max(now_ms - entry.age[0], 0))
        return found

    def record(self, found: Found, plan: Plan) -> None:
        """Writes on a plan what it costs, and how many of its tickets are late, before they leave."""
        index, opening = self._pool.index, found.goal.opening
        entries = {index.tickets[number]: index.entries[number] for number in found.numbers}
        teams = {
            team.name: list(dict.fromkeys([entries[seat[0]] for seat in team.seats])) for team in plan.teams
        }
        seating = [teams.get(name, []) for name in self._rules.seats.names]
        present = opening.present if opening else ()
        plan.cost = cost_of(self._rules, seating, plan.region, found.penalty, found.goal.bots, present)
        if late := bitset(found.numbers) & index.waited(self._target_ms + 1):
            curable = (
                late & ~self.left_over & ~self._in_line if self._lacked_patience(found, plan.cost) else 0
            )
            plan.late, plan.excused = curable.bit_count(), (late ^ curable).bit_count()

    def _lacked_patience(self, found: Found, cost: dict[str, float]) -> bool:
        """Not if the match was an easy one, or if its oldest ticket had none before its newest came."""
        index, own = self._pool.index, bitset(found.numbers)
        at, thinness = self.patience.at, self.patience.thinness
        patience = {
            index.entries[n]: at(thinness(index.tickets[n]), min(index.wait_of(n), self._target_ms))
            for n in found.numbers
        }
        if sum(cost.values()) < _EASILY * put_up_with(patience, list(patience)):
            return False
        by_age = sorted(found.numbers, key=index.by_age.keys.__getitem__)
        if found.goal.players < self._rules.size or index.wait_of(by_age[-1]) > self._target_ms // 2:
            return True
        waiting, index.waiting = index.waiting, index.waiting | own
        others = partners(self._cases, by_age[0], index.waiting ^ 1 << by_age[-1])
        index.waiting = waiting
        return bool(others)

    def _pick(self, turns: Turns) -> Iterator[Found | None]:
        index, picker, cases = self._pool.index, self.picker, turns.cases
        tickets = self._contenders.bits & index.waiting
        if self._credit <= 0 or index.could_seat(tickets) < self._rules.size:
            return
        band = self._in_rating(_SAME_RATING * self._traffic.scatter)
        tickets = yield from Shortage(index, tickets).thinned(cases, tickets, band)
        picker.last_step = index.meter.steps + self._credit
        for offer in picker.offers(cases, self.patience_of(tickets)):
            if offer:
                index.take(offer.found.numbers)
                picker.last_step += _STEPS_PER_SEAT * self._rules.size
            yield offer and offer.found
        self._credit = picker.last_step - index.meter.steps

    def _backfill(self, turns: Turns, openings: Sequence[Opening]) -> Iterator[Found | None]:
        """A ticket may take a seat once it puts up with its ping there, and with the spread that it adds."""
        index, rules, weights = self._pool.index, self._rules, self._rules.weights
        self._tried = {opening.state: self._tried.get(opening.state, set()) for opening in openings}
        patience = self.patience_of(index.waiting) if openings else {}
        for opening in openings:
            seated = [points_of(rules, ticket) for ticket in opening.present]
            low, high, willing = min(seated, default=-math.inf), max(seated, default=math.inf), set()
            for entry, own in patience.items():
                points = points_of(rules, entry.ticket)
                ping = extra_ping([entry.ticket], opening.region) / entry.kind.size
                # Another newcomer may add as much at the other end.
                cost = 2 * weights.spread * max(low - points, points - high, 0) + weights.ping * ping
                if cost <= own or index.wait_of(entry.number) >= self._deadline_ms:
                    willing.add(entry)
            among = bitset([entry.number for entry in willing]) & index.waiting
            anchors = bitset([entry.number for entry in willing - self._tried[opening.state]]) | turns.fresh
            self._tried[opening.state] = willing
            yield from turns.narrowed(anchors & among, among).backfill(opening, changed=False)

    def _start_early(self, turns: Turns, early: int, overdue: int) -> Iterator[Found | None]:
        index = self._pool.index
        patience = self.patience_of(early & index.waiting)
        for entry in sorted(patience, key=lambda entry: entry.age):
            if not entry.gone:
                reach = self._in_rating(patience[entry] / cost_per_point(self._rules) / 2)
                rating = entry.ticket.rating
                near = index.rated_from[rating - reach] & index.rated_up_to[rating + reach]
                narrowed = turns.narrowed(1 << entry.number, near)
                yield from narrowed.cheapest_full_matches()
                yield from narrowed.matches_with_bots()
                yield from narrowed.short_handed_matches()
        if turns.fresh:
            narrowed = turns.narrowed(overdue & index.waiting, index.everyone)
            yield from narrowed.matches_with_bots()
            yield from narrowed.short_handed_matches()

    def _in_rating(self, points: float) -> float:
        """So many points, in the unit that the pool is ordered by."""
        if self._rules.queue.match_by == "percentile":
            return points * _PERCENTILES_PER_SCATTER / self._traffic.scatter
        return points
