"""Calls that would count twice take a key."""

import pytest
from redis import ConnectionError as LostConnection

from matchmaker import Client, Conflict, NotFound, Unavailable
from tests.builders import settle
from tests.http.serving import serving

CONFIG = {"ratings": {"r": {}}, "queues": {"q": {"rating": "r"}}}
CALLS = {
    "adjust_rating": lambda client, n=1, **key: client.adjust_rating(
        "r", "ann", n, by="k", reason="r", **key
    ),
    "rollback": lambda client, n=1, **key: client.rollback(reason=str(n), **key),
    "create_match": lambda client, n=1, **key: client.create_match("q", [["a"], ["b"]], region=str(n), **key),
}
SCRIPTS = {"adjust_rating": "rate", "rollback": "apply", "create_match": "amend"}


def prepare(client):
    for window in (1, 2):
        client.apply(CONFIG | {"queues": {"q": {"window": window}}})
    client.import_ratings("r", [{"player_id": "ann", "rating": 1500}])


def times_done(client):
    return len(client.audit_trail()) + len(client.list_matches()) - 1


@pytest.fixture
def client(redis, clock):
    made = Client(redis, clock=clock)
    prepare(made)
    return made


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_repeat_changes_nothing_and_other_content_is_refused(client, redis, clock, call):
    first, other = call(client, key="k"), Client(redis, clock=clock)
    assert call(other, key="k") == first
    with pytest.raises(Conflict, match="key: 'k' was used"):
        call(other, 2, key="k")
    assert times_done(client) == 1
    call(client, key="another"), call(client), call(client)
    assert times_done(client) == 4


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("repeater", ["the same client", "another, with the key from the error"])
def test_a_repeat_after_a_lost_answer_counts_once(client, redis, clock, monkeypatch, name, repeater):
    send = client._driver._eval

    def lose_the_answer(request):
        reply = send(request)
        if request.script.name == SCRIPTS[name]:
            raise LostConnection("reset")
        return reply

    with monkeypatch.context() as patch:
        patch.setattr(client._driver, "_eval", lose_the_answer)
        with pytest.raises(Unavailable, match="repeat it with the key") as lost:
            CALLS[name](client)
    assert times_done(client) == 1
    if repeater == "the same client":
        CALLS[name](client)
    else:
        CALLS[name](Client(redis, clock=clock), key=str(lost.value).split()[-1])
    assert times_done(client) == 1


def test_a_key_outlasts_its_match_but_not_a_day(client, clock):
    client.void(CALLS["create_match"](client, key="k").id)
    clock.advance(80_000)
    settle(client)
    with pytest.raises(NotFound):
        CALLS["create_match"](client, key="k")
    clock.advance(10_000)
    settle(client)
    assert CALLS["create_match"](client, 2, key="k").region == "2"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/boards/r/ratings/ann/adjust", {"delta": 5, "by": "kim", "reason": "outage"}),
        ("/v1/matches", {"queue": "q", "teams": [["a"], ["b"]]}),
        ("/v1/config/rollback", None),
    ],
)
def test_over_http_the_key_may_be_a_header(redis_url, path, body):
    with Client(redis_url) as client, serving(redis_url) as api:
        prepare(client)
        plain = {"json": body | {"key": "k"}} if body else {"params": {"key": "k"}}
        first = api.post(path, json=body, headers={"Idempotency-Key": "k"}).raise_for_status()
        assert api.post(path, **plain).json() == first.json()
        assert api.post(path, **plain, headers={"Idempotency-Key": "other"}).status_code == 422
        assert times_done(client) == 1


def test_over_http_a_loss_needs_force(redis_url):
    with serving(redis_url) as api:
        api.put("/v1/config", json={"retention": 30 * 86_400}).raise_for_status()
        assert api.put("/v1/config", json={}).json()["code"] == "conflict"
        assert api.put("/v1/config?force=true", json={}).json()["changes"][-1].startswith("warning:")
