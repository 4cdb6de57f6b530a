"""One pool of a simulated realm. This is the simulator's only use of the planner."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from matchmaker.matching.planner import Planner, plan
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.store.configuration.queues import Queue


class PlayedPool:
    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self.due_ms: int | None = None
        self._tickets: dict[str, Candidate] = {}
        self._planner = Planner(queue.rules)

    def add(self, ticket: Candidate) -> None:
        self._tickets[ticket.id] = ticket
        self._planner.add(ticket)

    def mark(self, due_ms: int | None) -> None:
        """Pools are planned in the order in which they fall due, which matters to tickets in several."""
        self.due_ms = min(filter(None, (self.due_ms, due_ms)), default=None)

    def remove(self, ticket_id: str) -> None:
        if ticket := self._tickets.pop(ticket_id, None):
            self._planner.remove(ticket)

    def match_of(self, ticket: Candidate, now_ms: int) -> Plan | None:
        """The full match that a ticket gets on arrival."""
        rules, others = self.queue.rules, [other for other in self._tickets.values() if other is not ticket]
        by_rating = sorted([other for other in others if len(other.members) == 1], key=attrgetter("rating"))
        wanted, lowest_first = rules.size - 1, rules.queue.tie_break == "lowest_rating"

        def rank(group: list[Candidate]) -> tuple[float, float, list[int]]:
            ratings = [one.rating for one in group]
            return (
                max(ratings) - min(ratings),
                min(ratings) * lowest_first,
                sorted([one.seq for one in group]),
            )

        groups = [[ticket, *by_rating[at : at + wanted]] for at in range(len(by_rating) - wanted + 1)]
        for group in sorted(groups, key=rank):
            if rank(group)[0] > rules.levels[-1].window:
                break
            if (found := next(filter(None, plan(rules, group, (), now_ms)), None)) and len(
                found.tickets
            ) > wanted:
                return found
        return None

    def plans(self, openings: Sequence[Opening], now_ms: int) -> Iterator[Plan]:
        if self._planner.rules is not self.queue.rules:
            self._planner = Planner(self.queue.rules, list(self._tickets.values()))
        yield from filter(None, self._planner.plan(now_ms, openings))
        self.due_ms = self._planner.next_change_ms()
