"""What is easy to get wrong about FlexMatch, each as the match that must or must not be made."""

import pytest

from matchmaker import Invalid, Player, Ticket
from matchmaker.importers.flexmatch.schema import Attribute
from tests.importers.playing import Game
from tests.importers.rule_sets import (
    IDS,
    SIZES,
    collection,
    comparison,
    distance,
    everyone,
    expansion,
    of,
    rule_set,
)

TWO_A_SIDE = [("red", 2, 2), ("blue", 2, 2)]
FAIR = distance(f"avg({of('skill')})", f"avg({everyone('skill')})", maxDistance=10)
FAST = {"type": "latency", "maxLatency": 50}


def player(name, rtt=None, **attributes):
    return Player(id=name, rtt=rtt or {}, attributes=attributes)


def ticket(*players):
    return Ticket(id=players[0].id, queue="q", players=players)


def solo(name, **fields):
    return ticket(player(name, **fields))


def crowd(size, **fields):
    return [solo(f"p{number}", **fields) for number in range(size)]


def who(matches):
    return [sorted(name for team in match.values() for name in team) for match in matches]


@pytest.mark.parametrize(("gap", "made"), [(20, 1), (20.5, 0)])
def test_each_team_within_d_of_the_mean_allows_twice_d_between_two(redis, gap, made):
    assert len(Game(redis, rule_set(FAIR)).play(solo("a", skill=100), solo("b", skill=100 + gap))) == made


@pytest.mark.parametrize("kind", ["string", "number", "string_list", "string_number_map"])
def test_an_empty_default_is_no_default(redis, kind):
    assert Attribute(name="clan", type=kind, default="").default is None
    attributes = [{"name": "clan", "type": "string", "default": ""}]
    same_clan = {"type": "batchDistance", "batchAttribute": "clan"}
    game = Game(redis, rule_set(same_clan) | {"playerAttributes": attributes})
    with pytest.raises(Invalid, match="clan"):
        game.play(solo("a"), solo("b"))


@pytest.mark.parametrize(("gap", "made"), [(15, 1), (16, 0)])
def test_but_less_between_unequal_teams(redis, gap, made):
    game = Game(redis, rule_set(FAIR, teams=[("red", 1, 1), ("blue", 2, 2)]))
    assert len(game.play(solo("a", skill=gap), ticket(player("b", skill=0), player("c", skill=0)))) == made


@pytest.mark.parametrize(("age", "made"), [({}, [0, 0, 1]), ({"expansionAgeSelection": "oldest"}, [1, 0, 0])])
def test_expansions_follow_the_newest_ticket_unless_told_otherwise(redis, age, made):
    steps = expansion("rules[R0].maxLatency", {5: 60, 10: 100})
    game = Game(redis, rule_set(FAST, expansions=[steps], algorithm=age))
    game.play(solo("a", rtt={"eu": 20}))
    late = solo("b", rtt={"eu": 90})
    assert [len(game.play(late, after=30)), len(game.play(after=9)), len(game.play(after=1))] == made


def test_a_player_with_no_latencies_matches_nowhere(redis):
    assert Game(redis, rule_set(FAST)).play(solo("a"), solo("b"), solo("c", rtt={"eu": 1})) == []


@pytest.mark.parametrize(("pooling", "made"), [({}, 1), ({"partyAggregation": "max"}, 0)])
def test_a_party_has_its_mean_latency_and_skill(redis, pooling, made):
    close = {"type": "batchDistance", "batchAttribute": "skill", "maxDistance": 0}
    game = Game(redis, rule_set(FAST | pooling, close, teams=TWO_A_SIDE))
    pair = ticket(player("a", {"eu": 10}, skill=0), player("b", {"eu": 90}, skill=6))
    assert len(game.play(pair, *crowd(2, rtt={"eu": 20}))) == made


@pytest.mark.parametrize(("pooling", "made"), [({}, 1), ({"partyAggregation": "intersection"}, 0)])
def test_a_party_has_the_union_of_its_lists(redis, pooling, made):
    shared = collection(everyone("maps"), "intersection", minCount=1) | pooling
    pair = ticket(player("a", maps=["pit"]), player("b", maps=["dust"]))
    assert len(Game(redis, rule_set(shared, teams=TWO_A_SIDE)).play(pair, *crowd(2))) == made


def test_a_party_whose_members_differ_meets_a_rule_that_all_differ(redis):
    game = Game(redis, rule_set(comparison(everyone("level"), "!="), teams=[("all", 2, 2)]))
    assert game.client.submit(ticket(player("a", level=1), player("b", level=2))).status == "waiting"
    game.client.tick()
    assert game.client.get_ticket("a").status == "matched"
    assert "keep their own values" in game.imported.notes[0]


@pytest.mark.parametrize(("waiting", "sizes"), [(3, []), (4, [[2, 2]]), (7, [[3, 4]]), (9, [[4, 4]])])
def test_each_team_has_its_minimum_and_is_filled_as_far_as_possible(redis, waiting, sizes):
    matches = Game(redis, rule_set(teams=[("side", 2, 4, 2)])).play(*crowd(waiting))
    assert [sorted(len(match[name]) for name in ("side_1", "side_2")) for match in matches] == sizes


@pytest.mark.parametrize(("rules", "made"), [([], 1), ([comparison(SIZES, "=")], 0)])
def test_teams_may_differ_in_size_unless_a_rule_says_no(redis, rules, made):
    game = Game(redis, rule_set(*rules, teams=[("side", 1, 4, 2)]))
    assert len(game.play(ticket(*map(player, "abcd")), solo("e"))) == made


