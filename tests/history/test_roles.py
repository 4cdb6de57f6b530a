"""Each role's rating is in the history, and comes back from it."""

import pytest

from matchmaker import Client
from tests.builders import settle
from tests.history.losing import go_back, snapshot
from tests.history.playing import CONFIG, keys
from tests.rating.test_roles import ROLES, WHY, game, give, of

BY_ROLE = CONFIG | {
    "ratings": CONFIG["ratings"] | {"r": {"by_role": True}},
    "queues": CONFIG["queues"] | {"q": {"rating": "r", "team_size": 2, "roles": ROLES}},
}


def boards(client):
    return [client.leaderboard("r", role=role) for role in (*ROLES, None)]


@pytest.mark.parametrize("to", ["a snapshot", "nothing"])
def test_roles_come_back_after_a_loss(client, clock, redis_url, to):
    client.apply(BY_ROLE)
    game(client, ["gone", "b"])
    settle(client)
    old = snapshot(redis_url) if to == "a snapshot" else None
    game(client, "ba", "dc")
    client.adjust_rating("r", "a", 7, role="tank", **WHY)
    client.erase_player("gone")
    settle(client)
    before = boards(client)
    go_back(redis_url, old)
    settle(client)
    assert boards(client) == before
    assert "gone" not in str([value for key, value in keys(redis_url).items() if key.startswith("ranks")])


def test_a_result_on_lost_ground_is_added_to_the_right_role(client, clock, redis_url):
    client.apply(BY_ROLE)
    give(client, "a", tank=1500, healer=1500)
    settle(client)
    old = snapshot(redis_url)
    clock.advance(1)
    game(client, "ab", "cd")
    settle(client)
    go_back(redis_url, old)
    clock.advance(1)
    with Client(redis_url, clock=clock, history="") as unaware:
        game(unaware, "ef", "ga")
    settle(client)
    assert of(client, "a") == pytest.approx([1516, 1484, 1500])


def test_a_ratings_history_says_which_role_changed(client, clock):
    client.apply(BY_ROLE)
    rows = [{"player_id": name, "role": "tank", "rating": 1500} for name in ["a", *map(str, range(300))]]
    client.import_ratings("r", rows)
    for step in (lambda: game(client, "ba"), lambda: client.adjust_rating("r", "a", 5, role="tank", **WHY)):
        clock.advance(1)
        step()
    settle(client)
    points = [(point.cause, point.role, point.rating) for point in client.rating_history("r", "a")]
    assert points == [
        ("adjust_rating", "tank", 1505),
        ("result", "healer", 1516),
        ("import_ratings", "tank", 1500),
    ]
    assert [point.rating for point in client.rating_history("r", "a", role="tank")] == [1505, 1500]
