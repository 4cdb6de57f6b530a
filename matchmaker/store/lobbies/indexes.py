"""What points to a lobby: its names, and its entries in the listing."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import combinations

from matchmaker.errors import Invalid
from matchmaker.lifecycle.lobbies import LobbyRecord
from matchmaker.models.attributes import Attribute
from matchmaker.store.lobbies.codes import code_name

# A lobby is filed under every combination of its attributes, so that any filter is one range of the listing,
# however rare its answers are. Each further attribute doubles the entries.
MAX_LISTED_ATTRIBUTES = 8


def player_name(player_id: str) -> str:
    return f"player\t{player_id}"


def key_name(key: str) -> str:
    return f"key\t{key}"


def names_of(record: LobbyRecord, seen_ms: Mapping[str, int]) -> dict[str, str]:
    """Its rows of `lobby_names`. A member's last sign of life is here, so a heartbeat rewrites no record."""
    if not record.members:
        return {}
    names = {player_name(one.id): f"{record.id}\t{seen_ms.get(one.id, 0)}" for one in record.members}
    names[code_name(record.code)] = record.id
    if record.key:
        names[key_name(record.key)] = record.id
    return names


def terms(attributes: Mapping[str, Attribute]) -> tuple[str, ...]:
    """Those that a lobby is listed by. A number is filed as its text, which is all that a URL can carry."""
    return tuple(
        f"{name}\t{int(value) if isinstance(value, float) and value.is_integer() else value}"
        for name, value in sorted(attributes.items())
        if not isinstance(value, list | dict)
    )


def listed_by(record: LobbyRecord) -> tuple[str, ...] | None:
    """None unless the lobby is public and has room."""
    if not record.public:
        return None
    own = terms(record.attributes)
    if len(own) > MAX_LISTED_ATTRIBUTES:
        raise Invalid(
            f"attributes: a public lobby is listed by at most {MAX_LISTED_ATTRIBUTES} texts and numbers,"
            f" not {len(own)}; put those that nobody searches for in lists"
        )
    return own if not record.locked and 0 < len(record.members) < record.max_players else None


def prefix(wanted: Sequence[str]) -> str:
    return b64encode(blake2b("\n".join(wanted).encode(), digest_size=9).digest()).decode()


def entries(lobby_id: str, own: tuple[str, ...] | None) -> list[str]:
    if own is None:
        return []
    return [f"{prefix(some)} {lobby_id}" for size in range(len(own) + 1) for some in combinations(own, size)]
