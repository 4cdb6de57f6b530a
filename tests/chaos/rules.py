"""The guarantees, as rules over a history. Each yields a line for everything that breaks it."""

from collections import Counter, defaultdict
from itertools import pairwise

INITIAL_RATING = 1500
LOBBY_SIZE = 2
TICKET_TTL = 2
# The longest pause between probes, and some slack.
LONGEST_STANDSTILL_SECONDS = 20


def every_ticket_ends_once(history):
    endings = defaultdict(list)
    for match in history.of_type("match.ready"):
        for ticket_id in match["ticket_ids"]:
            endings[ticket_id].append("matched")
    for status in ("cancelled", "expired"):
        for ticket in history.of_type(f"ticket.{status}"):
            # That only blocks an id.
            if ticket.get("reason") != "before_arrival" or ticket["id"] in history.tickets:
                endings[ticket["id"]].append(status)
    for ticket_id in {*history.tickets, *endings}:
        state = history.tickets.get(ticket_id)
        if state is None or endings[ticket_id] != [state.status]:
            yield f"ticket {ticket_id} is {state and state.status}, and its endings are {endings[ticket_id]}"


def no_player_holds_two_tickets(history):
    """Replays the events. A place on the ladder counts as a ticket."""
    holders = {}
    for event in history.events:
        data, (subject, _, what) = event.data, event.type.partition(".")
        if subject == "ticket":
            held = [(player_id, data["id"]) for player_id in data["player_ids"]]
        elif subject == "match" and what in ("proposed", "placing", "ready"):
            held = [(seat["id"], seat.get("ticket_id")) for team in data["teams"] for seat in team["players"]]
            # A lobby's private match has no tickets.
            held = [(player_id, ticket_id) for player_id, ticket_id in held if ticket_id]
        elif subject == "ladder" and what in ("joined", "left"):
            held = [(data["player_id"], "the ladder")]
        else:
            continue
        for player_id, ticket_id in held:
            if (other := holders.pop(player_id, ticket_id)) != ticket_id:
                yield f"player {player_id} holds {other} and {ticket_id} at event {event.id}"
            if what in ("waiting", "proposed", "placing", "joined"):
                holders[player_id] = ticket_id


def _were_ready(history):
    return [match for match in history.matches.values() if match.assignment is not None]


def no_ticket_is_in_two_ready_matches(history):
    seats = {(ticket_id, match.id) for match in _were_ready(history) for ticket_id in match.ticket_ids}
    seats |= {(ticket_id, m["id"]) for m in history.of_type("match.ready") for ticket_id in m["ticket_ids"]}
    for ticket_id, count in Counter(ticket_id for ticket_id, _ in seats).items():
        if count > 1:
            yield f"ticket {ticket_id} is in {count} ready matches"


def a_ticket_names_its_match_in_a_queue_that_it_searched(history):
    searched = {
        call.args[0].id: [call.args[0].queue, *call.args[0].also]
        for call in history.calls
        if call.name == "submit"
    }
    for ticket_id, state in history.tickets.items():
        match = history.matches.get(state.match_id)
        if match and (
            state.queue != match.queue or match.queue not in searched.get(ticket_id, [match.queue])
        ):
            yield f"ticket {ticket_id} names queue {state.queue}, and has a match in {match.queue}"


def every_ready_match_has_one_event(history):
    announced = Counter(match["id"] for match in history.of_type("match.ready"))
    ready = {match.id for match in _were_ready(history)}
    ready |= {state.match_id for state in history.tickets.values() if state.status == "matched"}
    for match_id in {*ready, *announced}:
        if announced[match_id] != (match_id in ready):
            yield f"match {match_id} has {announced[match_id]} match.ready events, not {match_id in ready:d}"


def every_result_counts_once(history):
    announced = Counter(match["id"] for match in history.of_type("match.finished"))
    changes = defaultdict(list)
    for match in history.matches.values():
        if announced[match.id] != bool(match.result):
            yield f"match {match.id} is {match.status}, with {announced[match.id]} results announced"
        for change in match.result.changes if match.result else ():
            changes[match.board, change.player_id].append(change.after - change.before)
    duels = Counter((duel["round"], duel["rank"]) for duel in history.of_type("ladder.decided"))
    yield from (f"the duel at round and rank {duel} was decided twice" for duel, n in duels.items() if n > 1)
    for key in {*changes, *history.ratings}:
        stored, games, rating = (
            history.ratings.get(key),
            len(changes[key]),
            INITIAL_RATING + sum(changes[key]),
        )
        if stored is None or stored.games != games or abs(stored.rating - rating) > 0.01:
            yield f"{key} should have {games} games and {rating:.2f}, but has {stored!r}"


def every_acknowledged_call_stands(history):
    for call in history.acknowledged("submit", "cancel"):
        told, now = call.outcome, history.tickets.get(call.outcome.id)
        # A cancel before arrival leaves no ticket to list.
        if told.reason == "before_arrival" and now is None:
            continue
        if now is None or (told.final and (told.status, told.match_id) != (now.status, now.match_id)):
            yield f"{call.name} said that ticket {told.id} was {told.status}, but it is {now and now.status}"
    for call in history.acknowledged("report"):
        match_id, ranks, key = call.args
        result = match_id in history.matches and history.matches[match_id].result
        if not result or (result.ranks, result.key) != (ranks, key):
            yield f"report {key} of match {match_id} is not its result"
    decided = {(duel["round"], duel["winner_id"]) for duel in history.of_type("ladder.decided")}
    for call in history.acknowledged("ladder.report"):
        # A player whose opponent has left moves up with no duel to decide.
        if len(call.outcome.player_ids) == 2 and call.args not in decided:
            yield f"ladder.report {call.args} decided no duel"


