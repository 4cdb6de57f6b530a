"""Who does what an operator asks for, and why, for the audit trail."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Query, Request

from matchmaker.http.keys import Role
from matchmaker.models.fields import Text

By = Annotated[Text, Query(description="Who does this, for the audit trail.")]
Why = Annotated[Text, Query(description="Why, for the audit trail.")]


class Actor(NamedTuple):
    by: str
    reason: str


def key_name(request: Request) -> str:
    """Stands in for a name that was not given. Empty unless the key is an operator's."""
    return next((f"{role} key" for role in (Role.ADMIN, Role.MODERATOR) if role in request.auth), "")


async def _actor(request: Request, by: By = "", reason: Why = "") -> Actor:
    return Actor(by or key_name(request), reason)


Acting = Annotated[Actor, Depends(_actor)]
