"""Flows that the simulator cannot play, through the client on a real server."""

import random
from statistics import fmean, quantiles

import pytest

from matchmaker import Client, Player, Ticket
from tests.builders import events, settle, solo
from tests.workers.test_back_pressure import Stage

TARGET = {"p90": 15, "every": 30}


def outcome(client, came, start=0, end=10**9):
    """The p90 wait and mean spread of the matches made between two seconds of the flow."""
    first, ready = min(came.values()), [event.data for event in events(client, "match.ready")]
    matches = [match for match in ready if start <= match["created_at"] - first < end]
    waits = [match["created_at"] - came[name] for match in matches for name in match["ticket_ids"]]
    return quantiles(waits, n=10)[-1], fmean(match["quality"]["spread"] for match in matches)


def test_a_lack_of_game_servers_spoils_no_match_during_it_or_afterwards(redis_url, clock):
    client, rng, came = Client(redis_url, clock=clock), random.Random(1), {}
    client.apply({"queues": {"q": {"team_size": 2, "target_wait": TARGET}}, "delivery": {}})
    stage = Stage(client, clock)
    for second in range(420):
        stage.refuses = lambda match, second=second: 120 <= second < 240
        tickets = [solo(f"p{second}-{n}", round(rng.gauss(1_500, 300))) for n in range(2)]
        client.submit_many(tickets)
        came |= dict.fromkeys([ticket.id for ticket in tickets], clock.now)
        stage.run(1, step=0.5)
    before, during, after = (outcome(client, came, *part) for part in ((0, 120), (240, 300), (300, 420)))
    assert during[0] > 4 * TARGET["p90"]
    assert during[1] < before[1]
    assert after[0] == pytest.approx(TARGET["p90"], rel=0.25)
    assert all(event.data["scale"] < 1.5 for event in events(client, "queue.adjusted"))


@pytest.mark.parametrize(("seed", "feature"), list(enumerate(["by_role", "no_fill", "percentile"])))
def test_the_target_is_met_whatever_gives_the_ratings_and_seats(redis_url, clock, seed, feature):
    client, rng, came = Client(redis_url, clock=clock), random.Random(seed), {}
    queue = {"team_size": 3, "roles": {"tank": 1, "damage": 2}, "rating": "b", "target_wait": TARGET}
    queue["match_by"] = "percentile" if feature == "percentile" else "rating"
    client.apply(
        {"ratings": {"b": {"model": "elo", "by_role": feature == "by_role"}}, "queues": {"q": queue}}
    )
    skills = {f"p{number}": rng.gauss(1_500, 300) for number in range(1_000)}
    client.import_ratings(
        "b",
        [
            {"player_id": name, "role": role, "rating": round(rng.gauss(skill, 80))}
            for name, skill in skills.items()
            for role in (queue["roles"] if feature == "by_role" else [None])
        ],
    )
    for name in skills:
        roles = rng.choice([["tank", "damage"], ["damage", "tank"], ["damage"]])
        alone = feature == "no_fill" and rng.random() < 0.05
        client.submit(Ticket(id=name, queue="q", players=[Player(id=name, roles=roles)], no_fill=alone))
        came[name] = clock.now
        clock.advance(rng.expovariate(2.5))
        settle(client)
    wait, spread = outcome(client, came)
    assert wait == pytest.approx(TARGET["p90"], rel=0.15)
    # Six players at random are 760 points apart.
    assert spread < 220
    assert client.check().violations == []
