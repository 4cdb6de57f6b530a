"""The dashboard: its files, which are open to all, and the overview that it polls, which needs a key."""

from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Response
from pydantic import BaseModel

from matchmaker.errors import NotFound, shorten
from matchmaker.http.routing import AppClient, PathId, Role, require
from matchmaker.models.realm import Status
from matchmaker.models.trends import Distribution, Trend

# Not from `mimetypes`: it follows the host's registry, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    file.name: file
    for file in (files("matchmaker.http") / "static").iterdir()
    if PurePath(file.name).suffix in _TYPES
}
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

router = APIRouter(include_in_schema=False)


class Overview(BaseModel):
    """Ships with the page that reads it, so it is not a part of the versioned API."""

    status: Status
    trends: dict[str, Trend]
    distributions: dict[str, Distribution]
    boards: list[str]
    ladders: list[str]


@router.get("/")
def dashboard() -> Response:
    return static_file("index.html")


@router.get("/static/{name}")
def static_file(name: PathId) -> Response:
    if name not in _FILES:
        raise NotFound(f"the dashboard has no file {shorten(name)}")
    return Response(_FILES[name].read_bytes(), headers=_HEADERS, media_type=_TYPES[PurePath(name).suffix])


@router.get("/dashboard/overview", dependencies=[require(Role.READ_ONLY)])
async def overview(client: AppClient, seconds: int = 300) -> Overview:
    config = await client.get_config()
    return Overview(
        status=await client.status(),
        trends=await client.internal.trends(seconds),
        distributions=await client.internal.distributions(),
        boards=list(config.ratings),
        ladders=list(config.ladders),
    )
