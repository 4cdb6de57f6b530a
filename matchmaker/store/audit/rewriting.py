"""Editing entries of the audit trail, which only an erasure does."""

from collections.abc import Callable
from itertools import islice

from pydantic_core import to_json

from matchmaker.errors import Unavailable
from matchmaker.models.fields import new_id
from matchmaker.models.realm import AuditEntry
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

_ENTRIES_PER_SCRIPT = 50
_MOST_ATTEMPTS = 20


def rewrite_audit(
    realm: Realm, find: Callable[[], Op[list[AuditEntry]]], edit: Callable[[AuditEntry], None]
) -> Op[int]:
    """Edit the entries that `find` gives, oldest first, and return how many they are."""
    for _ in range(_MOST_ATTEMPTS):
        _, (rewritten,) = yield from realm.read(("HGET", "meta", "audit_rewritten"))
        entries = yield from find()
        for entry in entries:
            edit(entry)
        token, after = new_id(), "0" if entries else "done"
        while after not in ("done", "stale"):
            ahead = islice(
                (entry for entry in entries if _place(entry.id) > _place(after)), _ENTRIES_PER_SCRIPT
            )
            options = {"token": token, "after": after, "page": _ENTRIES_PER_SCRIPT, "rewritten": rewritten}
            packed = to_json(options | {"entries": {entry.id: entry.stored() for entry in ahead}})
            _, after = yield from realm.run("rewrite_audit", packed, keys=[f"audit_copy:{token}"])
        if after == "done":
            return len(entries)
    raise Unavailable("other erasures kept rewriting the audit trail under this call; try again")


def _place(entry_id: str) -> list[int]:
    return [int(part) for part in entry_id.split("-")]
