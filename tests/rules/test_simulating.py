"""Named rules in the simulator, and attributes that are typed as text."""

import json
import random

import pytest
from click.testing import CliRunner

from matchmaker import Config, Invalid
from matchmaker.cli import main
from matchmaker.cli.devstack.traffic import made_up_ticket
from matchmaker.files.tickets import TicketFile
from tests.matching.test_against_oracle import seeds
from tests.rules.builders import random_rules

EXAMPLE = "examples/rules-5v5.toml"


def simulated(*arguments):
    result = CliRunner().invoke(main, ["--json", "simulate", EXAMPLE, "--duration", "90", *arguments])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_simulator_makes_up_attributes_and_names_each_rule():
    summary = simulated()
    assert summary["overall"]["refused"] == 0 < summary["matches"]
    assert list(summary["rules"]) == ["crossplay", "levels", "medics", "voice"]
    assert summary["rules"]["crossplay"]["relaxed"] > 0 < summary["rules"]["voice"]["broken"]
    assert "attributes.platform" in summary["groups"]


def test_players_who_are_given_like_attributes_need_no_rule_to_give_way():
    summary = simulated(*[f"--attribute={each}" for each in ("platform:pc", "language:en", "level:1..9")])
    assert summary["matches"] > 0
    assert not any(share for shares in summary["rules"].values() for share in shares.values())


def test_made_up_players_have_what_any_rules_read():
    for rng in seeds(100):
        rules = random_rules(rng)
        (player,) = made_up_ticket("q", rules.queue, random.Random(0))["players"]
        assert rules.named_rules.problem_with(player["attributes"]) is None


def test_a_cell_is_a_number_only_where_a_rule_needs_one(tmp_path):
    queues, path = Config.load(EXAMPLE).queues, tmp_path / "tickets.csv"
    path.write_text('player;rating;attr.level;attr.platform\nann;1500;"12,5";360\nbo;1500;high;360\n')
    rows = iter(TicketFile(path, "ranked", queues))
    assert next(rows).ticket.attributes == {"level": 12.5, "platform": "360"}
    with pytest.raises(Invalid, match=r"line 3.*attributes\.level: 'high' is not a number"):
        next(rows)
