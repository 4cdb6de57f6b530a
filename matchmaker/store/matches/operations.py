"""Operations on a match, from its assignment on."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Concatenate, Literal, ParamSpec

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from matchmaker.errors import Conflict, Invalid, shorten
from matchmaker.lifecycle import backfill, challenges, ending, placing, playing, starting
from matchmaker.lifecycle.deadlines import catch_up, heard
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.assignments import PER_PLAYER
from matchmaker.models.fields import (
    BOOLEAN,
    ID,
    JSON_OBJECT,
    MAX_ASSIGNMENT_BYTES,
    MAX_MATCH_SIZE,
    TEXT,
    Id,
    Text,
    checked,
    required_text,
)
from matchmaker.models.matches import Match
from matchmaker.models.tickets import Player
from matchmaker.store.format.records import canonical_json, split_pool
from matchmaker.store.history.access import refuse_if_lost
from matchmaker.store.keyed_calls import KeyedCall, once
from matchmaker.store.matches import tokens
from matchmaker.store.matches.amending import Step, amend, observe, on_match, perform
from matchmaker.store.realm import MATCH_ID_LENGTH, Realm
from matchmaker.store.redis.requests import Confirm, Op

MAX_FLAG_BYTES = 2_048

_P = ParamSpec("_P")
_Some = Field(min_length=1, max_length=MAX_MATCH_SIZE)
_TEAMS: TypeAdapter[list[list[Player]]] = TypeAdapter(Annotated[list[Annotated[list[Player], _Some]], _Some])
_ATTRIBUTES: TypeAdapter[dict[str, str]] = TypeAdapter(
    Annotated[dict[Id, Text], Field(max_length=MAX_MATCH_SIZE)]
)


def match_after(
    match_id: str,
    which: Literal["itself", "parent"],
    step: Callable[Concatenate[UnitOfWork, MatchRecord, _P], object],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Step[Match]:
    """Runs a step, and gives the match after it. A backfill's players play in its parent."""

    def run(work: UnitOfWork, record: MatchRecord) -> Match:
        record = played(work, record) if which == "parent" else record
        step(work, record, *args, **kwargs)
        heard(work, record)
        return record.match

    return on_match(match_id, run)


