"""Spells pydantic's schemas in the way that editors and client generators understand."""

from collections.abc import Iterator
from typing import Any


def make_plain(models: dict[str, Any]) -> None:
    """Rewrite these named schemas, in place."""
    for model in models.values():
        for schema in model.get("properties", {}).values():
            # Generators would make a named type of every titled field.
            schema.pop("title", None)
    for schema in nested(models):
        _spell_as_a_map(schema)


def _spell_as_a_map(schema: dict[str, Any]) -> None:
    """Generators know `additionalProperties`, and leave a map with `patternProperties` untyped."""
    if "patternProperties" in schema:
        ((pattern, values),) = schema.pop("patternProperties").items()
        schema["additionalProperties"] = values
        schema.setdefault("propertyNames", {})["pattern"] = pattern


def nested(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nested(inner)
