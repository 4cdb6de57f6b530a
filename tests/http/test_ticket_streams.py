"""A ticket's stream is of that ticket alone: in what it sends, how long it lasts, and what it costs."""

from itertools import islice

import pytest

from matchmaker.http import ticket_index
from matchmaker.store.events import by_ticket
from tests.builders import events, settle, solo
from tests.http.serving import CONFIG, named

ENDINGS = {
    "reported": lambda backend, match_id: backend.report(match_id, [1, 2]),
    "void": lambda backend, match_id: backend.void(match_id),
}


def names(frames):
    return [frame["event"] for frame in frames]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("matched_first", [False, True])
def test_it_ends_with_a_match_that_never_got_an_assignment(api, backend, ending, matched_first):
    backend.submit(solo("ann"))
    path = f"/v1/tickets/ann/events?token={backend.issue_token('ann', 'ann').token}"
    if matched_first:
        backend.submit(solo("bob"))
    with api.stream("GET", path) as response:
        heard = named(response)
        next(heard)
        if not matched_first:
            backend.submit(solo("bob"))
            assert names(islice(heard, 2)) == ["match.ready", "ticket.state"]
        ENDINGS[ending](backend, backend.get_ticket("ann").match_id)
        assert names(heard) == ["ticket.state", "stream.end"]
    assert names(named(api.get(path))) == ["ticket.state", "stream.end"]


def test_it_has_nothing_of_an_earlier_ticket_with_its_id(api, backend, clock):
    backend.apply({**CONFIG, "retention": 1}, force=True)
    match_id = backend.submit_many([solo("t"), solo("bob")])[1].match_id
    backend.assign(match_id, {"password": "of the first"})
    backend.void(match_id)
    clock.advance(60)
    settle(backend)
    backend.submit(solo("t"))
    backend.cancel("t")
    heard = named(api.get("/v1/tickets/t/events?after=0"))
    assert names(heard) == ["ticket.state", "ticket.waiting", "ticket.cancelled"]


@pytest.mark.parametrize("most_indexed", [ticket_index.MOST_INDEXED, 1])
def test_streams_that_resume_share_one_look_through_others_events(api, backend, monkeypatch, most_indexed):
    monkeypatch.setattr(ticket_index, "MOST_INDEXED", most_indexed)
    skimmed, parse = [], by_ticket.from_json
    monkeypatch.setattr(by_ticket, "from_json", lambda data: skimmed.append(data) or parse(data))
    places = {}
    for number in range(8):
        backend.submit(solo(f"own{number}", 10_000 + 100 * number))
        places[f"own{number}"] = events(backend)[-1].id
        backend.submit_many([solo(f"other{number}-{n}") for n in range(60)])
    for name in places:
        backend.cancel(name)
    for name in [*places][3::-1] + [*places][4:]:
        heard = list(named(api.get(f"/v1/tickets/{name}/events", headers={"last-event-id": places[name]})))
        assert names(heard) == ["ticket.state", "ticket.cancelled"]
        assert heard[1]["data"]["data"]["id"] == name
    assert (len(skimmed) < len(events(backend))) == (most_indexed > 1)
