"""Reconnect tokens."""

import secrets
from typing import NamedTuple

from matchmaker.errors import Invalid
from matchmaker.store import signing
from matchmaker.store.realm import Realm

_PURPOSE = "reconnect"


class Claim(NamedTuple):
    match_id: str
    player_id: str
    nonce: str
    until_ms: int


def nonce() -> str:
    return secrets.token_urlsafe(12)


def sign(realm: Realm, claim: Claim) -> str:
    return signing.sign(realm, _PURPOSE, claim)


def verify(realm: Realm, token: str) -> Claim:
    if claim := signing.signed_claim(realm, _PURPOSE, token):
        return Claim(*claim)
    raise Invalid(
        f"token: was not signed by this realm; every process needs the same {signing.SECRET_VARIABLE}"
    )
