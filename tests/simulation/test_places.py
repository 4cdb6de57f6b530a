"""`regions` and `no_fill` in a simulation."""

import json

from click.testing import CliRunner

from matchmaker.cli import main
from matchmaker.files.tickets import ticket_line
from tests.builders import solo


def overall(*words):
    result = CliRunner().invoke(main, ["simulate", *map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["overall"]


def test_made_up_players_live_in_the_queues_regions(tmp_path):
    (config := tmp_path / "q.toml").write_text('[queues.q]\nmax_rtt = 150\nregions = ["north", "south"]\n')
    figures = overall(config, "--duration", 60, "--rate", 2)
    assert (figures["refused"], figures["matched"] > 50) == (0, True)


def test_a_replay_keeps_no_fill_and_refuses_a_join(tmp_path):
    (config := tmp_path / "q.toml").write_text("[queues.q]\nteam_size = 2\n")
    tickets = [solo("a", no_fill=True), solo("j", join="m"), solo("b"), solo("c")]
    (file := tmp_path / "t.jsonl").write_text("\n".join(ticket_line(one, 0) for one in tickets))
    figures = overall(config, "--tickets", file)
    assert (figures["matched"], figures["refused"]) == (3, 1)
