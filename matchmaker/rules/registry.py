"""Finds the class of a `kind`: a file in `kinds/`, or another package's entry point."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from inspect import isabstract
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, SerializeAsAny, ValidationInfo, WithJsonSchema

from matchmaker.errors import shorten
from matchmaker.rules import kinds
from matchmaker.rules.protocol import Clock, Lineup, Rule

ENTRY_POINTS = "matchmaker.rules"
# The validation context for a configuration that was applied already, perhaps by a process with more kinds.
STORED = {"stored": True}

_BUILT_IN = frozenset(module.name for module in pkgutil.iter_modules(kinds.__path__))


class MissingKind(Rule):
    """A stored rule of a kind that this process lacks. Its queue is refused, and the others work."""

    model_config = ConfigDict(extra="allow")

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return False


@cache
def rule_class(kind: str) -> type[Rule]:
    """Raises `LookupError`, with a message for whoever wrote the configuration."""
    if kind in _BUILT_IN:
        found = getattr(import_module(f"{kinds.__name__}.{kind}"), kind.title().replace("_", ""))
    else:
        found = _plugged_in(kind)
    if not (isinstance(found, type) and issubclass(found, Rule)) or isabstract(found):
        raise LookupError(f"the plug-in for {kind!r} is not a complete subclass of a matchmaker.rules shape")
    return found


def known_kinds() -> list[str]:
    return sorted(_BUILT_IN | entry_points(group=ENTRY_POINTS).names)


def _plugged_in(kind: str) -> object:
    offered = entry_points(group=ENTRY_POINTS)
    if kind not in offered.names:
        known = ", ".join(known_kinds())
        raise LookupError(f"there is no kind {shorten(kind)}; install its package, or choose from {known}")
    try:
        return offered[kind].load()
    except Exception as error:
        raise LookupError(f"the plug-in for {kind!r} failed to load: {error!r}") from error


def _parse(given: Any, info: ValidationInfo) -> Rule:
    if isinstance(given, Rule):
        return given
    if not isinstance(given, Mapping) or not isinstance(given.get("kind"), str):
        raise ValueError('a rule is a table with a kind, such as kind = "share"')
    try:
        return rule_class(given["kind"]).model_validate(given)
    except LookupError as error:
        if info.context == STORED:
            return MissingKind.model_validate(given)
        raise ValueError(str(error)) from None


_SCHEMA = {
    "type": "object",
    "description": "A rule. Its other keys depend on its kind.",
    "properties": {"kind": {"type": "string"}},
    "required": ["kind"],
    "additionalProperties": True,
}
AnyRule = Annotated[SerializeAsAny[Rule], BeforeValidator(_parse), WithJsonSchema(_SCHEMA)]
