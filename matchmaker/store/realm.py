"""One realm as an operation sees it: its keys, its clock and its configuration."""

import json
import os
import random
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic import ValidationError
from pydantic_core import to_json

from matchmaker.config import Config
from matchmaker.errors import Invalid, Unavailable, shorten
from matchmaker.history.archive import archive_at
from matchmaker.lifecycle.placing import Outlook
from matchmaker.models.fields import NAME, checked, new_id
from matchmaker.models.ratings import Season
from matchmaker.models.realm import QueueState
from matchmaker.rules.registry import STORED
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.versions import FORMAT
from matchmaker.store.redis.requests import Eval, Op, pairs, text
from matchmaker.store.redis.scripts import Script, script

MATCH_ID_LENGTH = 16
ANY_VERSION = b"*"

_KEYS_REMEMBERED = 8
_MOST_RETRIES = 50
_NAMES_SHOWN = 10
_SEED_BYTES = 32
# Besides those that only read. None of them changes anything that lasts.
_OPEN_DURING_RESTORE = frozenset(
    {"cancel", "check_in", "consume", "history_detach", "restore_hold", "sample"}
)

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Stale(Exception):
    """The configuration changed under an operation, which wrote nothing and can start again."""


class BehindHistory(Unavailable):
    _MESSAGE = (
        "Redis has lost changes that its history has; try again once a worker has rolled it forward,"
        " or run `matchmaker history restore`"
    )

    def __init__(self, message: str = _MESSAGE) -> None:
        super().__init__(message)


@dataclass
class Settings:
    """The applied configuration. A realm that has none has an empty version."""

    version: bytes = b""
    config: Config = field(default_factory=Config)
    states: dict[str, QueueState] = field(default_factory=dict)
    secret: str = ""
    # Queues and boards that have been removed, under which their live matches still end.
    retired: Config = field(default_factory=Config)
    format: int = FORMAT
    # False while the realm has an older format, or is on its way from one.
    migrated: bool = True
    # By the board whose season it ended.
    seasons: dict[str, Season] = field(default_factory=dict)
    # By queue, what its `target_wait` has multiplied its window by.
    scales: dict[str, float] = field(default_factory=dict)
    # While the realm is closed for a restore, the token of the process that does it.
    restorer: str = ""
    # When a tick last found that no board needs upkeep under these settings.
    boards_idle_ms: int = 0
    # By pool, the planner's copies (store/planning/copies.py). They hold only under these settings.
    pool_copies: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known = {key: getattr(self.retired, key) | getattr(self.config, key) for key in ("queues", "ratings")}
        self.for_matches = self.config.model_copy(update=known)
        self.queues = {
            name: Queue(name, self.config, self.states.get(name, "open"), self.scales.get(name, 1))
            for name in self.config.queues
        }
        # The queues that follow a target wait, and when this process last looked at each.
        self.following = {
            name: 0
            for name, queue in self.queues.items()
            if queue.config.target_wait and queue.state == "open"
        }

    @property
    def revision(self) -> int:
        return int(self.version.partition(b"-")[0] or 0)

    def queue(self, name: str) -> Queue:
        if not isinstance(name, str) or name not in self.queues:
            raise Invalid(unknown("queue", name, self.queues))
        return self.queues[name]


def version_of(revision: int) -> str:
    """The random part tells this revision from the same number in a realm that was wiped."""
    return f"{revision}-{new_id()[:8]}"


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    names = sorted(known)
    if not names:
        return f"there is no {kind} {shorten(name)}, nor any other; apply a configuration that has it"
    more = ", …" if len(names) > _NAMES_SHOWN else ""
    return f"there is no {kind} {shorten(name)}; the realm has {', '.join(names[:_NAMES_SHOWN])}{more}"


@lru_cache(maxsize=256)
def _declare(prefix: str, name: str, keys: tuple[str, ...]) -> tuple[Script, tuple[bytes, ...]]:
    """A script, and the count and names of its keys as EVALSHA takes them."""
    lua = script(name)
    return lua, (b"%d" % (len(lua.keys) + len(keys)), *[(prefix + key).encode() for key in lua.keys + keys])


