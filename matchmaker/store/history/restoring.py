"""Changes a match that may have left Redis. The change brings it back, and so counts once, as any does."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import Match
from matchmaker.store.history.access import ask, open_ledger
from matchmaker.store.history.archiving import archive_now
from matchmaker.store.matches.amending import on_match, perform_all
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Confirm, Op

# A match that came back stays this long. So a copy that was read from the history less than half of that
# ago cannot have been overtaken by a change that is no longer in Redis.
_STAY_MS = 60_000

_T = TypeVar("_T")


class _Moved(Unavailable):
    """The match left Redis between the look and the step."""


def amend_anywhere(
    realm: Realm, match_ids: Sequence[str], step: Callable[[UnitOfWork, MatchRecord], _T]
) -> Op[list[_T | MatchmakerError]]:
    """The step's result or refusal for each match, whether that is in Redis or only in the history."""
    outcomes = dict(zip(match_ids, (yield from _attempt(realm, match_ids, step))))
    if moved := [match_id for match_id, outcome in outcomes.items() if isinstance(outcome, _Moved)]:
        outcomes.update(zip(moved, (yield from _attempt(realm, moved, step))))
    return [outcomes[match_id] for match_id in match_ids]


def _attempt(
    realm: Realm, match_ids: Sequence[str], step: Callable[[UnitOfWork, MatchRecord], _T]
) -> Op[list[_T | MatchmakerError]]:
    read_ms, present = yield from realm.read(*[("HEXISTS", "matches", match_id) for match_id in match_ids])
    absent = [match_id for match_id, there in zip(match_ids, present) if not there]
    copies: dict[str, Match] = {}
    if absent and realm.history:
        yield from open_ledger(realm)
        copies = yield from ask(realm, realm.history.reader.named, absent)

    def run(match_id: str, work: UnitOfWork) -> _T:
        never_was = match_id in absent and match_id not in copies
        if work.load_matches([match_id])[0] or never_was or not realm.history:
            return on_match(match_id, step)(work)
        if match_id not in copies or abs(work.now_ms - read_ms) > _STAY_MS / 2:
            raise _Moved(f"match {match_id} moved to the history under this call; try again")
        books = Bookkeeping(stays_until=work.now_ms + _STAY_MS)
        return step(work, MatchRecord(copies[match_id].model_copy(deep=True), books))

    outcomes = yield from perform_all(realm, [partial(run, match_id) for match_id in match_ids], match_ids)
    yield Confirm()
    # The change has been made, and a worker archives it if this fails.
    with suppress(Unavailable):
        if copies:
            yield from archive_now(realm)
    return outcomes
