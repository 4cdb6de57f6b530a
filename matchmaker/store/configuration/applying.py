"""Applying a configuration, and pausing, draining and resuming queues."""

import math
import secrets
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from matchmaker.config import Config
from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.config.queues import QueueConfig
from matchmaker.config.realm import MAX_QUEUES
from matchmaker.errors import Conflict
from matchmaker.models.fields import MAX_RATING, checked
from matchmaker.models.ratings import Season
from matchmaker.models.realm import QueueState
from matchmaker.rating.models import model_of
from matchmaker.rating.standings import Standings
from matchmaker.store.configuration.losses import end_tickets, stranded_tickets, warnings
from matchmaker.store.format.records import parse_skill
from matchmaker.store.format.versions import format_for
from matchmaker.store.ladders.upkeep import ladder_changes
from matchmaker.store.ratings.upkeep import catch_up
from matchmaker.store.realm import Realm, Settings, configured, version_of
from matchmaker.store.redis.requests import Confirm, Op

_CONFIG = TypeAdapter(Config)
# An estimate reads up to twice this many tickets.
_MOST_SEATS_COUNTED = 20
_KEYS_OF_A_LIVE_MATCH = ("match_ttl", "reconnect_grace", "quit_penalty", "teams", "player_worth", "advantage")


def get_config(realm: Realm) -> Op[Config]:
    """The applied configuration; an empty one if there is none."""
    return (yield from realm.refresh()).config


@configured
def apply(realm: Realm, config: Config | Mapping[str, Any], *, dry_run: bool = False) -> Op[list[str]]:
    """Make this the realm's configuration, at once, and return a line for each change.

    Refuses to remove a queue or change its structure while it has active tickets, and to remove a
    ladder that has players. Lines that start with `warning:` come last, and tell of what is lost.
    """
    # Through its JSON, as every other process will read it.
    new = checked(_CONFIG, checked(_CONFIG, config, "config").model_dump(mode="json"), "config")
    settings = yield from realm.refresh()
    old = settings.config
    changes = _differences(old.model_dump(mode="json"), new.model_dump(mode="json"))
    if settings.version and not changes:
        yield Confirm()
        return []
    _keep_seasons_ended(settings, new)
    yield from _keep_boards_readable(realm, settings, new)
    restructured = [
        name
        for name, queue in old.queues.items()
        if name not in new.queues
        or queue.structure() != new.queues[name].structure()
        or _model(old, queue.rating) != _model(new, queue.rating)
    ]
    touched = [name for name, queue in new.queues.items() if queue != old.queues.get(name)]
    states = {name: state for name, state in settings.states.items() if name in new.queues}
    stranded = yield from stranded_tickets(realm, old, new)
    changes += warnings(old, new, stranded) if settings.version else ()
    event = ("config.applied", {"changes": changes})
    write = partial(_write, realm, settings, new, states, event, touched, restructured)
    if stranded and not dry_run:
        # They end first, or the new rules could seat them, but only for a configuration that will be taken.
        yield from write(dry_run=True)
        yield from end_tickets(realm, stranded)
    yield from write(dry_run=dry_run)
    if not dry_run:
        # Those that arrived meanwhile.
        yield from end_tickets(realm, (yield from stranded_tickets(realm, old, new)))
    return changes


@configured
def apply_if_empty(realm: Realm, config: Config) -> Op[bool]:
    """Configure a realm that has no configuration, and say whether it now has this one."""
    settings = yield from realm.refresh()
    if not settings.version:
        yield from _write(realm, settings, config, {}, ("config.applied", {"changes": []}), [], [], False)
    return realm.settings.config == config


def switch_season(
    realm: Realm, settings: Settings, config: Config, season: Season, audit: str, dry_run: bool
) -> Op[None]:
    """Write `config`, which points the season's queues at its new board."""
    old = settings.config
    event = (
        "config.applied",
        {"changes": _differences(old.model_dump(mode="json"), config.model_dump(mode="json"))},
    )
    # A waiting ticket's rating serves on any board of its own model.
    unfit = [] if _model(old, season.old) == _model(old, season.new) else season.queues
    fields = {"seasons": to_json([*settings.seasons.values(), season]).decode()}
    yield from _write(
        realm, settings, config, settings.states, event, season.queues, unfit, dry_run, fields, audit
    )


def pause(realm: Realm, queue: str) -> Op[None]:
    """Take tickets but make no matches. Deadlines keep running."""
    yield from _set_state(realm, queue, "paused")


