"""Named rules as a platform meets them: at submit, in matches, in `explain` and in the status."""

import pytest

from matchmaker import Config, Invalid, Ticket


@pytest.fixture
def client(realm):
    return realm()


def submit(client, name, rating=1500, on_ticket=None, **attributes):
    player = {"id": name, "rating": rating, "attributes": attributes}
    return client.submit({"id": name, "queue": "q", "players": [player], "attributes": on_ticket or {}})


def configure(client, rules=None, **keys):
    client.apply({"queues": {"q": {"rules": rules or {}, **keys}}})


def settle(client):
    while client.tick():
        pass


def partners(client, name):
    settle(client)
    match_id = client.get_ticket(name).match_id
    return match_id and sorted(client.get_match(match_id).player_ids)


CROSSPLAY = {"crossplay": {"kind": "share", "attribute": "platform", "until": 30}}
LEVELS = {"levels": {"kind": "spread", "attribute": "level", "max": {0: 5, 60: 20}}}


def test_a_rule_holds_on_arrival_until_it_is_lifted_and_is_named_and_counted(client, clock):
    configure(client, CROSSPLAY)
    submit(client, "a", platform="pc")
    assert submit(client, "b", platform="console").status == "waiting"
    clock.advance(29.999)
    assert partners(client, "a") is None
    told = client.explain("a")
    assert [(each.rule, each.count) for each in told.ruled_out] == [("crossplay", 1)]
    assert (told.limits, told.next_limits) == ({"crossplay": 1}, {"crossplay": None})
    clock.advance(0.001)
    assert partners(client, "a") == ["a", "b"]
    assert client.status().queues[0].rules["crossplay"].relaxed == 1


def test_an_attribute_is_the_players_else_the_tickets_else_the_default(client):
    configure(client, LEVELS, defaults={"level": 1})
    submit(client, "default")
    submit(client, "ticket", on_ticket={"level": 50})
    submit(client, "player", on_ticket={"level": 1}, level=52.5)
    submit(client, "low", level=6)
    assert partners(client, "ticket") == ["player", "ticket"]
    assert partners(client, "default") == ["default", "low"]


@pytest.mark.parametrize(
    ("attributes", "complaint"),
    [({}, "needs it"), ({"level": "12"}, "needs a number, not '12'"), ({"level": True}, "needs a number")],
)
def test_a_missing_or_mistyped_attribute_is_refused_with_the_rules_name(client, attributes, complaint):
    configure(client, LEVELS)
    with pytest.raises(Invalid, match=f"attributes.level: rule 'levels' {complaint}"):
        submit(client, "a", **attributes)


def test_a_number_or_a_table_on_a_ticket_is_a_value(client):
    configure(client, window=0)
    attributes = {"level": 12, "share": 0.5, "likes": {"dust": 3}}
    submit(client, "a", on_ticket=attributes)
    assert [each.ticket.attributes for each in client.list_tickets("q")][-1] == attributes
    with pytest.raises(ValueError, match="must be text, a number, a list of texts or a table of numbers"):
        Ticket(queue="q", players=[{"id": "a"}], attributes={"vip": True})


def test_a_ticket_that_predates_a_rule_waits_and_is_told_why(client):
    configure(client, window=10)
    submit(client, "old")
    configure(client, LEVELS)
    submit(client, "new", level=1)
    assert partners(client, "old") is None
    assert "rule 'levels' needs it" in client.explain("old").summary
    configure(client, LEVELS, defaults={"level": 1})
    assert partners(client, "old") == ["new", "old"]


def test_a_preference_costs_its_weight_in_rating_points(client):
    configure(client, {"voice": {"kind": "share", "attribute": "language", "weight": 40}})
    for name, rating, language in [("a", 1000, "en"), ("b", 1001, "de"), ("c", 1040, "en")]:
        submit(client, name, rating, language=language)
    assert partners(client, "a") == ["a", "c"]
    submit(client, "d", 1043, language="de")
    submit(client, "e", 1000, language="fr")
    assert partners(client, "b") == ["b", "e"]
    assert client.status().queues[0].rules["voice"].broken == 1


def test_a_fractional_attribute_is_the_rating(client):
    configure(client, rating_from="skill", window=0.2)
    for name, skill in [("a", 0.1), ("b", 0.45), ("c", 0.6)]:
        submit(client, name, None, skill=skill)
    assert partners(client, "b") == ["b", "c"]
    with pytest.raises(Invalid, match="rating_from needs a number"):
        submit(client, "d", skill="high")


def test_a_queue_without_ratings_ignores_them(client):
    configure(client, rating_from=False)
    client.submit(Ticket(id="a", queue="q", players=[{"id": "a", "rating": 3000}]))
    submit(client, "b", None)
    submit(client, "c", 3000)
    assert partners(client, "a") == ["a", "b"]


