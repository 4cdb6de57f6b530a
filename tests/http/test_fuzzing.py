"""FUZZ_EXAMPLES and FUZZ_SEED make a longer or another run."""

import os
import re
import subprocess
import sys

import pytest

from matchmaker.http.keys import Role
from tests.builders import solo
from tests.http.serving import CONFIG, serving

# Half of the ids are real, so that requests get past `not_found`.
SETTINGS = """
[dictionaries]
tickets = { values = ["ann", "bob", "cy", "di", "eve"] }
queues = { values = ["q", "check", "slow"] }
matches = { values = ["m", "%s"] }
boards = { values = ["ranked"] }
ladders = { values = ["aim"] }

[parameters]
"path.ticket_id" = { dictionary = "tickets", probability = 0.5 }
"path.match_id" = { dictionary = "matches", probability = 0.5 }
"path.queue" = { dictionary = "queues", probability = 0.5 }
"path.board" = { dictionary = "boards", probability = 0.5 }
"path.name" = { dictionary = "ladders", probability = 0.5 }
"body.queue" = { dictionary = "queues", probability = 0.5 }
"body.player_id" = { dictionary = "tickets", probability = 0.5 }
"query.timeout" = 0
"query.block" = 0
"body.block" = 0
"""


@pytest.mark.timeout(900)
def test_schemathesis_finds_no_server_error(backend, redis_url, clock, tmp_path):
    backend.apply(
        {**CONFIG, "ladders": {"aim": {"arenas": [{"name": "a", "ct": [[0] * 3], "t": [[1] * 3]}]}}}
    )
    tickets = [solo("ann"), solo("bob"), solo("cy", queue="check"), solo("di", queue="check"), solo("eve")]
    match_id = backend.submit_many(tickets)[1].match_id
    backend.create_match("q", [["x"], ["y"]], match_id="m")
    (tmp_path / "schemathesis.toml").write_text(SETTINGS % match_id)
    with serving(redis_url, {Role.ADMIN: ["key"]}, clock) as api:
        options = {
            "--header": "Authorization: Bearer key",
            "--checks": "not_a_server_error,status_code_conformance,response_schema_conformance",
            "--phases": "fuzzing",
            "--max-examples": os.environ.get("FUZZ_EXAMPLES", "4"),
            "--seed": os.environ.get("FUZZ_SEED", "1"),
            "--generation-database": "none",
            "--suppress-health-check": "all",
            # Streams never end.
            "--exclude-path-regex": "/events$",
        }
        line = [sys.executable, "-m", "schemathesis.cli", "run", str(api.base_url.join("/openapi.json"))]
        line += [f"{name}={value}" for name, value in options.items()]
        run = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert int(re.search(r"Tested: (\d+)", run.stdout)[1]) > 40
