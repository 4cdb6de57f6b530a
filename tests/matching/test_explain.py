from matchmaker.matching.explain.diagnosis import explain
from matchmaker.matching.planner import plan
from tests.matching.builders import NOW, rules_for, ticket
from tests.matching.test_against_oracle import seeds
from tests.rules.builders import player, random_pool, random_rules

MEDICS = {"kind": "count", "attribute": "job", "value": "medic"}


def test_each_neighbour_is_counted_under_the_rule_that_keeps_it_away():
    rules = rules_for(team_size=5, window=100, max_rtt=80, overlap=["map"], gather=2)
    usual = {"waited": 5, "overlap": (("dust",),)}
    me = ticket("me", region="eu", blocked=frozenset({"rude"}), **usual)
    neighbours = [
        me,
        ticket("far", 1601, **usual),
        ticket("further", 900, **usual),
        ticket("picky", 1510, max_gap=5, **usual),
        ticket("rude", **usual),
        ticket("quitter", penalty_until_ms=NOW + 1, **usual),
        ticket("abroad", rtt={"eu": 81, "us": 10}, **usual),
        ticket("snow", waited=5, overlap=(("snow",),)),
        ticket("new", overlap=(("dust",),)),
        ticket("fine", 1600, **usual),
    ]
    diagnosis = explain(rules, me, neighbours, NOW)
    others = dict.fromkeys(["max_gap", "blocked", "quit_penalty", "max_rtt", "overlap", "gather"], 1)
    assert {obstacle.rule: obstacle.count for obstacle in diagnosis.ruled_out} == {"window": 2, **others}
    assert diagnosis.needs == ["needs 8 more players"]
    assert "1 of the 9 nearest" in diagnosis.summary


def test_a_missing_role_is_named():
    rules = rules_for(team_size=2, roles={"tank": 1, "damage": 1})
    pool = [ticket(f"t{n}", roles=[role]) for n, role in enumerate(["damage"] * 5 + ["tank"])]
    assert explain(rules, pool[0], pool, NOW).needs == ["needs 1 more tank"]
    assert explain(rules, pool[0], pool[:-1], NOW).needs == ["needs 2 more tank players"]


def test_seats_beyond_the_missing_roles_do_not_read_as_their_total():
    rules = rules_for(team_size=2, roles={"tank": 1, "damage": 1})
    summary = explain(rules, ticket("flexible"), [], NOW).summary
    assert summary.endswith("needs 1 more tank, 1 more damage and 1 other player.")


def test_a_missing_side_is_named():
    rules = rules_for(teams=[{"name": "monster", "size": 1}, {"name": "hunters", "size": 4}])
    pool = [ticket(f"t{n}", sides=("hunters",)) for n in range(6)]
    assert explain(rules, pool[0], pool, NOW).needs == ["needs 1 more player for monster"]


def test_the_limits_in_force_and_the_next_ones_are_shown():
    rules = rules_for(window={0: 50, 10: 100, 30: "inf"}, max_rtt=80, bots_after=20)
    diagnosis = explain(rules, ticket("me", waited=12, allow_bots=True), [], NOW)
    assert (diagnosis.limits, diagnosis.relaxes_in) == ({"window": 100, "max_rtt": 80}, 18)
    assert diagnosis.next_limits == {"window": None, "max_rtt": 80}
    assert "Bots may fill the match in 8 s." in diagnosis.summary


def test_a_ticket_that_holds_itself_back_is_told_so():
    rules = rules_for(gather=5, max_rtt=80)
    assert "another 3 s" in explain(rules, ticket("me", waited=2), [], NOW).summary
    assert "reaches no region" in explain(rules, ticket("me", waited=5, rtt={"eu": 200}), [], NOW).summary


def test_enough_players_who_make_no_match_are_told_from_a_match_that_is_due():
    pool = [ticket("duo", 1900, 1900), ticket("a"), ticket("b")]
    assert "A match is possible now" in explain(rules_for(team_size=2), pool[0], pool, NOW).summary
    uneven = explain(rules_for(team_size=2, max_team_gap=50), pool[0], pool, NOW)
    assert "max_team_gap" in uneven.sentences[-1].rules


