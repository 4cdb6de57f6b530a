"""How many matches each named rule gave way in, as counters of the realm."""

from collections.abc import Callable, Mapping

from matchmaker.config.queues import QueueConfig
from matchmaker.models.realm import RuleStatus
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, pairs


def tally_rules(queue: str, gave_way: Mapping[str, str]) -> dict[str, int]:
    return {f"{queue} rule {how} {name}": 1 for name, how in gave_way.items()}


def rule_counts(realm: Realm, queue: str) -> Op[dict[str, RuleStatus]]:
    """That part of `status`, for the simulator."""
    _, (flat,) = yield from realm.read(("HGETALL", "stats"))
    counts = pairs(flat)
    return rule_statuses(
        realm.settings.queue(queue).config, lambda what: int(counts.get(f"{queue} {what}", 0))
    )


def rule_statuses(queue: QueueConfig, count: Callable[[str], int]) -> dict[str, RuleStatus]:
    return {
        name: RuleStatus(relaxed=count(f"rule relaxed {name}"), broken=count(f"rule broken {name}"))
        for name in queue.rules
    }
