"""Whether the realm can be worked on, as one process finds it.

The other statistics are kept in Redis, so none of them can tell that Redis has stopped taking writes.
"""

import logging
from typing import Literal, NamedTuple

from matchmaker.errors import Unavailable
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

RedisState = Literal["ok", "unreachable", "read_only", "refusing_writes", "full", "realm_lost"]

PROBE_EVERY_SECONDS = 2.0
# These show no address, so a caller with no key may see them.
MEANINGS: dict[RedisState, str] = {
    "ok": "Redis takes reads and writes",
    "unreachable": "the realm cannot be read from Redis",
    "read_only": "Redis is a read-only replica",
    "refusing_writes": "Redis refuses writes",
    "full": "Redis is out of memory, and takes no new tickets",
    "realm_lost": "the realm is gone from Redis, with its configuration; restore it, or apply one again",
}


class Finding(NamedTuple):
    state: RedisState
    cause: str = ""


def probe(realm: Realm) -> Op[Finding]:
    """Try a read and a write."""
    try:
        yield from realm.refresh()
    except Unavailable as error:
        return Finding("unreachable", str(error))
    refused = yield from refusal(realm)
    return Finding(*refused) if refused else Finding("realm_lost" if realm.lost else "ok")


def refusal(realm: Realm) -> Op[tuple[Literal["read_only", "full", "refusing_writes"], str] | None]:
    """How Redis refuses a write, if it does, and in which words."""
    try:
        yield from realm.run("probe")
    except Unavailable as error:
        if "read only" in (cause := str(error)):
            return "read_only", cause
        return "full" if "out of memory" in cause else "refusing_writes", cause
    return None


class Vitals:
    """A process's latest finding. Each change is logged once."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self.state: RedisState = "ok"

    def record(self, finding: Finding) -> None:
        state, cause = finding
        if state != self.state:
            # Above INFO even when all is well again, or a log of warnings would never show the end.
            level = logging.WARNING if state in ("ok", "unreachable") else logging.ERROR
            message = f"{MEANINGS[state]} ({cause})" if cause else MEANINGS[state]
            self._log.log(level, "%s", message, extra={"fields": {"event": "redis_state", "state": state}})
        self.state = state
