"""What every request passes before it is routed: who may call, how much it may send, and its path."""

import re
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from matchmaker.client import AsyncClient
from matchmaker.errors import Invalid, MatchmakerError
from matchmaker.http.bodies import BodyLimits
from matchmaker.http.keys import ALL_ROLES, Keys, Role, bearer
from matchmaker.http.problems import Forbidden, Unauthorized, refusal
from matchmaker.http.refusals import Refusals
from matchmaker.http.visibility.allowed import Audience
from matchmaker.http.visibility.viewers import VIEWER, Viewer, holder_of

NO_KEY = "send a valid key in the header Authorization: Bearer KEY"

_API = "/v1/"
# players/door.py has let the token through for this one request, which it makes as the platform would.
_FOR_A_PLAYER = frozenset({Role.PLATFORM, Role.READ_ONLY})
# What proxies and tunnels add. Each speaks from this machine, for a caller who may be anywhere.
_PROXY_HEADER = re.compile(rb".*forwarded.*|via|x-real-ip|.*-(client|connecting)-ip|x-envoy-.*")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Entrance:
    """Leaves the caller's roles in `scope["auth"]`, for `require`, and what they may see in `VIEWER`."""

    def __init__(self, app: ASGIApp, client: AsyncClient, keys: Keys, refusals: Refusals) -> None:
        self._app = app
        self._client = client
        self._keys = keys
        self._refusals = refusals
        self._bodies = BodyLimits()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        try:
            scope["path"] = _routable(scope)
            in_api = scope["path"].removeprefix(scope.get("root_path", "")).startswith(_API)
            scope["auth"] = self._roles(scope, headers, in_api)
            if in_api and not scope["auth"]:
                raise Unauthorized(NO_KEY)
            VIEWER.set(self._viewer(scope))
            receive = await self._bodies.admit(scope, headers, receive)
        except MatchmakerError as error:
            self._refusals.add(error)
            return await refusal(error)(scope, receive, send)
        await self._app(scope, receive, send)

    def _roles(self, scope: Scope, headers: dict[bytes, bytes], in_api: bool) -> frozenset[Role]:
        if "player" in scope:
            return _FOR_A_PLAYER
        return self._keys.roles_of(bearer(headers)) if self._keys else _local_roles(headers, in_api)

    def _viewer(self, scope: Scope) -> Viewer:
        if player := scope.get("player"):
            return Viewer(Audience.PLAYER, False, player.player_id, player.ticket_id, self._reveals)
        return holder_of(scope["auth"])

    def _reveals(self, queue: str) -> bool:
        config = self._client.internal.settings.config.queues.get(queue)
        return config is not None and "ratings" in config.reveal


def _local_roles(headers: dict[bytes, bytes], in_api: bool) -> frozenset[Role]:
    """With no key, local programs may do everything, and other sites' pages in a browser nothing."""
    if any(map(_PROXY_HEADER.fullmatch, headers)):
        raise Forbidden("without a key, no request through a proxy is served; set MATCHMAKER_API_KEY")
    host = headers.get(b"host", b"")
    try:
        # A site that points its own name at 127.0.0.1 is same-origin to the browser, but not by this header.
        local = is_loopback(urlsplit("//" + host.decode()).hostname or "")
    except ValueError:
        local = False
    if not local:
        raise Forbidden("without a key, only localhost is served; use that name, or set MATCHMAKER_API_KEY")
    foreign_origin = b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host
    foreign_site = headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin")
    if foreign_origin or (in_api and foreign_site):
        raise Forbidden("pages of other sites may not call this API; call it from your backend")
    return ALL_ROLES


def _routable(scope: Scope) -> str:
    """The path with `/` and `%` inside a segment still encoded, so that an id is one segment (`PathId`)."""
    raw = scope.get("raw_path") or b""
    if b"%" not in raw:
        return str(scope["path"])
    try:
        segments = [unquote(segment, errors="strict") for segment in raw.decode().split("/")]
    except UnicodeError:
        raise Invalid("path: is not percent-encoded UTF-8") from None
    return "/".join(segment.replace("%", "%25").replace("/", "%2F") for segment in segments)
