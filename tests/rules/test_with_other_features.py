"""Named rules and `rating_from` together with bots, regions and unusual tickets."""

import json

import pytest

from matchmaker import Invalid
from matchmaker.importers.flexmatch import translate
from tests.builders import match_of, settle


def submit(client, name, ticket=None, **player):
    return client.submit({"id": name, "queue": "q", "players": [{"id": name, **player}], **(ticket or {})})


def test_without_ratings_a_bot_plays_as_configured(realm, clock):
    profile = {"reaction_ms": 200, "mistake_rate": 0.2}
    client = realm(rating_from=False, bots_after=1, bot_profile=profile)
    submit(client, "a", {"allow_bots": True})
    clock.advance(1)
    settle(client)
    assert [seat.profile.model_dump() for seat in match_of(client, "a").seats if seat.bot] == [profile]


def test_a_number_that_would_overflow_a_rule_is_refused_and_the_largest_allowed_is_matched(realm):
    varied = {"kind": "compare", "measure": {"attribute": "x", "take": "stddev"}, "operator": ">", "to": 0}
    near = {"kind": "sort", "attribute": "maps", "key": "highest", "weight": 1e9}
    client = realm(rating_from=False, rules={"varied": varied, "near": near})
    with pytest.raises(Invalid, match="x: rule 'varied' takes numbers within"):
        submit(client, "a", attributes={"x": -1e200, "maps": {}})
    with pytest.raises(Invalid, match="maps: rule 'near' takes numbers within"):
        submit(client, "a", attributes={"x": 1, "maps": {"dust": 1e300}})
    for name, number in {"a": 1e100, "b": -1e100}.items():
        submit(client, name, attributes={"x": number, "maps": {"dust": number}})
    settle(client)
    assert match_of(client, "a").player_ids == ["a", "b"]


def test_a_latency_rule_on_one_team_binds_the_region(realm):
    teams = [{"name": "racer", "size": 1}, {"name": "coach", "size": 1}]
    ping = {"kind": "latency", "max": 50, "team": "racer"}
    client = realm(teams=teams, rating_from=False, rules={"ping": ping})
    submit(client, "a", {"teams": ["racer"]}, rtt={"eu": 90, "us": 20})
    submit(client, "b", {"teams": ["coach"]}, rtt={"eu": 20, "us": 150})
    settle(client)
    assert match_of(client, "a").region == "us"


@pytest.mark.parametrize(
    "rules",
    [
        {"fast": {"kind": "latency", "max": 100}, "even": {"kind": "latency", "max_distance": 10}},
        {"fast": {"kind": "latency", "max": 50, "scope": "team"}},
    ],
)
def test_every_latency_limit_is_met_in_the_region_where_the_match_is_played(realm, rules):
    client = realm(rating_from=False, rules=rules)
    submit(client, "a", rtt={"eu": 10, "us": 200})
    submit(client, "b", rtt={"eu": 90, "us": 200, "asia": 5})
    settle(client)
    assert client.get_ticket("a").status == "waiting"
    assert client.explain("a").ruled_out[0].rule in rules
    submit(client, "c", rtt={"eu": 15, "us": 20})
    settle(client)
    assert (match_of(client, "a").player_ids, match_of(client, "a").region) == (["a", "c"], "eu")


def test_explain_tells_a_missing_ping_from_a_high_one(realm):
    client = realm(rating_from=False, rules={"near": {"kind": "latency", "max": 50, "until": 60}})
    submit(client, "unmeasured")
    submit(client, "far", rtt={"eu": 90})
    assert "near needs every player's ping" in client.explain("unmeasured").summary
    assert "no region within the ping limit of near" in client.explain("far").summary


def test_a_rematch_rule_is_refused_where_nobody_has_an_opponent(realm):
    with pytest.raises(Invalid, match=r"rules\.fresh: is about opponents"):
        realm(teams=1, team_size=8, rules={"fresh": {"kind": "rematch", "within": 600}})


def test_an_import_warns_of_latency_rules_that_may_be_met_in_different_regions():
    def notes(**limits):
        rules = [{"name": "Fast", "maxLatency": 100}, {"name": "Other", **limits}]
        both = {"name": "Both", "type": "compound", "statement": "and(Fast, Other)"}
        rule_set = {
            "ruleLanguageVersion": "1.0",
            "teams": [{"name": "all", "minPlayers": 2, "maxPlayers": 2}],
            "rules": [*(rule | {"type": "latency"} for rule in rules), both],
        }
        return translate(json.dumps(rule_set)).notes

    assert notes(maxLatency=80) == []
    [note] = notes(maxDistance=10, distanceReference="min")
    assert note.startswith("Other: Under a compound rule it may be met in another region")
