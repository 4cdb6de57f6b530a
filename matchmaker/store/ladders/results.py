"""Deciding a ladder's duel, and rating it as any other result is."""

from pydantic_core import from_json, to_json

from matchmaker.errors import Conflict, MatchmakerError, Unavailable, shorten
from matchmaker.ladder.duels import Duel
from matchmaker.lifecycle.backfill import weigh
from matchmaker.lifecycle.ending import finish
from matchmaker.lifecycle.record import Bookkeeping, MatchRecord
from matchmaker.models.fields import ID, checked, new_id
from matchmaker.models.ladders import ROUND, Arena
from matchmaker.models.matches import Result
from matchmaker.rating.models import model_of
from matchmaker.store.ladders.calls import Calls, StoredDuel, not_on_ladder, on_ladder
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.redis.requests import Op

_MOST_ATTEMPTS = 50


@on_ladder
def report(ladder: Calls, round: int, winner_id: str) -> Op[Arena]:
    """Decide the winner's duel in the current round, and return its arena. A repeat changes nothing."""
    checked(ROUND, round, "round")
    checked(ID, winner_id, "winner_id")
    answer = yield from _decide(ladder, round=round, player=winner_id)
    if answer[0] != "done":
        raise _refusal(ladder.name, round, winner_id, answer)
    if ladder.rules.rating and not StoredDuel.parse(answer[2]).match:
        yield from rate_forfeits(ladder)
        again = yield from _decide(ladder, round=round, player=winner_id)
        answer = again if again[0] == "done" else answer
    return StoredDuel.parse(answer[2]).shown(int(answer[1]))


def rate_forfeits(ladder: Calls) -> Op[None]:
    """Scripts cannot rate, so a duel that its loser has left is owed this before its round can end."""
    while (yield from _decide(ladder))[0] == "done":
        pass


def _decide(ladder: Calls, **which: object) -> Op[list[str]]:
    change, call = b"", new_id()
    for _ in range(_MOST_ATTEMPTS):
        now_ms, answer = yield from ladder.run("ladder_report", change, call=call, **which)
        if answer[0] != "rate":
            return answer
        _, round, rank, record, started_ms, *ratings = answer
        stored = StoredDuel.parse(record)
        duel = Duel(
            ladder.name, round, int(rank), from_json(stored.arena), int(started_ms) / 1000, *stored[:2]
        )
        change, which = _rate(ladder, duel, stored, ratings, now_ms), which | {"round": round, "rank": rank}
    raise Unavailable("the players' ratings kept changing under this call; try again")


def _rate(ladder: Calls, duel: Duel, decided: StoredDuel, ratings: list[str], now_ms: int) -> bytes:
    """The change that stores the duel as a finished match and moves both ratings."""
    config, board = ladder.settings.config, ladder.rules.rating or ""
    snapshot = Snapshot()
    snapshot.ratings = {(board, duel.ct): ratings[0], (board, duel.t): ratings[1]}
    amendment = Amendment(snapshot, config, now_ms)
    stored = amendment.work.load_skills(board, [duel.ct, duel.t])
    skills = {name: skill or model_of(config.ratings[board]).initial() for name, skill in stored.items()}
    match = duel.as_match(board, skills)
    weigh(amendment.work, match)
    forfeit = decided.present != "ct"
    for seat in match.seats:
        if forfeit and seat.id != decided.winner:
            seat.state = "left"
    ranks, reason = duel.ranks(decided.winner), "forfeit" if forfeit else None
    finish(amendment.work, MatchRecord(match, Bookkeeping()), Result(ranks=ranks), reason)
    return to_json(amendment.change())


def _refusal(name: str, round: int, winner_id: str, answer: list[str]) -> MatchmakerError:
    player, where = f"player {shorten(winner_id)}", f"round {round} of ladder {name!r}"
    match answer:
        case ["other_round", current]:
            state = "is over" if round < int(current) else "has not started"
            return Conflict(f"{where} {state}; only the current round, {current}, takes results")
        case ["waiting"]:
            return Conflict(f"{player} is in no duel in {where}, but waiting in line")
        case ["bye"]:
            return Conflict(f"{player} is in no duel in {where}, and has a bye, which needs no report")
        case ["left", *_]:
            return Conflict(f"{player} left their duel in {where}, so they cannot win it")
        case ["decided", _, record]:
            winner = shorten(StoredDuel.parse(record).winner)
            return Conflict(f"{player} lost to {winner} in {where}, and the first report stands")
    return not_on_ladder(name, winner_id)
