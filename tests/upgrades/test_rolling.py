"""During an upgrade, the last release works beside this one, until a new feature is used."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
import redis

from benchmarks.versus.trees import TODAY, release_tree
from tests.upgrades.dumps import differences, view
from tests.upgrades.history import play
from tests.upgrades.second_format import play_on

LOOK = """
import json, sys
from matchmaker import Client
from tests.builders import Clock, match_of, settle, solo
from tests.upgrades.dumps import view

client = Client(sys.argv[1], clock=Clock(float(sys.argv[2])))
print(json.dumps(view(client)))
client.submit(solo("near", 2510))
client.report(client.assign(match_of(client, "near").id, {}).id, [1, 2])
client.accept("yes2", "yes2")
settle(client)
assert client.check().violations == []
"""


@pytest.fixture(scope="module")
def release():
    with ExitStack() as stack:
        try:
            tree = stack.enter_context(release_tree())
        except SystemExit:
            pytest.skip("this is not a git clone with the last release's commit")

        def look(url, clock):
            command = [sys.executable, "-c", LOOK, url, str(clock.now)]
            environment = {**os.environ, "PYTHONPATH": f"{tree}{os.pathsep}{TODAY}"}
            return subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)

        yield look


def test_the_last_release_reads_and_works_a_realm_that_uses_nothing_new(release, redis_url):
    client, clock, _ = play(redis.Redis.from_url(redis_url))
    ours, theirs = view(client), release(redis_url, clock)
    assert theirs.returncode == 0, theirs.stderr
    assert differences(json.loads(theirs.stdout), ours) == []
    assert client.get_rating("elo", "near").games == 1
    assert client.check().violations == []


def test_it_refuses_one_that_does(release, redis_url):
    client, clock, _ = play(redis.Redis.from_url(redis_url))
    play_on(client)
    assert "has format 2, newer than this release's" in release(redis_url, clock).stderr
