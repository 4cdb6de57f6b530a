"""All of a realm's background work, on threads of one process."""

import logging
import os
import secrets
import socket
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from matchmaker.client import Client
from matchmaker.config import Config
from matchmaker.errors import Invalid, Unavailable
from matchmaker.store.monitoring.vitals import PROBE_EVERY_SECONDS, Vitals
from matchmaker.store.redis.connection import connect
from matchmaker.store.redis.urls import parse, redact
from matchmaker_workers.calls import Calls
from matchmaker_workers.dispatcher import Dispatcher
from matchmaker_workers.logs import log
from matchmaker_workers.loops import Loop

DEFAULT_CONCURRENCY = 64
# Under the 30 s that Kubernetes gives a pod.
STOP_SECONDS = 20
_CHECK_IN_SECONDS = 2
_CHECK_SERVER_SECONDS = 60
# Longer than a call to an unreachable Redis takes with all its retries.
_STUCK_SECONDS = 60
_HOST_NAME_LENGTH = 63
# With Python's default, each of a delivery's round trips would wait 5 ms behind a busy planner.
_THREAD_SWITCH_SECONDS = 0.001


def worker_name() -> str:
    # Containers that share a host name also share a process id.
    return f"{socket.gethostname()[:_HOST_NAME_LENGTH]}-{os.getpid()}-{secrets.token_hex(2)}"


class Worker:
    """Works while it is entered. It starts no process, so none can outlive it."""

    def __init__(
        self,
        url: str,
        realm: str = "default",
        game_server: object = None,
        *,
        name: str | None = None,
        rq_url: str | None = None,
        concurrency: int = DEFAULT_CONCURRENCY,
        alive_file: Path | None = None,
        history: str | None = None,
    ) -> None:
        if rq_url and parse(rq_url).topology == "cluster":
            raise Invalid("--rq-redis: RQ cannot run on Redis Cluster; give it a single server or Sentinel")
        if rq_url:
            connect(rq_url).close()
        self.name = name or worker_name()
        self._url, self._alive_file = url, alive_file
        self._client = Client(url, realm, history=history)
        self._config: Config | None = None
        self._server_checked_at: float | None = None
        self._server_problems: set[str] = set()
        self.vitals = Vitals(logging.getLogger("matchmaker.worker"))
        self._tick_due = threading.Event()
        self._listening = ExitStack()
        self._loops = [
            Loop("matching", self._tick, wake=self._tick_due),
            Loop("check-in", self._check_in, _CHECK_IN_SECONDS),
            Loop("probe", self._probe, PROBE_EVERY_SECONDS),
            Loop("liveness", self._show_life, _CHECK_IN_SECONDS),
        ]
        self._calls = self._dispatcher = None
        if game_server is not None:
            self._calls = Calls(game_server, concurrency)
            self._dispatcher = Dispatcher(self._client, self._calls, self.name, rq_url or url)
            self._loops.append(Loop("delivery", self._dispatcher.step, wake=self._calls.step_due))

    def __enter__(self) -> Self:
        if self._alive_file:
            try:
                self._alive_file.touch()
            except OSError as error:
                raise Invalid(f"{self._alive_file}: cannot be written: {error.strerror}") from None
        log(logging.INFO, "started", f"working on {redact(self._url)}")
        self._usual_switch = sys.getswitchinterval()
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        self._listening.enter_context(self._client.internal.wake_for("pool", self._tick_due))
        if self._calls:
            self._listening.enter_context(self._client.internal.wake_for("start", self._calls.step_due))
        for loop in self._loops:
            loop.start()
        return self

    def __exit__(self, *exception: object) -> None:
        until = time.monotonic() + STOP_SECONDS
        self._listening.close()
        for loop in self._loops:
            loop.stop()
        for loop in self._loops:
            loop.join(until)
        if self._dispatcher:
            self._dispatcher.finish(until)
        with suppress(Unavailable):
            self._client.internal.check_in(self.name, alive=False)
        if self._alive_file:
            self._alive_file.unlink(missing_ok=True)
        self._client.close()
        sys.setswitchinterval(self._usual_switch)
        log(logging.INFO, "stopped", "stopped")

    def _tick(self) -> bool:
        if busy := self._client.tick():
            self._tick_due.set()
        return busy

    def _show_life(self) -> bool:
        """Goes on while Redis is away, which a restart would not mend."""
        stuck = [loop.name for loop in self._loops if time.monotonic() - loop.turned_at > _STUCK_SECONDS]
        if stuck:
            raise RuntimeError(f"{stuck[0]} has been stuck for {_STUCK_SECONDS} s; restart this worker")
        if self._calls and self._calls.exhausted:
            raise RuntimeError("too many calls to the game server hang; give them a time-out, and restart")
        if self._alive_file:
            self._alive_file.touch()
        return False

    def _probe(self) -> bool:
        self.vitals.record(self._client.internal.probe())
        return False

    def _check_in(self) -> bool:
        self._client.internal.check_in(self.name, places=self._dispatcher is not None)
        self._client.internal.sample()
        if (config := self._client.get_config()) != self._config:
            self._config = config
            self._announce(config)
        now = time.monotonic()
        if self._server_checked_at is None or now - self._server_checked_at > _CHECK_SERVER_SECONDS:
            audit = self._client.internal.check_server()
            problems = {*audit.violations, *audit.warnings}
            for problem in sorted(problems - self._server_problems):
                log(logging.ERROR if problem in audit.violations else logging.WARNING, "server", problem)
            self._server_checked_at, self._server_problems = now, problems
        return False

    def _announce(self, config: Config) -> None:
        if not (config.queues or config.ladders):
            log(logging.WARNING, "unconfigured", "the realm has no queue; run `matchmaker apply FILE`")
            return
        mode = config.delivery.mode if config.delivery else None
        log(logging.INFO, "configured", "following the configuration", queues=[*config.queues], delivery=mode)
        if config.delivery and not self._dispatcher:
            log(
                logging.WARNING,
                "no_game_server",
                "the realm has [delivery], but this worker has no --game-server and places nothing; "
                "matches fail at place_within unless another worker places them or you call `assign`",
            )
        elif self._dispatcher and not config.delivery:
            log(
                logging.WARNING,
                "no_delivery",
                "the game server is never called, since the configuration has no [delivery]; add it",
            )
