"""The dashboard: its files, which are open to all, and what its pages read, which needs a key.

These routes ship with the page, so they are no part of the versioned API. The page acts through `/v1`.
"""

from importlib.resources import files
from pathlib import Path, PurePath
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from matchmaker.errors import NotFound, shorten
from matchmaker.http.routing import AppClient, Limit, Offset, PathId, Role, require
from matchmaker.models.console import BoardPage, Findings, Holds, Mark, Past, Sharing, Standing
from matchmaker.models.fields import MAX_TEXT_LENGTH, Id
from matchmaker.models.players import Refund
from matchmaker.models.realm import AuditEntry, Status
from matchmaker.models.tickets import TicketRecord
from matchmaker.models.trends import Distribution, Rates, Trend
from matchmaker.models.versions import ConfigVersion
from matchmaker.store.tickets.waiting import no_ticket

# Not from `mimetypes`: it follows the host's registry, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATIC = Path(str(files("matchmaker.http") / "static"))
_FILES = {file.relative_to(_STATIC).as_posix(): file for file in _STATIC.rglob("*") if file.suffix in _TYPES}
_HEADERS = {
    # Trusted Types make the browser refuse to parse any string as markup, so names can only be text.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_READER = [require(Role.READ_ONLY)]

router = APIRouter(include_in_schema=False)


class Overview(BaseModel):
    """`unrated` queues use no ratings, `versions` were applied in the range, and `roles` are the key's."""

    status: Status
    trends: dict[str, Trend]
    rates: Rates | None
    marks: list[Mark]
    distributions: dict[str, Distribution]
    boards: list[str]
    ladders: list[str]
    lobbies: int
    unrated: list[str]
    versions: list[ConfigVersion]
    roles: list[Role]


@router.get("/")
def dashboard() -> Response:
    return static_file("index.html")


@router.get("/static/{name:path}")
def static_file(name: PathId) -> Response:
    if name not in _FILES:
        raise NotFound(f"the dashboard has no file {shorten(name)}")
    return Response(_FILES[name].read_bytes(), headers=_HEADERS, media_type=_TYPES[PurePath(name).suffix])


@router.get("/dashboard/overview", dependencies=_READER)
async def overview(request: Request, client: AppClient, seconds: int = 300) -> Overview:
    config, status = await client.get_config(), await client.status()
    trends, rates = await client.internal.trends_and_rates(seconds)
    return Overview(
        status=status,
        trends=trends,
        rates=rates,
        marks=await client.internal.marks(status.at - seconds),
        distributions=await client.internal.distributions(),
        boards=list(config.ratings),
        ladders=list(config.ladders),
        lobbies=await client.internal.count_lobbies(),
        unrated=[name for name, queue in config.queues.items() if queue.rating_from is False],
        versions=[one for one in await client.config_history() if (one.at or 0) >= status.at - seconds],
        roles=sorted(request.auth),
    )


@router.get("/dashboard/search", dependencies=_READER)
async def search(client: AppClient, text: Annotated[str, Query(max_length=MAX_TEXT_LENGTH)]) -> Findings:
    return await client.internal.search(text)


@router.get("/dashboard/ticket", dependencies=_READER)
async def ticket_page(client: AppClient, id: Id) -> TicketRecord:
    for record in await client.internal.ticket_records([id]):
        return record
    raise no_ticket(id)


@router.get("/dashboard/player", dependencies=_READER)
async def player_page(client: AppClient, id: Id) -> Standing:
    return await client.internal.standing(id)


@router.get("/dashboard/past", dependencies=_READER)
async def player_past(client: AppClient, id: Id, before: Id | None = None) -> Past:
    return await client.internal.past(id, before)


@router.get("/dashboard/board", dependencies=_READER)
async def board_page(
    client: AppClient, board: Id, limit: Limit = 50, offset: Offset = 0, role: Id | None = None
) -> BoardPage:
    return await client.internal.board_page(board, limit, offset, role)


@router.get("/dashboard/refunds", dependencies=[require(Role.MODERATOR)])
async def match_refunds(client: AppClient, id: Id) -> list[Refund]:
    return await client.internal.refunds_of(id)


@router.get("/dashboard/sharing", dependencies=_READER)
async def queue_sharing(client: AppClient, queue: Id) -> Sharing:
    return await client.internal.sharing(queue)


@router.get("/dashboard/holds", dependencies=_READER)
async def queue_holds(client: AppClient, queue: Id) -> Holds:
    return await client.internal.holds(queue)


@router.get("/dashboard/audit", dependencies=[require(Role.MODERATOR)])
async def audit_page(client: AppClient, before: str | None = None) -> list[AuditEntry]:
    return await client.internal.latest_entries(before)
