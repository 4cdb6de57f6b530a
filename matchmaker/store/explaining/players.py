"""Where a player stands, with a ticket or without."""

from collections import Counter

from matchmaker.errors import NotFound, Unavailable, shorten
from matchmaker.models.ladders import LadderState
from matchmaker.models.lobbies import Lobby
from matchmaker.models.tickets import PlayerExplanation, Sentence
from matchmaker.store.explaining.sentences import last_wait
from matchmaker.store.explaining.tickets import explain, lock_outs
from matchmaker.store.history.looking_up import ticket_history
from matchmaker.store.ladders import players as ladders
from matchmaker.store.ladders.calls import LadderRef
from matchmaker.store.lobbies.lookup import lobby_of
from matchmaker.store.players.state import get_player
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op


def explain_player(realm: Realm, player_id: str) -> Op[PlayerExplanation]:
    """A player's ladder position or else latest ticket, their live match and lobby, and any lock-out.

    After `retention`, their latest ticket comes from the history.
    """
    player = yield from get_player(realm, player_id)
    said: list[Sentence] = []
    ticket = None
    if player.ladder:
        said.append(_position((yield from ladders.state(LadderRef(realm, player.ladder))), player_id))
    elif player.recent:
        ticket = yield from explain(realm, (player.ticket or player.recent[0]).id)
        said += ticket.sentences
    for queue, count in Counter(match.queue for match in player.matches).items():
        matches = "a live match" if count == 1 else f"{count} live matches"
        said.append(Sentence(text=f"You have a seat in {matches} in {queue}."))
    if player.lobby_id and (lobby := (yield from lobby_of(realm, player_id))):
        said.append(_in_lobby(lobby))
    if not ticket:
        said += yield from lock_outs(realm, [player_id])
    if realm.history and not (player.ladder or player.recent):
        try:
            latest = yield from ticket_history(realm, player_id, 1)
        except Unavailable:
            # What Redis knows is worth telling by itself.
            if not said:
                raise
        else:
            said += [sentence for one in latest for sentence in last_wait(one)]
    if not said:
        raise NotFound(f"player {shorten(player_id)} has no ticket, or retention has removed it")
    summary = " ".join(sentence.text for sentence in said)
    return PlayerExplanation(player_id=player_id, summary=summary, sentences=said, ticket=ticket)


def _in_lobby(lobby: Lobby) -> Sentence:
    text = f"You are in a lobby of {len(lobby.members)}"
    if lobby.status != "open":
        return Sentence(text=f"{text}.")
    late = sum(not member.ready and member.id != lobby.leader for member in lobby.members)
    awaited = f"{late} of them to get ready" if late else "its leader to start a game"
    return Sentence(text=f"{text}, which waits for {awaited}.")


def _position(ladder: LadderState, player_id: str) -> Sentence:
    if player_id in ladder.waiting:
        place = f"number {ladder.waiting.index(player_id) + 1} of {len(ladder.waiting)} in line"
        return Sentence(text=f"You are {place} for the ladder {ladder.name}, and join a round that has room.")
    for arena in ladder.arenas:
        if player_id in arena.player_ids:
            place = f"arena {arena.rank} of {len(ladder.arenas)}"
            return Sentence(text=f"You are in {place} on the ladder {ladder.name}, in round {ladder.round}.")
    return Sentence(text=f"You have just left the ladder {ladder.name}.")
