"""What support can tell a player."""

import json

import pytest
from click.testing import CliRunner

from matchmaker import Client, NotFound, Player, Ticket
from matchmaker.cli import main
from tests.builders import match_of, settle, solo
from tests.http.serving import serving

ARENA = {"name": "pit", "ct": [[0, 0, 0]], "t": [[0, 9, 0]]}


def player(name, **fields):
    return Player(id=name, **{"rating": 1500, **fields})


def said(client, ticket_id):
    return [(sentence.text, sentence.rules) for sentence in client.explain(ticket_id).sentences]


def test_it_gives_the_tickets_own_ping_role_and_pool_and_no_configuration_key(realm, clock):
    client = realm(team_size=2, roles={"tank": 1, "healer": 1}, max_rtt={0: 80, 60: 150}, split_by=["build"])
    ann = player("ann", roles=["tank"], rtt={"eu": 140, "us": 210})
    client.submit(Ticket(id="t", queue="q", players=[ann], attributes={"build": "1.4"}))
    clock.advance(20)
    assert said(client, "t") == [
        ("You have waited 20 s in q as tank, among players with build 1.4.", ["roles", "split_by"]),
        ("Your connection reaches no region within the ping limit.", ["max_rtt"]),
        ("Your ping to eu is 140 ms; the limit is 80, and rises to 150 in 40 s.", ["max_rtt"]),
    ]


def test_it_gives_the_figures_of_the_rules_that_keep_neighbours_away(realm):
    client = realm(window={0: 50, 30: "inf"}, max_rtt=80)
    for name, rating, rtt in [
        ("ann", 1500, {"eu": 20, "us": 140}),
        ("abroad", 1500, {"us": 20}),
        ("strong", 1700, {"eu": 20}),
        ("stronger", 1900, {"eu": 20}),
    ]:
        client.submit(Ticket(id=name, queue="q", players=[player(name, rating=rating, rtt=rtt)]))
    summary = client.explain("ann").summary
    assert "rating is 1500, and the nearest one that is too far is 1700" in summary
    assert "the widest gap allowed is 50, and is lifted in 30 s." in summary
    assert "Your ping to us is 140 ms; the limit is 80." in summary


def test_a_named_rule_gives_the_tickets_own_values(realm):
    client = realm(rules={"crossplay": {"kind": "share", "attribute": "platform"}})
    for name, platform in (("ann", ["pc", "xbox"]), ("bob", "switch")):
        client.submit(Ticket(id=name, queue="q", players=[player(name, attributes={"platform": platform})]))
    assert ("Your platform is pc and xbox.", ["crossplay"]) in said(client, "ann")


def test_it_says_how_often_and_why_a_ticket_was_requeued_and_who_is_locked_out(realm, clock):
    client = realm({"penalties": {"decline": [60]}}, accept_within=10)
    client.submit(solo("ann"))
    for other in ("bob", "cy"):
        client.submit(solo(other))
        client.decline(other, other)
    client.submit(solo("di"))
    client.accept("ann", "ann")
    clock.advance(10)
    settle(client)
    assert client.explain("ann").summary.endswith(
        "You went back to waiting 3 times, keeping your place, because another player declined (twice)"
        " and another player did not accept in time (once)."
    )
    assert client.explain_player("bob").summary == (
        "Cancelled after 0 s, because the match was declined."
        " You are locked out of the queues for another 50 s, for declining or leaving matches."
    )


@pytest.mark.parametrize(
    ("key", "words"), [("ticket_ttl", "no match was found"), ("heartbeat_ttl", "stopped")]
)
def test_it_says_why_a_ticket_expired(realm, clock, key, words):
    client = realm(**{key: 30})
    client.submit(solo("ann"))
    clock.advance(31)
    ((text, rules),) = said(client, "ann")
    assert (text.startswith("Expired after 30 s"), words in text, rules) == (True, True, [key])


def test_a_missing_worker_is_named_only_when_it_is_the_cause(realm):
    client = realm(team_size=2)
    client.submit_many([solo(name) for name in "abc"])
    assert "worker" not in client.explain("a").summary
    client.submit(solo("d"))
    assert "no worker is running" in client.explain("a").summary
    settle(client)
    client.submit_many([solo(name) for name in "efgh"])
    assert "about to be made" in client.explain("e").summary


def test_a_missing_game_server_is_named(realm):
    client = realm({"delivery": {}})
    client.submit_many([solo("ann"), solo("bob")])
    client.internal.check_in("worker-1")
    assert "No worker with a game server" in client.explain("ann").summary
    client.fail_placement(match_of(client, "ann").id, "any text at all")
    assert "no game server took the match. No worker with a game server" in client.explain("ann").summary
    client.internal.check_in("worker-2", places=True)
    assert "No worker" not in client.explain("ann").summary


def test_the_client_the_command_and_the_api_give_a_ladder_position_in_the_same_words(redis_url):
    with Client(redis_url) as client, serving(redis_url) as api:
        client.apply({"ladders": {"aim": {"arenas": [ARENA], "round_seconds": 600}}})
        for name in ("ann", "bob", "cy"):
            client.ladder("aim").join(name)
        client.ladder("aim").advance()
        assert (
            client.explain_player("ann").summary == "You are in arena 1 of 1 on the ladder aim, in round 1."
        )
        text = client.explain_player("cy").summary
        assert text.startswith("You are number 1 of 1 in line")
        command = ["--redis", redis_url, "explain", "--player", "cy"]
        assert CliRunner().invoke(main, command).stdout == text + "\n"
        assert json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["summary"] == text
        assert api.get("/v1/players/cy/explain").json()["summary"] == text
        with pytest.raises(NotFound):
            client.explain_player("nobody")


def test_a_ready_check_that_ran_out_with_no_worker_is_told_as_over(realm, clock):
    client = realm(accept_within=15)
    client.submit_many([solo("ann"), solo("bob")])
    client.accept("ann", "ann")
    clock.advance(315)
    silent, ready = client.explain("bob"), client.explain("ann")
    assert silent.summary == "Cancelled after 5 min 15 s, because the match was not accepted in time."
    assert ready.summary.startswith("You have waited 5 min 15 s in q.")
    assert "another player did not accept in time" in ready.summary


def test_a_step_after_the_tickets_own_time_limit_is_not_promised(realm):
    client = realm(window={0: 50, 90: 400}, ticket_ttl=60)
    client.submit_many([solo("ann"), solo("bob", 1700)])
    told = client.explain("ann")
    assert (told.relaxes_in, "400" in told.summary) == (None, False)


def test_a_partys_ping_is_put_down_to_the_member_who_has_it(realm):
    client = realm(team_size=2, max_rtt={0: 80, 60: 150})
    client.submit(
        Ticket(id="t", queue="q", players=[player("ann", rtt={"eu": 20}), player("bob", rtt={"eu": 140})])
    )
    summary = client.explain_player("ann").summary
    assert "for all of your party. bob's ping to eu is 140 ms" in summary
    assert "Your connection" not in summary
