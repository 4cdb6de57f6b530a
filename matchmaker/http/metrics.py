"""Prometheus metrics. Nearly all are the realm's, read from Redis, so all servers give the same."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from matchmaker.errors import MatchmakerError
from matchmaker.http.own_metrics import redis_metrics
from matchmaker.http.routing import AppClient, Role, require
from matchmaker.models.realm import ConsumerStatus, Histogram, QueueState, QueueStatus, Status
from matchmaker.store.monitoring.vitals import RedisState

MOST_NAMED_GROUPS = 20
OTHER_GROUPS = "(other)"
# Below Prometheus's usual scrape timeout, so that a hung Redis is not mistaken for a dead server.
_READ_WITHIN_SECONDS = 3.0
# Shown from the start, since Prometheus misses the first rise of a counter that it never saw at 0.
_CODES = (
    *("invalid", "not_found", "conflict", "already_queued", "rate_limited", "queue_closed", "unavailable"),
    "locked_out",
    *("unauthorized", "forbidden", "too_large"),
)

_Family = type[GaugeMetricFamily | CounterMetricFamily]
_GAUGE: _Family = GaugeMetricFamily
_COUNTER: _Family = CounterMetricFamily

_OF_QUEUES: list[tuple[_Family, str, str, Callable[[QueueStatus], float | None]]] = [
    (_GAUGE, "tickets_waiting", "Tickets that wait for a match.", lambda q: q.waiting),
    (_GAUGE, "players_waiting", "Players on the tickets that wait.", lambda q: q.waiting_players),
    (_GAUGE, "tickets_visiting", "Waiting tickets that search it through also.", lambda q: q.visiting),
    (_GAUGE, "window_scale", "What target_wait multiplies patience by.", lambda q: q.window_scale),
    (_GAUGE, "tickets_held", "Tickets in a ready-check, or waiting for a game server.", lambda q: q.held),
    (_GAUGE, "oldest_wait_seconds", "The longest current wait; 0 when empty.", lambda q: q.oldest_wait or 0),
    (_COUNTER, "tickets_cancelled", "Tickets that were cancelled.", lambda q: q.cancelled),
    (_COUNTER, "tickets_expired", "Tickets that expired.", lambda q: q.expired),
    (_COUNTER, "tickets_requeued", "Tickets sent back to wait again.", lambda q: q.requeued),
    (_COUNTER, "placement_failures", "Matches that got no game server.", lambda q: q.placement_failures),
    (_COUNTER, "searches_unfinished", "Searches left for the next pass.", lambda q: q.unfinished_searches),
]
_OF_REALM: list[tuple[_Family, str, str, Callable[[Status], float | None]]] = [
    (_GAUGE, "workers", "Workers that checked in lately.", lambda s: len(s.workers)),
    (_GAUGE, "last_tick_age_seconds", "Time since any worker's last tick.", lambda s: s.last_tick_age),
    (_GAUGE, "matches_live", "Matches that are proposed, placing or ready.", lambda s: s.live_matches),
    (_GAUGE, "matches_placing", "Matches with work left for the dispatcher.", lambda s: s.placing),
    (
        _GAUGE,
        "behind_history",
        "1 while Redis lacks changes that its history has.",
        lambda s: s.behind_history,
    ),
    (_GAUGE, "events_kept", "Events on the stream.", lambda s: s.events),
    (_COUNTER, "events_dropped", "Events trimmed before every group had them.", lambda s: s.events_dropped),
    (_COUNTER, "commits", "Planned matches that were committed.", lambda s: s.commits),
    (_COUNTER, "commit_conflicts", "Planned matches that were out of date.", lambda s: s.commit_conflicts),
]
_OF_QUALITY = {
    "spread": ("player_spread_points", "Highest minus lowest player rating, in team matches."),
    "imbalance": ("imbalance_ratio", "Half the gap between the best and worst chance, in team matches."),
    "party_gap": ("party_gap_players", "How far the teams' largest parties differ in size."),
    "off_role": ("off_role_players", "Players of a team match who missed their first choice of role."),
}
_OF_HISTORY = [
    (_GAUGE, "unarchived", "Ended matches that the history has yet to get."),
    (_GAUGE, "overdue", "Unarchived matches that Redis keeps past retention."),
    (_GAUGE, "changes", "Lasting changes that only Redis has so far."),
    (_COUNTER, "dropped", "Matches purged at max_unarchived, before the history had them."),
]

router = APIRouter(tags=["monitoring"])


@router.get("/metrics", dependencies=[require(Role.READ_ONLY)], response_class=Response)
async def metrics(request: Request, client: AppClient) -> Response:
    """Prometheus text. While Redis is away, it has `matchmaker_redis_up 0` and nothing else."""
    own = request.app.state
    try:
        async with asyncio.timeout(_READ_WITHIN_SECONDS):
            state = await own.watch.probe()
            status = None if state == "unreachable" else await client.status()
    except (MatchmakerError, TimeoutError):
        state, status = "unreachable", None
    scrape = _Scrape(client.realm, state, own.refusals.unavailable, status, own.named_groups)
    return Response(generate_latest(scrape), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass
class _Scrape:
    realm: str
    state: RedisState
    unavailable: int
    status: Status | None
    # Outlives the scrape, so that groups which come and go cannot add labels for ever.
    named_groups: set[str]

    def collect(self) -> Iterator[Metric]:
        yield from redis_metrics(self.realm, self.state)
        if self.status is not None:
            meaning = "Calls that this server refused as unavailable."
            yield self._family(_COUNTER, "server_unavailable", meaning, [], {(): self.unavailable})
            yield from self._queues(self.status.queues)
            yield self._shortages(self.status)
            yield from self._realm(self.status)
            yield from self._consumers(self.status.consumers)

    def _family(
        self,
        kind: _Family,
        name: str,
        meaning: str,
        labels: Sequence[str],
        values: Mapping[Any, float | None],
    ) -> Metric:
        family = kind(f"matchmaker_{name}", meaning, labels=["realm", *labels])
        for key, value in values.items():
            if value is not None:
                family.add_metric([self.realm, *key], value)
        return family

    def _histogram(
        self, name: str, meaning: str, labels: Sequence[str], values: dict[tuple[str, ...], Histogram]
    ) -> Metric:
        family = HistogramMetricFamily(f"matchmaker_{name}", meaning, labels=["realm", *labels])
        for key, histogram in values.items():
            bounds = [*map(floatToGoString, histogram.bounds), "+Inf"]
            family.add_metric([self.realm, *key], [*zip(bounds, accumulate(histogram.counts))], histogram.sum)
        return family

    def _queues(self, queues: Sequence[QueueStatus]) -> Iterator[Metric]:
        for kind, name, meaning, read in _OF_QUEUES:
            yield self._family(kind, name, meaning, ["queue"], {(q.name,): read(q) for q in queues})
        yield self._family(
            _COUNTER,
            "rule_exceptions",
            "Matches for which a named rule had relaxed, or a preference was broken.",
            ["queue", "rule", "how"],
            {(q.name, name, how): n for q in queues for name, rule in q.rules.items() for how, n in rule},
        )
        yield self._family(
            _GAUGE,
            "queue_state",
            "1 for the state that the queue is in.",
            ["queue", "state"],
            {(q.name, state): q.state == state for q in queues for state in get_args(QueueState)},
        )
        yield self._family(
            _COUNTER,
            "matches",
            "Matches that became ready: of humans only, with bots, or private.",
            ["queue", "kind"],
            {
                (q.name, kind): n
                for q in queues
                for kind, n in zip(
                    ("human", "bot", "private"), (q.human_matches, q.bot_matches, q.private_matches)
                )
            },
        )
        yield self._histogram(
            "wait_seconds",
            "The waits of matched tickets, by the kind of match.",
            ["queue", "kind"],
            {(q.name, kind): h for q in queues for kind, h in (("human", q.waits), ("bot", q.bot_waits))},
        )
        yield self._histogram(
            "spread_points",
            "Highest minus lowest ticket rating, in matches without bots.",
            ["queue"],
            {(q.name,): q.spreads for q in queues},
        )
        for figure, (name, meaning) in _OF_QUALITY.items():
            yield self._histogram(name, meaning, ["queue"], {(q.name,): q.quality[figure] for q in queues})

    def _shortages(self, status: Status) -> Metric:
        held = {(queue.name, ""): 0 for queue in status.queues}
        for shortage in status.waiting_for_game_servers:
            names = [shortage.queue] if shortage.queue else [queue.name for queue in status.queues]
            held |= {(name, shortage.region or ""): 1 for name in names}
        meaning = "1 while new matches are held back, waiting for game servers."
        return self._family(_GAUGE, "waiting_for_game_servers", meaning, ["queue", "region"], held)

    def _realm(self, status: Status) -> Iterator[Metric]:
        for kind, name, meaning, read in _OF_REALM:
            yield self._family(kind, name, meaning, [], {(): read(status)})
        for kind, name, meaning in _OF_HISTORY if status.history else []:
            yield self._family(kind, f"history_{name}", meaning, [], {(): getattr(status.history, name)})
        counts = dict.fromkeys(_CODES, 0) | status.refusals
        refusals = {(code,): count for code, count in sorted(counts.items())}
        yield self._family(_COUNTER, "refusals", "Refused calls, by error code.", ["code"], refusals)

    def _consumers(self, consumers: Sequence[ConsumerStatus]) -> Iterator[Metric]:
        lag: dict[tuple[str, ...], float] = {}
        pending: dict[tuple[str, ...], float] = {}
        for consumer in consumers:
            if len(self.named_groups) < MOST_NAMED_GROUPS:
                self.named_groups.add(consumer.name)
            key = (consumer.name if consumer.name in self.named_groups else OTHER_GROUPS,)
            pending[key] = max(pending.get(key, 0), consumer.pending)
            if consumer.lag is not None:
                lag[key] = max(lag.get(key, 0), consumer.lag)
        yield self._family(_GAUGE, "consumer_lag", "Events that a group has yet to read.", ["group"], lag)
        yield self._family(
            _GAUGE, "consumer_pending", "Events read but not acknowledged.", ["group"], pending
        )
