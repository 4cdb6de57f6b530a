"""Seats the tickets that name a match in `join`. They wait in a pool of that match's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from matchmaker.lifecycle.backfill import has_free_seats
from matchmaker.lifecycle.deadlines import next_deadline
from matchmaker.lifecycle.joining import barred
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import NotLoaded
from matchmaker.matching.planner import Planner
from matchmaker.matching.pool.entries import Candidate, Opening, Plan
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import in_queue
from matchmaker.store.matches.rounds import load
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.planning.candidates import opening
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

MATCH_ENDED = "match_ended"


@dataclass(slots=True)
class Target:
    """The match that tickets want to join. `seats` is None while it can take nobody."""

    queue: Queue
    record: MatchRecord
    seats: Opening | None

    def opening_for(self, ticket: Candidate) -> Opening | None:
        """Only the teams that it names are open to it, or the one that it left if that still has room."""
        if self.seats is None:
            return None
        sizes, taken, ids = self.queue.team_sizes, self.seats.taken, {member.id for member in ticket.members}
        earlier = [team for team in self.record.match.teams if any(seat.id in ids for seat in team.players)]
        roomy = [team.name for team in earlier if len(taken[team.name]) + len(ids) <= sizes[team.name]]
        # No team may be left without a seat.
        emptied = [team.name for team in earlier if ids.issuperset(seat.id for seat in team.players)]
        if len(emptied) > 1:
            return None
        wanted = emptied or ticket.sides or roomy
        full = {
            team.name: team.seats for team in self.queue.config.layout if wanted and team.name not in wanted
        }
        return replace(self.seats, taken={**taken, **full})

    def adapted(self, ticket: Candidate) -> Candidate:
        """It plays whatever map the match has."""
        values = [self.record.match.attributes.get(name, "") for name in self.queue.config.overlap]
        return ticket.but(overlap=tuple((value,) for value in values))


def read_target(realm: Realm, queue: Queue, match_id: str, parents: Snapshot) -> Op[Target | None]:
    """None if the match is over. Leaves its record in `parents`, for the commit."""
    now_ms = yield from load(realm, parents, NotLoaded([match_id]), realm.settings.version)
    work = Amendment(parents, queue.realm_config, now_ms).work
    (record,) = work.load_matches([match_id])
    if record is None or record.match.final:
        return None
    match, books, deadline = record.match, record.books, next_deadline(work, record)
    fits = all(team.name in queue.team_sizes for team in match.teams)
    # One that is past a deadline is about to change, and that change marks the pool.
    if not (fits and deadline and deadline[0] > now_ms and has_free_seats(queue.config, record)):
        return Target(queue, record, None)
    if match.private:
        # Its players chose each other, under none of the queue's rules.
        books.tickets = {}
    elif absent := [name for name in match.ticket_ids if name not in books.tickets]:
        _, (stored,) = yield from realm.read(("HMGET", "tickets", *absent))
        books.tickets |= {name: in_queue(text, queue.name) for name, text in zip(absent, stored) if text}
    seats = opening(queue.config, record, to_strangers=False)
    return Target(queue, record, replace(seats, barred=barred(record)))


class Seating:
    """One ticket a pass, the oldest that fits, since each one changes what is open to the next."""

    def __init__(self, target: Target, tickets: Sequence[Candidate], now_ms: int) -> None:
        self._target, self._now_ms = target, now_ms
        self._tickets = sorted(tickets, key=lambda ticket: (ticket.created_ms, ticket.seq))
        self.due_ms: int | None = None

    def plans(self) -> Iterator[Plan | None]:
        for ticket in self._tickets:
            if (seats := self._target.opening_for(ticket)) is None:
                return
            planner = Planner(self._target.queue.rules, [self._target.adapted(ticket)], eager=True)
            for planned in planner.plan(self._now_ms, [seats], new_matches=False):
                yield planned
                if planned:
                    self.due_ms = self._now_ms
                    return
            self.due_ms = min(filter(None, (self.due_ms, planner.next_change_ms())), default=None)
            yield None
