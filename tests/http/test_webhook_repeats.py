"""A start's body is the same on every try, whatever is done to the match in between."""

import json

import pytest

from matchmaker.http.webhooks import WebhookGameServer
from tests.builders import match_of, settle, solo
from tests.http.test_webhooks import game as game


@pytest.mark.parametrize("closed_during_ready_check", [None, False, True])
def test_set_backfill_between_tries_leaves_the_body_alone(realm, game, closed_during_ready_check):
    ready_check = {} if closed_during_ready_check is None else {"accept_within": 10}
    client = realm({"delivery": {}}, backfill=True, **ready_check)
    client.submit_many([solo("ann"), solo("bob")])
    settle(client)
    match_id = match_of(client, "ann").id
    if ready_check:
        client.set_backfill(match_id, not closed_during_ready_check)
        for name in ("ann", "bob"):
            client.accept(name, name)

    for is_open in (False, True, False, True):
        WebhookGameServer(game.url).start_match(client.get_match(match_id))
        client.set_backfill(match_id, is_open)

    (body,) = {body for _, body in game.calls}
    assert json.loads(body)["data"]["backfill_open"] is not bool(closed_during_ready_check)
