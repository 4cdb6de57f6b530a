"""Made-up values for the attributes that named rules read: varied enough that the rules have work to do."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.rules.attributes import ANY, LIST, NUMBER, TABLE, TEXT, AttributeType
from matchmaker.rules.protocol import Clock, Rule
from matchmaker.rules.shapes import CountRule, DistinctRule, RangeRule, SharedRule, TicketRule
from matchmaker.simulation.traffic import Weights

_COMMON_TO_RARE = (6, 3, 1)
# Numbers span this many times the first limit on their differences.
_LIMITS_SPANNED = 4
_USUAL_SPAN = 100
_AT_ONCE = Clock(0, 0)


@dataclass
class MadeUp:
    """Values by weight, where a pair of numbers is a range. A list or table takes `length` of them."""

    values: Mapping[Any, float]
    type: AttributeType
    length: int
    # A party's members all have the same, since they could not play together otherwise.
    by_party: bool

    def draw(self, rng: random.Random) -> Any:
        drawn = rng.choices(list(self.values), list(self.values.values()), k=self.length)
        if self.type is TABLE:
            return {key: rng.randint(0, _USUAL_SPAN) for key in drawn}
        if self.type is LIST:
            return list(dict.fromkeys(drawn))
        if not isinstance(drawn[0], tuple):
            return drawn[0]
        low, high = drawn[0]
        return rng.uniform(low, high) if low % 1 or high % 1 else rng.randint(int(low), int(high))

    @property
    def shares(self) -> Weights:
        return {
            "{:g} to {:g}".format(*value) if isinstance(value, tuple) else str(value): weight
            for value, weight in self.values.items()
        }


def made_up_attributes(queues: Sequence[QueueConfig], given: Mapping[str, Weights]) -> dict[str, MadeUp]:
    """`given` has the values of `--attribute`. One that is the rating is left out unless it is there."""
    readers: dict[str, list[Rule]] = {}
    for queue in queues:
        for rule in queue.rules.values():
            for name in rule.reads():
                readers.setdefault(name, []).append(rule)
    ratings = [queue.rating_from for queue in queues if queue.rating_from]
    made = {}
    for name in dict.fromkeys([*readers, *ratings]):
        rules = readers.get(name, [])
        accepted = NUMBER if name in ratings else ANY
        for rule in rules:
            accepted &= rule.reads()[name]
        if not accepted:
            raise Invalid(f"the configurations read {shorten(name)} as different types; simulate them apart")
        if name in given or name not in ratings:
            made[name] = _make_up(name, rules, accepted, queues[0], given.get(name))
    return made


def needs_pings(queue: QueueConfig) -> bool:
    return any(isinstance(rule, SharedRule) and rule.chooses_region for rule in queue.rules.values())


def draw_party(made: Mapping[str, MadeUp], size: int, rng: random.Random) -> list[dict[str, Any]]:
    shared = {name: each.draw(rng) for name, each in made.items() if each.by_party}
    return [shared | {n: each.draw(rng) for n, each in made.items() if n not in shared} for _ in range(size)]


def _make_up(
    name: str, rules: Sequence[Rule], accepted: AttributeType, queue: QueueConfig, given: Weights | None
) -> MadeUp:
    in_common = max([int(rule.needed(_AT_ONCE)) for rule in rules if isinstance(rule, SharedRule)], default=0)
    lists = LIST in accepted and (in_common > 1 or isinstance(queue.defaults.get(name), list))
    kind = LIST if lists else next(each for each in (TEXT, NUMBER, LIST, TABLE) if each in accepted)
    examples = list(dict.fromkeys(value for rule in rules for value in rule.examples().get(name, ())))
    values: Mapping[Any, float]
    if given:
        values = {_number(name, text) if kind is NUMBER else text: share for text, share in given.items()}
    elif kind is NUMBER:
        values = _numbers(rules, examples, queue)
    else:
        values = _texts(name, rules, [each for each in examples if isinstance(each, str)], queue, in_common)
    by_party = any(isinstance(rule, SharedRule | RangeRule | TicketRule) for rule in rules)
    return MadeUp(values, kind, 3 * in_common if in_common > 1 else 2, by_party)


def _texts(
    name: str, rules: Sequence[Rule], examples: list[str], queue: QueueConfig, in_common: int
) -> dict[str, float]:
    if any(isinstance(rule, DistinctRule) for rule in rules):
        return dict.fromkeys([*examples, *_numbered(name, 3 * queue.match_size)], 1)
    if examples:
        share = _wanted_share(rules, queue, len(examples))
        return dict.fromkeys(examples, share) | {"other": max(1 - share * len(examples), 0.05)}
    if in_common > 1:
        return dict.fromkeys(_numbered(name, in_common + 1), 1)
    return dict(zip(_numbered(name, len(_COMMON_TO_RARE)), _COMMON_TO_RARE))


def _numbers(rules: Sequence[Rule], examples: list[float], queue: QueueConfig) -> dict[Any, float]:
    if any(isinstance(rule, DistinctRule) for rule in rules):
        return {(1, 3 * queue.match_size): 1}
    if any(isinstance(rule, SharedRule) for rule in rules):
        return dict(zip(examples or (1, 2, 3), _COMMON_TO_RARE))
    if examples and not any(rule.schedules() for rule in rules if not isinstance(rule, CountRule)):
        share = _wanted_share(rules, queue, len(examples))
        return dict.fromkeys(examples, share) | {max(examples) + 1: max(1 - share * len(examples), 0.05)}
    limits = [
        next((value for value in schedule.values if 0 < value < math.inf), 0)
        for rule in rules
        if not isinstance(rule, TicketRule | CountRule)
        for schedule in rule.schedules().values()
    ]
    span = _LIMITS_SPANNED * max(limits, default=0) or _USUAL_SPAN
    if not examples:
        return {(0, span): 1}
    return {
        (min(examples), max(examples)) if len(examples) > 1 else (examples[0] - span, examples[0] + span): 1
    }


def _wanted_share(rules: Sequence[Rule], queue: QueueConfig, examples: int) -> float:
    """How common each value that the rules name should be, for most matches to be possible."""
    for rule in rules:
        if isinstance(rule, CountRule):
            seats = queue.match_size / (len(queue.layout) if rule.scope == "team" or rule.team else 1)
            fewest, most = rule.bounds(_AT_ONCE)
            return min(max((fewest + min(most, seats)) / 2 / seats, 0.05), 0.95)
    return 0.95 / examples


def _numbered(name: str, count: int) -> Iterable[str]:
    return [f"{name}-{number}" for number in range(1, count + 1)]


def _number(name: str, text: str) -> float | tuple[float, float]:
    try:
        numbers = sorted([float(part) for part in text.split("..", 1)])
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise Invalid(f"--attribute: {name} is a number, not {shorten(text)}; write it as in {name}:1..50")
    return (numbers[0], numbers[1]) if len(numbers) == 2 else numbers[0]