def test_a_short_handed_match_needs_only_min_players():
    rules = rules_for(team_size=5, min_players={0: 10, 60: 4})
    assert explain(rules, ticket("me", waited=60), [], NOW).needs == ["needs 3 more players"]


def test_the_rule_most_in_the_way_is_named():
    def held_by(pool, **keys):
        return explain(rules_for(**keys), pool[0], pool, NOW).held_by

    apart = [ticket(f"t{n}", 1000 + 300 * n) for n in range(4)]
    assert held_by(apart, window=100) == "window"
    assert held_by(apart, window=300) is None
    assert held_by(apart, window=100, team_size=5) is None
    assert held_by([ticket("far", rtt={"eu": 140}), *apart], window=100, max_rtt=80) == "max_rtt"
    assert held_by([*apart[:3], ticket("ace", 9000)], team_size=2, max_team_gap=50) == "max_team_gap"
    no_tank = [ticket(f"t{n}", 1000 + 300 * n, roles=["damage"]) for n in range(8)]
    assert held_by(no_tank, window=100, team_size=2, roles={"tank": 1, "damage": 1}) == "roles"


def test_players_whom_a_rule_counts_are_not_added_to_those_that_the_seats_need():
    rules = rules_for(rules={"r": MEDICS | {"min": 1}})
    told = explain(rules, player("me", job="scout"), [], NOW)
    assert told.summary.endswith("needs 1 more player. Its players must include 1 more with job medic.")
    assert told.sentences[-1].rules == ["r"]


def test_a_count_gives_its_bound_and_the_tickets_own_part_in_it():
    rules = rules_for(team_size=2, rules={"r": MEDICS | {"max": 1}})
    pool = [player(name, job="medic") for name in "ab"]
    assert [sentence.text for sentence in explain(rules, pool[0], pool, NOW).sentences[:2]] == [
        "The only other ticket in your pool is unable to join you under the rule r, which limits the players"
        " with job medic.",
        "Of players with job medic, a match takes at most 1, and you are one.",
    ]


def test_a_ticket_that_breaks_a_rule_is_told_what_it_asks_and_whether_waiting_helps():
    def told(level):
        veterans = {"kind": "require", "attribute": "level", "min": {0: 10, 20: 8, 50: 5}}
        rules = rules_for(window={0: 50, 5: 100}, rules={"veterans": veterans})
        return explain(rules, player("me", level=level), [], NOW).summary

    assert told(6).endswith("it must be at least 10. You can be matched once the rules relax, in 50 s.")
    assert told(4).endswith("at least 10. Waiting longer will not get you a match in this queue.")


def test_nobody_who_is_told_that_waiting_will_not_help_is_matched_later():
    hopeless = 0
    for rng in seeds(400):
        rules = random_rules(rng)
        pool = random_pool(rng, rules, 6)
        told = {each for each in pool if "will not get you" in explain(rules, each, [], NOW).summary}
        hopeless += len(told)
        for step_ms in (*rules.steps_ms, 10**6) if told else ():
            for made in filter(None, plan(rules, pool, (), NOW + step_ms)):
                assert told.isdisjoint(made.tickets)
    assert hopeless > 50


def test_nothing_is_promised_that_comes_after_the_ticket_expires():
    rules = rules_for(window={0: 50, 300: 400}, max_rtt={0: 80, 400: 150}, bots_after=500)
    me, far = ticket("me", waited=20, allow_bots=True), ticket("far", 1800, waited=20)
    in_time = explain(rules, me, [far], NOW, left_ms=500_000)
    assert "rises to 400 in 4 min 40 s" in in_time.summary
    assert "Bots may fill the match in 8 min." in in_time.summary
    too_late = explain(rules, me, [far], NOW, left_ms=280_000)
    assert (too_late.relaxes_in, too_late.next_limits) == (None, {})
    assert not any(word in too_late.summary for word in ("rises", "widens", "Bots"))
    abroad = explain(rules, ticket("me", waited=20, rtt={"eu": 140}), [], NOW, left_ms=300_000).summary
    assert abroad.endswith("the limit is 80. Your ticket expires in 5 min, before the rules relax.")
