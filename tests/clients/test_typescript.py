"""The TypeScript client, as a studio gets it: packed, and installed in another project."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.clients.bad_network import BadNetwork
from tests.http.serving import CONFIG, serving
from tests.monitoring.programs import ROOT

CLIENT = ROOT / "clients/typescript"


@pytest.fixture
def realm_url(redis_url):
    with Client(redis_url) as client, serving(redis_url, {Role.ADMIN: ["key"]}) as api:
        queues = {"duel": {"rating": "ranked", "accept_within": 60}, "brief": {"heartbeat_ttl": 3}}
        client.apply({**CONFIG, "queues": queues})
        yield str(api.base_url)


def test_the_generated_types_are_current(npm, redis_url, tmp_path):
    with serving(redis_url) as api:
        (tmp_path / "openapi.json").write_text(api.get("/openapi.json").text)
    npm(CLIENT, "run", "generate", "--", tmp_path / "openapi.json", tmp_path / "schema.ts")
    assert (tmp_path / "schema.ts").read_text() == (CLIENT / "src/schema.ts").read_text(), "run: make types"


def test_the_installed_package_plays_a_match_to_its_result(npm, realm_url, tmp_path):
    packed = npm(CLIENT, "pack", "--ignore-scripts", "--pack-destination", tmp_path).split()[-1]
    (tmp_path / "package.json").write_text(json.dumps({"type": "module", "private": True}))
    npm(tmp_path, "install", "--prefer-offline", "--no-audit", f"./{packed}")
    shutil.copy(Path(__file__).with_name("studio.ts"), tmp_path)
    types = ["--typeRoots", ROOT / "examples/playable-duel/node_modules/@types", "--types", "node"]
    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", *types]
    compiler = [CLIENT / "node_modules/.bin/tsc", *options, "studio.ts"]
    with BadNetwork(realm_url) as network:
        network.stalls = True
        for command in (compiler, ["node", "--test-reporter=tap", "studio.js", realm_url, network.url]):
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
            assert done.returncode == 0, done.stdout + done.stderr
    assert "# fail 0" in done.stdout
