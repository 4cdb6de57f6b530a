import sys
from types import SimpleNamespace

import pytest

from matchmaker import Invalid
from matchmaker_workers import game_servers

MATCH = SimpleNamespace(id="m", player_ids=["a", "b"])
MODULE = """
from matchmaker import GameServer

class Duck:
    def start_match(self, match): return {"id": match.id}
class Silent:
    def start_match(self, match): pass
class Awaited:
    async def start_match(self, match): return {"awaited": True}
class Plain:
    def start_game(self, *ids): games.append(ids); return "ignored"
class Derived(Plain, GameServer): pass
class Empty(GameServer): pass
class Needy:
    def __init__(self, url): pass
def start_match(match): return {"module": True}
duck, games = Duck(), []
"""


@pytest.fixture(autouse=True)
def _module_in_the_current_directory(tmp_path, monkeypatch):
    (tmp_path / "my_fleet.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("my_fleet", None)


@pytest.mark.parametrize(
    ("name", "assignment"),
    [
        (":duck", {"id": "m"}),
        (":Duck", {"id": "m"}),
        (":Silent", {}),
        (":Awaited", {"awaited": True}),
        ("", {"module": True}),
    ],
)
def test_any_object_with_start_match_will_do(name, assignment):
    server = game_servers.load(f"my_fleet{name}")
    assert game_servers.start(server, MATCH) == assignment
    game_servers.abort(server, MATCH)


@pytest.mark.parametrize("name", ["Plain", "Derived"])
def test_start_game_gets_the_ids_and_gives_an_empty_assignment(name):
    assert game_servers.start(game_servers.load(f"my_fleet:{name}"), MATCH) == {}
    assert sys.modules["my_fleet"].games == [("a", "b")]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("my_fleet:Empty", "has neither"),
        ("my_fleet:Needy", "missing 1 required"),
        ("my_fleet:gone", "no attribute 'gone'"),
        ("no_fleet:x", "No module named"),
        ("./my_fleet.py", "package.module:object"),
        ("ftp://me:hunter2@host", r"ftp://\*\*\*@host"),
    ],
)
def test_a_game_server_that_cannot_work_is_refused_at_the_start(name, cause):
    with pytest.raises(Invalid, match=cause):
        game_servers.load(name)
