"""Reconnect tokens."""

import os
import secrets
from hashlib import sha256
from typing import NamedTuple

from itsdangerous import BadData, URLSafeSerializer

from matchmaker.errors import Invalid
from matchmaker.store.realm import Realm

SECRET_VARIABLE = "MATCHMAKER_SECRET"
_LONGEST_TOKEN = 2_048


class Claim(NamedTuple):
    match_id: str
    player_id: str
    nonce: str
    until_ms: int


def nonce() -> str:
    return secrets.token_urlsafe(12)


def sign(realm: Realm, claim: Claim) -> str:
    return _serializer(realm).dumps(claim)


def verify(realm: Realm, token: str) -> Claim:
    try:
        if isinstance(token, str) and token.isascii() and len(token) <= _LONGEST_TOKEN:
            claim = Claim(*_serializer(realm).loads(token))
            # Base64 ignores the spare bits of its last character, so an altered token can still verify.
            if any(_serializer(realm, key).dumps(claim) == token for key in _keys(realm)):
                return claim
    except BadData:
        pass
    raise Invalid(f"token: was not signed by this realm; every process needs the same {SECRET_VARIABLE}")


def _keys(realm: Realm) -> list[str]:
    """The first signs, and all verify. Without the variable, the realm's own random key serves."""
    given = [key.strip() for key in os.environ.get(SECRET_VARIABLE, "").split(",") if key.strip()]
    return given or [realm.settings.secret]


def _serializer(realm: Realm, key: str | None = None) -> URLSafeSerializer:
    # itsdangerous signs with the last of its keys.
    keys = [key] if key else _keys(realm)[::-1]
    return URLSafeSerializer(keys, salt=f"reconnect:{realm.name}", signer_kwargs={"digest_method": sha256})