class Realm:
    def __init__(
        self,
        name: str,
        clock: Callable[[], float] | None,
        rng: random.Random | None,
        history: str | None = "",
    ) -> None:
        self.name = checked(NAME, name, "realm")
        self.prefix = f"mm:{{{name}}}:"
        # A guess, until a script says that it is stale.
        self.settings = Settings()
        # The planner's unfinished passes, which the next ticks resume.
        self.passes: deque[Any] = deque()
        # Whether this process saw the realm configured, and has since found it empty.
        self.lost = False
        # What the last lease of placements saw.
        self.outlook = Outlook()
        # Whether a tick has found Redis away, and none has told the realm so since.
        self.outage = False
        # What `consume` has learned for each consumer (store/events/groups.py).
        self.consumers: dict[tuple[str, str, int], Any] = {}
        # By a digest of each, its key and when that lapses (store/keyed_calls.py).
        self.calls_in_doubt: dict[str, tuple[str, float]] = {}
        self.history = archive_at(history, name)
        # The ticks' work on the history (store/history/archiving.py).
        self.archiver: Any = None
        self.restores: list[Any] = []
        self.token = new_id()
        # Set only in the view through which a restore writes (store/ledger/recovery.py).
        self.holds_restore = ""
        # False only for the steps of a migration (store/format/migrations.py).
        self.migrates = True
        self._clock, self.keeps_real_time = clock, clock is None
        self._random_bytes: Callable[[int], bytes] = rng.randbytes if rng else os.urandom
        self._needed_lately: dict[str, Sequence[str]] = {}

    def match_ids(self, count: int = 1) -> str:
        """That many ids, end to end."""
        return self._random_bytes(count * MATCH_ID_LENGTH // 2).hex()

    def rng(self) -> random.Random:
        """For one piece of work that needs many random choices."""
        return random.Random(self._random_bytes(_SEED_BYTES))

    def run(
        self,
        name: str,
        *args: bytes | str,
        keys: Iterable[str] = (),
        version: bytes | None = None,
        meanwhile: Callable[[], None] | None = None,
        dry_run: bool = False,
    ) -> Op[tuple[int, Any]]:
        """Run a script, and return the time in ms and its answer.

        `keys` are those beyond the script's fixed ones, as far as the caller knows them. `version` is
        that of the settings behind the arguments; without it, any that this code can read will do.
        An older realm is migrated first, unless the script only reads, or this is its `dry_run`.
        """
        names = (*keys, *self._needed_lately.get(name, ()))
        for _ in range(_MOST_RETRIES):
            lua, declared = _declare(self.prefix, name, names)
            if not self.settings.migrated and self.migrates and not (lua.any_format or dry_run):
                # Its steps are operations on a realm, so it cannot be imported before this module.
                from matchmaker.store.format.migrations import migrate

                yield from migrate(self)
            settings = self.settings
            is_closed = settings.restorer != self.holds_restore and version != ANY_VERSION
            if is_closed and (self.holds_restore or not (lua.any_format or name in _OPEN_DURING_RESTORE)):
                if (yield from self.refresh()).restorer != self.holds_restore:
                    raise BehindHistory
                continue
            now = b"%d" % round(self._clock() * 1000) if self._clock else b""
            expected = settings.version if version is None else version
            reply = yield Eval(lua, (*declared, expected, now, *args), meanwhile)
            if reply[0] == b"ok" or reply[0] == "ok":
                return int(reply[1]), text(reply[2])
            if text(reply[0]) == "need":
                names += tuple(text(reply[1:]))
                self._needed_lately[name] = names[-_KEYS_REMEMBERED:]
                continue
            yield from self.refresh()
            if version is not None:
                raise Stale
        raise Unavailable("the realm kept changing under this call; try again")

    def read(self, *commands: Sequence[object], version: bytes | None = None) -> Op[tuple[int, list[Any]]]:
        """One snapshot of `(command, key name, argument…)`s. Nil is empty text, or None in a list."""
        packed = to_json([[str(part) for part in command] for command in commands])
        return (yield from self.run("read", packed, keys={str(c[1]) for c in commands}, version=version))

    def refresh(self) -> Op[Settings]:
        _, (flat,) = yield from self.read(("HGETALL", "meta"), version=ANY_VERSION)
        meta = pairs(flat)
        stored_format = int(meta.get("format", FORMAT))
        if stored_format > FORMAT:
            raise Unavailable(
                f"realm {self.name!r} has format {stored_format}, newer than this release's; upgrade it"
            )
        version = meta.get("version", "").encode()
        if version != self.settings.version:
            try:
                config = Config.model_validate_json(meta.get("config", "{}"), context=STORED)
                retired = Config.model_validate_json(meta.get("retired", "{}"))
            except ValidationError as error:
                problem = Invalid.from_validation(error)
                raise Unavailable(f"the realm's configuration needs a newer release ({problem})") from None
            self.lost = not version
            self.settings = Settings(
                version,
                config,
                json.loads(meta.get("states", "{}")),
                meta.get("secret", ""),
                retired,
                stored_format,
                migrated=stored_format == FORMAT and "migration" not in meta,
                seasons={one["old"]: Season(**one) for one in json.loads(meta.get("seasons", "[]"))},
                scales=json.loads(meta.get("patience", "{}")),
                restorer=meta.get("restorer", ""),
            )
        return self.settings


def configured(op: Callable[Concatenate[Realm, _P], Op[_T]]) -> Callable[Concatenate[Realm, _P], Op[_T]]:
    """Start an operation that depends on the settings again when they turn out to be stale."""

    @wraps(op)
    def again(realm: Realm, /, *args: _P.args, **kwargs: _P.kwargs) -> Op[_T]:
        for _ in range(_MOST_RETRIES):
            try:
                return (yield from op(realm, *args, **kwargs))
            except Stale:
                continue
        raise Unavailable("the configuration kept changing under this call; try again")

    return again
