"""Plays traffic against one configuration and records each ticket's fate."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from statistics import fmean, median
from typing import Literal

from matchmaker.config.durations import ms
from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.models.matches import Match
from matchmaker.models.realm import RuleStatus
from matchmaker.simulation.lineups import Lineups, Treatment
from matchmaker.simulation.realms import EPOCH_MS, Adjusted, Happening, Left, Matched, PlayedRealm
from matchmaker.simulation.realms.live import LiveRealm
from matchmaker.simulation.realms.planned import PlannedRealm
from matchmaker.simulation.traffic import Arrival, Demand, Traffic, comeback, rating_of
from matchmaker.simulation.variants import Variant
from matchmaker.store.planning.candidates import worst_pings

# Passes over a pool are most of a run's cost, and matter least where waits are long.
_SHORTEST_TICK, _LONGEST_TICK, _TICKS_PER_WAIT, _RECENT_WAITS = 1, 10, 10, 200
AUTOMATIC_TICK = f"{_SHORTEST_TICK} to {_LONGEST_TICK} s, as waits grow"

# Enough for whole percentiles.
_BOARD_SAMPLE = 20_000
_UNTREATED = Treatment()


@dataclass(slots=True)
class Fate:
    """`waited` runs to the ticket's end, or the run's. Quality is None where a match has none to measure."""

    arrival: Arrival
    # The place in the traffic of these players' first ticket.
    origin: int
    outcome: Literal["matched", "gave_up", "expired", "waiting", "refused"] = "waiting"
    waited: float = 0
    refusal: str | None = None
    match_id: str | None = None
    matched_in: str | None = None
    estimate: float | None = None
    spread: float | None = None
    player_spread: float | None = None
    imbalance: float | None = None
    ping: float | None = None
    bots: bool = False
    short: bool = False
    treatment: Treatment = _UNTREATED


def play(
    variant: Variant,
    traffic: Traffic,
    tick: float | None = None,
    progress: Callable[[float], object] = lambda seconds: None,
    redis_url: str | None = None,
    rules: dict[str, RuleStatus] | None = None,
    scales: list[tuple[float, float]] | None = None,
) -> list[Fate]:
    """Tickets arrive and leave at their own millisecond, and a worker does all that is due every `tick`.

    With `redis_url` they go through a whole realm there, which is slower, and also estimates their waits.
    `rules` is filled with how often each named rule gave way, and `scales` with the time and the result
    of each adjustment that `target_wait` made. Both leave out the queues beside the variant's own.
    """
    config, boards = variant.playable, _boards(variant, traffic)
    if redis_url is None:
        return _play(PlannedRealm(config, boards), variant, traffic, tick, progress, rules, scales)
    realm = LiveRealm(redis_url, config, boards)
    with realm.client:
        return _play(realm, variant, traffic, tick, progress, rules, scales)


def _boards(variant: Variant, traffic: Traffic) -> dict[str, list[int]]:
    """For queues that match by percentile, the traffic stands for the whole board."""
    names = {q.rating for q in variant.queues.values() if q.rating and q.match_by == "percentile"}
    players = [player for arrival in traffic.arrivals for player in arrival.ticket.players] if names else []
    sample = players[:: len(players) // _BOARD_SAMPLE + 1]
    return {name: [rating_of(player) for player in sample] for name in names}


def _play(
    realm: PlayedRealm,
    variant: Variant,
    traffic: Traffic,
    tick: float | None,
    progress: Callable[[float], object],
    rules: dict[str, RuleStatus] | None,
    scales: list[tuple[float, float]] | None,
) -> list[Fate]:
    run = _Run(variant, traffic, realm)
    at_ms, end_ms = 0, ms(traffic.duration)
    while at_ms < end_ms:
        step_ms = min(ms(tick or run.automatic_tick()), end_ms - at_ms)
        at_ms += step_ms
        run.advance(at_ms)
        progress(step_ms / 1000)
    for fate in run.fates.values():
        if fate.outcome == "waiting":
            fate.waited = (end_ms - ms(fate.arrival.at)) / 1000
    if rules is not None and variant.queue.rules:
        rules |= realm.rule_statuses(variant.queue_name)
    if scales is not None:
        scales += run.scales
    return list(run.fates.values())


class _Run:
    def __init__(self, variant: Variant, traffic: Traffic, realm: PlayedRealm) -> None:
        self.fates = {one.ticket.id: Fate(one, place) for place, one in enumerate(traffic.arrivals)}
        self.scales: list[tuple[float, float]] = []
        self._traffic, self._lineups = traffic, Lineups()
        self._queues, self._first_queue = variant.queues, variant.queue_name
        self._realm, self._now_ms = realm, 0
        self._recent_waits = deque([0.0], _RECENT_WAITS)
        # By match, the tickets that may come back after its game.
        self._playing: dict[str, list[str]] = defaultdict(list)
        self._agenda: list[tuple[int, int, Callable[[], object]]] = []
        self._order = count()
        for fate in self.fates.values():
            self._schedule(ms(fate.arrival.at), self._arrive, fate)

    def _schedule(self, at_ms: int, action: Callable[..., object], *arguments: object) -> None:
        bound: Callable[[], object] = partial(action, *arguments)
        heapq.heappush(self._agenda, (at_ms, next(self._order), bound))

    def automatic_tick(self) -> float:
        return min(max(median(self._recent_waits) / _TICKS_PER_WAIT, _SHORTEST_TICK), _LONGEST_TICK)

    def advance(self, until_ms: int) -> None:
        while self._agenda and self._agenda[0][0] <= until_ms:
            at_ms, _, action = heapq.heappop(self._agenda)
            self._move_to(max(at_ms, self._now_ms))
            action()
        self._move_to(until_ms)
        for happening in self._realm.tick():
            self._record(happening)

    def _move_to(self, at_ms: int) -> None:
        self._now_ms, self._realm.now_ms = at_ms, EPOCH_MS + at_ms

    def _arrive(self, fate: Fate) -> None:
        try:
            fate.estimate = self._realm.submit(fate.arrival.ticket)
        except Unavailable:
            raise
        except MatchmakerError as error:
            fate.outcome, fate.refusal = "refused", str(error)
            return
        if not math.isinf(fate.arrival.patience):
            self._schedule(self._now_ms + ms(fate.arrival.patience), self._give_up, fate)

    def _give_up(self, fate: Fate) -> None:
        if fate.outcome == "waiting":
            self._realm.cancel(fate.arrival.ticket.id)

    def _end_game(self, demand: Demand, match_id: str) -> None:
        self._realm.finish(match_id)
        for fate in map(self.fates.__getitem__, self._playing.pop(match_id)):
            arrival = comeback(demand, fate.arrival.ticket, self._now_ms / 1000)
            if arrival and arrival.at < self._traffic.duration:
                again = self.fates[arrival.ticket.id] = Fate(arrival, fate.origin)
                self._schedule(ms(arrival.at), self._arrive, again)

    def _record(self, happening: Happening) -> None:
        at_ms = happening.at_ms - EPOCH_MS
        match happening:
            case Matched(_, match):
                self._record_match(at_ms, match)
            case Adjusted(_, queue, scale) if queue == self._first_queue:
                self.scales.append((at_ms / 1000, scale))
            case Left(_, ticket_id, expired):
                fate = self.fates[ticket_id]
                fate.outcome = "expired" if expired else "gave_up"
                # An expiry may be announced at the next tick, but takes effect at the deadline.
                ttl = self._queues[fate.arrival.ticket.queue].ticket_ttl
                fate.waited = min((at_ms - ms(fate.arrival.at)) / 1000, ttl or math.inf)

    def _record_match(self, at_ms: int, match: Match) -> None:
        queue, ratings = self._queues[match.queue], defaultdict(list)
        for seat in match.seats:
            ratings[seat.ticket_id].append(seat.rating)
        # Bots are rated to suit, and a backfill shows only its newcomers: either would flatter the figures.
        measurable = len(ratings) > 1 and not match.bots and not match.backfill_of
        of_tickets = [max(own) if queue.party_rating == "max" else fmean(own) for own in ratings.values()]
        chances = [team.win_probability for team in match.teams]
        of_players = [rating for own in ratings.values() for rating in own]
        tickets = {ticket_id: self.fates[ticket_id].arrival.ticket for ticket_id in match.ticket_ids}
        treatments = self._lineups.treatments(match, tickets)
        if (demand := self._traffic.demand) and demand.again:
            if not match.backfill_of:
                self._schedule(at_ms + ms(demand.game), self._end_game, demand, match.id)
            self._playing[match.backfill_of or match.id] += tickets
        for ticket_id in tickets:
            fate = self.fates[ticket_id]
            fate.treatment = treatments[ticket_id]
            fate.outcome, fate.match_id, fate.matched_in = "matched", match.id, match.queue
            fate.waited = (at_ms - ms(fate.arrival.at)) / 1000
            self._recent_waits.append(fate.waited)
            fate.bots = match.bots > 0
            fate.short = not match.backfill_of and len(match.player_ids) + match.bots < queue.match_size
            pings = worst_pings([player.rtt for player in fate.arrival.ticket.players])
            fate.ping = pings.get(match.region or "") if pings else None
            if measurable:
                fate.spread = max(of_tickets) - min(of_tickets)
                fate.player_spread = max(of_players) - min(of_players)
                fate.imbalance = (max(chances) - min(chances)) / 2 if len(chances) > 1 else None
