"""Why a ticket waits, or how its wait ended."""

import math
from collections.abc import Sequence
from contextlib import suppress

from matchmaker.config import Config
from matchmaker.errors import NotFound
from matchmaker.matching.explain import diagnosis as reasons
from matchmaker.models.tickets import Explanation, Sentence
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.registry import STORED
from matchmaker.rules.wording import listed
from matchmaker.store.configuration.following import recall_traffic
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.delivery.pressure import shortage_for
from matchmaker.store.explaining import sentences
from matchmaker.store.explaining.joiners import diagnose_joiner
from matchmaker.store.format.records import StoredTicket, id_in, in_each_queue, in_queue, is_joiners_pool
from matchmaker.store.matches.operations import get_match
from matchmaker.store.matches.recent import note_name, recall
from matchmaker.store.monitoring.presence import presence
from matchmaker.store.planning.candidates import candidate
from matchmaker.store.players.state import locked_out_for
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op
from matchmaker.store.tickets.waiting import get_ticket, no_ticket

_NEIGHBOURS_EACH_SIDE = 100
_PLAYERS_RECALLED = 2_000

_PAUSED = Sentence(text="The queue is paused, and makes no matches until an operator resumes it.")
_NO_WORKER = Sentence(text="A match is possible now, but no worker is running to make it.")
_NO_GAME_SERVER = Sentence(
    text="No worker with a game server is running, so none is being asked for.", rules=["delivery"]
)


@configured
def explain(realm: Realm, ticket_id: str) -> Op[Explanation]:
    """The limits in force and what rules out the nearest candidates; or how the ticket's wait ended."""
    state = yield from get_ticket(realm, ticket_id)
    if state.status in ("proposed", "placing") and state.match_id:
        # With no worker running, nothing else may have applied the match's deadline.
        with suppress(NotFound):
            yield from get_match(realm, state.match_id)
        state = yield from get_ticket(realm, ticket_id)
    settings = realm.settings
    _, (record,) = yield from realm.read(("HGET", "tickets", ticket_id), version=settings.version)
    if not record:
        raise no_ticket(ticket_id)
    stored = StoredTicket.parse(record)
    told = Explanation(
        ticket_id=ticket_id,
        summary="",
        requeues=int(stored.requeues or 0),
        **state.model_dump(exclude={"id", "assignment"}),
    )
    queue = settings.queues.get(state.queue)
    if queue and state.status == "waiting":
        told.sentences.append(sentences.place(stored.submitted(ticket_id), queue.config, state))
    else:
        told.sentences.append(sentences.outcome(state))
    if queue and state.status == "waiting":
        own_filing, *further = map(StoredTicket.parse, in_each_queue(record))
        blank = told.model_dump(exclude={"queue", "sentences"})
        yield from _diagnose(realm, queue, own_filing, told)
        for filing in further:
            if other := settings.queues.get(filing.queue):
                there = Explanation(**blank, queue=other.name, sentences=[sentences.also_in(other.name)])
                yield from _diagnose(realm, other, filing, there)
                there.summary = " ".join(sentence.text for sentence in there.sentences)
                told.also.append(there)
                told.sentences += there.sentences
    elif stored.terms:
        revision, _, pace_ms = stored.terms.partition(":")
        _, (applied,) = yield from realm.read(("HGET", "configs", revision))
        if applied and state.queue in (config := Config.model_validate_json(applied, context=STORED)).queues:
            rules = Queue(state.queue, config, "open").rules
            own = rules.limits_at(round(state.waited * 1000))
            told.limits = rules.limits_at(int(pace_ms)) | {key: own[key] for key in own if key == "max_rtt"}
    elif queue:
        told.limits = queue.rules.limits_at(round(state.waited * 1000))
    told.sentences += yield from _circumstances(realm, stored, told)
    told.summary = " ".join(sentence.text for sentence in told.sentences)
    return told


