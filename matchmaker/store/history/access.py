"""Reaching the history from an operation, and attaching a realm to it."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import ParamSpec, TypeVar

from matchmaker.errors import Invalid, Unavailable
from matchmaker.history.archive import HISTORY_VARIABLE, Archive
from matchmaker.models.realm import HistoryStatus
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import AwaitFuture, Op

PATIENCE_SECONDS = 10

_P = ParamSpec("_P")
_T = TypeVar("_T")


def required(realm: Realm) -> Archive:
    if realm.history is None:
        raise Invalid(f"this needs the history; set {HISTORY_VARIABLE}, or give Client(history=URL)")
    return realm.history


def if_kept(realm: Realm) -> Op[Archive | None]:
    """For work that must be complete: it refuses a client that lacks the history which the realm has."""
    _, ((attached, identity),) = yield from realm.read(("HMGET", "meta", "history", "history_identity"))
    while realm.history and attached != "on" and not (yield from attach(realm)):
        pass
    if realm.history and not identity:
        yield from realm.run("history_claim", (yield from ask(realm, realm.history.identify)))
    return required(realm) if attached else realm.history


def ask(realm: Realm, query: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Op[_T]:
    """Run a query, provided that the client's database is the realm's."""
    _, (identity,) = yield from realm.read(("HGET", "meta", "history_identity"))
    future: Future[_T] = required(realm).start(identity, query, *args, **kwargs)
    yield AwaitFuture(future, PATIENCE_SECONDS)
    if not future.done():
        raise Unavailable(f"the history did not answer within {PATIENCE_SECONDS} s; try again")
    return future.result()


@configured
def attach(realm: Realm) -> Op[bool]:
    """Have every process keep the matches that the history lacks. Call it until it returns True."""
    if not (yield from realm.refresh()).version:
        return True
    return bool((yield from realm.run("history_attach"))[1])


def detach_history(realm: Realm) -> Op[None]:
    """Give up the history's database. The next worker that has a URL makes its own the history."""
    while not (yield from realm.run("history_detach"))[1]:
        pass


def backlog(realm: Realm, counts: Mapping[str, int]) -> Op[HistoryStatus | None]:
    """`counts` are the realm's statistics."""
    _, (attached, unarchived, overdue) = yield from realm.read(
        ("HEXISTS", "meta", "history"), ("ZCARD", "unarchived"), ("ZCARD", "overdue")
    )
    dropped = counts.get("/history_dropped", 0)
    return HistoryStatus(unarchived=unarchived, overdue=overdue, dropped=dropped) if attached else None
