"""Writing and reading the audit trail."""

from collections.abc import Mapping
from typing import Any

from matchmaker.models.fields import JSON_OBJECT, TEXT, checked, new_id
from matchmaker.models.realm import AuditEntry
from matchmaker.store.events.stream import event_id
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


def audit_entry(
    action: str, subject: str, by: str, reason: str, details: Mapping[str, Any] | None = None, **fields: Any
) -> str:
    """An entry for a script to pass to `audit` (include/audit.lua), which gives it the time."""
    return AuditEntry(
        at=0,
        action=action,
        subject=subject,
        by=checked(TEXT, by, "by"),
        reason=checked(TEXT, reason, "reason"),
        details=checked(JSON_OBJECT, dict(details or {}), "details"),
        **fields,
    ).stored()


def record_action(
    realm: Realm, action: str, subject: str, *, by: str, reason: str, details: Mapping[str, Any] | None = None
) -> Op[None]:
    """Add an entry for an action that no single script carries out."""
    yield from realm.run("record_action", audit_entry(action, subject, by, reason, details), new_id())


def audit_trail(realm: Realm, after: str = "0", *, limit: int = 100) -> Op[list[AuditEntry]]:
    """The audit entries after the one with this id, oldest first. The trail is never trimmed."""
    page(limit)
    _, (entries,) = yield from realm.read(("XRANGE", "audit", f"({event_id(after)}", "+", "COUNT", limit))
    return [parse_entry(entry_id, fields[1]) for entry_id, fields in entries]


def latest_entries(realm: Realm, before: str | None = None, limit: int = 50) -> Op[list[AuditEntry]]:
    """Newest first; with `before`, those older than the entry with that id."""
    end = "+" if before is None else f"({event_id(before, 'before')}"
    _, (entries,) = yield from realm.read(("XREVRANGE", "audit", end, "-", "COUNT", limit))
    return [parse_entry(entry_id, fields[1]) for entry_id, fields in entries]


def parse_entry(entry_id: str, stored: str) -> AuditEntry:
    entry = AuditEntry.model_validate_json(stored)
    # The first release wrote only invalidations, which had no subject.
    entry.id, entry.subject = entry_id, entry.subject or entry.match_id
    return entry
