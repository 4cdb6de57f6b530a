"""The ladders' share of `apply` and `check`."""

from matchmaker.config import Config
from matchmaker.store.ladders.calls import Calls
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op

_PLAYERS_PER_SCRIPT = 150


def ladder_changes(old: Config, new: Config) -> dict[str, str]:
    """The ladders that `apply.lua` must look at: `removed` ones, and those with another `heartbeat_ttl`.

    Every other change waits for the next round, whose script reads the rules afresh.
    """
    return {
        name: "heartbeat_ttl" if name in new.ladders else "removed"
        for name, ladder in old.ladders.items()
        if name not in new.ladders or new.ladders[name].heartbeat_ttl != ladder.heartbeat_ttl
    }


@configured
def audit_ladders(realm: Realm, most_violations: int) -> Op[list[str]]:
    settings = realm.settings
    violations: list[str] = []
    for name in settings.config.ladders:
        ladder, cursor = Calls(realm, settings, name), ""
        while cursor != "0" and len(violations) < most_violations:
            _, (cursor, found) = yield from ladder.once(
                "ladder_check", cursor=cursor or "0", rows=_PLAYERS_PER_SCRIPT
            )
            violations += found
    return violations