def a_refused_ticket_leaves_nothing(history):
    accepted = {call.args[0].id for call in history.calls if call.name == "submit" and not call.refused}
    accepted |= {lobby["ticket_id"] for lobby in history.of_type("lobby.queued")}
    for ticket_id in history.tickets.keys() - accepted:
        yield f"ticket {ticket_id} exists, but was refused"


def lobbies_keep_their_members_and_their_tickets(history):
    """Replays the events. All of one script's have the same time."""
    lobby_of, tickets, must_cancel = {}, {}, {}
    expired = {ticket["id"] for ticket in history.of_type("ticket.expired")}
    arrived = {e.data["ticket_id"]: e.at for e in history.events if e.type == "lobby.queued"}
    for event in history.events:
        data, what = event.data, event.type.removeprefix("lobby.")
        members = {name for name, lobby_id in lobby_of.items() if lobby_id == data.get("id")}
        if what in ("created", "joined"):
            if data["player_id"] in lobby_of or len(members) >= LOBBY_SIZE:
                yield f"player {data['player_id']} had no place to take in lobby {data['id']}"
            lobby_of[data["player_id"]] = data["id"]
        elif what in ("left", "closed"):
            for name in [data["player_id"]] if what == "left" else members:
                lobby_of.pop(name, None)
        elif what == "ticket.waiting":
            tickets[data["id"]] = set(data["player_ids"])
        elif what == "queued" and tickets.get(data["ticket_id"], members) != members:
            yield f"lobby {data['id']} queued other players than its members"
        elif what in ("ticket.cancelled", "ticket.expired") or "ticket_ids" in data:
            for ticket_id in data.get("ticket_ids", [data["id"]]):
                tickets.pop(ticket_id, None)
                if must_cancel.get(ticket_id) == event.at and what.startswith("ticket."):
                    del must_cancel[ticket_id]
        if what in ("joined", "left"):
            for ticket_id in [name for name, party in tickets.items() if party & members]:
                # One that is past its deadline needs no cancel.
                if ticket_id not in expired or event.at < arrived.get(ticket_id, 0) + TICKET_TTL - 0.001:
                    must_cancel[ticket_id] = event.at
    yield from (f"ticket {ticket_id} went on waiting after its lobby changed" for ticket_id in must_cancel)


def every_acknowledged_lobby_call_stands(history):
    entered = {
        (e["id"], e["player_id"]) for e in history.of_type("lobby.created") + history.of_type("lobby.joined")
    }
    for call in history.acknowledged("create_lobby", "join_lobby"):
        for member in call.outcome.members:
            if (call.outcome.id, member.id) not in entered:
                yield f"{call.name} said that {member.id} was in lobby {call.outcome.id}, but they never came"
    made = {e["ticket_id"] for e in history.of_type("lobby.queued")} & history.tickets.keys()
    made |= {e["match_id"] for e in history.of_type("lobby.started")} & history.matches.keys()
    for call in history.acknowledged("queue_lobby", "start_lobby"):
        if call.outcome.id not in made:
            yield f"{call.name} gave {call.outcome.id}, which its lobby never had"


def consumers_get_every_ready_match(history):
    consumed = {event.data["id"] for event in history.consumed if event.type == "match.ready"}
    for match_id in {match["id"] for match in history.of_type("match.ready")} - consumed:
        yield f"no consumer got match {match_id}"


def consumers_get_only_matches_that_stand(history):
    consumed = {event.data["id"] for event in history.consumed if event.type == "match.ready"}
    for match_id in consumed - {match.id for match in _were_ready(history)}:
        yield f"a consumer was told to play match {match_id}, which is not ready"


def no_game_server_is_left_running(history):
    running = set()
    for call in history.server_calls:
        if call["what"] == "started":
            running.add(call["match"])
        elif call["what"] == "aborted":
            running.discard(call["match"])
    ready = {match.id for match in _were_ready(history)}
    yield from (
        f"match {match_id} was started, and is neither ready nor aborted" for match_id in running - ready
    )


def progress_never_stops(history):
    ready = [event.at for event in history.events if event.type == "match.ready"]
    for start, end in history.calm:
        times = [start, *sorted(at for at in ready if start < at < end), end]
        for one, following in pairwise(times):
            if following - one > LONGEST_STANDSTILL_SECONDS:
                yield f"no match became ready for {following - one:.0f} s, though nothing stood in the way"


def the_realm_passes_check(history):
    yield from history.violations


# What a failover breaks when it loses the last writes. The realm is then an earlier one, but still whole.
LOSSES = [
    every_acknowledged_lobby_call_stands,
    every_acknowledged_call_stands,
    consumers_get_only_matches_that_stand,
    no_game_server_is_left_running,
]
RULES = [
    every_ticket_ends_once,
    no_player_holds_two_tickets,
    no_ticket_is_in_two_ready_matches,
    a_ticket_names_its_match_in_a_queue_that_it_searched,
    every_ready_match_has_one_event,
    every_result_counts_once,
    lobbies_keep_their_members_and_their_tickets,
    a_refused_ticket_leaves_nothing,
    consumers_get_every_ready_match,
    progress_never_stops,
    the_realm_passes_check,
    *LOSSES,
]


def broken(history):
    return {rule: found for rule in RULES if (found := sorted(rule(history)))}
