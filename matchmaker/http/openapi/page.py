"""Swagger UI, from this server's own files."""

from importlib.resources import files

from fastapi import APIRouter, Response

from matchmaker.errors import NotFound, shorten
from matchmaker.http.routing import PathId

_OURS = files("matchmaker.http.openapi")
_SWAGGER_UI = files("fastapi_swagger") / "resources"
_FILES = {
    "start.js": (_OURS, "text/javascript"),
    "swagger-ui-bundle.js": (_SWAGGER_UI, "text/javascript"),
    "swagger-ui.css": (_SWAGGER_UI, "text/css"),
}
_HEADERS = {
    # The dashboard keeps its key on this origin, so nothing may load from another, or be sent to one.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def docs() -> Response:
    return Response((_OURS / "index.html").read_bytes(), headers=_HEADERS, media_type="text/html")


@router.get("/docs/{name}")
def docs_file(name: PathId) -> Response:
    if name not in _FILES:
        raise NotFound(f"the API reference has no file {shorten(name)}")
    folder, media_type = _FILES[name]
    return Response((folder / name).read_bytes(), headers=_HEADERS, media_type=media_type)
