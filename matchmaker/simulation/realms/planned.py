"""A realm without Redis: the planner, and only as much bookkeeping as decides who plays whom."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from matchmaker.config import Config
from matchmaker.config.durations import ms
from matchmaker.lifecycle.backfill import has_open_seats
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.matching.choosing.sharing import arrival_of
from matchmaker.matching.choosing.steering import SAMPLED_PER_LOOK, Counts, Evidence, look_ms
from matchmaker.matching.pool.entries import Opening, Plan
from matchmaker.models.matches import Match
from matchmaker.models.realm import RuleStatus
from matchmaker.models.tickets import Ticket
from matchmaker.rules.candidates import PastMatch
from matchmaker.simulation.realms import EPOCH_MS, Adjusted, Happening, Left, Matched
from matchmaker.simulation.realms.admission import stored
from matchmaker.simulation.realms.pools import PlayedPool
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.matches.recent import seats_of
from matchmaker.store.monitoring.lateness import tally_waits, wait_counters
from matchmaker.store.planning.candidates import candidate, opening
from matchmaker.store.planning.proposals import _document
from matchmaker.store.tickets.answers import already_queued


class _Waiting(NamedTuple):
    player_ids: list[str]
    # By pool: one for each queue that it searches.
    records: dict[str, StoredTicket]


class PlannedRealm:
    """`boards` has the ratings that percentiles are taken among."""

    def __init__(self, config: Config, boards: Mapping[str, Sequence[int]]) -> None:
        self.now_ms = EPOCH_MS
        self._queues = {name: Queue(name, config, "open") for name in config.queues}
        self._boards = {name: sorted(ratings) for name, ratings in boards.items()}
        self._pools: dict[str, PlayedPool] = {}
        self._waiting: dict[str, _Waiting] = {}
        self._ticket_of: dict[str, str] = {}
        self._deadlines: list[tuple[float, str]] = []
        self._matches: dict[str, MatchRecord] = {}
        # By pool, the matches that take backfill.
        self._open: dict[str, dict[str, MatchRecord]] = defaultdict(dict)
        # By queue and player, newest first.
        self._recent: dict[tuple[str, str], dict[str, PastMatch]] = defaultdict(dict)
        self._gave_way: Counter[tuple[str, str, str]] = Counter()
        self._seqs, self._match_numbers = count(1), count(1)
        self._happened: list[Happening] = []
        # By queue its arrivals, and the counters of `tally_waits`.
        self._counts: Counter[str] = Counter()
        self._evidence: dict[str, Evidence] = {}

    def submit(self, ticket: Ticket) -> None:
        seq, queues = next(self._seqs), [self._queues[name] for name in (ticket.queue, *ticket.also)]
        records = [
            stored(queue, ticket, seq, self.now_ms, self._boards.get(queue.config.rating or "", ()))
            for queue in queues
        ]
        self._expire()
        player_ids = [player.id for player in ticket.players]
        for player_id in player_ids:
            if holder := self._ticket_of.get(player_id):
                raise already_queued(f"{player_id}\t{holder}")
        deadline_ms = self.now_ms + ms(ttl) if (ttl := queues[0].config.ticket_ttl) else float("inf")
        heappush(self._deadlines, (deadline_ms, ticket.id))
        self._waiting[ticket.id] = _Waiting(player_ids, {one.pool: one for one in records})
        self._ticket_of.update(dict.fromkeys(player_ids, ticket.id))
        marks = []
        for queue, record in zip(queues, records):
            self._counts[queue.name] += 1
            if record.pool not in self._pools:
                self._pools[record.pool] = PlayedPool(queue, record.pool)
            pool, entry = self._pools[record.pool], candidate(queue.config, ticket.id, record)
            for member in entry.members if queue.remembers_ms else ():
                member.recent = self._recall(queue, member.id)
            pool.add(entry)
            on_arrival = queue._matches_on_arrival() and len(player_ids) == 1
            if on_arrival and (found := pool.match_of(entry, self.now_ms)):
                self._make(record.pool, found)
                return
            first_step_ms = queue._first_step_ms() if on_arrival else 0
            marks.append((pool, None if first_step_ms is None else self.now_ms + first_step_ms))
        for pool, due_ms in marks:
            pool.mark(due_ms)

    def cancel(self, ticket_id: str) -> None:
        self._expire()
        if ticket_id in self._waiting:
            self._take(ticket_id)
            self._happened.append(Left(self.now_ms, ticket_id, expired=False))

    def finish(self, match_id: str) -> None:
        record = self._matches.pop(match_id)
        queue, record.match.status = self._queues[record.match.queue], "finished"
        if any(rule.remembers_ms() for rule in queue.config.rules.values()):
            self._remember(queue, match_id, record.match)

    def tick(self) -> Iterator[Happening]:
        self._expire()
        self._follow()
        self._plan()
        happened, self._happened = self._happened, []
        return iter(happened)

    def rule_statuses(self, queue: str) -> dict[str, RuleStatus]:
        counts = self._gave_way
        return {
            name: RuleStatus(relaxed=counts[queue, name, "relaxed"], broken=counts[queue, name, "broken"])
            for name in self._queues[queue].config.rules
        }

    def _plan(self) -> None:
        while due := [
            (pool.due_ms, name) for name, pool in self._pools.items() if 0 < (pool.due_ms or 0) <= self.now_ms
        ]:
            for _, name in sorted(due):
                pool, opened = self._pools[name], set(self._open[name])
                for found in pool.plans(self._openings(name), self.now_ms):
                    self._make(name, found)
                if self._open[name].keys() - opened:
                    pool.due_ms = self.now_ms

    def _follow(self) -> None:
        now_ms = self.now_ms
        for name, queue in self._queues.items():
            target, earlier = queue.config.target_wait, self._evidence.get(name)
            if not target or (earlier and now_ms - earlier.looked_ms < look_ms(target)):
                continue
            counts = Counts(*[self._counts[key] for key in (name, *wait_counters(name))])
            pools = {key: pool for key, pool in self._pools.items() if pool.queue is queue}
            since_ms = now_ms - look_ms(target)
            came = [(one.seq, key, one) for key, pool in pools.items() for one in pool.newer_than(since_ms)]
            newest = [
                arrival_of(queue.rules, key, ticket) for _, key, ticket in sorted(came)[-SAMPLED_PER_LOOK:]
            ]
            seen, step = Evidence.first(now_ms, counts), None
            if earlier:
                seen, step = earlier.after_look(queue.rules, queue.scale, now_ms, counts, newest)
            if step:
                queue = self._queues[name] = Queue(name, queue.realm_config, "open", step.scale)
                self._happened.append(Adjusted(now_ms, name, step.scale))
                for pool in pools.values():
                    pool.queue, pool.due_ms = queue, now_ms
            self._evidence[name], queue.rules.learned = seen, seen.learned(queue.scale)

    def _expire(self) -> None:
        while self._deadlines and self._deadlines[0][0] <= self.now_ms:
            at_ms, ticket_id = heappop(self._deadlines)
            if ticket_id in self._waiting:
                self._take(ticket_id)
                self._happened.append(Left(int(at_ms), ticket_id, expired=True))

    def _take(self, ticket_id: str) -> _Waiting:
        waiting = self._waiting.pop(ticket_id)
        for pool in waiting.records.keys() & self._pools:
            self._pools[pool].remove(ticket_id)
        for player_id in waiting.player_ids:
            del self._ticket_of[player_id]
        return waiting

    def _make(self, pool: str, plan: Plan) -> None:
        queue, match_id = self._pools[pool].queue, f"match-{next(self._match_numbers):09}"
        records = {ticket.id: "\t".join(self._take(ticket.id).records[pool]) for ticket in plan.tickets}
        first = records[plan.tickets[0].id]
        match = Match.model_validate(_document(queue, plan, match_id, list(records), first, self.now_ms))
        self._happened.append(Matched(self.now_ms, match))
        self._gave_way.update((queue.name, *pair) for pair in (plan.gave_way or {}).items())
        self._counts.update(tally_waits(queue.name, plan) if plan.cost else {})
        self._remember(queue, plan.backfill_of or match_id, match)
        if plan.backfill_of:
            # Reserved seats count as taken, which is all that the next backfill needs to know.
            parent = self._matches[plan.backfill_of].books
            parent.reserved[match_id] = match.teams
            parent.tickets.update(records)
            return
        match.backfill_open = queue.config.backfill
        record = MatchRecord(match, Bookkeeping(pool=pool, tickets=records if match.backfill_open else {}))
        self._matches[match_id] = record
        if has_open_seats(queue.config, record):
            self._open[pool][match_id] = record

    def _openings(self, pool: str) -> list[Opening]:
        config = self._pools[pool].queue.config
        self._open[pool] = {
            match_id: record
            for match_id, record in self._open[pool].items()
            if has_open_seats(config, record) and ms(record.match.created_at + config.match_ttl) > self.now_ms
        }
        openings = [opening(config, record) for record in self._open[pool].values()]
        for ticket in [ticket for one in openings for ticket in one.present] if config.remembers_ms else ():
            for member in ticket.members:
                member.recent = self._recall(self._pools[pool].queue, member.id)
        return openings

    def _remember(self, queue: Queue, match_id: str, match: Match) -> None:
        for player_id, team, off_role in seats_of(match) if queue.remembers_ms else ():
            recent = self._recall(queue, player_id)
            earlier = {key: past for key, past in recent.items() if key != match_id}
            # In place, since a waiting ticket may hold it.
            recent.clear()
            recent.update({match_id: PastMatch(self.now_ms, team, off_role, match.attributes)} | earlier)

    def _recall(self, queue: Queue, player_id: str) -> dict[str, PastMatch]:
        recent = self._recent[queue.name, player_id]
        while recent and next(reversed(recent.values())).at_ms + queue.remembers_ms <= self.now_ms:
            recent.popitem()
        return recent
