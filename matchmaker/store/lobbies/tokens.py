"""Tokens with which a member's own client takes part in one lobby. Nothing is stored for them."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import Field, TypeAdapter

from matchmaker.config.durations import ms
from matchmaker.errors import NotFound, shorten
from matchmaker.models.fields import ID, Items, Name, checked
from matchmaker.models.tokens import PlayerToken
from matchmaker.store import signing
from matchmaker.store.format.records import StoredTicket
from matchmaker.store.lobbies.changing import open_lobby
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.player_tokens import DEFAULT_TTL, LIFETIME, PREFIX, PlayerClaim, read_signed

MEMBER_PREFIX = PREFIX + "lobby_"
# The names travel in the token, which has to fit a header.
Queues = Annotated[Items[Name], Field(max_length=16)]

_QUEUES: TypeAdapter[list[str]] = TypeAdapter(Queues)
_PURPOSE = "member"


class MemberClaim(NamedTuple):
    lobby_id: str
    player_id: str
    joined_ms: int
    until_ms: int
    queues: list[str]


def issue_lobby_token(
    realm: Realm, id: str, player_id: str, *, ttl: float = DEFAULT_TTL, queues: Sequence[str] = ()
) -> Op[PlayerToken]:
    """A key for a member's own client. While they lead, it may also queue or start the lobby in `queues`."""
    player_id, ttl = checked(ID, player_id, "player_id"), checked(LIFETIME, ttl, "ttl")
    work = (yield from open_lobby(realm, id)).work
    names = [realm.settings.queue(name).name for name in checked(_QUEUES, queues, "queues")]
    claim = MemberClaim(id, player_id, ms(work.member(player_id).joined_at), work.now_ms + ms(ttl), names)
    return PlayerToken(
        token=MEMBER_PREFIX + signing.sign(realm, _PURPOSE, claim), expires_at=claim.until_ms / 1000
    )


def read_member_token(realm: Realm, token: str) -> Op[MemberClaim | None]:
    """What the token says, if this realm signed it."""
    claim = yield from read_signed(realm, _PURPOSE, token.removeprefix(MEMBER_PREFIX))
    return MemberClaim(*claim) if claim else None


def member_as_player(realm: Realm, claim: MemberClaim) -> Op[PlayerClaim | None]:
    """The member's claim to the lobby's latest ticket, with no id if they are not on one.

    None once the token has expired, by the realm's clock. Raises `NotFound` if they are no longer a member.
    """
    work = (yield from open_lobby(realm, claim.lobby_id)).work
    if work.now_ms >= claim.until_ms:
        return None
    # A token does not outlive the stay for which it was given.
    if ms(work.member(claim.player_id).joined_at) != claim.joined_ms:
        raise NotFound(f"player {shorten(claim.player_id)} has left the lobby since this token was issued")
    if work.ticket:
        _, (record,) = yield from realm.read(("HGET", "tickets", work.ticket.id))
        if record and claim.player_id in (ticket := StoredTicket.parse(record)).player_ids:
            return PlayerClaim(work.ticket.id, claim.player_id, int(ticket.created), claim.until_ms)
    return PlayerClaim("", claim.player_id, 0, claim.until_ms)
