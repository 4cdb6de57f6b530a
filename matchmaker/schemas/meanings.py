"""Gives each field of a generated schema its meaning, from meanings.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

# The table for fields that mean the same in every model.
ANYWHERE = "anywhere"


@cache
def meanings() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("matchmaker.schemas") / "meanings.toml").read_text(encoding="utf-8"))


def describe(models: dict[str, Any]) -> None:
    """Fill in the descriptions that these named schemas lack, in place."""
    for name, model in models.items():
        known = meanings()[ANYWHERE] | meanings().get(name, {})
        for field, schema in model.get("properties", {}).items():
            # Generators would make a named type of every titled field.
            schema.pop("title", None)
            if field in known:
                schema.setdefault("description", known[field])