def test_defaults_stand_in_for_split_by_and_overlap(client):
    configure(
        client, split_by=["mode"], overlap=["map"], defaults={"mode": "classic", "map": ["dust", "nuke"]}
    )
    submit(client, "a")
    submit(client, "b", on_ticket={"mode": "classic", "map": "nuke"})
    assert partners(client, "a") == ["a", "b"]
    assert client.get_match(client.get_ticket("a").match_id).attributes == {"mode": "classic", "map": "nuke"}


def test_one_long_wait_does_not_open_the_window_for_nine_under_the_mean(client, clock):
    configure(client, team_size=5, window={0: 100, 180: "inf"}, widen_by="mean")
    submit(client, "ace", 2500)
    clock.advance(181)
    for number in range(9):
        submit(client, f"p{number}", 1750)
    assert partners(client, "ace") is None
    clock.advance(161.899)
    assert partners(client, "ace") is None
    clock.advance(0.001)
    assert len(partners(client, "ace")) == 10


def test_a_team_starts_at_its_own_minimum_while_the_other_stays_full(client, clock):
    teams = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 4, "min_size": {0: 4, 30: 2}}]
    wants = {"kind": "require", "attribute": "wants", "values": ["monster"], "team": "monster"}
    configure(client, {"volunteer": wants}, teams=teams, defaults={"wants": "hunt"})
    for name in "abc":
        submit(client, name)
    clock.advance(30)
    assert partners(client, "a") is None
    submit(client, "m", wants="monster")
    assert partners(client, "a") == ["a", "b", "c", "m"]
    assert client.get_match(client.get_ticket("m").match_id).teams[0].players[0].id == "m"


def test_a_backfill_counts_those_who_stay_and_not_the_one_who_left(client):
    one_medic = {"kind": "count", "attribute": "job", "value": "medic", "max": 1}
    configure(client, {"medics": one_medic}, teams=1, team_size=3, backfill=True, defaults={"job": "scout"})
    submit(client, "medic", job="medic")
    submit(client, "a")
    submit(client, "b")
    settle(client)
    match_id = client.get_ticket("a").match_id
    client.leave(match_id, "a")
    submit(client, "second", job="medic")
    assert partners(client, "second") is None
    client.leave(match_id, "medic")
    assert partners(client, "second") == ["second"]


def test_bots_do_not_get_round_a_rule(client, clock):
    configure(client, CROSSPLAY, team_size=2, bots_after=5)
    for name, platform in [("a", "pc"), ("b", "console"), ("c", "pc")]:
        player = {"id": name, "rating": 1500, "attributes": {"platform": platform}}
        client.submit({"id": name, "queue": "q", "players": [player], "allow_bots": True})
    clock.advance(5)
    assert (partners(client, "a"), partners(client, "b")) == (["a", "c"], ["b"])


def test_explain_names_a_rule_that_the_ticket_breaks_alone_and_the_players_that_a_count_lacks(client):
    rules = {
        "veterans": {"kind": "require", "attribute": "level", "min": 10, "until": 60},
        "medics": {"kind": "count", "attribute": "job", "value": "medic", "min": 1, "scope": "team"},
    }
    configure(client, rules, team_size=2, defaults={"job": "scout"})
    submit(client, "rookie", level=1)
    for name in "abcd":
        submit(client, name, level=10)
    assert "You do not meet the rule veterans" in client.explain("rookie").summary
    told = client.explain("a")
    assert (told.needs, told.ruled_out[0].rule) == (["needs 2 more players for medics"], "veterans")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"rules": {"r": {"kind": "shared"}}}, "there is no kind 'shared'.* share"),
        ({"rules": {"r": {"attribute": "a"}}}, "a rule is a table with a kind"),
        ({"rules": {"r": {"kind": "share", "attribute": "a", "untill": 3}}}, "rules.r.untill: unknown key"),
        ({"rules": {"r": {"kind": "spread", "attribute": "a", "max": {0: 5, 9: 1}}}}, "may only relax"),
        ({"rules": {"r": {"kind": "count", "attribute": "a", "value": 1, "min": 3, "max": 2}}}, "above max"),
        (
            {"rules": {"r": {"kind": "balance", "attribute": "a", "max": 1, "scope": "team"}}},
            "compares teams",
        ),
        ({"rules": {"r": {"kind": "share", "attribute": "a", "team": "red"}}}, "not one of the named teams"),
        ({"rules": {"r": {"kind": "any_of", "options": [["s"]]}}}, "there is no rule 's'"),
        ({"rules": {"r": {"kind": "any_of", "options": [["r"]]}}}, "is part of itself"),
        ({"rules": LEVELS, "defaults": {"level": "one"}}, "defaults.level: the queue needs a number"),
        ({"rating_from": False, "window": 5}, "window: needs ratings"),
        ({"teams": [{"name": "a", "size": 2, "min_size": 3}]}, "above its size"),
    ],
)
def test_a_contradiction_is_refused_with_its_place(client, keys, complaint):
    with pytest.raises(Invalid, match=complaint):
        client.apply({"queues": {"q": keys}})


def test_rules_survive_being_stored(client):
    config = Config.load("examples/rules-5v5.toml")
    client.apply(config)
    assert client.get_config() == config
    assert client.apply(config) == []
