"""`party_bonus`, `max_party_spread`, `region_by`, and the quality that a match shows."""

import pytest

from matchmaker import Config, Invalid, Player, Ticket
from tests.builders import events, match_of, party, settle, solo, statuses


def test_a_party_that_spans_too_much_is_refused(realm):
    client = realm(team_size=2, max_party_spread=500)
    with pytest.raises(Invalid, match=r"span 1500 points.*max_party_spread of 500"):
        client.submit(party("wide", {"a": 2000, "b": 500}))
    assert client.submit(party("edge", {"a": 200, "b": -300})).status == "waiting"


@pytest.mark.parametrize("model", ["elo", "openskill", "glicko2"])
def test_stored_ratings_count_in_a_party_s_spread(realm, model):
    client = realm({"ratings": {"r": {"model": model}}}, team_size=2, rating="r", max_party_spread=500)
    client.import_ratings("r", [{"player_id": "a", "rating": 2400}, {"player_id": "b", "rating": 1200}])
    with pytest.raises(Invalid, match="span 1200 points"):
        client.submit(party("wide", {"a": None, "b": None}))
    assert client.submit(party("near", {"b": None, "new": None})).status == "waiting"


def test_a_party_s_bonus_counts_in_the_window_from_its_size_up(realm):
    client = realm(team_size=3, window=10, party_bonus={2: 80, 5: 200})
    client.submit(party("trio", dict.fromkeys("abc", 1500)))
    client.submit_many([solo(f"same{n}", 1500) for n in range(3)] + [solo(f"up{n}", 1580) for n in range(3)])
    settle(client)
    match = match_of(client, "trio")
    assert match.ticket_ids == ["trio", "up0", "up1", "up2"]
    assert [team.win_probability for team in match.teams] == [0.5, 0.5]
    assert {(seat.rating, seat.bonus) for seat in match.seats} == {(1500, 80), (1580, 0)}


@pytest.mark.parametrize("model", ["elo", "openskill", "glicko2"])
def test_a_party_with_a_bonus_is_the_favourite_and_gains_less(realm, model):
    keys = {"team_size": 2, "rating": "r"}
    top = {"ratings": {"r": {"model": model}}, "queues": {"plain": keys}}
    client, gains = realm(top, **keys, party_bonus={2: 100}), {}
    for queue in ("q", "plain"):
        client.submit(party(queue, {f"{queue}a": None, f"{queue}b": None}, queue))
        client.submit_many([solo(f"{queue}{n}", None, queue) for n in range(2)])
        settle(client)
        match = match_of(client, queue)
        assert match.teams[0].players[0].id == f"{queue}a"
        assert (match.teams[0].win_probability > 0.52) == (queue == "q")
        assert {seat.rating for seat in match.seats} == {1500}
        change = client.report(match.id, [1, 2]).result.changes[0]
        gains[queue] = change.after - change.before
    assert 0 < gains["q"] < gains["plain"]


@pytest.mark.parametrize(("keys", "region"), [({}, "middle"), ({"region_by": "mean"}, "east")])
def test_the_region_goes_by_the_worst_or_the_mean_ping(realm, keys, region):
    client = realm(max_rtt=100, **keys)
    client.submit(solo("a", rtt={"east": 10, "middle": 60, "beyond": 1}))
    client.submit(solo("b", rtt={"east": 90, "middle": 60, "beyond": 101}))
    settle(client)
    assert match_of(client, "a").region == region


def test_the_mean_ping_is_over_players_and_not_tickets(realm):
    client = realm(teams=1, team_size=4, region_by="mean")
    pings = [{"east": 10, "west": 50}, {"east": 10, "west": 50}, {"east": 55, "west": 50}]
    players = [Player(id=f"p{n}", rating=1500, rtt=rtt) for n, rtt in enumerate(pings)]
    client.submit_many(
        [Ticket(id="trio", queue="q", players=players), solo("d", rtt={"east": 70, "west": 20})]
    )
    settle(client)
    assert match_of(client, "d").region == "east"


def test_a_match_shows_its_quality_and_the_status_counts_it(realm):
    client = realm(team_size=2, roles={"carry": 1, "support": 1})
    client.submit(party("duo", {"a": 1700, "b": 1300}))
    client.submit_many([solo(name, 1400, roles=["carry", "support"]) for name in "cd"])
    settle(client)
    figures = {"spread": 400, "team_gap": 100, "imbalance": 0.1401, "party_gap": 1, "off_role": 1}
    assert match_of(client, "duo").quality.model_dump() == figures
    assert events(client, "match.ready")[0].data["quality"] == figures
    for name, histogram in client.status().queues[0].quality.items():
        (bucket,) = [number for number, count in enumerate(histogram.counts) if count]
        assert histogram.sum == figures[name]
        assert histogram.bounds[bucket - 1] < figures[name] <= histogram.bounds[bucket]


def test_a_duel_made_on_arrival_shows_its_quality(realm):
    client = realm()
    client.submit_many([solo("a", 1500), solo("b", 1600)])
    assert statuses(client, "a") == ["matched"]
    assert match_of(client, "a").quality.spread == 100


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"party_bonus": {"1": 10}}, "party_bonus"),
        ({"party_bonus": {"two": 10}}, "party_bonus"),
        ({"party_bonus": {"2": 1.5}}, "party_bonus"),
        ({"fair_weights": {"like": 2}}, "without team_split"),
        ({"team_split": "fair", "fair_weights": {"luck": 2}}, "luck"),
        ({"team_split": "fair", "fair_weights": {"like": float("nan")}}, "like"),
    ],
)
def test_bad_settings_are_refused(realm, keys, problem):
    with pytest.raises(Invalid, match=problem):
        realm(**keys)


def test_a_bonus_survives_being_stored():
    config = Config.model_validate({"queues": {"q": {"team_size": 5, "party_bonus": {"2": 15, "5": 80}}}})
    stored = Config.model_validate_json(config.model_dump_json(exclude_defaults=True)).queues["q"]
    assert [stored.bonus_for(size) for size in range(1, 6)] == [0, 15, 15, 15, 80]


@pytest.mark.parametrize(("most", "within", "beyond"), [(10, 10.6, 11.4), (0.3, 0.9, 1), (1, 1.6, 1.7)])
def test_a_partys_spread_has_the_fractions_of_rating_from(realm, most, within, beyond):
    client = realm(team_size=2, rating_from="skill", max_party_spread=most)

    def pair(name, skill):
        players = [{"id": f"{name}{n}", "attributes": {"skill": own}} for n, own in enumerate((0.6, skill))]
        return {"queue": "q", "players": players}

    assert client.submit(pair("a", within)).status == "waiting"
    with pytest.raises(Invalid, match=f"max_party_spread of {most}"):
        client.submit(pair("b", beyond))
