"""Applying a configuration: a new one, an earlier one, or the next season's."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import StrictInt, TypeAdapter
from pydantic_core import to_json

from matchmaker.config import Config
from matchmaker.errors import Conflict
from matchmaker.models.fields import BOOLEAN, TEXT, checked
from matchmaker.models.ratings import Season
from matchmaker.models.versions import ConfigVersion
from matchmaker.rating.models import model_of
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.configuration.history import config_at, config_history
from matchmaker.store.configuration.losses import WARNING, end_tickets, stranded_tickets, warnings
from matchmaker.store.configuration.revisions import model_name, write
from matchmaker.store.format.records import parse_skill
from matchmaker.store.history.access import refuse_if_behind
from matchmaker.store.keyed_calls import KeyedCall, once
from matchmaker.store.ratings.carrying import Interrupted
from matchmaker.store.realm import Realm, Settings, configured
from matchmaker.store.redis.requests import Confirm, Op

_CONFIG = TypeAdapter(Config)
_VERSION: TypeAdapter[int | None] = TypeAdapter(StrictInt | None)


def get_config(realm: Realm) -> Op[Config]:
    """The applied configuration; an empty one if there is none."""
    return (yield from realm.refresh()).config


def apply(
    realm: Realm,
    config: Config | Mapping[str, Any],
    *,
    dry_run: bool = False,
    force: bool = False,
    by: str = "",
    reason: str = "",
) -> Op[list[str]]:
    """Make this the realm's configuration, at once, and return a line for each change.

    Refuses to remove a queue or change its structure while it has active tickets, and to remove a
    ladder that has players. A change that destroys records or ends tickets needs `force`. Its lines
    come last, and start with `warning:`.
    """
    # Through its JSON, as every other process will read it.
    new = checked(_CONFIG, checked(_CONFIG, config, "config").model_dump(mode="json"), "config")
    return (yield from configured(_apply)(realm, new, dry_run, force, by, reason))


def rollback(
    realm: Realm,
    version: int | None = None,
    *,
    dry_run: bool = False,
    force: bool = False,
    key: str | None = None,
    by: str = "",
    reason: str = "",
) -> Op[list[str]]:
    """Apply an earlier version of the configuration again: by default, the one before the present.

    A repeat with the same `key` changes nothing, and gives the same lines. `force` is as in `apply`.
    """
    content = checked(_VERSION, version, "version"), checked(TEXT, by, "by"), checked(TEXT, reason, "reason")

    @configured
    def roll(realm: Realm, call: KeyedCall) -> Op[list[str]]:
        settings = yield from realm.refresh()
        made = yield from call.earlier_outcome(realm)
        versions = yield from config_history(realm)
        if made is not None:
            yield Confirm()
            return next((one.changes for one in versions if one.version == int(made)), [])
        if version is None and len(versions) < 2:
            raise Conflict("the realm has no earlier configuration to roll back to")
        wanted = versions[1].version if version is None else version
        # As `apply` would, this refuses a kind of rule that the process lacks.
        config = checked(_CONFIG, (yield from config_at(realm, wanted)).model_dump(mode="json"), "config")
        how = {
            "audit": audit_entry("rollback", "config", by, reason, {"version": wanted}),
            "receipt": call.receipt(str(settings.revision + 1)),
        }
        why = reason or f"rollback to version {wanted}"
        return (yield from _apply(realm, config, dry_run, force, by, why, settings, **how))

    if not dry_run:
        yield from refuse_if_behind(realm)
    return (yield from once(realm, "rollback", key, content, partial(roll, realm)))


def _apply(
    realm: Realm,
    /,
    new: Config,
    dry_run: bool,
    force: bool,
    by: str,
    reason: str,
    settings: Settings | None = None,
    **how: Any,
) -> Op[list[str]]:
    """Raises `Stale` if the realm no longer has these `settings`."""
    by, reason = checked(TEXT, by, "by"), checked(TEXT, reason, "reason")
    checked(BOOLEAN, force, "force")
    settings = settings or (yield from realm.refresh())
    old = settings.config
    changes = differences(old.model_dump(mode="json"), new.model_dump(mode="json"))
    if settings.version and not changes:
        if not dry_run:
            # This may be the repeat of a call that was cut short before its last step.
            yield from end_tickets(realm, (yield from stranded_tickets(realm, None, new)))
        yield Confirm()
        return []
    _keep_seasons_ended(settings, new)
    yield from _keep_boards_readable(realm, settings, new)
    restructured = restructured_queues(old, new)
    touched = [name for name, queue in new.queues.items() if queue != old.queues.get(name)]
    states = {name: state for name, state in settings.states.items() if name in new.queues}
    stranded = yield from stranded_tickets(realm, old, new)
    losses = list(warnings(old, new, stranded)) if settings.version else []
    if losses and not (force or dry_run):
        told = "; ".join(line.removeprefix(WARNING) for line in losses)
        raise Conflict(f"{told}. Nothing was applied; if you mean that, add --yes, force=True or ?force=true")
    changes += losses
    commit = partial(
        _write_version,
        realm,
        settings,
        new,
        changes,
        by,
        reason,
        states=states,
        touched=touched,
        restructured=restructured,
        **how,
    )
    if stranded and not dry_run:
        # They end first, or the new rules could seat them, but only for a configuration that will be taken.
        yield from commit(dry_run=True)
        yield from end_tickets(realm, stranded)
    yield from commit(dry_run=dry_run)
    if not dry_run:
        # Those that arrived meanwhile.
        yield from end_tickets(realm, (yield from stranded_tickets(realm, old, new)))
    return changes


@configured
def apply_if_empty(realm: Realm, config: Config, *, scratch: bool = False) -> Op[bool]:
    """Configure a realm that has no configuration, and say whether it now has this one.

    A `scratch` realm is for trying things, so made-up players may enter it unasked.
    """
    settings = yield from realm.refresh()
    if not settings.version:
        yield from _write_version(
            realm, settings, config, [], "", "", fields={"scratch": "1"} if scratch else {}
        )
    return realm.settings.config == config


def is_scratch(realm: Realm) -> Op[bool]:
    _, (marked,) = yield from realm.read(("HGET", "meta", "scratch"))
    return bool(marked)


def switch_season(
    realm: Realm, settings: Settings, config: Config, season: Season, by: str, reason: str, carrying: str
) -> Op[None]:
    """Write `config`, which points the season's queues at its new board. A dry run has no `carrying`."""
    old = settings.config
    changes = differences(old.model_dump(mode="json"), config.model_dump(mode="json"))
    audit = audit_entry("start_season", season.new, by, reason, season.model_dump(), board=season.new)
    # A waiting ticket's rating serves on any board of its own model.
    unfit = [] if model_name(old, season.old) == model_name(old, season.new) else season.queues
    fields = {"seasons": to_json([*settings.seasons.values(), season]).decode()}
    try:
        yield from _write_version(
            realm,
            settings,
            config,
            changes,
            by,
            reason,
            touched=season.queues,
            restructured=unfit,
            fields=fields,
            audit=audit,
            season=(season.old, carrying),
            dry_run=not carrying,
        )
    except Conflict as error:
        if unfit and not isinstance(error, Interrupted):
            raise Conflict(f"board {season.new!r} has another model than {season.old!r}; {error}") from None
        raise


