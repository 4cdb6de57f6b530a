"""The metrics that a server or a worker keeps itself, and which outlast any fault of Redis."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import get_args

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import GaugeMetricFamily, Metric

from matchmaker.errors import Invalid, shorten
from matchmaker.store.monitoring.vitals import RedisState, Vitals


def redis_metrics(realm: str, state: RedisState) -> Iterator[Metric]:
    up = GaugeMetricFamily(
        "matchmaker_redis_up", "Whether this process can read the realm.", labels=["realm"]
    )
    up.add_metric([realm], state != "unreachable")
    yield up
    if state != "unreachable":
        states = GaugeMetricFamily(
            "matchmaker_redis_state", "1 for what this process finds of Redis.", labels=["realm", "state"]
        )
        for one in get_args(RedisState):
            if one != "unreachable":
                states.add_metric([realm, one], one == state)
        yield states


@dataclass(eq=False)
class _OfWorker:
    realm: str
    vitals: Vitals

    def collect(self) -> Iterator[Metric]:
        return redis_metrics(self.realm, self.vitals.state)


@contextmanager
def serving_metrics(host: str, port: int, realm: str, vitals: Vitals) -> Iterator[None]:
    """For a worker, which has no web application."""
    registry = CollectorRegistry()
    registry.register(_OfWorker(realm, vitals))
    try:
        server, _ = start_http_server(port, host, registry)
    except (OSError, UnicodeError) as error:
        raise Invalid(
            f"cannot serve metrics on {shorten(host)}, port {port}: {error};"
            " change --metrics-host or --metrics-port"
        ) from None
    with server:
        try:
            yield
        finally:
            server.shutdown()
