"""A game server that is reached by signed webhooks. Workers import this, so it needs no web framework."""

import asyncio
import base64
import logging
import math
import os
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import httpx
from pydantic_core import from_json, to_json
from standardwebhooks import Webhook

from matchmaker.errors import Invalid, shorten
from matchmaker.fleets.retry_after import retry_after
from matchmaker.models.fields import MAX_ASSIGNMENT_BYTES
from matchmaker.models.matches import Match, TimelineEntry
from matchmaker.models.servers import PENDING, FleetBusy, GameServer, Pending

SECRET_VARIABLE = "MATCHMAKER_WEBHOOK_SECRET"
# Under the default `attempt_timeout`, so that the failure has a reason.
TIMEOUT_SECONDS = 8.0

_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2,3}={0,2})?")
# What Standard Webhooks asks for.
_SECRET_BYTES = range(24, 65)
_HOW_TO_MAKE_ONE = "make one with `echo whsec_$(openssl rand -base64 32)`, and give it to the game server too"

_log = logging.getLogger("matchmaker.worker")


class WebhookError(Exception):
    """The game server did not take a webhook. The message has no secret, and of the URL only the host."""


class WebhookBusy(WebhookError, FleetBusy):
    """The refusal came with a Retry-After."""


class WebhookGameServer(GameServer):
    """Posts `match.start` and `match.abort` to `url`, signed as Standard Webhooks specifies.

    `secret` is MATCHMAKER_WEBHOOK_SECRET unless given; with commas between several, each signs.
    `timeout` bounds a whole call. Calls share no connection, so threads and forks may share the object.
    """

    def __init__(self, url: str, *, secret: str | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        self._url = _checked_url(url)
        self._signers = _signers(os.environ.get(SECRET_VARIABLE, "") if secret is None else secret)
        if not 0 < timeout < math.inf:
            raise Invalid(f"timeout: must be a number of seconds above 0, not {shorten(timeout)}")
        self._timeout = timeout
        self._tls = httpx.create_ssl_context()
        self._name = f"the game server at {self._url.netloc.decode()}"

    def __repr__(self) -> str:
        return f"<webhooks to {self._name}>"

    def start_match(self, match: Match) -> dict[str, Any] | Pending:
        before = [entry for entry in match.timeline if entry.type in ("accepted", "placing")]
        as_it_was = match.model_copy(update={"backfill_open": _was_open_to_backfill(match)})
        status, reply = self._post("match.start", _message_id(match), as_it_was, before)
        if status == httpx.codes.ACCEPTED:
            return PENDING
        try:
            assignment = from_json(reply or b"{}", allow_inf_nan=False)
        except ValueError:
            assignment = None
        if not isinstance(assignment, dict):
            raise WebhookError(f"{self._name} must answer with the assignment as a JSON object, or with 202")
        return assignment

    def abort_match(self, match: Match) -> None:
        # A server that started late is owed another abort, which must not pass for a repeat of the first.
        late = sum(entry.type == "assigned_late" for entry in match.timeline)
        before = [entry for entry in match.timeline if entry.type not in ("aborted", "flagged")]
        self._post("match.abort", f"{_message_id(match)}:abort{f':{late}' if late else ''}", match, before)

    def _post(
        self, kind: str, message_id: str, match: Match, timeline: list[TimelineEntry]
    ) -> tuple[int, bytes]:
        """A repeat must have the same body, so `timeline` has only what cannot be added between two tries."""
        happened = datetime.fromtimestamp(match.ended_at or match.created_at, UTC)
        data = match.model_copy(update={"timeline": timeline})
        body, now = to_json({"type": kind, "timestamp": happened, "data": data}), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "accept-encoding": "identity",
            "user-agent": "redis-matchmaker",
            "idempotency-key": message_id,
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(one.sign(message_id, now, body.decode()) for one in self._signers),
        }
        if self._url.userinfo:
            login = f"{self._url.username}:{self._url.password}".encode()
            headers["authorization"] = f"Basic {base64.b64encode(login).decode()}"
        # httpx's time-outs are for each read, which a trickle never reaches; only a task can be cut off.
        # asyncio.run would also wait for a name look-up that hangs.
        loop = asyncio.new_event_loop()
        try:
            request = httpx.Request("POST", self._url, headers=headers, content=body)
            return loop.run_until_complete(asyncio.wait_for(self._exchange(request), self._timeout))
        except TimeoutError:
            raise WebhookError(f"{self._name} did not answer within {self._timeout:g} s") from None
        except (httpx.ConnectError, OSError) as error:
            raise WebhookError(f"{self._name} cannot be reached: {error}") from None
        except httpx.HTTPError as error:
            # Its text may quote the reply, and the reply our request.
            raise WebhookError(f"{self._name} broke off its answer ({type(error).__name__})") from None
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    async def _exchange(self, request: httpx.Request) -> tuple[int, bytes]:
        # Unlike a client, a bare transport follows no redirect and does not log the URL.
        async with httpx.AsyncHTTPTransport(verify=self._tls) as transport:
            response = await transport.handle_async_request(request)
            if not response.is_success:
                hint = "; redirects are not followed, so give the final URL" if response.is_redirect else ""
                said, seconds = f"{self._name} answered {response.status_code}{hint}", retry_after(response)
                raise WebhookBusy(said, seconds) if seconds else WebhookError(said)
            reply = b""
            async for chunk in response.aiter_raw():
                reply += chunk
                if len(reply) > MAX_ASSIGNMENT_BYTES:
                    raise WebhookError(f"{self._name} answered with over {MAX_ASSIGNMENT_BYTES:,} bytes")
            return response.status_code, reply


def _was_open_to_backfill(match: Match) -> bool:
    """When its placement began. `set_backfill` may come between two tries, which must have one body."""
    kinds = [entry.type for entry in match.timeline]
    since = kinds[kinds.index("placing") :] if "placing" in kinds else kinds
    changes = [kind for kind in since if kind in ("backfill_opened", "backfill_closed")]
    return changes[0] == "backfill_closed" if changes else match.backfill_open


def _checked_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise Invalid("the game server's URL is not usable; it looks like https://games.example.com/webhook")


def _signers(secrets: str) -> list[Webhook]:
    each = secrets.replace(",", " ").split()
    if not each:
        raise Invalid(f"a game server given as a URL needs {SECRET_VARIABLE}; {_HOW_TO_MAKE_ONE}")
    # The library would skip what is not base64, and sign with another key than the receiver's.
    if not all(map(_SECRET.fullmatch, each)):
        raise Invalid(f"{SECRET_VARIABLE} is not whsec_ followed by base64; {_HOW_TO_MAKE_ONE}")
    for size in {len(secret.removeprefix("whsec_").rstrip("=")) * 3 // 4 for secret in each}:
        # Refusing it would stop workers that run with it today.
        if size not in _SECRET_BYTES:
            problem = f"{SECRET_VARIABLE} has {size} bytes, and should have 24 to 64; {_HOW_TO_MAKE_ONE}"
            _log.warning(problem, extra={"fields": {"event": "weak_secret"}})
    return [Webhook(secret) for secret in each]


def _message_id(match: Match) -> str:
    """A private match's id is users' text, and the signed content has dots between its parts."""
    return quote(match.id, safe="").replace(".", "%2E")
