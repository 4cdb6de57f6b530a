"""Puts the ledger's configuration in force, unless an operator has applied a later one since the loss."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from pydantic import TypeAdapter
from pydantic_core import from_json

from matchmaker.config import Config
from matchmaker.errors import NotFound
from matchmaker.history.entries import CONFIGS, META
from matchmaker.models.versions import ConfigVersion
from matchmaker.rules.registry import STORED
from matchmaker.store.configuration.applying import differences, restructured_queues
from matchmaker.store.configuration.history import VERSIONS_KEPT, config_history
from matchmaker.store.configuration.losses import WARNING, active_tickets, warnings
from matchmaker.store.configuration.revisions import write
from matchmaker.store.history.access import ask, required
from matchmaker.store.ladders import players as ladders
from matchmaker.store.ladders.calls import LadderRef
from matchmaker.store.ledger.matches import REASON, call_off
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.cancelling import cancel_for
from matchmaker.store.tickets.states import STATES_PER_SCRIPT

_INDEX = TypeAdapter(list[ConfigVersion])

_log = logging.getLogger("matchmaker.history")


@configured
def restore_settings(realm: Realm) -> Op[None]:
    ledger, settings = required(realm).ledger, (yield from realm.refresh())
    kept = yield from ask(realm, ledger.values, ["config", "retired", "states", "seasons", "history"])
    if not kept.get((META, "config")):
        return
    recorded = Config.model_validate_json(kept[META, "config"], context=STORED)
    retired = Config.model_validate_json(kept.get((META, "retired")) or "{}")
    seasons = kept.get((META, "seasons")) or "[]"
    versions = _INDEX.validate_json(kept.get((CONFIGS, "history")) or "[]")
    stored = yield from ask(realm, ledger.values, [f"history:{one.version}" for one in versions])
    # No number is used twice.
    revision = max([settings.revision, *[one.version for one in versions]]) + 1

    config, own = recorded, (yield from config_history(realm))[0]
    earlier: dict[str, str] = {name: text for (place, name), text in stored.items() if place == CONFIGS}
    last = earlier.get(f"history:{versions[0].version}") if versions else None
    previous = Config.model_validate_json(last, context=STORED) if last else recorded
    if settings.config not in (previous, Config()) and _is_later(own, versions):
        if misfit := _misfit(settings.config, recorded, [season["old"] for season in from_json(seasons)]):
            _log.warning("the configuration that was applied since the loss is set aside: %s", misfit)
        else:
            config = settings.config
            changes = differences(previous.model_dump(mode="json"), config.model_dump(mode="json"))
            versions.insert(0, own.model_copy(update={"version": revision, "changes": changes}))
            earlier[f"history:{revision}"] = config.model_dump_json(exclude_defaults=True)
    earlier["history"] = _INDEX.dump_json(versions[:VERSIONS_KEPT]).decode()

    restructured = restructured_queues(settings.config, config)
    yield from _empty(realm, restructured, settings.config.ladders.keys() - config.ladders.keys())
    known = {
        key: getattr(settings.retired, key) | getattr(retired, key) | getattr(recorded, key)
        for key in ("queues", "ratings")
    }
    states = from_json(kept.get((META, "states")) or "{}")
    yield from write(
        realm,
        replace(settings, retired=recorded.model_copy(update=known)),
        config,
        ("config.applied", {"changes": ["restored from the history"]}),
        states={name: state for name, state in states.items() if name in config.queues},
        touched=[*config.queues],
        restructured=restructured,
        fields={"seasons": seasons},
        restored=(revision, earlier),
    )


def _is_later(own: ConfigVersion, versions: list[ConfigVersion]) -> bool:
    was_recorded = any((one.version, one.at) == (own.version, own.at) for one in versions)
    return not was_recorded and (own.at or 0) >= max([one.at or 0 for one in versions], default=0)


def _misfit(config: Config, recorded: Config, ended: Collection[str]) -> str:
    """Why `apply` would have refused it, had Redis lost nothing."""
    for where, board in config.boards_in_use():
        if board in ended:
            return f"{where}.rating names board {board!r}, whose season has ended"
    for name in config.ratings.keys() & recorded.ratings.keys():
        if config.ratings[name].model != recorded.ratings[name].model:
            return f"board {name!r} has ratings of another model"
    # Nobody was asked about these, since Redis did not know the limits that they lower.
    return "; ".join(line.removeprefix(WARNING) for line in warnings(recorded, config, {}))


def _empty(realm: Realm, queues: Collection[str], removed_ladders: Collection[str]) -> Op[None]:
    """They were empty when the lost configuration was applied."""
    found = yield from active_tickets(realm, queues, lambda ticket: True)
    for ids in found.values():
        for start in range(0, len(ids), STATES_PER_SCRIPT):
            # A ticket whose match is being placed ends when that does.
            states = yield from cancel_for(realm, ids[start : start + STATES_PER_SCRIPT], REASON)
            yield from call_off(realm, {one.match_id for one in states if one.match_id and not one.final})
    for name in removed_ladders:
        _, (members,) = yield from realm.read(("ZRANGE", f"ladder_members:{name}", 0, -1))
        for player_id in members:
            with suppress(NotFound):
                yield from ladders.leave(LadderRef(realm, name), player_id)
