"""Makes pydantic's schemas fit for people and generators: each field's meaning, and maps spelled plainly."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

# The table for fields that mean the same in every model.
ANYWHERE = "anywhere"


@cache
def meanings() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("matchmaker.schemas") / "meanings.toml").read_text(encoding="utf-8"))


def model_name(schema_name: str) -> str:
    """Older FastAPI gives a model with computed fields two schemas: `Match-Input`, `Match-Output`."""
    return schema_name.partition("-")[0]


def describe(models: dict[str, Any]) -> None:
    """Complete these named schemas, in place."""
    for name, model in models.items():
        known = meanings()[ANYWHERE] | meanings().get(model_name(name), {})
        for field, schema in model.get("properties", {}).items():
            # Generators would make a named type of every titled field.
            schema.pop("title", None)
            if field in known:
                schema.setdefault("description", known[field])
    for schema in _nested(models):
        _spell_as_a_map(schema)


def _spell_as_a_map(schema: dict[str, Any]) -> None:
    """Generators know `additionalProperties`, and leave a map with `patternProperties` untyped."""
    if "patternProperties" in schema:
        ((pattern, values),) = schema.pop("patternProperties").items()
        schema["additionalProperties"] = values
        schema.setdefault("propertyNames", {})["pattern"] = pattern


def _nested(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nested(inner)
