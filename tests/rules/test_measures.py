"""The kinds of rule on aggregates, as people write them by hand."""

import random
import re
import tomllib
from pathlib import Path

import pytest
from pydantic import ValidationError

from matchmaker import Client, Config, Player, Ticket
from matchmaker.rules import Candidate, Clock, Lineup, Member
from matchmaker.rules.measures import Measure
from matchmaker.rules.registry import rule_class
from tests.builders import match_of, settle

NOW = Clock(0, 0)


def ticket(name, *players):
    members = tuple(Member(f"{name}{n}", 0, attributes=each) for n, each in enumerate(players))
    return Candidate(name, 0, 0, 0, members)


LINEUP = Lineup(
    [
        [ticket("a", {"x": 1, "l": ["p"]}, {"x": 3, "l": ["p", "q"]})],
        [ticket("b", {"x": 8, "l": ["p", "q", "q"]})],
        [],
    ],
    ["red", "blue", "empty"],
)


@pytest.mark.parametrize(
    ("measure", "values"),
    [
        ({"teams": ["blue"]}, ["b0"]),
        ({"attribute": "x", "party": "max"}, [3, 3, 8]),
        ({"attribute": "x", "take": "median"}, [3]),
        ({"attribute": "x", "take": "stddev", "teams": ["red"]}, [1]),
        ({"attribute": "x", "take": "mean", "per_team": True}, [2, 8]),
        ({"attribute": "x", "take": "sum", "per_team": True}, [4, 8, 0]),
        ({"attribute": "x", "take": ["mean", "mean"], "per_team": True}, [5]),
        ({"take": ["count", "min"], "per_team": True}, [0]),
        ({"attribute": "l", "take": ["common", "length"]}, [1]),
        ({"attribute": "l", "take": ["common", "length"], "party": "union"}, [2]),
        ({"attribute": "l", "take": ["join", "length"]}, [5]),
    ],
)
def test_what_a_measure_gives(measure, values):
    assert Measure(**measure).values(LINEUP) == values


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"kind": "compare", "measure": "x", "operator": "<"}, "needs `to`"),
        ({"kind": "compare", "measure": "x", "operator": "<", "to": {"0": 5, "9": 1}}, "may only relax"),
        ({"kind": "compare", "measure": {"take": "mean"}, "operator": "="}, "mean needs a number, not text"),
        ({"kind": "distance", "measure": {"attribute": "x", "take": ["max", "min"]}, "to": 1}, "per_team"),
        (
            {"kind": "distance", "measure": {"attribute": "x", "take": "join"}, "to": 1, "max": 1},
            "needs a number",
        ),
        ({"kind": "distance", "measure": "x", "to": 1}, "give min, max or both"),
        ({"kind": "spread", "attribute": "x", "max": 1, "party": "union"}, "party: union pools"),
        ({"kind": "require", "attribute": "x", "excluding": [1], "above": 0}, "give either"),
        ({"kind": "latency"}, "give max"),
        ({"kind": "sort", "attribute": "x"}, "needs a weight"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(rule, message):
    with pytest.raises(ValidationError, match=message):
        rule_class(rule["kind"]).model_validate(rule)


def random_rule(rng):
    kind = rng.choice(["compare", "distance", "intersect"])

    def measure():
        steps = ["common", "join"] if kind == "intersect" else ["min", "max", "mean", "sum", "count"]
        return {
            "attribute": "l" if kind == "intersect" else "x",
            "teams": rng.choice([[], [], ["red"], ["blue"]]),
            "per_team": rng.random() < 0.5,
            "take": rng.sample(steps, rng.randint(0, 1)),
        }

    if kind == "compare":
        rest = {"operator": rng.choice(["<", "<=", "=", "!=", ">", ">="]), "to": rng.choice([2, measure()])}
    else:
        rest = {"among" if kind == "intersect" else "to": measure(), rng.choice(["min", "max"]): 1}
    return rule_class(kind).model_validate({"kind": kind, "measure": measure(), **rest})


def random_teams(rng):
    players = [{"x": rng.randint(0, 3), "l": rng.sample("pqr", 2)} for _ in range(4)]
    return [[ticket("t", player) for player in team] for team in (players[:2], players[2:])]


def test_an_unfinished_lineup_is_given_up_only_if_it_cannot_be_finished():
    rng, given_up = random.Random(0), 0
    for _ in range(3_000):
        rule = random_rule(rng)
        teams = random_teams(rng)
        free = [rng.randint(0, 2) for _ in teams]
        if not rule.may_hold(
            Lineup([team[seats:] for team, seats in zip(teams, free)], ["red", "blue"]), free, NOW
        ):
            given_up += 1
            assert not rule.holds(Lineup(teams, ["red", "blue"]), NOW), rule
    assert given_up > 100


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "distance", "measure": "x", "to": {"attribute": "x", "take": "mean"}, "max": 1},
        {"kind": "intersect", "measure": "l", "among": {"attribute": "l", "take": "common"}, "min": 1},
    ],
)
def test_what_a_rule_implies_holds_whenever_it_does(settings):
    rng, rule = random.Random(0), rule_class(settings["kind"]).model_validate(settings)
    (implied,) = rule.implied()
    lineups = [Lineup(random_teams(rng), ["red", "blue"]) for _ in range(300)]
    verdicts = {(rule.holds(lineup, NOW), implied.holds(lineup, NOW)) for lineup in lineups}
    assert verdicts - {(False, True)} == {(True, True), (False, False)}


def test_the_manuals_example_is_stored_matches_and_explains(redis, clock):
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    page = page.partition("## Rules on aggregates")[2]
    config = Config.model_validate(tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]))
    Client(redis).apply(config)
    client = Client(redis, clock=clock)
    assert client.get_config() == config
    for skill in (2, 5, 1, 4, 3):
        player = Player(id=f"p{skill}", attributes={"skill": skill}, rtt={"eu": 20 * skill})
        client.submit(Ticket(id=player.id, queue="hunt", players=[player]))
    settle(client)
    assert [obstacle.rule for obstacle in client.explain("p1").ruled_out] == ["ping"]
    clock.advance(30)
    settle(client)
    match = match_of(client, "p1")
    assert (match.region, [seat.id for seat in match.teams[0].players]) == ("eu", ["p5"])
