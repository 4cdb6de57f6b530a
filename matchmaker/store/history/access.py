"""Reaching the history from an operation, and attaching a realm to it."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import ParamSpec, TypeVar

from matchmaker.errors import Invalid, Unavailable
from matchmaker.history.archive import HISTORY_VARIABLE, Archive
from matchmaker.history.entries import Head
from matchmaker.models.realm import HistoryStatus
from matchmaker.store.ledger.position import Standing, standing, start_ledger
from matchmaker.store.realm import BehindHistory, Realm, configured, version_of
from matchmaker.store.redis.requests import AwaitFuture, Op

PATIENCE_SECONDS = 10
# For callers that can do without an answer.
_GLANCE_SECONDS = 1

_P = ParamSpec("_P")
_T = TypeVar("_T")


def required(realm: Realm) -> Archive:
    if realm.history is None:
        raise Invalid(f"this needs the history; set {HISTORY_VARIABLE}, or give Client(history=URL)")
    return realm.history


def if_kept(realm: Realm) -> Op[Archive | None]:
    """For a read that must be complete. Refuses a client without the realm's history, or a stale Redis."""
    _, (attached,) = yield from realm.read(("HEXISTS", "meta", "history"))
    if realm.history and (yield from stand(realm, PATIENCE_SECONDS))[0].verdict == "behind":
        raise BehindHistory
    return required(realm) if attached else realm.history


def open_ledger(realm: Realm, patience: float = PATIENCE_SECONDS) -> Op[Archive | None]:
    """`if_kept` for a change, which the ledger is then sure to get, even before any worker has run."""
    _, ((attached, identity),) = yield from realm.read(("HMGET", "meta", "history", "history_identity"))
    if not realm.history:
        return required(realm) if attached else None
    while attached != "on" and not (yield from attach(realm)):
        pass
    if not identity:
        chosen = yield from _answer(realm.history.start("", realm.history.identify), patience)
        yield from realm.run("history_claim", chosen)
    found, head = yield from stand(realm, patience)
    if found.verdict == "behind":
        raise BehindHistory
    if found.verdict == "ahead":
        yield from start_ledger(realm, head, found.stored)
    return realm.history


def refuse_if_behind(realm: Realm) -> Op[None]:
    """Before a change by hand. While the database is away it goes ahead, and a restore would merge it."""
    try:
        if realm.history:
            yield from open_ledger(realm, _GLANCE_SECONDS)
    except Unavailable as error:
        if isinstance(error, BehindHistory):
            raise


def refuse_if_lost(realm: Realm) -> Op[None]:
    """Before a name is refused as unknown. A Redis that restarted empty is about to get it back."""
    if not realm.history or realm.settings.version:
        return
    if not (yield from realm.refresh()).version and (yield from is_behind(realm)):
        raise BehindHistory


def is_behind(realm: Realm) -> Op[bool]:
    """As far as this client can tell now. It writes nothing."""
    if (yield from realm.refresh()).restorer:
        return True
    with suppress(Unavailable):
        return bool(realm.history and (yield from stand(realm, _GLANCE_SECONDS))[0].verdict == "behind")
    return False


def stand(realm: Realm, patience: float) -> Op[tuple[Standing, Head]]:
    """Compare Redis with the ledger."""
    archive = required(realm)
    _, ((identity, earlier),) = yield from realm.read(("HMGET", "meta", "history_identity", "ledger"))
    head = yield from _answer(archive.start(identity or "", archive.ledger.head), patience)
    return (yield from standing(realm, head, earlier or "")), head


def ask(realm: Realm, query: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Op[_T]:
    """Run a query, provided that the client's database is the realm's."""
    _, (identity,) = yield from realm.read(("HGET", "meta", "history_identity"))
    return (yield from _answer(required(realm).start(identity, query, *args, **kwargs), PATIENCE_SECONDS))


def _answer(future: Future[_T], patience: float) -> Op[_T]:
    yield AwaitFuture(future, patience)
    if not future.done():
        raise Unavailable(f"the history did not answer within {patience:g} s; try again")
    return future.result()


@configured
def attach(realm: Realm) -> Op[bool]:
    """Have every process keep the matches that the history lacks. Call it until it returns True."""
    if not (yield from realm.refresh()).version:
        return True
    return bool((yield from realm.run("history_attach"))[1])


def detach_history(realm: Realm) -> Op[None]:
    """Give up the history's database. The next worker that has a URL makes its own the history."""
    version = version_of((yield from realm.refresh()).revision)
    while not (yield from realm.run("history_detach", version))[1]:
        pass


def backlog(realm: Realm, counts: Mapping[str, int]) -> Op[HistoryStatus | None]:
    """`counts` are the realm's statistics."""
    _, ((attached, position, unrecorded), unarchived, overdue, changes) = yield from realm.read(
        ("HMGET", "meta", "history", "ledger", "unrecorded"),
        ("ZCARD", "unarchived"),
        ("ZCARD", "overdue"),
        ("LLEN", "journal"),
    )
    if not attached:
        return None
    return HistoryStatus(
        unarchived=unarchived,
        overdue=overdue,
        dropped=counts.get("/history_dropped", 0),
        changes=changes,
        starting=bool(unrecorded or not position),
    )
