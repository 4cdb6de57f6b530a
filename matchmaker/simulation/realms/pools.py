"""One pool of a simulated realm. This is the simulator's only use of the planner."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import attrgetter

from matchmaker.matching.planner import Planner, plan
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.rules.applied import Waits
from matchmaker.store.configuration.queues import Queue


class PlayedPool:
    def __init__(self, queue: Queue, name: str) -> None:
        self.queue, self._name = queue, name
        self.due_ms: int | None = None
        self._tickets: dict[str, Candidate] = {}
        self._planner = Planner(queue.rules, name=name)

    def add(self, ticket: Candidate) -> None:
        self._tickets[ticket.id] = ticket
        self._planner.add(ticket)

    def mark(self, due_ms: int | None) -> None:
        """Pools are planned in the order in which they fall due, which matters to tickets in several."""
        self.due_ms = min(filter(None, (self.due_ms, due_ms)), default=None)

    def remove(self, ticket_id: str) -> None:
        if ticket := self._tickets.pop(ticket_id, None):
            self._planner.remove(ticket)

    def newer_than(self, at_ms: int) -> Iterator[Candidate]:
        return takewhile(lambda ticket: ticket.created_ms > at_ms, reversed(self._tickets.values()))

    def match_of(self, ticket: Candidate, now_ms: int) -> Plan | None:
        """The full match that a ticket gets on arrival."""
        rules = self.queue.rules
        wanted, lowest_first = rules.size - 1, rules.queue.tie_break == "lowest_rating"
        widest = rules.levels[-1].window
        near = [one for one in self._tickets.values() if abs(one.rating - ticket.rating) <= widest]
        by_rating = [
            one for one in sorted(near, key=attrgetter("rating")) if len(one.seats) == 1 and one is not ticket
        ]

        def rank(group: list[Candidate]) -> tuple[float, float, list[int]]:
            ratings = [one.rating for one in group]
            return (
                max(ratings) - min(ratings),
                min(ratings) * lowest_first,
                sorted([one.seq for one in group]),
            )

        groups = [[ticket, *by_rating[at : at + wanted]] for at in range(len(by_rating) - wanted + 1)]
        for group in sorted([group for group in groups if rank(group)[0] <= widest], key=rank):
            if rank(group)[0] <= rules.limits_for(Waits.of(group, now_ms)).window:
                found = next(filter(None, plan(rules, group, (), now_ms)), None)
                if found and len(found.tickets) > wanted:
                    return found
        return None

    def plans(self, openings: Sequence[Opening], now_ms: int) -> Iterator[Plan]:
        if self._planner.rules is not self.queue.rules:
            self._planner = Planner(self.queue.rules, list(self._tickets.values()), self._name)
        yield from filter(None, self._planner.plan(now_ms, openings))
        self.due_ms = self._planner.next_change_ms()
