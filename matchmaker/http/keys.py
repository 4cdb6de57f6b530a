"""Bearer keys, and the roles that they hold."""

import enum
import hashlib
import hmac
import os
import re
from collections.abc import Iterable, Mapping
from typing import Self

from matchmaker.errors import Invalid


class Role(enum.StrEnum):
    ADMIN = "admin"
    PLATFORM = "platform"
    GAME_SERVER = "game_server"
    MODERATOR = "moderator"
    READ_ONLY = "read_only"


VARIABLES = {
    Role.ADMIN: "MATCHMAKER_API_KEY",
    Role.PLATFORM: "MATCHMAKER_PLATFORM_KEY",
    Role.GAME_SERVER: "MATCHMAKER_GAME_SERVER_KEY",
    Role.MODERATOR: "MATCHMAKER_MODERATOR_KEY",
    Role.READ_ONLY: "MATCHMAKER_READ_ONLY_KEY",
}
ALL_ROLES = frozenset(Role)

# A game server's key lies on many hosts, so it cannot browse the realm.
_ALSO_HOLDS = {Role.ADMIN: ALL_ROLES, Role.PLATFORM: {Role.READ_ONLY}, Role.MODERATOR: {Role.READ_ONLY}}
_FITS_A_HEADER = re.compile(r"[!-~]+")


class Keys:
    """`Keys({Role.PLATFORM: ["old", "new"]})`. False when there are none, which leaves the API open."""

    def __init__(self, by_role: Mapping[Role, Iterable[str]] | None = None) -> None:
        self._grants: list[tuple[bytes, frozenset[Role]]] = []
        for role, keys in (by_role or {}).items():
            for key in [keys] if isinstance(keys, str) else keys:
                if not _FITS_A_HEADER.fullmatch(key):
                    raise Invalid(
                        f"{VARIABLES[role]}: a key is ASCII text without spaces, and commas separate keys;"
                        " make one with `openssl rand -hex 32`"
                    )
                self._grants.append((_digest(key.encode()), frozenset({role, *_ALSO_HOLDS.get(role, ())})))

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        given = {role: environment[name] for role, name in VARIABLES.items() if environment.get(name)}
        return cls(
            {role: map(str.strip, text.strip().rstrip(",").split(",")) for role, text in given.items()}
        )

    def __bool__(self) -> bool:
        return bool(self._grants)

    def roles_of(self, presented: bytes) -> frozenset[Role]:
        """Empty for an unknown key. Every key is compared, by digest, so timing tells nothing of any."""
        digest = _digest(presented)
        found = [roles for known, roles in self._grants if hmac.compare_digest(known, digest)]
        return frozenset().union(*found)


def holders_of(roles: Iterable[str]) -> list[Role]:
    """The kinds of key that hold any of these roles."""
    wanted = set(roles)
    return [role for role in Role if wanted & {role, *_ALSO_HOLDS.get(role, ())}]


def bearer(headers: Mapping[bytes, bytes]) -> bytes:
    """What follows `Authorization: Bearer`; empty if there is nothing."""
    scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
    return key.strip() if scheme.lower() == b"bearer" else b""


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()