def drain(realm: Realm, queue: str) -> Op[None]:
    """Refuse new tickets, and go on matching those that wait."""
    yield from _set_state(realm, queue, "draining")


def resume(realm: Realm, queue: str) -> Op[None]:
    """Undo `pause` or `drain`."""
    yield from _set_state(realm, queue, "open")


@configured
def _set_state(realm: Realm, queue: str, state: QueueState) -> Op[None]:
    settings = yield from realm.refresh()
    if settings.queue(queue).state != state:
        event = (f"queue.{state}", {"queue": queue})
        yield from _write(
            realm, settings, settings.config, settings.states | {queue: state}, event, [queue], [], False
        )
    else:
        yield Confirm()


def _write(
    realm: Realm,
    settings: Settings,
    config: Config,
    states: dict[str, QueueState],
    event: tuple[str, Mapping[str, Any]],
    touched: list[str],
    restructured: list[str],
    dry_run: bool,
    fields: Mapping[str, str] | None = None,
    audit: str = "",
) -> Op[None]:
    revision = settings.revision + 1
    ladders = ladder_changes(settings.config, config)
    reindexed = _to_reindex(settings, config)
    options = {
        "fields": {
            "format": str(max(settings.format, format_for(config))),
            "version": version_of(revision),
            # Without defaults, so that an older release can read what uses none of a newer one's keys.
            "config": config.model_dump_json(exclude_defaults=True),
            "retired": _retired(settings.for_matches, config).model_dump_json(exclude_defaults=True),
            "retention_ms": str(ms(config.retention)),
            "fills": _fills(config),
            "states": to_json(states).decode(),
            **{f"reindex:{name}": "0" for name in reindexed},
            **(fields or {}),
        },
        "audit": audit,
        "revision": revision,
        "secret": secrets.token_urlsafe(32),
        "touched": touched,
        "restructured": restructured,
        "ladders": ladders,
        "event": (event[0], to_json(event[1]).decode()),
        "dry_run": dry_run,
    }
    keys = [f"arrivals:{name}" for name in {*touched, *restructured}]
    keys += [f"{key}:{name}" for name in ladders for key in ("ladder", "ladder_members")]
    _, answer = yield from realm.run("apply", to_json(options), keys=keys, version=settings.version)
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


def _model(config: Config, board: str | None) -> str | None:
    return config.ratings[board].model if board in config.ratings else None


def _to_reindex(settings: Settings, new: Config) -> list[str]:
    """The boards whose ranked players or reviews the new settings change (store/ratings/upkeep.py)."""
    known = settings.for_matches.ratings
    return [
        name
        for name, board in new.ratings.items()
        if Standings(board).indexed_by != Standings(known.get(name) or BoardConfig()).indexed_by
    ]


def _keep_seasons_ended(settings: Settings, new: Config) -> None:
    """A file from before a season began must not undo it."""
    for where, board in new.boards_in_use():
        if season := settings.seasons.get(board):
            raise Conflict(
                f"{where}.rating: the season on board {board!r} has ended, and season {season.new!r}"
                " followed it; name the board of the present season"
            )


def _keep_boards_readable(realm: Realm, settings: Settings, new: Config) -> Op[None]:
    """A board's ratings outlive its configuration, and only its own model can move them."""
    for name, board in new.ratings.items():
        if board.model != _model(settings.config, name):
            _, (some,) = yield from realm.read(("HRANDFIELD", f"board:{name}", 1, "WITHVALUES"))
            if some and parse_skill(some[1]).kind != model_of(board).initial().kind:
                raise Conflict(
                    f"ratings.{name}.model: the board has ratings of another model; use a new name"
                )


def _differences(old: Any, new: Any, path: str = "") -> list[str]:
    if old == new:
        return []
    # Below a queue, board or ladder, a value is shown whole.
    if isinstance(old, dict) and isinstance(new, dict) and path.count(".") < 2:
        lines = []
        for name in {**old, **new}:
            where = f"{path}.{name}" if path else name
            if name not in old or name not in new:
                lines.append(f"{where}: {'added' if name in new else 'removed'}")
            else:
                lines += _differences(old[name], new[name], where)
        return lines
    before, after = (to_json(value).decode() for value in (old, new))
    return [f"{path}: {before} -> {after}" if len(before + after) < 200 else f"{path}: changed"]
