"""The servers, worker processes and traffic of one chaos run."""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from matchmaker import Client
from matchmaker.errors import NotFound, Unavailable
from tests.chaos import game_server
from tests.chaos.traffic import BOARDS, GROUP, Traffic, configuration
from tests.relay import Relay
from tests.topologies import ClusterGroup, Node, SentinelGroup, Started, eventually

_ROOT = Path(__file__).parents[2]

# The command, with copies kept even of pools as small as these runs have.
_KEEPING_EVERY_POOL = """
from matchmaker.cli import main
from matchmaker.store.planning import copies
copies.FEWEST_FOLLOWED = 1
main()
"""


class Stalled(AssertionError):
    """Work that nothing stood in the way of was not done."""


class Stage(Started):
    """Faults strike the first realm, which has two workers. A Cluster has one more on each other node."""

    def __init__(self, topology, mode, seed, replicas=0):
        super().__init__()
        self.topology, self.mode, self.seed, self.replicas = topology, mode, seed, replicas
        self.rng = random.Random(seed)
        self.workers = []

    def _start(self):
        self.directory = self.enter_context(tempfile.TemporaryDirectory(prefix="matchmaker-chaos-"))
        self.set_mood("well")
        # Else the relay's threads would wait 5 ms behind a caller for every packet.
        self.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0005)
        names = ["main"]
        if self.topology == "server":
            self.redis = self.enter_context(Node("appendonly yes"))
            self.relay = self.enter_context(Relay(self.redis.port))
            self.url = self.relay.url
        else:
            self.redis = self.enter_context(
                SentinelGroup() if self.topology == "sentinel" else ClusterGroup()
            )
            self.url = f"{self.redis.url}?replicas={self.replicas}"
        if self.topology == "cluster":
            for node in self.redis.nodes:
                if node is not self.redis.owner("main"):
                    names.append(
                        next(f"r{n}" for n in itertools.count() if self.redis.owner(f"r{n}") is node)
                    )
        self.realms = [Traffic(self.url, name, self.seed) for name in names]
        self.client = self.enter_context(Client(self.redis.url, "main"))
        self.history = self.realms[0].history
        for realm in self.realms:
            self.enter_context(realm.client).apply(configuration(self.mode))
        self.workers = [self.start_worker(name) for name in ("main", *names)][:2]
        eventually(lambda: len(self.client.status().workers) == 2, "the workers")
        for realm in self.realms:
            eventually(lambda r=realm: r.client.status().workers, "the workers")
            realm.start()
            self.callback(realm.stop)
        self.flows()

    def start_worker(self, realm="main"):
        settings = {"MATCHMAKER_REDIS_URL": self.url, "MATCHMAKER_REALM": realm}
        if self.topology == "server":
            # The relay is too slow for RQ's dozens of commands a job.
            settings["MATCHMAKER_RQ_URL"] = self.redis.url
        with Path(self.directory, "workers.log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-c", _KEEPING_EVERY_POOL, "worker", "--game-server", game_server.__name__],
                env=os.environ | settings | {game_server.DIRECTORY_VARIABLE: self.directory},
                cwd=_ROOT,
                stderr=log,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def set_mood(self, mood):
        game_server.set_mood(self.directory, mood)

    def server_calls(self, what, since=0):
        calls = game_server.calls(self.directory, "main")
        return [call for call in calls if call["what"] == what and call["at"] >= since]

    def worker_log(self):
        lines = Path(self.directory, "workers.log").read_text().split("\n")[:-1]
        return [
            json.loads(line) if line[:1] == "{" else {"level": "error", "message": line} for line in lines
        ]

    def until(self, condition, what, seconds=30):
        def despite_faults():
            with suppress(Unavailable):
                return condition()

        return eventually(despite_faults, what, seconds)

    def progresses(self, condition, what, seconds=30):
        """Wait for work that no fault stands in the way of, and note that for the history's checker."""
        since = time.time()
        try:
            self.until(condition, what, seconds)
        except AssertionError as error:
            raise Stalled(str(error)) from None
        finally:
            self.history.calm.append((since, time.time()))

    def flows(self, results=3):
        """Wait until each realm has taken new matches all the way to their results."""
        since = time.time()
        for realm in self.realms:

            def finished(calls=realm.history.calls):
                reports = [
                    call.outcome for call in calls[-200:] if call.name == "report" and call.acknowledged
                ]
                return len({match.id for match in reports if match.created_at > since}) >= results

            self.progresses(finished, f"results in realm {realm.client.realm}")

    def finish(self, *, stalled=False):
        """End the traffic, let every deadline pass unless `stalled`, and complete the histories."""
        for realm in self.realms:
            realm.stop(consumers=False)
        for realm in self.realms:
            if not stalled:
                self.until(lambda client=realm.client: self._at_rest(client), "the realm to come to rest", 60)
            realm.stop()
            realm.history.read_realm(realm.client, BOARDS)
            realm.history.server_calls = game_server.calls(self.directory, realm.client.realm)

    @staticmethod
    def _at_rest(client):
        ladder = client.ladder("aim")
        state = ladder.state()
        for player_id in [*state.waiting, *[name for arena in state.arenas for name in arena.player_ids]]:
            with suppress(NotFound):
                ladder.leave(player_id)
        status = client.status()
        active = status.placing + sum(queue.waiting + queue.held for queue in status.queues)
        (group,) = [group for group in status.consumers if group.name == GROUP]
        return not (active or group.pending or group.lag)
