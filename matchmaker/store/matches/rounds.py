"""One try at some steps: read, decide in Python, and write only if nothing changed meanwhile."""

import enum
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic_core import to_json

from matchmaker.config import Config
from matchmaker.errors import MatchmakerError
from matchmaker.lifecycle.unit_of_work import NotLoaded, UnitOfWork
from matchmaker.store.matches.snapshots import Amendment, Snapshot, Taken
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.answers import already_queued, still_playing

_BYTES_PER_SCRIPT = 150_000
# Lua cannot pass a command 8,000 arguments.
_FIELDS_PER_COMMAND = 2_000
_REFUSALS: dict[str, Callable[[str], MatchmakerError]] = {
    "already_queued": already_queued,
    "playing": still_playing,
}


class Retry(enum.Enum):
    """Why a step has no outcome yet."""

    # An earlier step of the round changes what it needs.
    TURN = enum.auto()
    # Somebody else changed that, or the configuration.
    CONFLICT = enum.auto()


class _Write(NamedTuple):
    step: int
    outcome: object
    change: bytes
    keys: set[str]


def one_round(
    realm: Realm,
    steps: Sequence[Callable[[UnitOfWork], Any]],
    match_ids: Sequence[str],
    seen: Snapshot | None = None,
    *,
    store: bool = True,
) -> Op[list[Any]]:
    """For each step its result, what it raised, or a `Retry`. Without `store`, its change is dropped."""
    settings, snapshot = realm.settings, seen or Snapshot()
    outcomes: list[Any] = [Retry.CONFLICT] * len(steps)
    writes: list[_Write] = []
    wanted, undecided = NotLoaded(match_ids), list(range(len(steps)))
    with suppress(Stale):
        while undecided:
            if not seen:
                yield from load(realm, snapshot, wanted, settings.version)
            seen, wanted, deciding, undecided = None, NotLoaded(), undecided, []
            for index in deciding:
                try:
                    outcome, amendment = _decide(steps[index], snapshot, settings.for_matches)
                    if store and (change := amendment.change()):
                        writes.append(_Write(index, outcome, to_json(change), amendment.keys()))
                        snapshot.take(amendment.work)
                    else:
                        outcomes[index] = outcome
                except NotLoaded as more:
                    wanted.matches += more.matches
                    wanted.ratings += more.ratings
                    undecided.append(index)
                except Taken:
                    outcomes[index] = Retry.TURN
                except Exception as fault:
                    # Such as a damaged record, which is no reason to fail other callers' steps.
                    outcomes[index] = fault

        for some in _for_each_script(writes):
            packed = b"[%b]" % b",".join([write.change for write in some])
            keys = {key for write in some for key in write.keys}
            _, answer = yield from realm.run("amend", packed, keys=keys, version=settings.version)
            for write, line in zip(some, answer.split("\n")):
                word, _, detail = line.partition("\t")
                if word != "stale":
                    outcomes[write.step] = write.outcome if word == "done" else _REFUSALS[word](detail)
    return outcomes


def _decide(step: Callable[[UnitOfWork], Any], snapshot: Snapshot, config: Config) -> tuple[Any, Amendment]:
    """A step that refuses may still have changed something, such as by applying a deadline."""
    amendment = Amendment(snapshot, config, snapshot.now_ms)
    try:
        return step(amendment.work), amendment
    except MatchmakerError as refusal:
        return refusal, amendment


def load(realm: Realm, snapshot: Snapshot, wanted: NotLoaded, version: bytes) -> Op[int]:
    """Add to the snapshot, and return the time."""
    fields: dict[str, list[str]] = {}
    for board, name in wanted.ratings:
        fields.setdefault(f"board:{board}", []).append(name)
    if wanted.matches:
        # A backfill and its parent change together, so they must be seen at one moment.
        fields["matches"] = list(dict.fromkeys([*wanted.matches, *snapshot.matches]))
    commands = [
        ("HMGET", key, *names[start : start + _FIELDS_PER_COMMAND])
        for key, names in fields.items()
        for start in range(0, len(names), _FIELDS_PER_COMMAND)
    ]
    snapshot.now_ms, replies = yield from realm.read(*commands, version=version)
    for (_, key, *names), records in zip(commands, replies):
        if key == "matches":
            snapshot.matches.update({name: record or "" for name, record in zip(names, records)})
        else:
            board = key.removeprefix("board:")
            snapshot.ratings.update({(board, name): record or "" for name, record in zip(names, records)})
    return snapshot.now_ms


def _for_each_script(writes: Iterable[_Write]) -> Iterable[list[_Write]]:
    some, size = [], 0
    for write in writes:
        some.append(write)
        size += len(write.change)
        if size >= _BYTES_PER_SCRIPT:
            yield some
            some, size = [], 0
    if some:
        yield some
