"""Tokens with which a player's own client follows one ticket. Nothing is stored for them."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter

from matchmaker.config.durations import ms
from matchmaker.errors import Invalid, shorten
from matchmaker.models.fields import ID, checked
from matchmaker.models.tokens import PlayerToken
from matchmaker.store import signing
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.waiting import no_ticket

# Tells a token from an API key, and lets secret scanners find one.
PREFIX = "mmp_"
DEFAULT_TTL = 900
Lifetime = Annotated[float, Field(strict=True, ge=1, le=3_600)]

LIFETIME: TypeAdapter[float] = TypeAdapter(Lifetime)
_PURPOSE = "player"


class PlayerClaim(NamedTuple):
    ticket_id: str
    player_id: str
    created_ms: int
    until_ms: int


def issue_token(realm: Realm, ticket_id: str, player_id: str, *, ttl: float = DEFAULT_TTL) -> Op[PlayerToken]:
    """A key for the player's own client: to follow this ticket, keep it alive, answer and cancel it."""
    player_id, ttl = checked(ID, player_id, "player_id"), checked(LIFETIME, ttl, "ttl")
    now_ms, ticket = yield from _read(realm, checked(ID, ticket_id, "ticket_id"))
    if ticket is None:
        raise no_ticket(ticket_id)
    if player_id not in ticket.player_ids:
        raise Invalid(f"player_id: {shorten(player_id)} is not on ticket {shorten(ticket_id)}")
    claim = PlayerClaim(ticket_id, player_id, int(ticket.created), now_ms + ms(ttl))
    return PlayerToken(token=PREFIX + signing.sign(realm, _PURPOSE, claim), expires_at=claim.until_ms / 1000)


def read_token(realm: Realm, token: str) -> Op[PlayerClaim | None]:
    """What the token says, if this realm signed it."""
    claim = yield from read_signed(realm, _PURPOSE, token.removeprefix(PREFIX))
    return PlayerClaim(*claim) if claim else None


def read_signed(realm: Realm, purpose: str, signed: str) -> Op[list[Any] | None]:
    claim = signing.signed_claim(realm, purpose, signed)
    if claim is None:
        # Any script brings the settings up to date, and with them the realm's stored key.
        yield from realm.read()
        claim = signing.signed_claim(realm, purpose, signed)
    return claim


def token_in_force(realm: Realm, claim: PlayerClaim) -> Op[bool]:
    """False once the token has expired, by the realm's clock. Raises `NotFound` if its ticket is gone."""
    now_ms, ticket = yield from _read(realm, claim.ticket_id)
    if now_ms >= claim.until_ms:
        return False
    # After retention the id may have been given to another ticket.
    if ticket is None or int(ticket.created) != claim.created_ms or claim.player_id not in ticket.player_ids:
        raise no_ticket(claim.ticket_id)
    return True


def _read(realm: Realm, ticket_id: str) -> Op[tuple[int, StoredTicket | None]]:
    now_ms, (record,) = yield from realm.read(("HGET", "tickets", ticket_id))
    return now_ms, StoredTicket.parse(record) if record else None
