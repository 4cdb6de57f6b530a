"""Writes the next revision of the settings, with what scripts and live matches need of it."""

import math
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_json

from matchmaker.config import Config
from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.config.queues import QueueConfig
from matchmaker.config.realm import MAX_QUEUES
from matchmaker.errors import Conflict
from matchmaker.models.fields import MAX_RATING
from matchmaker.models.realm import QueueState
from matchmaker.models.versions import ConfigVersion
from matchmaker.rating.standings import Standings
from matchmaker.store.configuration import history
from matchmaker.store.format.versions import FORMAT
from matchmaker.store.ladders.upkeep import ladder_changes
from matchmaker.store.ratings.carrying import Interrupted
from matchmaker.store.ratings.upkeep import catch_up
from matchmaker.store.realm import Realm, Settings, version_of
from matchmaker.store.redis.requests import Op

# An estimate reads up to twice this many tickets.
_MOST_SEATS_COUNTED = 20
_KEYS_OF_A_LIVE_MATCH = (
    "match_ttl",
    "reconnect_grace",
    "quit_penalty",
    "penalties",
    "teams",
    "player_worth",
    "advantage",
)


def write(
    realm: Realm,
    settings: Settings,
    config: Config,
    event: tuple[str, Mapping[str, Any]],
    *,
    states: dict[str, QueueState] | None = None,
    scales: Mapping[str, float] | None = None,
    touched: Sequence[str] = (),
    restructured: Sequence[str] = (),
    fields: Mapping[str, str] | None = None,
    version: ConfigVersion | None = None,
    audit: str = "",
    dry_run: bool = False,
    receipt: tuple[str, str] | None = None,
    season: tuple[str, str] | None = None,
    restored: tuple[int, Mapping[str, str]] | None = None,
) -> Op[None]:
    """`touched` queues are planned again, `restructured` ones must be empty, `version` joins the history.

    A restore gives the revision's number, and the fields of the history.
    """
    revision, earlier = restored or (settings.revision + 1, {})
    ladders = ladder_changes(settings.config, config)
    reindexed = _to_reindex(settings, config)
    scales = _lasting(settings, config) | dict(scales or {})
    queues = {name: queue.in_force() for name, queue in config.queues.items()}
    in_force = config.model_copy(update={"queues": queues})
    revisions = (yield from history.writes_for(realm, settings, config, version)) if version else {}
    options = {
        "fields": {
            "format": str(FORMAT),
            "version": version_of(revision),
            "config": config.model_dump_json(exclude_defaults=True),
            "retired": _retired(settings.for_matches, config).model_dump_json(exclude_defaults=True),
            "retention_ms": str(ms(config.retention)),
            "fills": _fills(in_force),
            **({"patience": to_json(scales).decode()} if scales or settings.scales else {}),
            "states": to_json(settings.states if states is None else states).decode(),
            **{f"reindex:{name}": "0" for name in reindexed},
            **(fields or {}),
        },
        "audit": audit,
        "history": {**earlier, **revisions},
        "revision": revision,
        "secret": secrets.token_urlsafe(32),
        "touched": touched,
        "restructured": restructured,
        "ladders": ladders,
        "event": (event[0], to_json(event[1]).decode()),
        "dry_run": dry_run,
        # Null is truthy in Lua.
        "receipt": receipt or False,
        "season": season or False,
    }
    keys = [f"arrivals:{name}" for name in {*touched, *restructured}]
    keys += [f"{key}:{name}" for name in ladders for key in ("ladder", "ladder_members")]
    _, answer = yield from realm.run(
        "apply", to_json(options), keys=keys, version=settings.version, dry_run=dry_run
    )
    if answer == "interrupted":
        raise Interrupted
    if answer != "done":
        word, name, count = answer.split("\t")
        if word == "occupied":
            raise Conflict(
                f"ladders.{name}: cannot be removed while it has players ({count}); empty it first"
            )
        raise Conflict(
            f"queues.{name}: cannot be removed or change its structure while it has active tickets ({count});"
            " drain it first, or use a new name"
        )
    yield from realm.refresh()
    for name in reindexed if not dry_run else ():
        yield from catch_up(realm, name)


def _lasting(settings: Settings, new: Config) -> dict[str, float]:
    """An adjustment lasts while its queue has a target, within that target's bounds."""
    return {
        name: queue.target_wait.within_bounds(settings.scales[name])
        for name, queue in new.queues.items()
        if name in settings.scales and queue.target_wait
    }


def _fills(config: Config) -> str:
    """For `include/estimates.lua`: the seats and first window of queues where any player fills any seat."""
    lines = []
    for name, queue in config.queues.items():
        if isinstance(queue.teams, int) and not queue.roles and 2 < queue.match_size <= _MOST_SEATS_COUNTED:
            window = min(queue.window.at(0) if queue.window else math.inf, 2 * MAX_RATING)
            lines.append(f"\n{name} {queue.match_size} {window:.0f}")
    return "".join(lines)


def _retired(known: Config, new: Config) -> Config:
    """What live matches need of the queues and boards that `new` lacks."""
    queues = [
        (name, QueueConfig(**{key: getattr(queue, key) for key in _KEYS_OF_A_LIVE_MATCH}))
        for name, queue in known.queues.items()
        if name not in new.queues
    ]
    boards = [(name, board) for name, board in known.ratings.items() if name not in new.ratings]
    return Config(queues=dict(queues[-MAX_QUEUES:]), ratings=dict(boards[-MAX_QUEUES:]))


def model_name(config: Config, board: str | None) -> str | None:
    return config.ratings[board].model if board in config.ratings else None


def _to_reindex(settings: Settings, new: Config) -> list[str]:
    """The boards whose ranked players or reviews the new settings change (store/ratings/upkeep.py)."""
    known = settings.for_matches.ratings
    return [
        name
        for name, board in new.ratings.items()
        if Standings(board).indexed_by != Standings(known.get(name) or BoardConfig()).indexed_by
    ]