def _circumstances(realm: Realm, stored: StoredTicket, told: Explanation) -> Op[list[Sentence]]:
    """Matches that fell through, a game server that nobody runs, and lock-outs."""
    said, causes = [], []
    if told.requeues:
        _, (note,) = yield from realm.read(("HGET", "notes", f"requeued\t{told.ticket_id}"))
        causes = note.split()
        said.append(sentences.setbacks(told.requeues, causes))
    needs_one = told.status == "placing" or (told.status == "waiting" and causes[-1:] == ["no_server"])
    if needs_one and not (yield from presence(realm)).game_server:
        said.append(_NO_GAME_SERVER)
    return said + (yield from lock_outs(realm, stored.player_ids))


def lock_outs(realm: Realm, player_ids: Sequence[str]) -> Op[list[Sentence]]:
    return sentences.lock_outs((yield from locked_out_for(realm, player_ids)), alone=len(player_ids) == 1)


def _diagnose(realm: Realm, queue: Queue, stored: StoredTicket, told: Explanation) -> Op[None]:
    if queue.lacks:
        told.sentences.append(Sentence(text=f"It cannot be explained here: {queue.lacks}."))
        return
    if is_joiners_pool(stored.pool) and queue.state != "paused":
        return (
            yield from diagnose_joiner(realm, queue, candidate(queue.config, told.ticket_id, stored), told)
        )
    pool, some = f"pool:{stored.pool}", ("LIMIT", 0, _NEIGHBOURS_EACH_SIDE)
    _, (below, above) = yield from realm.read(
        ("ZREVRANGEBYSCORE", pool, f"({stored.rating}", "-inf", *some),
        ("ZRANGEBYSCORE", pool, stored.rating, "+inf", *some),
    )
    ids = [id_in(member) for member in below + above]
    now_ms, (records,) = yield from realm.read(("HMGET", "tickets", told.ticket_id, *ids))
    others = {
        name: StoredTicket.parse(in_queue(record, queue.name))
        for name, record in zip(ids, records[1:])
        if record
    }
    neighbours = [
        candidate(queue.config, name, other)
        for name, other in others.items()
        if name != told.ticket_id and other.status == "waiting" and int(other.deadline or now_ms + 1) > now_ms
    ]
    ticket = candidate(queue.config, told.ticket_id, stored)
    if queue.config.remembers_ms:
        members = [member for each in (ticket, *neighbours) for member in each.members][:_PLAYERS_RECALLED]
        _, (notes,) = yield from realm.read(("HMGET", "notes", *[note_name(member.id) for member in members]))
        recall(queue.name, members, notes, now_ms)
        for each in (ticket, *neighbours):
            each.share_recent()
    told.sentences += _ratings_by_role(ticket)
    left_ms = int(stored.created) + int(stored.ttl) - now_ms if stored.ttl else math.inf
    if queue.config.target_wait:
        yield from recall_traffic(realm, queue)
    found = reasons.explain(queue.rules, ticket, neighbours, now_ms, left_ms, pool=stored.pool)
    if queue.state == "paused":
        told.sentences.append(_PAUSED)
    elif shortage := (yield from shortage_for(realm, queue, stored.pool, ticket)):
        told.sentences.append(Sentence(text=f"You are {shortage.message}.", rules=["delivery"]))
    elif reasons.MATCH_IS_POSSIBLE in found.sentences and not (yield from presence(realm)).worker:
        told.sentences.append(_NO_WORKER)
    else:
        told.sentences += found.sentences
    told.limits, told.next_limits, told.relaxes_in = found.limits, found.next_limits, found.relaxes_in
    told.candidates, told.ruled_out, told.needs = len(neighbours), found.ruled_out, found.needs
    told.held_by, told.offer = found.held_by, found.offer


def _ratings_by_role(ticket: Candidate) -> list[Sentence]:
    if len(ticket.members) > 1 and ticket.casts:
        return [
            Sentence(
                text="Each of you is matched by their rating in the role that they get.", rules=["roles"]
            )
        ]
    ratings = [
        f"{cast.rating} as {cast.members[0].roles[0]}"
        for cast in ticket.casts
        if len(cast.members[0].roles) == 1
    ]
    return [Sentence(text=f"You are rated {listed(ratings)}.", rules=["roles"])] if ratings else []
