"""Runs the application on a port until it is told to stop."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from matchmaker.errors import Invalid, shorten
from matchmaker.http.entrance import is_loopback
from matchmaker.http.keys import Keys
from matchmaker.signals import handled_by

_UNACKNOWLEDGED_MS = 30_000
_GRACE_SECONDS = 5
# Longer than the usual load balancer's 60 s, so that it never reuses a connection as we close it.
_KEEP_ALIVE_SECONDS = 75
_MAX_HEAD_BYTES = 65_536


def listen(host: str, port: int, keys: Keys) -> socket.socket:
    if not keys and not is_loopback(host):
        raise Invalid(
            f"--host {shorten(host)} would let other machines in without a key;"
            " set MATCHMAKER_API_KEY, or listen on 127.0.0.1"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise Invalid(
            f"cannot listen on {shorten(host)}, port {port}: {cause}; change --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # An open stream keeps its player queued, so one whose device has vanished must not stay open for long.
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNACKNOWLEDGED_MS)
    return listener


class _BoundedHeads(HttpToolsProtocol):
    """Uvicorn's own takes headers without end, from callers who have yet to show a key."""

    _head_bytes: int | None = 0

    def data_received(self, data: bytes) -> None:
        while data and self._head_bytes is not None:
            room = _MAX_HEAD_BYTES - self._head_bytes
            if room <= 0:
                return self.send_400_response(f"The headers are over the limit of {_MAX_HEAD_BYTES:,} bytes.")
            head, data = data[:room], data[room:]
            self._head_bytes += len(head)
            super().data_received(head)
        if data:
            super().data_received(data)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()


class Server(uvicorn.Server):
    """`Server(app).run([listener])`. It closes the app's client when it stops."""

    def __init__(self, app: FastAPI, *, access_log: bool = False) -> None:
        self._state = app.state
        super().__init__(
            uvicorn.Config(
                app,
                log_level="info" if access_log else "warning",
                access_log=access_log,
                server_header=False,
                http=_BoundedHeads,
                ws="none",
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for open responses, and event streams never end by themselves.
        self._state.stopping.set()
        await super().shutdown(sockets)
        await self._state.client.aclose()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Unlike uvicorn's, does not raise the signal again: a stop that was asked for exits with 0."""
        stops = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
        with handled_by(self.handle_exit, stops):
            yield
