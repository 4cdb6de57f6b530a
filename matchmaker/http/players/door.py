"""Lets a player token through to the routes of its own ticket or lobby, and to nothing else."""

import re
from urllib.parse import parse_qsl, unquote, urlencode

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from matchmaker.client import AsyncClient
from matchmaker.errors import MatchmakerError
from matchmaker.http.keys import Keys, bearer
from matchmaker.http.players.allowance import Allowances
from matchmaker.http.players.origins import ANY
from matchmaker.http.problems import Forbidden, Unauthorized, refusal
from matchmaker.http.refusals import Refusals
from matchmaker.http.sse import come_back_later
from matchmaker.http.visibility.allowed import Audience
from matchmaker.http.visibility.viewers import VIEWER, Viewer
from matchmaker.store.lobbies.tokens import MEMBER_PREFIX, MemberClaim
from matchmaker.store.tickets.player_tokens import PREFIX, PlayerClaim

# The method of each path under /v1/tickets/{ticket_id} that a token opens, and of each under
# /v1/lobbies/{lobby_id} that a member's also does. Every other route is closed.
OPENED = {
    **dict.fromkeys(["", "/events", "/wait", "/match", "/queue"], "GET"),
    **dict.fromkeys(["/heartbeat", "/cancel", "/accept", "/decline"], "POST"),
}
OPENED_TO_MEMBERS = {
    **dict.fromkeys(["", "/events"], "GET"),
    **dict.fromkeys(["/heartbeat", "/ready", "/member", "/leave"], "POST"),
    **dict.fromkeys(["/remove", "/update", "/queue", "/start"], "POST"),
}
_METHODS = {"tickets": OPENED, "lobbies": OPENED_TO_MEMBERS}
_ROUTE = re.compile("/v1/(?P<kind>tickets|lobbies)/(?P<id>[^/]+)(?P<action>(?:/[a-z]+)?)")


class PlayerDoor:
    """Leaves the claim of a token that may make this request in `scope["player"]`, for the entrance.

    A member's token stands for one to the lobby's ticket, and also leaves its own claim in `scope["member"]`.
    """

    def __init__(
        self, app: ASGIApp, client: AsyncClient, keys: Keys, origins: frozenset[str], refusals: Refusals
    ) -> None:
        self._app = app
        self._client = client
        self._keys = keys
        self._origins = origins
        self._refusals = refusals
        self._allowances = Allowances()
        self._across_origins = CORSMiddleware(
            self._admit,
            allow_origins=sorted(origins),
            allow_methods=["GET", "POST"],
            allow_headers=["authorization", "last-event-id"],
            expose_headers=["retry-after"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        in_query, key = _take_token_from_query(scope), bearer(headers)
        if key.startswith(PREFIX.encode()) and not self._keys.roles_of(key):
            scope["token"] = key.decode("latin-1")
        elif (
            in_query.startswith(PREFIX)
            and not key
            and (route := _route(scope))
            and route["action"] == "/events"
        ):
            scope["token"] = in_query
        elif not (b"access-control-request-method" in headers and _is_preflight(scope, headers)):
            return await self._app(scope, receive, send)
        await self._across_origins(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Until the entrance knows which player it is.
        VIEWER.set(Viewer(Audience.PLAYER))
        try:
            claim = await self._claim(scope)
            with self._allowances.call(claim[:2]):
                scope["player"] = await self._in_force(scope, claim)
                await self._app(scope, receive, send)
        except MatchmakerError as error:
            self._refusals.add(error)
            later = come_back_later(scope, error) if scope["path"].endswith("/events") else None
            await (later or refusal(error))(scope, receive, send)

    async def _claim(self, scope: Scope) -> PlayerClaim | MemberClaim:
        internal, token = self._client.internal, scope["token"]
        claim = await (
            internal.read_member_token if token.startswith(MEMBER_PREFIX) else internal.read_token
        )(token)
        if claim is None:
            raise Unauthorized("this player token was not signed by this realm; get a new one")
        route = _route(scope)
        if not route or _METHODS[route["kind"]][route["action"]] != scope["method"]:
            raise Forbidden("a player token may not do that; call it from your backend, with a key")
        if isinstance(claim, PlayerClaim):
            _require_own(route, "tickets", claim.ticket_id)
        elif route["kind"] == "lobbies":
            _require_own(route, "lobbies", claim.lobby_id)
        headers = dict(scope["headers"])
        origin = headers.get(b"origin", b"")
        foreign = origin and origin.partition(b"://")[2] != headers.get(b"host")
        if foreign and self._origins.isdisjoint({ANY, origin.decode("latin-1")}):
            raise Forbidden("pages of this origin may not call; add it to MATCHMAKER_ALLOWED_ORIGINS")
        return claim

    async def _in_force(self, scope: Scope, claim: PlayerClaim | MemberClaim) -> PlayerClaim:
        if isinstance(claim, PlayerClaim):
            player = claim if await self._client.internal.token_in_force(claim) else None
        else:
            scope["member"], player = claim, await self._client.internal.member_as_player(claim)
        if player is None:
            raise Unauthorized("this player token has expired; get a new one from the game's backend")
        if (route := _route(scope)) and route["kind"] == "tickets":
            _require_own(route, "tickets", player.ticket_id)
        return player


def _require_own(route: re.Match[str], kind: str, own_id: str) -> None:
    if (route["kind"], unquote(route["id"])) != (kind, own_id):
        raise Forbidden(f"this player token is for another {'ticket' if kind == 'tickets' else 'lobby'}")


def _route(scope: Scope) -> re.Match[str] | None:
    """By the path as it was sent, in which a slash inside an id is still encoded."""
    route = _ROUTE.fullmatch(scope["raw_path"].decode("latin-1").removeprefix(scope.get("root_path", "")))
    return route if route and route["action"] in _METHODS[route["kind"]] else None


def _is_preflight(scope: Scope, headers: dict[bytes, bytes]) -> bool:
    return scope["method"] == "OPTIONS" and b"origin" in headers and _route(scope) is not None


def _take_token_from_query(scope: Scope) -> str:
    """The server logs this very scope when it answers, so what is taken out of it reaches no log."""
    if not scope["query_string"]:
        return ""
    parameters = parse_qsl(
        scope["query_string"].decode("latin-1"), keep_blank_values=True, encoding="latin-1"
    )
    tokens = [value for name, value in parameters if name == "token"]
    if not tokens:
        return ""
    rest = [(name, value) for name, value in parameters if name != "token"]
    scope["query_string"] = urlencode(rest, encoding="latin-1").encode()
    return str(tokens[-1])
