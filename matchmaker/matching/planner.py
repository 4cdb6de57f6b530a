"""The planner of one pool. It is pure: it is told of tickets and of the time, and answers with matches.

One pass goes like this:

1. Index the tickets that have arrived. They are *fresh*, and so is each ticket for which a limit has relaxed.
   The last pass left no match behind, so every match that is possible now holds a fresh ticket.
2. Fill the open seats of live matches, as many as can be.
3. Make full matches. Each fresh ticket, oldest first, searches for the best match that holds it.
4. Where many form at once, group neighbours in rating instead, and then seat the oldest of those left.
5. Make matches with bots, the fullest first.
6. Make short-handed matches, the fullest first.
7. Go on for a while with any searches that were too long to finish.
8. As each match is found, split it into teams, give out sides and roles, and announce it.
9. The tickets that are left are no longer fresh. Each gets a timer, for when a limit next relaxes.

Under a `target_wait`, `choosing/` replaces steps 2 to 6, and may leave a legal match for a better one.
"""

from collections.abc import Hashable, Iterator, Sequence

from matchmaker.matching.choosing.chooser import Chooser
from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import numbers_in
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.matching.pool.pool import Pool
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search.budget import Budget
from matchmaker.matching.search.goals import Found
from matchmaker.matching.search.recasting import recast
from matchmaker.matching.search.turns import Turns
from matchmaker.matching.teams.forming import form_match
from matchmaker.matching.teams.lineup import backfill_plan


class Planner:
    """`name` is the pool's. An `eager` planner makes every legal match, whatever the `target_wait`."""

    def __init__(
        self, rules: Rules, tickets: Sequence[Candidate] = (), name: str | None = None, eager: bool = False
    ) -> None:
        self.rules = rules
        self.pool = Pool(rules)
        self.budget = Budget(self.pool)
        self.chooser = Chooser(self.pool, name) if rules.queue.target_wait and not eager else None
        # The states of the openings that the last pass could not fill.
        self._openings: set[Hashable] = set()
        for ticket in tickets:
            self.add(ticket)

    def add(self, ticket: Candidate) -> None:
        """Between passes. Add a ticket again if anything about it has changed."""
        self.pool.add(ticket)

    def remove(self, ticket: Candidate) -> None:
        """Between passes. A ticket that a pass has matched is gone already."""
        self.pool.remove(ticket)

    def next_change_ms(self) -> int | None:
        """When the next pass is due, unless a ticket comes or an opening changes sooner."""
        times = self.pool.next_change_ms(), self.budget.next_turn_ms()
        due_ms = min([at_ms for at_ms in times if at_ms is not None], default=None)
        return self.chooser.next_round_ms(due_ms) if self.chooser else due_ms

    def plan(
        self, now_ms: int, openings: Sequence[Opening] = (), new_matches: bool = True
    ) -> Iterator[Plan | None]:
        """One pass: disjoint matches, and None wherever the caller may pause.

        A planner whose pass was not run to its end is of no further use.
        """
        if self.chooser and not self.chooser.is_due(now_ms) and {o.state for o in openings} <= self._openings:
            return
        yield from self.pool.advance(now_ms)
        self.budget.begin_pass()
        turns = Turns(self.pool, self.budget)
        for found in self._matches(turns, openings, new_matches):
            yield (yield from self.announce(found)) if found else None
        untried = {self.pool.index.entries[number].owner for number in numbers_in(turns.untried)}
        self.pool.settle([ticket for ticket in self.pool.fresh if ticket not in untried])

    def announce(self, found: Found) -> Steps[Plan]:
        """The plan of a match, whose tickets then leave the pool."""
        index, goal = self.pool.index, found.goal
        if index.has_casts and not goal.opening:
            found = yield from recast(index, found)
        seating = [[index.entries[number] for number in team] for team in found.teams]
        if goal.opening:
            self._openings.discard(goal.opening.state)
            made = backfill_plan(self.rules, goal.opening, seating)
        else:
            made = yield from form_match(index, seating, found.split, goal.bots, costless=not found.penalty)
        if self.chooser:
            yield from self.chooser.record(found, made)
        for number in found.numbers:
            self.pool.remove(index.entries[number].owner)
        index.meter.steps += 20 + 3 * goal.players
        return made

    def _matches(
        self, turns: Turns, openings: Sequence[Opening], new_matches: bool
    ) -> Iterator[Found | None]:
        known, self._openings = self._openings, {opening.state for opening in openings}
        if self.chooser:
            yield from self.chooser.matches(turns, openings)
        else:
            for opening in openings:
                yield from turns.backfill(opening, changed=opening.state not in known)
            if turns.fresh and new_matches:
                yield from turns.full_matches()
                yield from turns.matches_with_bots()
                yield from turns.short_handed_matches()
        for search in self.budget.resume(self._openings):
            if search and search.best:
                self.pool.index.take(search.best.numbers)
            yield search.best if search else None


def plan(
    rules: Rules, candidates: Sequence[Candidate], openings: Sequence[Opening], now_ms: int
) -> Iterator[Plan | None]:
    """One pass over tickets that no planner has seen."""
    return Planner(rules, candidates).plan(now_ms, openings)
