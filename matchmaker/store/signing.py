"""Signs what the realm hands out and later takes back: reconnect tokens and player tokens."""

import os
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from itsdangerous import BadData, URLSafeSerializer

from matchmaker.store.realm import Realm

SECRET_VARIABLE = "MATCHMAKER_SECRET"
_LONGEST_TOKEN = 2_048


def sign(realm: Realm, purpose: str, claim: Sequence[object]) -> str:
    return _serializer(realm, purpose, _keys(realm)[0]).dumps(claim)


def signed_claim(realm: Realm, purpose: str, token: object) -> list[Any] | None:
    """What was signed, if this realm signed it for this purpose."""
    if not (isinstance(token, str) and token.isascii() and len(token) <= _LONGEST_TOKEN):
        return None
    # A realm with no configuration has no key, and anyone can sign with an empty one.
    for key in filter(None, _keys(realm)):
        serializer = _serializer(realm, purpose, key)
        try:
            claim: list[Any] = serializer.loads(token)
        except BadData:
            continue
        # Base64 ignores the spare bits of its last character, so an altered token can still verify.
        if serializer.dumps(claim) == token:
            return claim
    return None


def _keys(realm: Realm) -> list[str]:
    """The first signs, and all verify. Without the variable, the realm's own random key serves."""
    given = [key.strip() for key in os.environ.get(SECRET_VARIABLE, "").split(",") if key.strip()]
    return given or [realm.settings.secret]


def _serializer(realm: Realm, purpose: str, key: str) -> URLSafeSerializer:
    return URLSafeSerializer(key, salt=f"{purpose}:{realm.name}", signer_kwargs={"digest_method": sha256})
