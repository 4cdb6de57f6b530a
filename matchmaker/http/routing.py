"""What a module of routes is written with.

router = APIRouter(prefix="/v1", tags=["players"])

@router.get("/players/{player_id}", dependencies=[require(Role.READ_ONLY)])
async def get_player(client: AppClient, player_id: PathId) -> PlayerState:
    return await client.get_player(player_id)

A route is named after its client operation, and just raises a `MatchmakerError` to refuse.
"""

from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request, Security
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, WrapValidator

from matchmaker.client import AsyncClient
from matchmaker.http.entrance import NO_KEY
from matchmaker.http.keys import VARIABLES, Role
from matchmaker.http.problems import Forbidden, Unauthorized
from matchmaker.store.paging import MAX_OFFSET, MAX_PAGE

__all__ = [
    "MAX_BATCH",
    "AppClient",
    "CheckedLater",
    "DryRun",
    "Limit",
    "Offset",
    "PathId",
    "Requirement",
    "Role",
    "notes",
    "require",
]

MAX_BATCH = 1_000
NOTES = "x-notes"

_Item = TypeVar("_Item")


async def _client(request: Request) -> AsyncClient:
    client: AsyncClient = request.app.state.client
    return client


AppClient = Annotated[AsyncClient, Depends(_client)]

# Every path parameter is one of these: the entrance leaves `/` and `%` encoded until the route is chosen.
PathId = Annotated[
    str,
    Path(description="As it is: this page and generated clients percent-encode it for you."),
    AfterValidator(unquote),
]
# A batch's items are checked one by one, later. `SkipValidation` would give generated clients a second type.
CheckedLater = Annotated[_Item, WrapValidator(lambda item, _: item)]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most to return.")]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many to skip.")]
DryRun = Annotated[bool, Query(description="Say what would change, and change nothing.")]


class Requirement(HTTPBearer):
    def __init__(self, roles: tuple[Role, ...]) -> None:
        super().__init__(scheme_name="key", description="Each route lists the roles that may call it.")
        self._roles = roles

    def admits(self, held: frozenset[Role]) -> bool:
        return not held.isdisjoint(self._roles)

    async def __call__(self, request: HTTPConnection) -> None:
        if not request.auth:
            raise Unauthorized(NO_KEY)
        if not self.admits(request.auth):
            wanted = " or ".join(f"{role} ({VARIABLES[role]})" for role in self._roles)
            raise Forbidden(f"this key may not do that; use one with the role {wanted}")


def require(*roles: Role) -> Any:
    """A dependency that lets through a key with any of these roles. MATCHMAKER_API_KEY has them all."""
    return Security(Requirement(roles), scopes=[role.value for role in roles])


def notes(example: object = None, **refusals: str) -> dict[str, Any]:
    """A route's `openapi_extra`: an example of its body, and the cause of each refusal that is its own.

    The document adds the refusals that any route can give.
    """
    return {NOTES: {"example": example, "refusals": refusals}}
