"""What an operation can ask of the driver that runs it."""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from matchmaker.store.redis.scripts import Script


@dataclass(slots=True)
class Eval:
    """Run a script. `arguments` is the key count, the keys, then ARGV. The reply is Redis's own."""

    script: Script
    arguments: tuple[bytes | str, ...]
    # Work that a driver may do while Redis runs the script, or may leave to the operation.
    meanwhile: Callable[[], None] | None = None


@dataclass(slots=True)
class Call:
    """Call the connection, for what a script cannot do. The asynchronous driver awaits the result."""

    function: Callable[[Any], Any]


@dataclass(slots=True)
class Sleep:
    seconds: float


@dataclass(slots=True)
class Listen:
    """Hear wake-ups for this ticket from now until the operation ends."""

    channel: str
    ticket_id: str


@dataclass(slots=True)
class AwaitWakeUp:
    """Sleep until a wake-up that was not yet heard, or for at most this long."""

    seconds: float


@dataclass(slots=True)
class AwaitFuture:
    """Sleep until another thread's work is done, or for at most this long."""

    future: Future[Any]
    seconds: float


@dataclass(slots=True)
class Confirm:
    """If the client waits for replicas, they must have all that was read, such as the work of a repeat."""


@dataclass(slots=True)
class Share:
    """Run `batch(realm, items)` on this item and concurrent callers'. The reply is this item's outcome."""

    batch: Callable[[Any, list[Any]], "Op[list[Any]]"]
    realm: Any
    item: Any


Request: TypeAlias = Eval | Share | Call | Sleep | Listen | AwaitWakeUp | AwaitFuture | Confirm

_T = TypeVar("_T")
Op: TypeAlias = Generator[Request, Any, _T]


def text(reply: Any) -> Any:
    """A reply with its bytes decoded, however the connection is set up."""
    if isinstance(reply, bytes):
        return reply.decode()
    if isinstance(reply, (list, tuple)):
        return [text(item) for item in reply]
    if isinstance(reply, dict):
        return {text(name): text(value) for name, value in reply.items()}
    return reply


def pairs(flat: list[Any]) -> dict[str, Any]:
    """A hash, or a sorted set with scores, as a script sees it."""
    return dict(zip(flat[::2], flat[1::2]))
