"""The schedules that a search tries, and how they are written into a configuration."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from matchmaker.config import Config
from matchmaker.config.queues import QueueConfig
from matchmaker.encoding import decode
from matchmaker.errors import Invalid
from matchmaker.matching.queue_rules import SCHEDULES
from matchmaker.rules.schedule import Schedule, rounded
from matchmaker.simulation.variants import Variant

# New values, by their path below the queue's table. None takes a key out.
Changes = dict[tuple[str, ...], Any]

# As shares of the target. The last step leaves a worker time to act on it.
_STEPS = (0, 0.3, 0.6, 0.85)


def widening(widest: float, start: float, target: float, whole: bool = True) -> Changes:
    """A window that grows from the share `start` of `widest`, and reaches it just before the target."""
    steps: dict[int, float] = {}
    for share in _STEPS:
        value = (round if whole else rounded)(widest * start ** (1 - share / _STEPS[-1]))
        if value not in steps.values():
            steps[int(share * target)] = value
    return {("window",): Schedule.parse(steps).dump()}


def hurried(queue: QueueConfig, target: float) -> Changes:
    """The other limits that relax too late for the target, with the same values sooner."""
    last = max(int(_STEPS[-1] * target), 1)
    changes: Changes = {}
    for path, schedule in _other_schedules(queue):
        if (final_ms := schedule.steps_ms[-1]) > last * 1000:
            seconds = [step_ms and max(step_ms * last // final_ms, 1) for step_ms in schedule.steps_ms]
            changes[path] = type(schedule).parse(dict(zip(seconds, schedule.values))).dump()
    for name, rule in queue.rules.items():
        if (rule.until or 0) > last:
            changes["rules", name, "until"] = last
    return changes


def eager(queue: QueueConfig) -> Changes:
    """Takes out a `target_wait`, and the weights that only it reads."""
    given = queue.fair_weights.given()
    weights: Changes = {("fair_weights", name): None for name in ("spread", "ping") if name in given}
    split: Changes = {("team_split",): "fair"} if queue.splits_fairly and not queue.has_roles else {}
    return {("target_wait",): None, **weights, **split} if queue.target_wait else {}


def _other_schedules(queue: QueueConfig) -> Iterator[tuple[tuple[str, ...], Schedule]]:
    for key in SCHEDULES:
        if key != "window" and (schedule := getattr(queue, key)):
            yield (key,), schedule
    for name, rule in queue.rules.items():
        yield from ((("rules", name, key), value) for key, value in rule if isinstance(value, Schedule))


def changed(base: Variant, label: str, changes: Changes) -> Variant:
    data = base.given.model_dump(exclude_unset=True)
    for path, value in changes.items():
        _table_of(data, base.queue_name, path)[path[-1]] = value
    return Variant(label, base.queue_name, Config.model_validate(data))


def text_of(file: str) -> str:
    if not Path(file).is_file():
        raise Invalid(f"{file}: can be read only once; save it as a file")
    return decode(Path(file).read_bytes(), file).replace("\r\n", "\n")


def rewritten(text: str, queue: str, changes: Changes) -> str:
    """The file's text with these changes. Its comments and everything else stay."""
    document = tomlkit.parse(text)
    for path, value in changes.items():
        table = _table_of(document, queue, path)
        if value is None:
            table.pop(path[-1], None)
        else:
            table[path[-1]] = tomlkit.value(as_toml(value))
    return tomlkit.dumps(document).rstrip("\n") + "\n"


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{second} = {limit}" for second, limit in value.items()) + " }"
    return f'"{value}"' if isinstance(value, str) and value != "inf" else str(value)


def _table_of(config: Any, queue: str, path: tuple[str, ...]) -> Any:
    for key in ("queues", queue, *path[:-1]):
        config = config[key]
    return config
