"""An imported rule set makes the matches that its JSON allows, and no others."""

import random

import pytest
import redis

from matchmaker import Invalid
from tests.importers.evaluator import any_match
from tests.importers.playing import Game
from tests.importers.rule_sets import RULES, random_rule_set, random_ticket

# Brute force tries every team for every ticket.
MOST_WAITING = 5


def play(connection, rule, seed):
    """How many matches were made. A rule set may be refused only if it allows none."""
    rng = random.Random(seed)
    rule_set = random_rule_set(rng, rule)
    try:
        game, made = Game(connection, rule_set, f"realm{seed}"), 0
    except Invalid:
        solos = [random_ticket(rng, number, 1) for number in range(MOST_WAITING)]
        assert any_match(rule_set, solos, {ticket.id: 30 for ticket in solos}) is None
        return 0
    largest = max(team["maxPlayers"] for team in rule_set["teams"])
    numbers = iter(range(100))
    for _ in range(4):
        arriving = min(rng.randint(0, 5), MOST_WAITING - len(game.waiting))
        made += len(
            game.play(*[random_ticket(rng, next(numbers), largest) for _ in range(arriving)], after=10)
        )
        assert any_match(rule_set, list(game.waiting.values()), game.waits) is None, game.imported.toml
    return made


@pytest.mark.parametrize("number", range(len(RULES)))
def test_every_match_is_valid_and_none_is_left_unmade(redis_url, number):
    with redis.Redis.from_url(redis_url) as connection:
        made = [play(connection, RULES[number], 100 * number + seed) for seed in range(5)]
    assert any(made)
