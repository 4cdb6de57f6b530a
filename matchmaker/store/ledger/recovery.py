"""Rolls a realm forward from its ledger. The realm is closed meanwhile, and one process does the work:

1. Repeat the erasures that Redis has lost.
2. Merge into the ledger what Redis took in since it lost the rest. From here on the ledger has everything.
3. Put the ledger's configuration in force.
4. Give matches the ends that the history has.
5. Write the ratings and offences that have changed since Redis was last level, and then the audit trail.
6. Open the realm, level with the ledger.

Steps 1 to 4 can be repeated, and step 5 stores its place with each page. So any process can take over.
"""

import logging
import time
from contextlib import suppress
from copy import copy
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from matchmaker.errors import Unavailable
from matchmaker.history.entries import Head, Position
from matchmaker.models.fields import BOOLEAN, checked, new_id
from matchmaker.models.realm import Restoration
from matchmaker.store.format.versions import FORMAT
from matchmaker.store.history.access import PATIENCE_SECONDS, ask, attach, required, stand
from matchmaker.store.ledger import matches, values
from matchmaker.store.ledger.erasures import repeat_erasures
from matchmaker.store.ledger.merging import Merger, journal_page, unknown_entries
from matchmaker.store.ledger.position import SETTINGS_ONLY, everything
from matchmaker.store.ledger.settings import restore_settings
from matchmaker.store.ratings.carrying import finish_carrying
from matchmaker.store.realm import Realm, configured, version_of
from matchmaker.store.redis.requests import Op, Request

_SLICE_SECONDS = 0.25

_log = logging.getLogger("matchmaker.history")


class _Progress(BaseModel):
    """`restore` in `meta`."""

    # Redis lacks what came after this entry.
    since: int
    # Where the ledger ended when the loss was noticed.
    noticed: Head
    # Whether Redis may have ratings that were never journaled.
    has_unrecorded: bool
    # Where it ends after the merge. Step 5 has begun once this is set.
    merged: Position | None = None
    number: int = 0
    audit_id: str = "0-0"


def restore_history(realm: Realm, *, dry_run: bool = False) -> Op[Restoration]:
    """Roll Redis forward to what its history has, and say what that was. Workers do this by themselves."""
    checked(BOOLEAN, dry_run, "dry_run")
    archive = required(realm)
    if not (progress := (yield from _needed(realm))):
        return Restoration(behind=False, dry_run=dry_run)
    counts = yield from ask(realm, archive.ledger.count_after, progress.since)
    report = Restoration(behind=True, dry_run=dry_run, **counts)
    report.changes = progress.noticed.position.number - progress.since
    purged, passed = (yield from _purged_before(realm, progress.since)), 0
    while page := (yield from journal_page(realm, passed)):
        report.merged += len((yield from unknown_entries(realm, page, purged)))
        passed += len(page)
    if not dry_run:
        restore = Restore(realm, force=True)
        while (yield from restore.go_on()):
            pass
    return report


def roll_forward(realm: Realm) -> Op[bool]:
    """A tick's share of a restore. Says whether this process is at one."""
    if not realm.history:
        return False
    try:
        restore: Restore = realm.restores.pop()
    except IndexError:
        restore = Restore(realm, force=False)
    if more := (yield from restore.go_on()):
        realm.restores.append(restore)
    return more or restore.began


