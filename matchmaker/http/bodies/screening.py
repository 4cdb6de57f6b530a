"""A first look at a large body, which checks counts before contents and stops at the first few faults.

pydantic lists every fault, at about a kilobyte each. So the body first meets a copy of its own schema, in
which a list or a table ends at its first bad item. That copy builds no models, and runs no validator that
would expect one.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import Annotated, Any

from fastapi import Request
from pydantic import BaseModel, TypeAdapter, ValidationError, WrapValidator
from pydantic.fields import FieldInfo
from pydantic_core import PydanticKnownError, SchemaValidator, core_schema

from matchmaker.errors import Invalid
from matchmaker.http.routing import MAX_BATCH

# All the faults of this many values are cheap to list.
FEW_VALUES = 256

_UNKNOWN_KEYS_SHOWN = 3
_MOST_BUILT_VALUES = 8_192


def _as_given(given: Any, validate: object) -> Any:
    return given


# Marks an item of a batch: its type is documented, but the client validates it, and refuses a bad one alone.
UNCHECKED = WrapValidator(_as_given)


async def screen_body(request: Request) -> None:
    """A dependency of the whole application. It shares the parsed body with FastAPI."""
    route = request.scope["route"]
    field = route.body_field
    if field is None or getattr(route, "screens_its_items", False) or len(await request.body()) <= FEW_VALUES:
        return
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        return
    if values_in(body, FEW_VALUES) > FEW_VALUES:
        screen(_of_field(field.field_info), body)


def values_in(parsed: Any, enough: int) -> int:
    """How many JSON values there are. The count may stop once it is past `enough`."""
    found = [parsed]
    for value in found:
        if len(found) > enough:
            break
        if isinstance(value, dict | list):
            found += value.values() if isinstance(value, dict) else value
    return len(found)


def screen(sieve: SchemaValidator, parsed: Any, name: str = "") -> None:
    try:
        sieve.validate_python(parsed)
    except ValidationError as error:
        raise Invalid.from_validation(error, name if error.errors()[0]["loc"] else name or "body") from None


def sieve_for(kind: Any) -> SchemaValidator:
    return SchemaValidator(_frugal(TypeAdapter(kind).core_schema))


@cache
def _of_field(field: FieldInfo) -> SchemaValidator:
    return sieve_for(Annotated[field.annotation, *field.metadata, None])


def _frugal(node: Any) -> Any:
    if type(node) in (list, tuple):
        return type(node)(map(_frugal, node))
    if type(node) is not dict:
        return node
    copy: Any = {key: _frugal(value) for key, value in node.items()}
    # What refers to this node must find whatever stands in for it.
    named = {"ref": copy.pop("ref")} if isinstance(node.get("ref"), str) else {}
    match node.get("type"):
        case "list" | "dict":
            of_models = _is_model(node.get("items_schema") or node.get("values_schema") or {})
            if most := node.get("max_length", MAX_BATCH if of_models else None):
                copy = core_schema.no_info_before_validator_function(
                    partial(_counted, most), {**copy, "fail_fast": True}
                )
            else:
                copy["fail_fast"] = True
        case "model":
            copy = copy["schema"]
            if node.get("config", {}).get("extra_fields_behavior") == "forbid":
                copy = _forbidding(copy)
            copy = core_schema.no_info_wrap_validator_function(_unless_built, copy)
        case "function-before" if _is_model(node["schema"]):
            copy = core_schema.no_info_before_validator_function(_small_enough, copy)
        case "function-after":
            copy = copy["schema"]
        case "function-wrap" if node["function"]["function"] is _as_given:
            copy = core_schema.no_info_wrap_validator_function(_if_large, copy["schema"])
        case "function-wrap" | "function-plain":
            copy = core_schema.any_schema()
    return {**copy, **named}


def _is_model(node: dict[str, Any]) -> bool:
    return node.get("type") in ("model", "definition-ref") or ("schema" in node and _is_model(node["schema"]))


def _small_enough(given: Any) -> Any:
    """A validator that builds its own model, as a rule's does, lists all of that model's faults."""
    if values_in(given, _MOST_BUILT_VALUES) > _MOST_BUILT_VALUES:
        raise ValueError(f"has over {_MOST_BUILT_VALUES:,} values")
    return given


def _unless_built(given: Any, validate: Callable[[Any], Any]) -> Any:
    return given if isinstance(given, BaseModel) else validate(given)


def _if_large(given: Any, validate: Callable[[Any], Any]) -> Any:
    """The client would list all of a large item's faults, so that one takes its batch with it."""
    return validate(given) if values_in(given, FEW_VALUES) > FEW_VALUES else given


def _counted(most: int, given: Any) -> Any:
    if isinstance(given, dict | list) and len(given) > most:
        kind = "List" if isinstance(given, list) else "Dictionary"
        raise PydanticKnownError(
            "too_long", {"field_type": kind, "max_length": most, "actual_length": len(given)}
        )
    return given


def _forbidding(node: Any) -> Any:
    """A model's fields, with only the first few unknown keys left to be refused."""
    if node["type"] != "model-fields":
        return {**node, "schema": _forbidding(node["schema"])} if "schema" in node else node
    fields = node["fields"]

    def trimmed(given: Any) -> Any:
        if not isinstance(given, dict) or len(given) <= len(fields):
            return given
        unknown = islice((key for key in given if key not in fields), _UNKNOWN_KEYS_SHOWN)
        return {key: given[key] for key in (*fields, *unknown) if key in given}

    return core_schema.no_info_before_validator_function(trimmed, {**node, "extra_behavior": "forbid"})
