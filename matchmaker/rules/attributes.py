"""The types of attribute that a rule can ask for."""

import math
from collections.abc import Hashable, Mapping, Sequence
from enum import Flag, auto
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema

from matchmaker.errors import shorten
from matchmaker.models.fields import MAX_LIST_LENGTH


class AttributeType(Flag):
    """`TEXT | LIST` accepts either."""

    TEXT = auto()
    NUMBER = auto()
    LIST = auto()
    TABLE = auto()

    def __str__(self) -> str:
        return " or ".join(_WORDS[each] for each in self)


TEXT, NUMBER, LIST, TABLE = AttributeType
ANY = TEXT | NUMBER | LIST | TABLE

_WORDS = {TEXT: "text", NUMBER: "a number", LIST: "a list of texts", TABLE: "a table of numbers"}
# Sums, squares and weighted costs of such numbers still fit a float.
_LARGEST = 1e100


def type_of(value: object) -> AttributeType | None:
    if isinstance(value, list):
        return LIST if all(isinstance(item, str) for item in value) else None
    if isinstance(value, dict):
        return TABLE if all(type_of(item) is NUMBER for item in value.values()) else None
    if isinstance(value, str):
        return TEXT
    return NUMBER if isinstance(value, int | float) and not isinstance(value, bool) else None


def attributes_of(player: Mapping[str, Any], *fallbacks: Mapping[str, Any]) -> Mapping[str, Any]:
    """A player's own over their ticket's over the queue's defaults. Null is the same as leaving one out."""
    for fallback in fallbacks:
        if fallback:
            player = {
                **player,
                **{name: value for name, value in fallback.items() if player.get(name) is None},
            }
    return player


def all_of_type(values: Sequence[object], wanted: AttributeType) -> bool:
    # One value speaks for all of its class, except for lists and tables.
    samples = dict(zip(map(type, values), values))
    if list in samples or dict in samples:
        return all(found and found in wanted for found in set(map(type_of, values)))
    return all(found and found in wanted for found in map(type_of, samples.values()))


def problem_with(attributes: Mapping[str, Any], name: str, wanted: AttributeType) -> str | None:
    """What is wrong with one attribute of a player, as the end of a sentence about whatever reads it."""
    value = attributes.get(name)
    if value is None:
        return f"needs it; give {wanted} on the player or the ticket, or set a default"
    found = type_of(value)
    if found is None or found not in wanted:
        return f"needs {wanted}, not {shorten(value)}"
    if isinstance(value, list | dict) and len(value) > MAX_LIST_LENGTH:
        return f"takes at most {MAX_LIST_LENGTH} items, not {len(value)}"
    numbers = value.values() if found is TABLE else [value] if found is NUMBER else ()
    if any(abs(number) > _LARGEST for number in numbers):
        return f"takes numbers within ±{_LARGEST:g}, not {shorten(value)}"
    return None


def as_set(value: Any) -> frozenset[Hashable]:
    """A single value is a list of one."""
    return frozenset(value if isinstance(value, list | dict) else (value,))


def _scalar(value: Any) -> Any:
    if not (type_of(value) is TEXT or (type_of(value) is NUMBER and abs(value) < math.inf)):
        raise ValueError(f"must be text or a number, not {shorten(value)}")
    return value


# One value of an attribute, in a rule's settings.
Scalar = Annotated[Any, AfterValidator(_scalar), WithJsonSchema({"type": ["string", "number"]})]
