"""The two ways into a batch: one item beside those of concurrent callers, or a caller's own list."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from matchmaker.errors import Invalid, MatchmakerError, Unavailable
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op, Share

# A script holds up every other client while it runs.
ITEMS_PER_BATCH = 100

_Item = TypeVar("_Item")
_T = TypeVar("_T")

# Gives a result or an error object for each item, in order. It must not itself call `shared`.
Batch = Callable[[Realm, list[_Item]], Op[list[_T | MatchmakerError]]]


def shared(realm: Realm, batch: Batch[_Item, _T], item: _Item) -> Op[_T]:
    """The item's result, from a batch that also takes whatever else this client has been asked meanwhile."""
    # A restore's batch may write while others may not, so it takes nobody along.
    outcome: _T | Exception = (
        (yield from batch(realm, [item]))[0] if realm.holds_restore else (yield Share(batch, realm, item))
    )
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def each(
    realm: Realm, batch: Batch[_Item, _T], name: str, given: Iterable[Any], check: Callable[[Any], _Item]
) -> Op[list[_T | MatchmakerError]]:
    """An outcome for each item of the argument `name`. One that `check` finds invalid fails alone."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise Invalid(f"{name}: must be a list")
    items = [_or_invalid(check, one) for one in given]
    answers = iter((yield from in_turn(realm, batch, [i for i in items if not isinstance(i, Invalid)])))
    return without_faults([item if isinstance(item, Invalid) else next(answers) for item in items])


def without_faults(outcomes: list[_T]) -> list[_T]:
    """Raises the first outcome that is an exception but no refusal, as from a damaged record."""
    for outcome in outcomes:
        if isinstance(outcome, Exception) and not isinstance(outcome, MatchmakerError):
            raise outcome
    return outcomes


def in_turn(realm: Realm, batch: Batch[_Item, _T], items: list[_Item]) -> Op[list[_T | MatchmakerError]]:
    """If Redis fails before any item is answered, this raises; after that the rest get the error object."""
    outcomes: list[_T | MatchmakerError] = []
    for start in range(0, len(items), ITEMS_PER_BATCH):
        try:
            outcomes += yield from batch(realm, items[start : start + ITEMS_PER_BATCH])
        except Unavailable as error:
            if not outcomes:
                raise
            return outcomes + [error] * (len(items) - start)
    return outcomes


def _or_invalid(check: Callable[[Any], _Item], given: object) -> _Item | Invalid:
    try:
        return check(given)
    except Invalid as error:
        return error