class Restore:
    """One process's hold on a restore."""

    def __init__(self, realm: Realm, *, force: bool) -> None:
        self._caller, self._force = realm, force
        # Only this view of the realm may write. A process keeps its token, so it can take up its own work.
        self._realm = copy(realm)
        self._realm.holds_restore = new_id() if force else realm.token
        self._work = self._restore()
        self._request: Request | None = None
        self.began = False

    def go_on(self) -> Op[bool]:
        """Work for a moment, and say whether there is more."""
        until = time.monotonic() + _SLICE_SECONDS
        try:
            if self._request is None:
                self._request = next(self._work)
            elif self.began:
                # Should that be refused, so is the work, unless it is over.
                with suppress(Unavailable):
                    yield from self._realm.run("restore_hold", to_json({"token": self._realm.holds_restore}))
            while time.monotonic() < until:
                self._request = self._work.send((yield self._request))
        except StopIteration:
            yield from self._caller.refresh()
            return False
        return True

    def _restore(self) -> Op[None]:
        realm = self._realm
        stored = yield from _hold(self._caller, realm.holds_restore, self._force)
        if not stored:
            return
        self.began, started = True, time.monotonic()
        yield from realm.refresh()
        progress = _Progress.model_validate_json(stored)
        _log.warning("Redis is behind its history; rolling it forward from entry %d", progress.since)
        if progress.merged is None:
            progress.merged, progress.number = (yield from self._reconcile(progress)), progress.since
            stored = yield from values.write(realm, stored, progress.model_dump_json(), [])
        ledger = required(realm).ledger
        while page := (yield from ask(realm, ledger.values_after, progress.number, values.PER_QUERY)):
            for progress.number, lines in (yield from values.pages(realm, page)):
                stored = yield from values.write(realm, stored, progress.model_dump_json(), lines)
        while trail := (
            yield from ask(
                realm, ledger.audit_after, progress.since, progress.audit_id, values.AUDIT_PER_PAGE
            )
        ):
            yield from matches.follow_audit(realm, [text for _, text in trail])
            progress.audit_id = trail[-1][0]
            stored = yield from values.write(
                realm, stored, progress.model_dump_json(), values.of_audit(trail)
            )
        yield from self._open(progress, stored, progress.merged)
        _log.warning("Redis is level with its history again, after %.1f s", time.monotonic() - started)

    def _reconcile(self, progress: _Progress) -> Op[Position]:
        realm, archive = self._realm, required(self._realm)
        while not (yield from attach(realm)):
            pass
        identity = yield from ask(realm, archive.reader.identity)
        head = yield from ask(realm, archive.ledger.head)
        erased = yield from ask(realm, archive.ledger.erasures_after, progress.since)
        yield from repeat_erasures(realm, identity, erased)
        # Now, so that the merge can drop what the ledger shows to have been carried already.
        for old in realm.settings.seasons:
            yield from finish_carrying(realm, old)
        merger = Merger(realm, head.position, identity, erased)
        purged = yield from _purged_before(realm, progress.since)
        yield from merger.merge_journal(purged)
        yield from restore_settings(realm)
        # Emptying a queue may have applied a match's deadline.
        yield from merger.merge_journal(purged)
        yield from matches.reconcile(realm, merger, progress.since, progress.noticed.at_ms)
        return merger.head

    def _open(self, progress: _Progress, stored: str, merged: Position) -> Op[None]:
        realm = self._realm
        options: dict[str, Any] = {
            "progress": stored,
            "position": str(merged),
            "lineage": progress.noticed.lineage or new_id(),
            "version": version_of(realm.settings.revision),
            "unrecorded": everything(realm, merged) if progress.has_unrecorded else SETTINGS_ONLY,
            "event": to_json({"changes": progress.noticed.position.number - progress.since}).decode(),
        }
        # After a lost reply, the repeat finds the realm open and is refused.
        with suppress(Unavailable):
            yield from realm.run("restore_end", to_json(options))
        if (yield from realm.refresh()).restorer:
            raise Unavailable("the restore could not be finished; try again")


@configured
def _hold(realm: Realm, token: str, force: bool) -> Op[str]:
    """The restore's progress; empty if there is nothing for this process to do."""
    settings = yield from realm.refresh()
    if not (progress := (yield from _needed(realm))):
        return ""
    options = {
        "token": token,
        "force": force,
        "version": version_of(settings.revision),
        "format": str(FORMAT),
        "identity": (yield from ask(realm, required(realm).reader.identity)),
        "progress": progress.model_dump_json(),
    }
    _, stored = yield from realm.run("restore_hold", to_json(options), version=settings.version)
    return str(stored)


def _needed(realm: Realm) -> Op[_Progress | None]:
    """The restore that is under way, or else the one that Redis needs."""
    _, ((under_way, unrecorded),) = yield from realm.read(("HMGET", "meta", "restore", "unrecorded"))
    if under_way:
        return _Progress.model_validate_json(under_way)
    found, head = yield from stand(realm, PATIENCE_SECONDS)
    if found.verdict != "behind":
        return None
    position = Position.parse(found.stored)
    same = (yield from ask(realm, required(realm).ledger.first_from, position.number)).position
    # Another mark means that Redis followed a ledger which has itself been lost since.
    since = 0 if same.number == position.number and same != position else position.number
    boards = (yield from realm.refresh()).for_matches.ratings
    _, rated = yield from realm.read(*[("EXISTS", f"board:{name}") for name in boards])
    return _Progress(since=since, noticed=head, has_unrecorded=bool(unrecorded or (not since and any(rated))))


def _purged_before(realm: Realm, since: int) -> Op[Head | None]:
    """The ledger's oldest entry, if retention has removed some that Redis may have in its journal."""
    following = yield from ask(realm, required(realm).ledger.first_from, since + 1)
    return following if following.position.number > since + 1 else None
