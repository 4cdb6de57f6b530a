"""Who does what an operator asks for, and why, and which of their calls it is."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Header, Query, Request

from matchmaker.errors import Invalid
from matchmaker.http.keys import Role
from matchmaker.models.fields import Id, Text

By = Annotated[Text, Query(description="Who does this, for the audit trail.")]
Why = Annotated[Text, Query(description="Why, for the audit trail.")]

KEY_MEANING = "Your own name for this call. For a day, a repeat with it changes nothing."
KeyHeader = Annotated[Id | None, Header(alias="Idempotency-Key", description="The same as `key`.")]


class Actor(NamedTuple):
    by: str
    reason: str


def key_name(request: Request) -> str:
    """Stands in for a name that was not given. Empty unless the key is an operator's."""
    return next((f"{role} key" for role in (Role.ADMIN, Role.MODERATOR) if role in request.auth), "")


async def _actor(request: Request, by: By = "", reason: Why = "") -> Actor:
    return Actor(by or key_name(request), reason)


Acting = Annotated[Actor, Depends(_actor)]


def one_key(key: str | None, header: str | None) -> str | None:
    if key and header and key != header:
        raise Invalid("key: differs from the header Idempotency-Key; give only one of them")
    return key or header
