"""The last configurations. In the hash `configs`, `history` lists them, and `history:N` holds each."""

from pydantic import TypeAdapter

from matchmaker.config import Config
from matchmaker.errors import NotFound
from matchmaker.models.versions import ConfigVersion
from matchmaker.rules.registry import STORED
from matchmaker.store.realm import Realm, Settings, configured
from matchmaker.store.redis.requests import Op

VERSIONS_KEPT = 50
_CHANGES_KEPT = 100
_INDEX = TypeAdapter(list[ConfigVersion])
_UNRECORDED = "applied by a release that kept no history"


@configured
def config_history(realm: Realm) -> Op[list[ConfigVersion]]:
    """The last 50 configurations, newest first. The first is the one in force."""
    _, versions, _ = yield from _read(realm, (yield from realm.refresh()))
    return versions


@configured
def config_at(realm: Realm, version: int) -> Op[Config]:
    settings = yield from realm.refresh()
    _, versions, _ = yield from _read(realm, settings)
    if version not in [one.version for one in versions]:
        raise NotFound(f"the configuration has no version {version}; `matchmaker config history` lists them")
    if version == versions[0].version:
        return settings.config
    return (yield from _stored(realm, settings, version))


def writes_for(
    realm: Realm, settings: Settings, config: Config, new: ConfigVersion
) -> Op[dict[str, str | bool]]:
    """The fields that add this version, for apply.lua. `False` removes one."""
    now_ms, versions, unrecorded = yield from _read(realm, settings)
    changes = new.changes[:_CHANGES_KEPT]
    if more := len(new.changes) - len(changes):
        changes.append(f"and {more} more")
    versions.insert(0, new.model_copy(update={"at": now_ms / 1000, "changes": changes}))
    configs = {new.version: config} | ({settings.revision: settings.config} if unrecorded else {})
    return {
        "history": _INDEX.dump_json(versions[:VERSIONS_KEPT]).decode(),
        **{
            f"history:{version}": one.model_dump_json(exclude_defaults=True)
            for version, one in configs.items()
        },
        **{f"history:{old.version}": False for old in versions[VERSIONS_KEPT:]},
    }


def _read(realm: Realm, settings: Settings) -> Op[tuple[int, list[ConfigVersion], bool]]:
    """The time, the versions, and whether the one in force is missing from the stored index."""
    now_ms, (index,) = yield from realm.read(("HGET", "configs", "history"), version=settings.version)
    versions = _INDEX.validate_json(index or "[]")
    # Pausing a queue takes a number too, so a higher one alone does not mean another configuration.
    recorded = not settings.version or (
        bool(versions)
        and (
            versions[0].version == settings.revision
            or (yield from _stored(realm, settings, versions[0].version)) == settings.config
        )
    )
    if not recorded:
        versions.insert(0, ConfigVersion(version=settings.revision, reason=_UNRECORDED))
    return now_ms, versions, not recorded


def _stored(realm: Realm, settings: Settings, version: int) -> Op[Config]:
    _, (stored,) = yield from realm.read(("HGET", "configs", f"history:{version}"), version=settings.version)
    return Config.model_validate_json(stored, context=STORED)
