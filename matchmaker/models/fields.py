"""Field types and the limits on input. `docs/configuration.md` lists them for users."""

import os
import random
from binascii import b2a_base64
from typing import Annotated, Any, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    StrictBool,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from matchmaker.errors import Invalid, shorten

MAX_ID_LENGTH = 128
MAX_TEXT_LENGTH = 1_000
MAX_RATING = 10**9
MAX_MATCH_SIZE = 200
MAX_BLOCKED = 1_000
MAX_REGIONS = 100
MAX_ALSO = 8
MAX_ATTRIBUTES = 64
MAX_LIST_LENGTH = 256
MAX_NESTING = 16
MAX_TICKET_BYTES = 65_536
MAX_ASSIGNMENT_BYTES = 65_536
MAX_POOLS = 10_000
MAX_SECONDS = 10**8

# An OpenSkill player's rating is mu times this, so that a window reads as it does in Elo.
POINTS_PER_MU = 60

# Stored records use control characters as separators, so text that enters them has none.
_NO_CONTROLS = r"^[^\x00-\x1f\x7f]*$"

Id = Annotated[
    str, StringConstraints(strict=True, min_length=1, max_length=MAX_ID_LENGTH, pattern=_NO_CONTROLS)
]
Text = Annotated[str, StringConstraints(strict=True, max_length=MAX_TEXT_LENGTH, pattern=_NO_CONTROLS)]
Name = Annotated[str, StringConstraints(strict=True, pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$")]
Points = Annotated[int, Field(strict=True, ge=-MAX_RATING, le=MAX_RATING)]
Mu = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-(10**7), le=10**7)]
Sigma = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0, le=10**7)]


def _plain_json(value: Any, depth: int = 0) -> Any:
    if isinstance(value, dict | list):
        if depth >= MAX_NESTING:
            raise ValueError(f"is nested more than {MAX_NESTING} levels deep")
        if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
            raise ValueError("must have text keys")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _plain_json(item, depth + 1)
    elif isinstance(value, str):
        value.encode()  # A lone surrogate raises a ValueError here, and not in the middle of a write.
    elif isinstance(value, int | float):
        if not abs(value) < 1e308:
            raise ValueError("must hold only finite numbers")
    elif value is not None:
        raise ValueError(f"must hold only JSON values, not {type(value).__name__}")
    return value


JsonObject = Annotated[dict[str, Any], AfterValidator(_plain_json)]


_Item = TypeVar("_Item")
_Key = TypeVar("_Key")

# pydantic would list every fault, at about a kilobyte each, so these stop at their first bad item.
# Its `FailFast` does the same, but takes tables only from version 2.14.
_FAIL_FAST = GetPydanticSchema(lambda kind, schema_of: cast(Any, {**schema_of(kind), "fail_fast": True}))
Items = Annotated[list[_Item], _FAIL_FAST]
Table = Annotated[dict[_Key, _Item], _FAIL_FAST]

# More than any model has.
_MOST_KEYS = 128


def few_keys(given: Any) -> Any:
    """Unknown keys cannot fail fast, and nor can the extra items of a named tuple."""
    if type(given) in (dict, list) and len(given) > _MOST_KEYS:
        raise ValueError(f"has {len(given):,} keys or items, most of them unknown")
    return given


class Input(BaseModel):
    """A model that users write. An unknown key is a mistake, so it is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    _few_keys = model_validator(mode="before")(staticmethod(few_keys))


_T = TypeVar("_T")

ID: TypeAdapter[str] = TypeAdapter(Id)
NAME: TypeAdapter[str] = TypeAdapter(Name)
TEXT: TypeAdapter[str] = TypeAdapter(Text)
BOOLEAN: TypeAdapter[bool] = TypeAdapter(StrictBool)
JSON_OBJECT: TypeAdapter[dict[str, Any]] = TypeAdapter(JsonObject)


def checked(kind: TypeAdapter[_T], value: object, name: str) -> _T:
    """An argument that has passed validation, or `Invalid` with the argument's name."""
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        raise Invalid.from_validation(error, name) from None


def required_text(value: str, name: str) -> str:
    if not checked(TEXT, value, name).strip():
        raise Invalid(f"{name}: must not be empty")
    return value


def checked_seconds(value: object, name: str) -> float:
    """A time to wait. An infinite one becomes the longest that Redis is given."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
        raise Invalid(f"{name}: must be a number of seconds from 0, not {shorten(value)}")
    return min(value, MAX_SECONDS)


# A ticket's id is stored several times, and this is the most that Redis fits in 16 bytes.
_ID_LENGTH = 14
_ALPHANUMERIC = bytes.maketrans(b"+/", b"xy")
# Private, so that a program's `random.seed` cannot make two processes share ids.
_ids = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_ids.seed)


def new_id() -> str:
    """Letters and digits, about 83 bits."""
    return b2a_base64(_ids.getrandbits(96).to_bytes(12))[:_ID_LENGTH].translate(_ALPHANUMERIC).decode()
