"""The dashboard while Redis is rolled forward from its history, in a real browser."""

import pytest

from matchmaker import Client
from matchmaker.store.ledger.recovery import restore_history
from tests.builders import settle
from tests.dashboard.pages import shows
from tests.history.losing import go_back, snapshot
from tests.kills import killed_after


@pytest.mark.parametrize("history", ["sqlite"], indirect=True)
def test_a_restore_is_named_while_it_lasts(history, visit, client, redis_url, clock):
    settle(client)
    old, (board, *_) = snapshot(redis_url), client.get_config().ratings
    client.import_ratings(board, [{"player_id": "ann", "rating": 1700}])
    settle(client)
    go_back(redis_url, old)
    requests, plain = 0, Client(redis_url, clock=clock, history="")
    while not plain.status().behind_history:
        requests += 1
        killed_after(requests, client, restore_history)
    page = visit(redis_url)
    shows(page, "#connection", "Restoring")
    shows(page, "#problem", "matchmaker history restore")
    client.restore_history()
    shows(page, "#boards", "ann")
