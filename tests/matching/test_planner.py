"""Small pools, and the match that each must give."""

from itertools import permutations

import pytest

from matchmaker.matching.pool.entries import Opening
from tests.matching.builders import NOW, ids, left_over, next_change_ms, plans, rules_for, teams, ticket

ROLES = {"tank": 1, "healer": 1, "damage": 3}


def test_two_tickets_match_when_the_window_has_widened():
    rules, pool = rules_for(window={0: 100, 10: 200}), [ticket("a", 1000), ticket("b", 1150)]
    assert next_change_ms(rules, pool, NOW) == NOW + 10_000
    assert plans(rules, pool, now_ms=NOW + 9_999) == []
    assert ids(plans(rules, pool, now_ms=NOW + 10_000)) == [["a", "b"]]
    assert next_change_ms(rules, pool, NOW + 10_000) is None


def test_a_group_of_four_starts_with_two_once_the_older_has_waited():
    rules = rules_for(teams=1, team_size=4, min_players={0: 4, 1: 2})
    assert ids(plans(rules, [ticket("a", waited=5), ticket("b")])) == [["a", "b"]]


@pytest.mark.parametrize("order", list(permutations([("a", 1500), ("b", 1400), ("duo", 1500, 1600)])))
def test_a_duo_plays_two_solos_in_every_order(order):
    [match] = plans(rules_for(team_size=2), [ticket(*each) for each in order])
    assert teams(match) == [["a", "b"], ["duo.0", "duo.1"]]


def test_five_damage_players_wait_for_a_tank_and_a_healer():
    rules = rules_for(teams=1, team_size=5, roles=ROLES)
    pool = [ticket(f"d{n}", roles=["damage"]) for n in range(5)]
    assert plans(rules, pool) == []
    pool += [ticket("t", roles=["tank"]), ticket("h", roles=["healer"])]
    assert ids(plans(rules, pool)) == [["d0", "d1", "d2", "t", "h"]]


@pytest.mark.parametrize("ratings", list(permutations([1, 6, 11])))
def test_a_chain_of_close_ratings_is_no_group(ratings):
    assert plans(rules_for(teams=1, team_size=3, window=5), [ticket(f"t{r}", r) for r in ratings]) == []


def test_a_tie_between_groups_goes_to_the_earliest_even_if_nearer_tickets_came_later():
    pool = [ticket(f"t{n}", rating) for n, rating in enumerate([10, 12, 12, 12, 11, 11])]
    assert ids(plans(rules_for(teams=1, team_size=4), pool)) == [["t0", "t1", "t2", "t3"]]


def test_players_get_their_first_choice_of_role_wherever_that_works():
    wishes = {"a": "tank healer", "b": "tank", "c": "damage tank", "d": "", "e": "healer damage"}
    [match] = plans(
        rules_for(teams=1, team_size=5, roles=ROLES), [ticket(n, roles=[w]) for n, w in wishes.items()]
    )
    roles = {member.id: role for _, member, role in match.teams[0].seats}
    assert roles == {"a": "healer", "b": "tank", "c": "damage", "d": "damage", "e": "damage"}


def test_a_lopsided_group_is_dropped_for_another():
    pool = [
        ticket("stack", 1900, 1900),
        ticket("a", 1500),
        ticket("b", 1500),
        ticket("c", 1880),
        ticket("d", 1890),
    ]
    assert ids(plans(rules_for(team_size=2, max_imbalance=0.05), pool)) == [["stack", "c", "d"]]


@pytest.mark.parametrize("count", [13, 27, 85, 309])
def test_the_newest_are_left_when_not_all_can_be_seated(count):
    pool = [ticket(f"t{n}", 1500 + n * 37 % 100, waited=count - n) for n in range(count)]
    assert left_over(pool, plans(rules_for(team_size=5, window=100), pool)) == pool[count // 10 * 10 :]


def test_an_old_party_is_not_passed_over_by_a_crowd_of_solos():
    pool = [ticket("duo", 1590, 1590, waited=60), *[ticket(f"t{n}", 1500 + n % 20) for n in range(200)]]
    assert left_over(pool, plans(rules_for(team_size=5, window=100), pool)) == pool[-2:]


def test_two_matches_made_at_once_are_sorted_by_rating():
    pool = [ticket(f"t{n}", 1500 + n % 2 * 90) for n in range(8)]
    found = plans(rules_for(team_size=2, window=100), pool)
    assert ids(found) == [["t0", "t2", "t4", "t6"], ["t1", "t3", "t5", "t7"]]


def test_bots_level_the_teams_take_the_open_roles_and_play_to_their_rating():
    rules = rules_for(team_size=2, roles={"tank": 1, "damage": 1}, bots_after=0)
    pool = [
        ticket(name, rating, roles=["tank"], allow_bots=True) for name, rating in [("a", 700), ("b", 2300)]
    ]
    [match] = plans(rules, pool)
    bots = {team.seats[0][0].id: team.bots[0] for team in match.teams}
    assert [team.win_probability for team in match.teams] == [0.5, 0.5]
    assert (bots["a"].member.rating, bots["a"].role, bots["a"].profile.reaction_ms) == (2300, "damage", 125)
    assert (bots["b"].member.rating, bots["b"].profile.mistake_rate) == (700, 0.2)


def test_one_party_needs_an_opponent_until_min_players_is_one():
    rules, pool = rules_for(team_size=4, min_players={0: 2, 9: 1}), [ticket("trio", 1, 2, 3)]
    assert plans(rules, pool) == []
    [match] = plans(rules, pool, now_ms=NOW + 9_000)
    assert [(team.name, team.win_probability) for team in match.teams] == [("blue", 1.0)]


def test_backfill_comes_before_a_new_match_and_helps_the_smaller_team_first():
    live = Opening(
        "m", None, {}, {"blue": [None] * 3, "orange": [None]}, {"blue": [ticket("x")]}, frozenset()
    )
    rules = rules_for(team_size=4, min_players=2)
    [match] = plans(rules, [ticket("a"), ticket("b")], [live])
    assert (match.backfill_of, [team.name for team in match.teams]) == ("m", ["orange"])


@pytest.mark.parametrize(
    ("roles", "sides", "complaint"),
    [
        (["", "", "", ""], (), "larger than max_party_size"),
        (["", ""], ("monster",), "does not fit on a team of 1"),
        ([""], ("ghosts",), "there is no team 'ghosts'"),
        (["bard"], (), "there is no role 'bard'"),
        (["tank", "tank"], (), "cannot be seated together"),
    ],
)
def test_a_ticket_that_can_never_fit_is_told_why(roles, sides, complaint):
    sides_of_the_hunt = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 5, "roles": ROLES}]
    rules = rules_for(teams=sides_of_the_hunt, max_party_size=3)
    assert complaint in rules.misfit(ticket("t", roles=roles).members, sides)
    assert rules.misfit(ticket("t", roles=["tank", "tank healer"]).members, ("hunters",)) is None
