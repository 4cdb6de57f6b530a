"""Who a reply is for."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

from matchmaker.http.keys import Role
from matchmaker.http.visibility.allowed import Audience


def _never(queue: str) -> bool:
    return False


class Viewer(NamedTuple):
    """A key's holder, or with a `player_id` a player. `reveals` says if a queue shows players its ratings."""

    audience: Audience
    admin: bool = False
    player_id: str | None = None
    ticket_id: str | None = None
    reveals: Callable[[str], bool] = _never

    def also(self, audience: Audience) -> "Viewer":
        return self._replace(audience=self.audience | audience)


NOBODY = Viewer(Audience(0))

# The entrance sets it for each request.
VIEWER: ContextVar[Viewer] = ContextVar("viewer", default=NOBODY)


@cache
def holder_of(roles: frozenset[Role]) -> Viewer:
    audience = Audience(0)
    for role in roles - {Role.ADMIN}:
        audience |= Audience[role.name]
    return Viewer(audience, admin=Role.ADMIN in roles)
