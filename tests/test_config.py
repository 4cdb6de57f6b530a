import re
from pathlib import Path

import pytest

from matchmaker.config import Config
from matchmaker.config.queues import QueueConfig
from matchmaker.config.realm import DeliveryConfig
from matchmaker.errors import Invalid

ROOT = Path(__file__).parents[1]


def load(tmp_path, text):
    path = tmp_path / "matchmaker.toml"
    path.write_text(text)
    return Config.load(path)


@pytest.mark.parametrize(
    ("lines", "key", "complaint"),
    [
        ("windw = 5", "windw", ""),
        ("window = { 0 = 100, 10 = 50 }", "window", "tightens from 100 to 50 at 10 s"),
        ("window = { 5 = 100 }", "window", "starts at 0"),
        ("window = -1", "window", "from 0"),
        ("window = nan", "window", "from 0"),
        ("max_rtt = { 0 = inf, 10 = 50 }", "max_rtt", "tightens"),
        ("min_players = { 0 = 1, 10 = 2 }", "min_players", "tightens"),
        ("min_players = 3", "min_players", "from 1 to the match's 2"),
        ("min_players = inf", "min_players", "whole numbers"),
        ("max_size_gap = 0.5", "max_size_gap", "whole numbers"),
        ("max_imbalance = 10", "max_imbalance", "not a percentage"),
        ("team_size = 5\nroles = { tank = 1, damage = 3 }", "roles", "add up to 4, but the team has 5"),
        ('roles = { a = 2 }\nteams = [{ name = "x", size = 1 }]', "roles", "team 'x' has 1"),
        ("teams = 51\nteam_size = 4", "teams", "at most 200"),
        ('teams = [{ name = "x", size = 1 }, { name = "x", size = 1 }]', "teams", "same name"),
        ('team_size = 2\nteams = [{ name = "x", size = 2 }]', "team_size", "leave it out"),
        ("max_party_size = 2", "max_party_size", "larger than any team"),
        ('split_by = ["map"]\noverlap = ["map"]', "overlap", "choose one"),
        ('overlap = ["map", "map"]', "overlap", "twice"),
        ('match_by = "percentile"', "match_by", "need a board"),
        ('rating = "nowhere"', "rating", "no board"),
        ("rating_from = true", "rating_from", "the name of an attribute"),
        ("rating_from = 0", "rating_from", "the name of an attribute"),
        ("gather = 600", "gather", "never reached"),
        ("ticket_ttl = 5\nbots_after = 8", "bots_after", "never reached"),
    ],
)
def test_a_contradiction_is_refused_by_the_name_of_its_key(tmp_path, lines, key, complaint):
    with pytest.raises(Invalid) as refusal:
        load(tmp_path, f"[queues.q]\n{lines}")
    assert re.search(rf"queues\.q\b.*\b{key}\b.*{re.escape(complaint)}", str(refusal.value))


MEDICS = 'kind = "count", attribute = "job", value = "medic"'
LEVEL = 'kind = "require", attribute = "level"'
HEADS = 'kind = "compare", measure = { take = "count", per_team = true }'
HUNT = 'teams = [{ name = "monster", size = 1 }, { name = "hunters", size = 4 }]'
EITHER = 'team_size = 2\nrules.either = { kind = "any_of", options = [["r"]], scope = "team" }'


@pytest.mark.parametrize(
    ("queue", "rule", "complaint"),
    [
        ("team_size = 2", f"{MEDICS}, min = 5", "asks for 5 players, but a match has only 4"),
        ("team_size = 2", f"{MEDICS}, min = {{ 0 = 6, 9 = 5 }}", "a match has only 4"),
        ("team_size = 2", f'{MEDICS}, min = 3, scope = "team"', "a team has only 2"),
        (HUNT, f'{MEDICS}, min = 2, scope = "team"', "team 'monster' has only 1"),
        (HUNT, f'{MEDICS}, min = 5, team = "hunters"', "team 'hunters' has only 4"),
        ("", f"{MEDICS}, min = {{ 0 = 3, 9 = 2 }}, max = 1", "min is 2 at last, above max, which is 1"),
        ("", f"{LEVEL}, above = 5, below = 5", "no value meets both"),
        ("", f"{LEVEL}, min = 5, below = {{ 0 = 4, 9 = 5 }}", "below is 5 at last"),
        ("", f"{LEVEL}, min = 1, above = 7, max = 6", "above is 7"),
        ("", f"{LEVEL}, max = -inf", "which no value meets"),
        ("", 'kind = "distance", measure = "level", to = 1, min = inf', "which no value meets"),
        ("", 'kind = "share", attribute = "maps", min = inf', "lower its min"),
        ("", 'kind = "intersect", measure = "maps", among = ["pit"], min = 2', "among has only 1"),
        ("team_size = 2", f'{HEADS}, operator = ">", to = 2', "never holds for teams of 2, 2"),
        (HUNT, f'{HEADS}, operator = "="', "never holds for teams of 1, 4"),
    ],
)
def test_a_rule_that_no_match_could_meet_is_refused_with_its_place(tmp_path, queue, rule, complaint):
    with pytest.raises(Invalid, match=rf"queues\.q\.rules\.r: .*{re.escape(complaint)}"):
        load(tmp_path, f"[queues.q]\n{queue}\nrules.r = {{ {rule} }}")


@pytest.mark.parametrize(
    ("queue", "rule"),
    [
        ("team_size = 2", f"{MEDICS}, min = 4, max = 4"),
        ("team_size = 2", f"{MEDICS}, min = {{ 0 = 5, 9 = 1 }}"),
        ("team_size = 2", f"{MEDICS}, min = 5, until = 9"),
        ("team_size = 2", f"{MEDICS}, min = 5, weight = 1"),
        ("", f"{LEVEL}, min = 5, below = {{ 0 = 5, 9 = 6 }}"),
        (f"{HUNT}\nbots_after = 5", f'{MEDICS}, min = 2, scope = "team"'),
        ("", f"{LEVEL}, min = 5, max = 5"),
        ("", f"{LEVEL}, above = 5, below = 5.5"),
        ("", f"{LEVEL}, min = -inf, max = inf"),
        (f"{HUNT}\nmin_players = 2", f'{HEADS}, operator = "="'),
        (EITHER, 'kind = "compare", measure = { take = "count" }, operator = "=", to = 2'),
    ],
)
def test_a_rule_that_leaves_some_match_possible_is_taken(tmp_path, queue, rule):
    assert "r" in load(tmp_path, f"[queues.q]\n{queue}\nrules.r = {{ {rule} }}").queues["q"].rules


def test_a_schedule_steps_at_whole_seconds_inclusive(tmp_path):
    window = load(tmp_path, "[queues.q]\nwindow = { 10 = 100, 0 = 50, 30 = inf }").queues["q"].window
    assert [window.at(ms) for ms in (0, 9_999, 10_000, 30_000)] == [50, 50, 100, float("inf")]


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_a_configuration_survives_being_stored_as_json(path):
    config = Config.load(path)
    assert Config.model_validate_json(config.model_dump_json()) == config


def test_every_key_is_documented():
    manual = (ROOT / "docs" / "configuration.md").read_text()
    keys = [*Config.model_fields, *QueueConfig.model_fields, *DeliveryConfig.model_fields]
    assert [key for key in keys if f"| `{key}` |" not in manual] == []
