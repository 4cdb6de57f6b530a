"""Runs steps of a match's life: read, decide in Python, and write only if nothing changed meanwhile."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic_core import to_json

from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.lifecycle.deadlines import catch_up
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.scene import NotLoaded, Scene
from matchmaker.models.fields import ID, checked
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Confirm, Op, Sleep
from matchmaker.store.tickets.answers import already_queued

_MOST_ROUNDS = 200
_BYTES_PER_SCRIPT = 150_000
# Lua cannot pass a command 8,000 arguments.
_FIELDS_PER_COMMAND = 2_000
_ROUNDS_WITHOUT_PAUSE = 2
_PAUSE_SECONDS = 0.002
_LONGEST_PAUSE_SECONDS = 0.2
_jitter = random.SystemRandom()

_P = ParamSpec("_P")
_T = TypeVar("_T")

Step = Callable[[Scene], _T]


def on_match(
    match_id: str,
    step: Callable[Concatenate[Scene, MatchRecord, _P], _T],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Step[_T]:
    def run(scene: Scene) -> _T:
        record = scene.record(match_id)
        if record.match.backfill_of and not record.match.final:
            catch_up(scene, scene.record(record.match.backfill_of))
        catch_up(scene, record)
        return step(scene, record, *args, **kwargs)

    return run


def amend(
    realm: Realm,
    match_id: str,
    step: Callable[Concatenate[Scene, MatchRecord, _P], _T],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Op[_T]:
    checked(ID, match_id, "match_id")
    return (yield from perform(realm, on_match(match_id, step, *args, **kwargs), [match_id]))


def perform(realm: Realm, step: Step[_T], match_ids: Sequence[str] = ()) -> Op[_T]:
    outcome = yield from observe(realm, step, match_ids)
    yield Confirm()
    return outcome


def observe(realm: Realm, step: Step[_T], match_ids: Sequence[str]) -> Op[_T]:
    """`perform` for a step that only looks, and so answers even while replicas are down."""
    (outcome,) = yield from perform_all(realm, [step], match_ids)
    if isinstance(outcome, MatchmakerError):
        raise outcome
    return outcome


def perform_all(
    realm: Realm, steps: Sequence[Step[_T]], match_ids: Sequence[str]
) -> Op[list[_T | MatchmakerError]]:
    """Each step's result or refusal. `match_ids` are those that the steps are sure to read."""
    outcomes: list[Any] = [None] * len(steps)
    todo = list(range(len(steps)))
    for round_number in range(_MOST_ROUNDS):
        if not todo:
            return outcomes
        if round_number > _ROUNDS_WITHOUT_PAUSE:
            # Many callers on one match, as in a large ready-check, must spread out to get through.
            yield Sleep(_jitter.uniform(0, min(_PAUSE_SECONDS * 1.5**round_number, _LONGEST_PAUSE_SECONDS)))
        try:
            yield from _round(realm, steps, todo, outcomes, match_ids)
        except Stale:
            continue
    raise Unavailable("the match kept changing under this call; try again")


def _round(
    realm: Realm, steps: Sequence[Step[Any]], todo: list[int], outcomes: list[Any], match_ids: Sequence[str]
) -> Op[None]:
    """Try the steps in `todo` once, and remove those that are done."""
    settings, snapshot = realm.settings, Snapshot()
    wanted, undecided = NotLoaded(match_ids), list(todo)
    changes: list[tuple[int, bytes]] = []
    keys: set[str] = set()
    while undecided:
        now_ms = yield from load(realm, snapshot, wanted, settings.version)
        wanted, deciding, undecided = NotLoaded(), undecided, []
        for index in deciding:
            amendment = Amendment(snapshot, settings.for_matches, now_ms)
            try:
                outcomes[index] = steps[index](amendment.scene)
            except NotLoaded as more:
                wanted.matches += more.matches
                wanted.ratings += more.ratings
                undecided.append(index)
                continue
            except MatchmakerError as refusal:
                outcomes[index] = refusal
            if change := amendment.change():
                changes.append((index, to_json(change)))
                keys |= amendment.keys()
            else:
                todo.remove(index)

    for batch in _batches(changes):
        packed = b"[%b]" % b",".join([change for _, change in batch])
        _, answer = yield from realm.run("amend", packed, keys=keys, version=settings.version)
        for (index, _), line in zip(batch, answer.split("\n")):
            word, _, detail = line.partition("\t")
            if word == "already_queued":
                outcomes[index] = already_queued(detail)
            if word != "stale":
                todo.remove(index)


def load(realm: Realm, snapshot: Snapshot, wanted: NotLoaded, version: bytes) -> Op[int]:
    """Add to the snapshot, and return the time."""
    # A backfill and its parent change together, so they must be seen at one moment.
    wanted.matches += snapshot.matches if wanted.matches else ()
    fields = {
        f"board:{board}": [name for _, name in rows]
        for board, rows in groupby(sorted(wanted.ratings), lambda row: row[0])
    }
    fields["matches"] = wanted.matches
    commands = [
        ("HMGET", key, *names[start : start + _FIELDS_PER_COMMAND])
        for key, names in fields.items()
        for start in range(0, len(names), _FIELDS_PER_COMMAND)
    ]
    now_ms, replies = yield from realm.read(*commands, version=version)
    for (_, key, *names), records in zip(commands, replies):
        if key == "matches":
            snapshot.matches.update({name: record or "" for name, record in zip(names, records)})
        else:
            board = key.removeprefix("board:")
            snapshot.ratings.update({(board, name): record or "" for name, record in zip(names, records)})
    return now_ms


def _batches(changes: Iterable[tuple[int, bytes]]) -> Iterable[list[tuple[int, bytes]]]:
    batch, size = [], 0
    for change in changes:
        batch.append(change)
        size += len(change[1])
        if size >= _BYTES_PER_SCRIPT:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
