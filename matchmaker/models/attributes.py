"""The value of a ticket's attribute, or of a queue's default for one."""

from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, Field, Tag

from matchmaker.models.fields import MAX_LIST_LENGTH, Id, Items, Table, Text


def _sort(value: Any) -> str | None:
    if isinstance(value, str):
        return "text"
    if isinstance(value, dict):
        return "table"
    if isinstance(value, bool) or value is None:
        return None
    return "number" if isinstance(value, int | float) else "list"


def _finite(number: float) -> float:
    if not abs(number) < 1e308:
        raise ValueError("must be a finite number")
    return number


_Number = Annotated[
    Annotated[int, Field(strict=True)] | Annotated[float, Field(strict=True)], AfterValidator(_finite)
]

Attribute = Annotated[
    Annotated[Text, Tag("text")]
    | Annotated[_Number, Tag("number")]
    | Annotated[Items[Text], Field(max_length=MAX_LIST_LENGTH), Tag("list")]
    | Annotated[Table[Id, _Number], Field(max_length=MAX_LIST_LENGTH), Tag("table")],
    Discriminator(
        _sort,
        custom_error_type="attribute_type",
        custom_error_message="must be text, a number, a list of texts or a table of numbers",
    ),
]
