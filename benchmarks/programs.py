"""The product's own processes, from whichever tree this one runs on, and a caller for its API."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tests.servers import free_port

_KEY = "benchmark"
_START_SECONDS = 60


@contextmanager
def _running(url: str, realm: str, *arguments: str) -> Iterator[int]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MATCHMAKER_")}
    environment = inherited | {
        "MATCHMAKER_REDIS_URL": url,
        "MATCHMAKER_REALM": realm,
        "MATCHMAKER_API_KEY": _KEY,
    }
    command = [sys.executable, "-P", "-m", "matchmaker", *arguments]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def worker(url: str, realm: str, history: str = ""):
    options = ["--game-server", f"{__package__}.game:GameServer", "--log-level", "error"]
    return _running(url, realm, "worker", *options, *(["--history", history] if history else []))


@contextmanager
def api(url: str, realm: str = "default") -> Iterator[tuple[int, int]]:
    """Its port and process id."""
    port, give_up = free_port(), time.monotonic() + _START_SECONDS
    with _running(url, realm, "serve", "--port", str(port)) as pid:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if time.monotonic() > give_up:
                raise RuntimeError("the API did not start")
            time.sleep(0.05)
        yield port, pid


class HttpCaller:
    """The client's methods as bare HTTP on one connection. A library would be slower than the server."""

    async def open(self, port: int) -> "HttpCaller":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    def close(self) -> None:
        self._writer.close()

    async def _ask(self, request: str, content: object = None) -> bytes:
        body = "" if content is None else json.dumps(content)
        self._writer.write(
            f"{request} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {_KEY}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        reply = await self._reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{request} was answered with {reply!r}")
        return reply

    def submit(self, ticket: dict):
        return self._ask("POST /v1/tickets", ticket)

    def get_ticket(self, ticket_id: str):
        return self._ask(f"GET /v1/tickets/{ticket_id}")

    def heartbeat(self, ticket_id: str):
        return self._ask(f"POST /v1/tickets/{ticket_id}/heartbeat")

    def accept(self, ticket_id: str, player_id: str):
        return self._ask(f"POST /v1/tickets/{ticket_id}/accept", {"player_id": player_id})

    def report(self, match_id: str, ranks: list[int], key: str):
        return self._ask(f"POST /v1/matches/{match_id}/report", {"ranks": ranks, "key": key})
