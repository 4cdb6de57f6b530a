"""Respells the document's schemas so that the usual client generators make working code of them."""

from typing import Any

from matchmaker.schemas.plain import nested

_NULL = {"type": "null"}
# Go and C# have no type for "text or a number", and their generators make unusable code of one. So such a
# schema is loosened, and keeps its exact form under this key, from which the TypeScript types are made.
EXACT = "x-exact"


def respell(document: dict[str, Any]) -> None:
    """In place. Inner schemas come first, so that a union sees its members' final form."""
    models = document["components"]["schemas"]
    _name_match_status(models)
    for schema in reversed(list(nested(document))):
        if "const" in schema and "type" in schema:
            schema["enum"] = [schema.pop("const")]
        if "prefixItems" in schema:
            # Our only tuples are points, whose items are all alike.
            schema["items"] = schema.pop("prefixItems")[0]
        if isinstance(schema.get("default"), dict | list):
            del schema["default"]
        # Without a format, a generator takes 32 bits, in which a time is up to a minute out.
        if width := {"number": "double", "integer": "int64"}.get(str(schema.get("type"))):
            schema.setdefault("format", width)
        if "properties" in schema and schema.get("additionalProperties") is True:
            # A C# class would drop the keys that it has no field for, such as a rule's own.
            schema[EXACT] = dict(schema)
            del schema["properties"]
            schema.pop("required", None)
        if isinstance(values := schema.get("additionalProperties"), dict) and EXACT in values:
            schema |= {EXACT: dict(schema), "additionalProperties": True}
        if "discriminator" not in schema and (members := schema.pop("anyOf", schema.pop("oneOf", None))):
            _respell_union(schema, members)
    _open_events(models)


def _respell_union(schema: dict[str, Any], members: list[dict[str, Any]]) -> None:
    forms = [member for member in members if member != _NULL]
    if all("$ref" in form for form in forms):
        schema["oneOf"] = members
    elif len(forms) > 1 or "type" not in forms[0]:
        schema[EXACT] = schema | {"anyOf": members}
    elif "enum" in forms[0] or EXACT in forms[0]:
        schema |= {EXACT: schema | {"anyOf": members}, "type": [forms[0]["type"], "null"]}
    else:
        schema |= forms[0] | {"type": [forms[0]["type"], "null"]} | schema


def _name_match_status(models: dict[str, Any]) -> None:
    """Left inline, it becomes `Match.StatusEnum` in C#, where .NET has a `Match` of its own."""
    fields = models["Match"]["properties"]
    models["MatchStatus"] = status = fields["status"]
    fields["status"] = {"$ref": "#/components/schemas/MatchStatus", "description": status["description"]}


def _open_events(models: dict[str, Any]) -> None:
    """A client that knew only today's types of event would fail on the first new one."""
    union, member = models["Event"], models["MatchReadyEvent"]
    loose = {
        "type": {"type": "string", "description": "What happened, such as `match.ready`."},
        "data": {"type": "object", "additionalProperties": True, "description": "The details, by `type`."},
    }
    about = {"title": "Event", "description": union["description"], EXACT: union}
    models["Event"] = member | about | {"properties": member["properties"] | loose}