def test_an_expanding_maximum_holds_until_its_step(redis):
    game = Game(
        redis, rule_set(teams=[("all", 2, 2)], expansions=[expansion("teams[all].maxPlayers", {10: 3})])
    )
    assert game.play(ticket(*map(player, "abc"))) == []
    assert who(game.play(after=10)) == [["a", "b", "c"]]


@pytest.mark.parametrize(("waiting", "made"), [(6, [[3, 3]]), (5, [[2, 2]]), (3, [[1, 1]])])
def test_teams_may_shrink_with_the_wait(redis, waiting, made):
    steps = [expansion(f"teams[side].{key}", {10: 2, 20: 1}) for key in ("minPlayers", "maxPlayers")]
    game = Game(redis, rule_set(teams=[("side", 3, 3, 2)], expansions=steps))
    matches = game.play(*crowd(waiting)) + game.play(after=10) + game.play(after=10)
    assert [[len(team) for team in match.values()] for match in matches] == made


def test_bounds_that_cross_at_first_hold_a_match_back_until_they_expand(redis):
    pits = collection(everyone("maps"), "contains", "pit", minCount=2, maxCount=1)
    game = Game(redis, rule_set(pits, expansions=[expansion("rules[R0].minCount", {10: 1})]))
    assert game.play(solo("a"), solo("b", maps=["dust"])) == []
    assert who(game.play(after=10)) == [["a", "b"]]


def test_a_tightening_expansion_holds_from_the_start_and_is_noted(redis):
    game = Game(redis, rule_set(FAIR, expansions=[expansion("rules[R0].maxDistance", {10: 1, 20: 50})]))
    assert game.play(solo("a", skill=0), solo("b", skill=10)) == []
    assert len(game.play(after=20)) == 1
    assert "tightens maxDistance" in game.imported.notes[0]


def test_a_rule_in_a_compound_binds_only_through_it(redis):
    either = {"type": "compound", "statement": "or(R0, R1)"}
    game = Game(redis, rule_set(FAIR, comparison(everyone("mode"), "="), either))
    assert game.play(solo("a", skill=0, mode="raid"), solo("b", skill=99)) == []
    assert who(game.play(solo("c", skill=500))) == [["b", "c"]]


def test_a_block_list_keeps_two_players_apart(redis):
    blocks = collection(everyone("foes"), "reference_intersection_count", IDS, maxCount=0)
    assert who(Game(redis, rule_set(blocks)).play(solo("a"), solo("b", foes=["a"]), solo("c"))) == [
        ["a", "c"]
    ]


@pytest.mark.parametrize(
    ("kind", "direction", "partner"),
    [
        ("distanceSort", "ascending", "near"),
        ("distanceSort", "descending", "high"),
        ("absoluteSort", "ascending", "low"),
        ("absoluteSort", "descending", "high"),
    ],
)
def test_a_sort_chooses_the_oldest_tickets_partner(redis, kind, direction, partner):
    game = Game(redis, rule_set({"type": kind, "sortAttribute": "skill", "sortDirection": direction}))
    skills = {"first": 50, "some": 60, "low": 20, "high": 99, "near": 52}
    assert who(game.play(*[solo(name, skill=skill) for name, skill in skills.items()]))[0] == [
        "first",
        partner,
    ]


def test_a_later_sort_breaks_the_ties_of_an_earlier_one(redis):
    by_votes = {"type": "absoluteSort", "sortAttribute": "votes", "sortDirection": "descending"}
    by_skill = {"type": "distanceSort", "sortAttribute": "skill", "sortDirection": "ascending"}
    game = Game(redis, rule_set(by_votes | {"mapKey": "maxValue"}, by_skill))
    others = [solo("b", votes={"dust": 4, "pit": 9}), solo("c", votes={"dust": 5}, skill=90)]
    matches = game.play(
        solo("a", votes={"pit": 1, "dust": 2}), *others, solo("d", votes={"dust": 5}, skill=60)
    )
    assert who(matches)[0] == ["a", "d"]


def test_a_large_balanced_match_has_level_teams(redis):
    algorithm = {"strategy": "balanced", "balancedAttribute": "skill"}
    game = Game(redis, rule_set(FAST, teams=[("army", 20, 30, 2)], algorithm=algorithm))
    (match,) = game.play(*[solo(str(n), skill=n, rtt={"eu": 9}) for n in range(48)])
    one, other = (sum(map(int, team)) for team in match.values())
    assert [len(team) for team in match.values()] == [24, 24]
    assert abs(one - other) <= 24


def test_an_attribute_with_no_default_must_be_given(redis):
    with pytest.raises(Invalid, match="level"):
        Game(redis, rule_set(comparison(everyone("level"), "="))).play(solo("a"))


def test_a_ticket_lives_to_see_the_last_expansion(redis):
    game = Game(redis, rule_set(FAIR, expansions=[expansion("rules[R0].maxDistance", {900: 99})]))
    game.play(solo("a", skill=0), solo("b", skill=99))
    assert len(game.play(after=900)) == 1


def test_one_match_is_found_among_hundreds_of_tickets_that_have_none(redis):
    near = distance(everyone("skill"), f"avg({everyone('skill')})", maxDistance=5)
    game = Game(redis, rule_set(near, teams=[("side", 3, 3, 2)]))
    apart = [solo(f"far{n}", skill=4 * n) for n in range(300)]
    close = [solo(f"near{n}", skill=5_000 + n) for n in range(6)]
    assert who(game.play(*apart, *close)) == [[each.id for each in close]]
