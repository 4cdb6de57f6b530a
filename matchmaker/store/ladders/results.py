"""Deciding a ladder's duel, and rating it as any other result is."""

from pydantic_core import from_json, to_json

from matchmaker.errors import Conflict, MatchmakerError, Unavailable, shorten
from matchmaker.ladder.duels import Duel
from matchmaker.lifecycle.backfill import weigh
from matchmaker.lifecycle.ending import finish
from matchmaker.lifecycle.record import Ledger, MatchRecord
from matchmaker.models.fields import ID, checked, new_id
from matchmaker.models.ladders import ROUND, Arena
from matchmaker.rating.models import model_of
from matchmaker.store.ladders.calls import Calls, StoredDuel, on_ladder
from matchmaker.store.ladders.players import not_on_ladder
from matchmaker.store.matches.snapshots import Amendment, Snapshot
from matchmaker.store.redis.requests import Op

_MOST_ATTEMPTS = 50


@on_ladder
def report(ladder: Calls, round: int, winner_id: str) -> Op[Arena]:
    """Decide the winner's duel in the current round, and return its arena. A repeat changes nothing."""
    checked(ROUND, round, "round")
    checked(ID, winner_id, "winner_id")
    change, call = b"", new_id()
    for _ in range(_MOST_ATTEMPTS):
        now_ms, answer = yield from ladder.run(
            "ladder_report", change, round=round, player=winner_id, call=call
        )
        match answer:
            case ["done", rank, record]:
                return StoredDuel.parse(record).shown(int(rank))
            case ["rate", rank, record, started_ms, *ratings]:
                ct, t, *_, arena, _, _ = StoredDuel.parse(record)
                duel = Duel(ladder.name, round, int(rank), from_json(arena), int(started_ms) / 1000, ct, t)
                change = _rate(ladder, duel, winner_id, ratings, now_ms)
            case _:
                raise _refusal(ladder.name, round, winner_id, answer)
    raise Unavailable("the players' ratings kept changing under this call; try again")


def _rate(ladder: Calls, duel: Duel, winner_id: str, ratings: list[str], now_ms: int) -> bytes:
    """The change that stores the duel as a finished match and moves both ratings."""
    config, board = ladder.settings.config, ladder.rules.rating or ""
    snapshot = Snapshot()
    snapshot.ratings = {(board, duel.ct): ratings[0], (board, duel.t): ratings[1]}
    amendment = Amendment(snapshot, config, now_ms)
    stored = amendment.scene.load_skills(board, [duel.ct, duel.t])
    skills = {name: skill or model_of(config.ratings[board]).initial() for name, skill in stored.items()}
    match = duel.as_match(ladder.realm.match_ids(), board, skills)
    weigh(amendment.scene, match)
    finish(amendment.scene, MatchRecord(match, Ledger()), duel.ranks(winner_id), None)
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
