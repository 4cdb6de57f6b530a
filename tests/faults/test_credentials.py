"""Passwords that are short-lived tokens."""

import pytest
import redis
from click.testing import CliRunner
from redis.auth.token import SimpleToken

from matchmaker import Client, Invalid
from matchmaker.cli import main
from tests.topologies import Node


class Tokens(redis.credentials.StreamingCredentialProvider):
    current = "first"
    renew = None

    def get_credentials(self):
        return "game", Tokens.current

    async def get_credentials_async(self):
        return self.get_credentials()

    def on_next(self, callback):
        Tokens.renew = callback

    def on_error(self, callback): ...

    def is_streaming(self):
        return True


@pytest.fixture
def node(needs_server, monkeypatch):
    monkeypatch.setattr(Tokens, "current", "first")
    with Node("user game on >first ~* &* +@all", "user default on nopass +ping +acl +client") as started:
        started.url += f"?credential_provider={__name__}:Tokens"
        yield started


def test_each_new_connection_asks_the_provider(node, open_client):
    client = open_client(node.url)
    client.apply({"queues": {"q": {}}})
    Tokens.current = "second"
    node.admin.execute_command("ACL", "SETUSER", "game", "resetpass", ">second")
    assert node.admin.client_kill_filter(user="game")
    assert list(client.get_config().queues) == ["q"]


def test_a_renewed_token_reaches_the_open_connections(node):
    with Client(node.url) as client:
        client.status()
        node.admin.execute_command("ACL", "SETUSER", "renewed", "on", ">second", "~*", "+@all")
        Tokens.renew(SimpleToken("second", -1, 0, {"oid": "renewed"}))
        assert "renewed" in {one["user"] for one in node.admin.client_list()}


def test_the_commands_take_a_provider(node):
    assert CliRunner().invoke(main, ["--redis", node.url, "status"]).exit_code == 0
    assert CliRunner().invoke(main, ["--redis", node.url.partition("?")[0], "status"]).exit_code == 1


@pytest.mark.parametrize("name", ["no_such_module:Tokens", "not a name", "math:pi", "math:floor"])
def test_a_name_that_is_no_provider_is_refused_at_once(name):
    with pytest.raises(Invalid, match="credential_provider"):
        Client(f"redis://127.0.0.1?credential_provider={name}")
