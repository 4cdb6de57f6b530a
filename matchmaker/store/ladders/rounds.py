"""Starting a ladder's rounds, on request and when they are due."""

from typing import Any

from pydantic_core import to_json

from matchmaker.config.durations import ms
from matchmaker.errors import Conflict
from matchmaker.ladder.draw import draw
from matchmaker.models.fields import checked
from matchmaker.models.ladders import ROUND, LadderState
from matchmaker.rating.models import model_of
from matchmaker.store.ladders.calls import Calls, LadderRef, on_ladder
from matchmaker.store.ladders.players import state
from matchmaker.store.ladders.results import rate_forfeits
from matchmaker.store.realm import Realm, Settings
from matchmaker.store.redis.requests import Op

_LADDERS_PER_TICK = 10


@on_ladder
def advance(ladder: Calls, round: int | None = None) -> Op[LadderState]:
    """Start the next round now, unless the ladder is empty. With the `round` to end, a repeat is safe."""
    ending = None if round is None else checked(ROUND, round, "round")
    word, current = yield from _round(ladder, "", round=ending, early=True)
    if ending is not None and ending > current:
        raise Conflict(f"ladder {ladder.name!r} is in round {current}; round {ending} has not started")
    if word == "draw":
        yield from _start(ladder, current, early=True)
    # On its own, so that a change of configuration here cannot start a second round.
    return (yield from state(LadderRef(ladder.realm, ladder.name)))


def drive(realm: Realm, settings: Settings, now_ms: int) -> Op[None]:
    """A tick's share: for a few ladders that are due, drop silent players or start the next round."""
    _, (names,) = yield from realm.read(
        ("ZRANGE", "ladder_deadlines", "-inf", now_ms, "BYSCORE", "LIMIT", 0, _LADDERS_PER_TICK),
        version=settings.version,
    )
    for name in names:
        ladder = Calls(realm, settings, name)
        _, answer = yield from ladder.once("ladder_round", "")
        if answer[0] == "again":
            _, answer = yield from ladder.once("ladder_round", "")
        if answer[0] == "forfeits":
            answer = yield from _round(ladder, "")
        if answer[0] == "draw":
            yield from _start(ladder, answer[1], early=False)


def _round(ladder: Calls, drawn: bytes | str, **options: object) -> Op[list[Any]]:
    while (answer := (yield from ladder.run("ladder_round", drawn, **options))[1]) == ["forfeits"]:
        yield from rate_forfeits(ladder)
    return answer


def _start(ladder: Calls, ending: int, *, early: bool) -> Op[None]:
    """Does nothing unless `ending` is the current round, so that only one of all who try succeeds."""
    rules, boards = ladder.rules, ladder.settings.config.ratings
    venues = draw(rules.arenas, ladder.realm.rng())
    yield from _round(
        ladder,
        # Each part is JSON inside JSON, which the script passes on unread: Lua would round the coordinates.
        to_json([to_json(part).decode() for venue in venues for part in venue]),
        round=ending,
        early=early,
        round_ms=ms(rules.round_seconds),
        initial=model_of(boards[rules.rating]).initial().rating if rules.rating else None,
    )
