"""The manual's commands generate clients that compile, and that play a rated duel against a real server."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from matchmaker import Client
from matchmaker.http.keys import Role
from tests.http.serving import serving
from tests.monitoring.programs import ROOT, program

HERE = Path(__file__).parent
# The generated Go client's one dependency, as Debian's golang-gopkg-validator.v2-dev installs it.
VALIDATOR = Path("/usr/share/gocode/src/gopkg.in/validator.v2")
OFFLINE = {
    "GOPROXY": "off",
    "CGO_ENABLED": "0",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
}
CONFIG = {
    "ratings": {"ranked": {"tiers": {"gold": 1510}}},
    "queues": {
        "duel": {"rating": "ranked", "split_by": ["build"], "window": {"0": 50, "30": "inf"}},
        "hunt": {
            "teams": [{"name": "monster", "size": 1}, {"name": "hunters", "size": 4}],
            "rating_from": False,
            "rules": {"levels": {"kind": "spread", "attribute": "level", "max": 5}},
        },
    },
}


def run(folder, *command):
    tools = [str(Path(sys.executable).parent), str(HERE / "node_modules/.bin"), os.environ["PATH"]]
    environment = {**os.environ, **OFFLINE, "PATH": os.pathsep.join(tools)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-5_000:]
    return done.stdout


def generate(folder, words):
    """Runs the one command of the manual that has these words."""
    manual = (ROOT / "docs/clients.md").read_text(encoding="utf-8").replace("\\\n", "")
    (command,) = re.findall(rf"^(?:npx )?(.*{words} .*)", manual, re.MULTILINE)
    run(folder, "bash", "-ec", command)


def build_go(folder):
    go, _ = program("go"), program("java")
    generate(folder, "-g go")
    client = folder / "matchmaker"
    shutil.copytree(VALIDATOR, folder / "validator")
    (folder / "validator/go.mod").write_text("module gopkg.in/validator.v2\n")
    shutil.copytree(HERE / "go", client / "duel")
    edits = ["-module=example.com/matchmaker", "-replace=gopkg.in/validator.v2=../validator"]
    run(client, go, "mod", "edit", *edits)
    run(client, go, "vet", "./duel")
    run(client, go, "build", "-o", "play", "./duel")
    return [client / "play"]


def build_csharp(folder, source="csharp", words="-g csharp"):
    dotnet, _ = program("dotnet"), program("java")
    generate(folder, words)
    for file in (HERE / "Duel.csproj", HERE / source / "Duel.cs"):
        shutil.copy(file, folder)
    run(folder, dotnet, "build", "Duel.csproj", "--disable-build-servers", "-o", "out", "-clp:ErrorsOnly")
    return [dotnet, folder / "out/Duel.dll"]


def build_nswag(folder):
    program("npm")
    return build_csharp(folder, "nswag", "openapi2csclient")


@pytest.mark.parametrize("build", [build_go, build_csharp, build_nswag])
def test_a_generated_client_plays_a_rated_duel(build, redis_url, tmp_path):
    with Client(redis_url) as client, serving(redis_url, {Role.ADMIN: ["key"]}) as api:
        client.apply(CONFIG)
        (tmp_path / "openapi.json").write_text(api.get("/openapi.json").text)
        seen = json.loads(run(tmp_path, *build(tmp_path), str(api.base_url), "key"))
        (match,) = client.list_matches(status="finished")
        assert seen == {
            "match": match.id,
            "refusal": "already_queued",
            "created_at": match.created_at,
            "rating": 1516,
            "events": len(client.read_events()),
            "queue": "duel",
            "changes": [],
        }
