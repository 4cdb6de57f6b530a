"""A Redis and workers on this machine, which end with the command that started them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import redis

from matchmaker.cli.signals import stoppable
from matchmaker.client import Client
from matchmaker.errors import Unavailable
from matchmaker.history.archive import HISTORY_VARIABLE
from matchmaker.models.matches import Match

LOOPBACK = "127.0.0.1"
STAND_IN = f"{__name__}:StandInGameServer"

_START_SECONDS = 60
_POLL_SECONDS = 0.05
_LAST_WORDS_BYTES = 2_000
_HISTORY_EXTRA = ("alembic", "psycopg", "sqlalchemy")
_HERE = Path(__file__).parent


class StandInGameServer:
    """Starts no game. Its assignment says so."""

    def start_match(self, match: Match) -> dict[str, Any]:
        return {"server": "stand-in", "note": "no game was started; see `matchmaker worker --game-server`"}


def free_port(preferred: int = 0) -> int:
    """`preferred` if nothing listens there, else any."""
    try:
        # BSD would let loopback hide a server that listens on every address.
        for host in ("", LOOPBACK) if preferred else (LOOPBACK,):
            with socket.socket() as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
                probe.bind((host, preferred))
                port = int(probe.getsockname()[1])
        return port
    except OSError:
        if not preferred:
            raise
        return free_port()


@dataclass
class _Child:
    name: str
    process: subprocess.Popen[bytes]
    output: IO[bytes] | None


class Stack:
    """`url` and `client` reach the Redis; `description` says which program it is.

    `history` is the URL of the history, or empty.
    """

    url: str
    client: Client
    description: str
    history: str = ""

    def __init__(self, realm: str, cleanup: ExitStack) -> None:
        self._realm, self._cleanup = realm, cleanup
        self._children: list[_Child] = []

    def start_workers(self, count: int, *options: str, quiet: bool = True) -> None:
        """Returns once they have checked in. `options` are those of `matchmaker worker`."""
        before = {worker.name for worker in self.client.status().workers}
        for _ in range(count):
            self.start_command("worker", *options, quiet=quiet)
        self.wait_until(lambda: len({w.name for w in self.client.status().workers} - before) >= count)

    def start_command(self, *arguments: str, quiet: bool = True) -> None:
        """Run `matchmaker ARGUMENTS` on this Redis. Unless `quiet`, it writes to our standard error."""
        environment = dict(os.environ, MATCHMAKER_REDIS_URL=self.url, MATCHMAKER_REALM=self._realm)
        environment[HISTORY_VARIABLE] = self.history
        # Settings of the user's real workers must not lead these to their servers.
        for name in ("GAME_SERVER", "RQ_URL", "ALIVE_FILE"):
            environment.pop(f"MATCHMAKER_{name}", None)
        command = [sys.executable, "-P", "-m", "matchmaker", *arguments]
        self._start(f"matchmaker {arguments[0]}", command, environment=environment, quiet=quiet)

    def wait_until(self, ready: Callable[[], bool]) -> None:
        give_up = time.monotonic() + _START_SECONDS
        while not ready():
            self.require_running()
            if time.monotonic() > give_up:
                raise Unavailable(f"{self._children[-1].name} was not ready in {_START_SECONDS} s; try again")
            time.sleep(_POLL_SECONDS)

    def require_running(self) -> None:
        for child in self._children:
            if child.process.poll() is not None:
                raise Unavailable(f"{child.name} stopped: {_last_words(child.output)}")

    def _start_redis(self, port: int) -> None:
        port = free_port(port)
        self.url = f"redis://{LOOPBACK}:{port}/0"
        scratch = tempfile.mkdtemp(prefix="matchmaker-")
        if all(find_spec(name) for name in _HISTORY_EXTRA):
            self.history = f"sqlite:///{scratch}/history.db"
        if program := shutil.which("redis-server") or shutil.which("valkey-server"):
            self.description = Path(program).name
            settings = ["--bind", LOOPBACK, "--port", str(port), "--dir", scratch, "--save", ""]
            self._start(self.description, [program, *settings, "--appendonly", "yes"], scratch)
        else:
            self.description = "fakeredis (no redis-server or valkey-server is on PATH)"
            self._start("fakeredis", [sys.executable, "-P", str(_HERE / "fake_redis.py"), str(port)], scratch)
        self.wait_until(lambda: _answers(port))
        self._cleanup.callback(self._stop, 1)

    def _start(
        self,
        name: str,
        command: Sequence[str],
        scratch: str = "",
        environment: dict[str, str] | None = None,
        quiet: bool = True,
    ) -> None:
        output = tempfile.TemporaryFile() if quiet else None  # noqa: SIM115 - closed in _stop.
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", str(_HERE / "tether.py"), scratch, *command],
            stdin=subprocess.PIPE,
            stdout=output or sys.__stderr__,
            stderr=output,
            env=environment,
            # Ctrl-C reaches only us, so that Redis can outlast the workers that still write to it.
            start_new_session=True,
        )
        self._children.append(_Child(name, process, output))

    def _stop(self, first: int) -> None:
        children = self._children[first:]
        del self._children[first:]
        for child in children:
            assert child.process.stdin
            child.process.stdin.close()
        for child in children:
            child.process.wait()
            if child.output:
                child.output.close()


@contextmanager
def local_stack(
    realm: str = "default", *, url: str | None = None, port: int = 0, history: str | None = None
) -> Iterator[Stack]:
    """A new Redis, on `port` if that is free, or the one at `url`. SIGTERM raises `KeyboardInterrupt`.

    Without `history`, a new Redis comes with one in SQLite, and the user's gets none.
    """
    with stoppable(), ExitStack() as cleanup:
        stack = Stack(realm, cleanup)
        cleanup.callback(stack._stop, 0)
        if url:
            stack.url, stack.description = url, "your Redis"
        else:
            stack._start_redis(port)
        stack.history = stack.history if history is None else history
        stack.client = cleanup.enter_context(Client(stack.url, realm, history=stack.history))
        yield stack


def _answers(port: int) -> bool:
    try:
        with redis.Redis.from_url(f"redis://{LOOPBACK}:{port}") as probe:
            return bool(probe.ping())
    except redis.RedisError:
        return False


def _last_words(output: IO[bytes] | None) -> str:
    if output is None:
        return "see its last lines above"
    output.seek(max(output.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES, 0))
    return output.read().decode(errors="replace").strip().rpartition("\n")[2] or "it gave no reason"
