"""Turns a limit and its expansions into a schedule."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from pydantic.alias_generators import to_snake

from matchmaker.errors import shorten
from matchmaker.importers.flexmatch.schema import Expansion, RuleSet, number
from matchmaker.importers.flexmatch.source import place

_TARGET = re.compile(r"\s*(rules|teams?)\s*\[(.*)\]\s*\.\s*(\w+)\s*")
_COUNTS = ("minPlayers", "maxPlayers", "minCount", "maxCount")
_OF_RULES = ("maxDistance", "minDistance", "maxCount", "minCount", "maxLatency", "referenceValue")


@dataclass(frozen=True)
class Limit:
    """A value by the second from which it holds."""

    steps: dict[int, float]

    @classmethod
    def lowest(cls, limits: "list[Limit]") -> "Limit":
        seconds = sorted({second for limit in limits for second in limit.steps})
        return cls({second: min(limit.at(second) for limit in limits) for second in seconds})

    def at(self, second: int) -> float:
        return self.steps[max(step for step in self.steps if step <= second)]

    @property
    def last(self) -> float:
        return self.steps[max(self.steps)]

    @property
    def constant(self) -> bool:
        return len(set(self.steps.values())) == 1

    def map(self, change: Callable[[float], float]) -> "Limit":
        return Limit({second: change(value) for second, value in self.steps.items()})

    def setting(self) -> Any:
        changes = [
            second for before, second in pairwise(self.steps) if self.steps[before] != self.steps[second]
        ]
        return {second: self.steps[second] for second in (0, *changes)} if changes else self.last


class Expansions:
    """Raises `Invalid` for an expansion whose target or steps make no sense."""

    def __init__(self, rule_set: RuleSet) -> None:
        self._rule_set = rule_set
        self._steps: dict[tuple[str, str], dict[float, float]] = {}
        for index, expansion in enumerate(rule_set.expansions):
            with place(f"expansions[{index}].target"):
                names, key = self._target(expansion.target)
            with place(f"expansions[{index}].steps"):
                _check_steps(expansion, key)
                for name in names:
                    self._add(name, key, expansion)
        self.last_second = max([math.ceil(max(steps)) for steps in self._steps.values()], default=0)

    def expands(self, rule: str) -> bool:
        return any(name == rule and key in _OF_RULES for name, key in self._steps)

    def limit(self, name: str, key: str, first: float | None, notes: list[str], relaxes: int) -> Limit | None:
        """One key of a rule or a team. It `relaxes` upwards (1), downwards (-1) or neither way (0)."""
        given = self._steps.get((name, key), {})
        if first is None and not given:
            return None
        if any(wait % 1 for wait in given):
            notes.append(f"The waits of {key} are rounded up to whole seconds.")
        steps = {0: (math.inf if relaxes > 0 else 0) if first is None else first}
        steps |= {math.ceil(wait): value for wait, value in sorted(given.items())}
        if not relaxes:
            return Limit(steps)
        strictest_to_come = [*accumulate(reversed(steps.values()), min if relaxes > 0 else max)][::-1]
        if strictest_to_come != list(steps.values()):
            notes.append(
                f"An expansion tightens {key} of {name}. A limit here may only relax, so the tighter value "
                "holds from the start, and some matches come later than in FlexMatch or not at all."
            )
        return Limit(dict(zip(steps, strictest_to_come)))

    def _target(self, text: str) -> tuple[list[str], str]:
        if not (target := _TARGET.fullmatch(text)):
            raise ValueError(f"{shorten(text)} is not of the form rules[NAME].KEY or teams[NAME].KEY")
        names, key = [name.strip() for name in target[2].split(",")], target[3]
        if target[1] != "rules":
            if key not in ("minPlayers", "maxPlayers"):
                raise ValueError(f"a team can expand minPlayers or maxPlayers, not {shorten(key)}")
            return [team for name in names for team in self._rule_set.teams_called(name)], key
        rules = {rule.name: rule for rule in self._rule_set.rules}
        if target[2] in rules:
            names = [target[2]]
        for name in names:
            if (rule := rules.get(name)) is None:
                raise ValueError(f"there is no rule {shorten(name)}")
            if key not in _OF_RULES or to_snake(key) not in type(rule).model_fields:
                raise ValueError(f"a {rule.type} rule has no {shorten(key)} to expand")
            reference = getattr(rule, "reference_value", None)
            if key == "referenceValue" and (rule.type == "collection" or not _is_number(reference)):
                raise ValueError(f"the referenceValue of {name} is not a number, so it cannot expand")
        return names, key

    def _add(self, name: str, key: str, expansion: Expansion) -> None:
        steps = self._steps.setdefault((name, key), {})
        for step in expansion.steps:
            if steps.setdefault(step.wait_time_seconds, step.value) != step.value:
                raise ValueError(f"another expansion sets {key} of {name} at {step.wait_time_seconds} s too")


def _check_steps(expansion: Expansion, key: str) -> None:
    for before, after in pairwise(step.wait_time_seconds for step in expansion.steps):
        if after <= before:
            raise ValueError(f"{after} s comes after {before} s; waits are absolute, so each must be longer")
    for step in expansion.steps:
        if key != "referenceValue" and step.value < 0:
            raise ValueError(f"{key} cannot be {step.value}")
        if key in _COUNTS and step.value % 1:
            raise ValueError(f"{key} is a count, so it cannot be {step.value}")


def _is_number(reference: object) -> bool:
    try:
        number(reference)
    except ValueError:
        return False
    return True
