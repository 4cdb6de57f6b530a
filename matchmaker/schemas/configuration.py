"""The configuration's JSON Schema, with which editors complete and check a TOML file."""

import json
from typing import Any

from matchmaker.config import Config
from matchmaker.rules.protocol import Rule
from matchmaker.rules.registry import known_kinds, rule_class
from matchmaker.schemas.plain import make_plain


def config_schema() -> str:
    """It knows the built-in kinds of rule and those of installed plug-ins, and lets other kinds pass."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}
    models = schema["$defs"]
    kinds = known_kinds()
    models["Rule"] = {
        "type": "object",
        "properties": {"kind": {"type": "string", "examples": kinds}},
        "required": ["kind"],
        "allOf": [_when(kind) for kind in kinds],
    }
    make_plain({**models, "Config": schema})
    models["QueueConfig"]["properties"]["rules"]["additionalProperties"] = {"$ref": "#/$defs/Rule"}
    for kind in kinds:
        rule = rule_class(kind).model_json_schema()
        models |= {**rule.pop("$defs", {}), f"Rule.{kind}": rule}
        # A kind that narrows one of these fields loses its description.
        for key, field in Rule.model_fields.items():
            rule["properties"][key].setdefault("description", field.description)
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def _when(kind: str) -> dict[str, Any]:
    return {
        "if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]},
        "then": {"$ref": f"#/$defs/Rule.{kind}"},
    }
