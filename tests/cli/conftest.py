import json
import shlex

import pytest
from click.testing import CliRunner

from matchmaker import Client
from matchmaker.cli import main


@pytest.fixture
def client(redis_url):
    with Client(redis_url) as made:
        made.apply({"ratings": {"ranked": {}}, "queues": {"q": {"window": 10, "rating": "ranked"}}})
        yield made


@pytest.fixture
def run(redis_url, tmp_path, monkeypatch):
    """`run("ticket t1")` in an empty directory. It must exit with `code`; `.rows` are its JSON lines."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, code=0, stdin=None):
        environment = {"MATCHMAKER_REDIS_URL": redis_url, "MATCHMAKER_REALM": None}
        result = CliRunner(env=environment).invoke(main, shlex.split(line), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if "--json" in line:
            result.rows = [json.loads(row) for row in result.stdout.splitlines()]
        return result

    return invoke
