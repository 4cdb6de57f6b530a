import asyncio
import inspect
import threading

import pytest

from matchmaker import AsyncClient, Client


class Awaited:
    """An AsyncClient behind blocking calls, so that one test serves both clients."""

    def __init__(self, *args, **kwargs):
        self._client = AsyncClient(*args, **kwargs)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def __getattr__(self, name):
        method = getattr(self._client, name)
        assert inspect.iscoroutinefunction(method)
        return lambda *a, **k: asyncio.run_coroutine_threadsafe(method(*a, **k), self._loop).result()

    def close(self):
        self.aclose()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@pytest.fixture
def open_both():
    """`open_both(url)` is a client of each kind."""
    made = []

    def make(*args, **kwargs):
        made.extend(kind(*args, **kwargs) for kind in (Client, Awaited))
        return made[-2:]

    yield make
    for client in made:
        client.close()


@pytest.fixture(params=[0, 1], ids=["blocking", "async"])
def open_client(request, open_both):
    return lambda *args, **kwargs: open_both(*args, **kwargs)[request.param]
