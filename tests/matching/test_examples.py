"""Each configuration in examples/ does what its comment says."""

from pathlib import Path

import pytest

from matchmaker.config import Config
from matchmaker.matching.pool.entries import Opening
from matchmaker.matching.queue_rules import Rules
from tests import oracle
from tests.matching.builders import NOW, ids, plans, teams, ticket

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    config = Config.load(EXAMPLES / f"{name}.toml")
    [queue] = config.queues.values()
    return Rules(queue, config.ratings.get(queue.rating))


def after(seconds, rules, pool, openings=()):
    now_ms = NOW + round(seconds * 1000)
    found = plans(rules, pool, openings, now_ms)
    assert not any(oracle.violations(rules.queue, rules.board, match, now_ms, openings) for match in found)
    return found


def test_the_browser_duel_gives_a_bot_only_to_the_player_who_allows_one():
    rules, pool = example("browser-duel"), [ticket("instant", 900, allow_bots=True), ticket("human", 2000)]
    assert after(7.999, rules, pool) == []
    assert ids(after(8, rules, pool)) == ids(after(100, rules, pool)) == [["instant"]]


def test_the_4v4_fills_a_leavers_seat_with_someone_else():
    pool = [ticket("leaver"), ticket("fresh")]
    for each in pool:
        each.members[0].mu, each.members[0].sigma = 25, 8
    live = Opening(
        "m",
        "eu",
        {},
        {"blue": [None] * 4, "orange": [None] * 3},
        {"blue": [ticket("x")]},
        frozenset({"leaver"}),
    )
    [match] = after(0, example("backfill-4v4"), pool, [live])
    assert (match.backfill_of, match.teams[0].name, teams(match)) == ("m", "orange", [["fresh"]])


def test_the_role_queue_needs_two_of_each_support_role():
    rules = example("role-queue-5v5")
    pool = [ticket(f"t{n}", roles=[role]) for n, role in enumerate(["damage"] * 7 + ["tank", "healer"] * 2)]
    assert after(0, rules, pool[:-1]) == []
    assert len(after(0, rules, pool)) == 1


def test_the_squad_game_starts_full_or_later_with_full_squads():
    rules = example("squads-100")
    pool = [ticket(f"t{n}", *[1500 + n] * size) for n, size in enumerate([1, 3, 2, 2, 4, 1, 1, 2, 3, 1] * 5)]
    assert [len(team.seats) for team in after(0, rules, pool)[0].teams] == [4] * 25
    assert after(59, rules, pool[:41]) == []
    assert sorted(len(team.seats) for team in after(60, rules, pool[:41])[0].teams) == [1] + [4] * 20


def test_the_hunt_gathers_for_five_seconds_and_respects_sides():
    rules = example("hunt-1v4")
    pool = [ticket("trio", 1500, 1500, 1500), ticket("any"), ticket("beast", sides=("monster",))]
    assert after(4.999, rules, pool) == []
    [match] = after(5, rules, pool)
    assert [(team.name, len(team.seats)) for team in match.teams] == [("monster", 1), ("hunters", 4)]
    assert match.teams[0].seats[0][0].id == "beast"


@pytest.mark.parametrize(
    ("players", "ping", "seconds"), [(8, 120, 180), (8, 200, 360), (3, 20, 360), (1, 20, 360)]
)
def test_the_relaxing_queue_gives_up_skill_then_ping_and_numbers(players, ping, seconds):
    rules = example("relaxing")
    pool = [ticket(f"t{n}", 500 * n, rtt={"eu": ping}) for n in range(players)]
    assert after(seconds - 0.001, rules, pool) == []
    assert [len(match.tickets) for match in after(seconds, rules, pool)] == [players]