def _step(
    realm: Realm,
    match_id: str,
    which: Literal["itself", "parent"],
    step: Callable[Concatenate[UnitOfWork, MatchRecord, _P], object],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> Op[Match]:
    checked(ID, match_id, "match_id")
    return (yield from perform(realm, match_after(match_id, which, step, *args, **kwargs), [match_id]))


def played(work: UnitOfWork, record: MatchRecord) -> MatchRecord:
    if record.match.backfill_of:
        record = work.record(record.match.backfill_of)
        catch_up(work, record)
    return record


def sized(value: object, name: str, most_bytes: int = MAX_ASSIGNMENT_BYTES) -> dict[str, Any]:
    """A JSON object of a bounded size."""
    result = checked(JSON_OBJECT, value, name)
    if (size := len(to_json(result))) > most_bytes:
        raise Invalid(f"{name}: is {size:,} bytes, over the limit of {most_bytes:,}")
    return result


def checked_assignment(value: object) -> dict[str, Any]:
    assignment = sized(value, "assignment")
    if not isinstance(assignment.get(PER_PLAYER, {}), dict):
        raise Invalid(f'assignment.{PER_PLAYER}: is a table by player id, such as {{"ann": …}}')
    return assignment


def get_match(realm: Realm, match_id: str) -> Op[Match]:
    """The match, with every deadline that has passed applied."""
    look = on_match(checked(ID, match_id, "match_id"), lambda work, record: record.match)
    return (yield from observe(realm, look, [match_id]))


def assign(realm: Realm, match_id: str, assignment: Mapping[str, Any]) -> Op[Match]:
    """Say where the match is played, which makes it ready. The first assignment stands."""
    return (yield from _step(realm, match_id, "itself", starting.assign, checked_assignment(assignment)))


def fail_placement(realm: Realm, match_id: str, reason: str = "refused") -> Op[Match]:
    """Give up on placing the match. Its tickets wait again at their original age."""
    return (yield from _step(realm, match_id, "itself", placing.fail, required_text(reason, "reason")))


def create_match(
    realm: Realm,
    queue: str,
    teams: Sequence[Sequence[Player | Mapping[str, Any] | str]],
    *,
    key: str | None = None,
    match_id: str | None = None,
    region: str | None = None,
    attributes: Mapping[str, str] | None = None,
    rated: bool = False,
) -> Op[Match]:
    """Start a private match. Players may be given by id. With a `key` or `match_id`, a repeat is safe."""
    if isinstance(teams, list | tuple) and all(isinstance(team, list | tuple) for team in teams):
        teams = [[{"id": player} if isinstance(player, str) else player for player in team] for team in teams]
    players = checked(_TEAMS, teams, "teams")
    sized(
        {"teams": [[player.model_dump(exclude_defaults=True) for player in team] for team in players]},
        "teams",
    )
    blank = Match(
        id="" if match_id is None else checked(ID, match_id, "match_id"),
        queue=checked(ID, queue, "queue"),
        status="ready",
        teams=[],
        player_ids=[],
        ticket_ids=[],
        rated=checked(BOOLEAN, rated, "rated"),
        created_at=0,
        private=True,
        region=None if region is None else checked(ID, region, "region"),
        attributes=checked(_ATTRIBUTES, attributes or {}, "attributes"),
    )

    def create(work: UnitOfWork) -> Match:
        realm.settings.queue(queue)
        (existing,) = work.load_matches([blank.id])
        if existing is None:
            match = blank.model_copy(deep=True)
            challenges.challenge(work, match, players)
            return match
        match, wanted = existing.match, [[player.id for player in team] for team in players]
        if (
            not match.private
            or (match.queue, match.board is not None) != (queue, rated)
            or [[s.id for s in t.players] for t in match.teams] != wanted
        ):
            raise Conflict(f"match {shorten(blank.id)} exists with other players; choose a new id or key")
        return match

    def make(call: KeyedCall) -> Op[Match]:
        # The match itself answers a repeat. A key's receipt outlasts it, and covers all the arguments.
        blank.id = blank.id or call.name[:MATCH_ID_LENGTH]
        if key is not None and (yield from call.earlier_outcome(realm)) is not None:
            yield Confirm()
            return (yield from get_match(realm, blank.id))
        try:
            match = yield from perform(realm, create, [blank.id])
        except Invalid:
            yield from refuse_if_lost(realm)
            raise
        if key is not None:
            yield from realm.run("remember_key", *call.receipt())
        return match

    content = players, blank
    return (yield from once(realm, "create_match", key, content, make))


def begin_play(realm: Realm, match_id: str) -> Op[Match]:
    """Mark the start of real play: a team that is gone now forfeits. A repeat renews `match_ttl`."""
    return (yield from _step(realm, match_id, "parent", playing.begin_play))


def leave(realm: Realm, match_id: str, player_id: str) -> Op[Match]:
    """A player quits for good. Their seat opens to backfill, and the queue's `quit_penalty` starts."""
    return (yield from _step(realm, match_id, "parent", playing.leave, checked(ID, player_id, "player_id")))


def eliminate(realm: Realm, match_id: str, player_id: str) -> Op[Match]:
    """A player is knocked out, and free to queue. It is no offence, and their team's place rates them."""
    checked(ID, player_id, "player_id")
    return (yield from _step(realm, match_id, "parent", playing.eliminate, player_id))


def disconnect(realm: Realm, match_id: str, player_id: str) -> Op[str]:
    """Start the player's grace period, and return the token with which they can reconnect once."""
    checked(ID, player_id, "player_id")

    def run(work: UnitOfWork, record: MatchRecord) -> tokens.Claim:
        record = played(work, record)
        nonce, until_ms = playing.disconnect(work, record, player_id, tokens.nonce())
        heard(work, record)
        return tokens.Claim(record.match.id, player_id, nonce, until_ms)

    return tokens.sign(realm, (yield from amend(realm, match_id, run)))


def reconnect(realm: Realm, token: str, player_id: str | None = None) -> Op[Match]:
    """Seat the token's player again. Give `player_id`, if you know who presents it, to refuse anyone else."""
    yield from realm.refresh()
    claim = tokens.verify(realm, token)
    if player_id is not None and player_id != claim.player_id:
        raise Invalid(f"token: was not issued to player {shorten(player_id)}")
    return (
        yield from _step(
            realm, claim.match_id, "itself", playing.reconnect, claim.player_id, claim.nonce, claim.until_ms
        )
    )


def set_backfill(
    realm: Realm,
    match_id: str,
    open: bool,
    *,
    attributes: Mapping[str, str] | None = None,
    replace_bots: bool | None = None,
) -> Op[Match]:
    """Open or close the match to strangers. A backfill that already holds seats goes on.

    `attributes` change the match's own, such as its map. With `replace_bots`, its bots' seats count as open.
    """
    checked(BOOLEAN, open, "open")
    changed = checked(_ATTRIBUTES, {} if attributes is None else attributes, "attributes")
    if replace_bots is not None:
        checked(BOOLEAN, replace_bots, "replace_bots")

    def step(work: UnitOfWork, record: MatchRecord) -> None:
        backfill.update(work, record, open, changed, replace_bots)
        match, books, split_by = record.match, record.books, work.queue(record).split_by
        if books.pool and not changed.keys().isdisjoint(split_by):
            values = canonical_json({name: match.attributes.get(name) for name in split_by})
            if (pool := split_pool(match.queue, values)) != books.pool:
                work.former_pools[match.id], books.pool = books.pool, pool
                work.touch(record)

    return (yield from _step(realm, match_id, "parent", step))


def flag(
    realm: Realm, match_id: str, player_id: str, kind: str, detail: Mapping[str, Any] | None = None
) -> Op[Match]:
    """Put a suspicion on the match's timeline, for a moderator."""
    evidence = sized({} if detail is None else detail, "detail", MAX_FLAG_BYTES)
    checked(ID, player_id, "player_id")
    return (
        yield from _step(
            realm, match_id, "parent", playing.flag, player_id, checked(ID, kind, "kind"), evidence
        )
    )


def void(realm: Realm, match_id: str, reason: str = "server_failure", *, by: str = "") -> Op[Match]:
    """End the match without a result, and with no rating changes. With `by`, an operator, it is audited."""
    reason, by = required_text(reason, "reason"), checked(TEXT, by, "by")
    return (yield from _step(realm, match_id, "itself", ending.void, reason, by))
