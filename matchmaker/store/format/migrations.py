"""Brings a realm of an older format up to date, before this release first writes to it.

The format's number rises first, which shuts older releases out. Then `meta`'s field `migration` names the
step and the cursor that come next, so any process can go on after a crash. Reading migrates nothing, so a
reader must still understand what a step has not yet reached.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from matchmaker.store.format.versions import FORMAT
from matchmaker.store.realm import Realm, Stale, version_of
from matchmaker.store.redis.requests import Op, Sleep

_log = logging.getLogger(__name__)

_ROWS_PER_PAGE = 500
# A process that sees another make progress this often leaves the work to it.
_STANDING_BY_SECONDS = 0.1


class Step(NamedTuple):
    """`page(realm, cursor)` does a bounded part, and returns the next cursor. The first and last are empty.

    A page may run twice, or in two processes at once. Its scripts must pass `version=realm.settings.version`,
    which stops a process that wakes after the migration has ended. A released step keeps its name.
    """

    to_format: int
    name: str
    page: Callable[[Realm, str], Op[str]]


def played_key(board: str) -> str:
    """Where format 2 kept the time of a player's last game, on a board that does not count absence."""
    return f"board:{board}:played"


def _count_pools(realm: Realm, cursor: str) -> Op[str]:
    yield from realm.run("count_pools", version=realm.settings.version)
    return ""


def _merge_played(realm: Realm, cursor: str) -> Op[str]:
    current, _, place = cursor.partition(" ")
    boards = sorted(name for name in realm.settings.for_matches.ratings if name >= current)
    if not boards:
        return ""
    keys = (f"board:{boards[0]}", played_key(boards[0]))
    _, place = yield from realm.run(
        "merge_played", *keys, place or "0", str(_ROWS_PER_PAGE), keys=keys, version=realm.settings.version
    )
    return f"{boards[0]} {place}" if place != "0" else "".join(boards[1:2])


def _count_players(realm: Realm, cursor: str) -> Op[str]:
    queues = sorted(name for name in realm.settings.queues if name >= cursor)
    for queue in queues[:1]:
        yield from realm.run(
            "count_players", queue, keys=[f"arrivals:{queue}"], version=realm.settings.version
        )
    return "".join(queues[1:2])


STEPS = [
    Step(3, "count_pools", _count_pools),
    Step(3, "merge_played", _merge_played),
    Step(3, "count_players", _count_players),
]


def migrate(realm: Realm) -> Op[None]:
    """Returns once the realm has the present format, whichever process did the work."""
    migrating = copy(realm)
    migrating.migrates = False
    while not (yield from migrating.refresh()).migrated:
        with suppress(Stale):
            yield from _go_on(migrating)
    yield from realm.refresh()


def _go_on(realm: Realm) -> Op[None]:
    """Takes up the work, unless another process is at it."""
    settings = realm.settings
    progress = yield from _progress(realm)
    if settings.format < FORMAT:
        _log.info("migrating realm %s from format %d to %d", realm.name, settings.format, FORMAT)
        first = next((step.name for step in STEPS if step.to_format > settings.format), "")
        yield from _record(realm, progress, progress or first, version_of(settings.revision))
        return
    while progress:
        name, _, cursor = progress.partition("\t")
        step, *later = STEPS[[one.name for one in STEPS].index(name) :]
        cursor = yield from step.page(realm, cursor)
        following = f"{name}\t{cursor}" if cursor else later[0].name if later else ""
        version = "" if following else version_of(settings.revision)
        if (yield from _record(realm, progress, following, version)):
            progress = following
        else:
            progress = yield from _stand_by(realm)
    _log.info("realm %s has format %d", realm.name, FORMAT)


def _stand_by(realm: Realm) -> Op[str]:
    """Waits until the work stalls, and returns where."""
    earlier = None
    while (progress := (yield from _progress(realm))) != earlier:
        earlier = progress
        yield Sleep(_STANDING_BY_SECONDS)
    return progress


def _progress(realm: Realm) -> Op[str]:
    _, (progress,) = yield from realm.read(("HGET", "meta", "migration"), version=realm.settings.version)
    return str(progress)


def _record(realm: Realm, was: str, progress: str, new_version: str) -> Op[bool]:
    arguments = (str(FORMAT), was, progress, new_version)
    _, recorded = yield from realm.run("advance_migration", *arguments, version=realm.settings.version)
    return bool(recorded)