def _write_version(
    realm: Realm, settings: Settings, config: Config, changes: list[str], by: str, reason: str, **how: Any
) -> Op[None]:
    version = ConfigVersion(version=settings.revision + 1, by=by, reason=reason, changes=changes)
    yield from write(
        realm, settings, config, ("config.applied", {"changes": changes}), version=version, **how
    )


def restructured_queues(old: Config, new: Config) -> list[str]:
    """Those whose tickets could not go on under `new`."""
    return [
        name
        for name, queue in old.queues.items()
        if name not in new.queues
        or queue.structure() != new.queues[name].structure()
        or model_name(old, queue.rating) != model_name(new, queue.rating)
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
        if board.model != model_name(settings.config, name):
            _, (some,) = yield from realm.read(("HRANDFIELD", f"board:{name}", 1, "WITHVALUES"))
            if some and parse_skill(some[1]).kind != model_of(board).initial().kind:
                raise Conflict(
                    f"ratings.{name}.model: the board has ratings of another model; use a new name"
                )


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> list[str]:
    if old == new:
        return []
    # A key of a queue, board, ladder or named rule is shown whole.
    depth = 5 if path[2:3] == ("rules",) else 3
    if isinstance(old, dict) and isinstance(new, dict) and len(path) < depth:
        lines = []
        for name in {**old, **new}:
            if name not in old or name not in new:
                lines.append(f"{'.'.join((*path, name))}: {'added' if name in new else 'removed'}")
            else:
                lines += differences(old[name], new[name], (*path, name))
        return lines
    before, after = (to_json(value).decode() for value in (old, new))
    return [f"{'.'.join(path)}: {f'{before} -> {after}' if len(before + after) < 200 else 'changed'}"]
