import traceback

import pytest
from redis.exceptions import ResponseError

from matchmaker import AsyncClient, Client
from matchmaker.errors import Invalid
from matchmaker.store.redis.connection import unavailable
from matchmaker.store.redis.urls import parse, redact

BAD = {
    "127.0.0.1:6379": "starts with redis://",
    "http://:hunter2@127.0.0.1": "starts with redis://",
    ":hunter2@127.0.0.1": "starts with redis://",
    "redis://:hunter2": "ports",
    "redis://:hunter2/x@127.0.0.1": "percent-encode",
    "redis://me:12/hunter2@127.0.0.1": "percent-encode",
    "redis://me:12?hunter2@127.0.0.1": "percent-encode",
    "redis://me:12#hunter2@127.0.0.1": "percent-encode",
    "redis://me:[hunter2]@127.0.0.1": "percent-encode",
    "redis://:hunter2@127.0.0.1:port": "ports",
    "redis://:hunter2@127.0.0.1/games": "database",
    "redis://:hunter2@127.0.0.1,127.0.0.1": "several hosts",
    "redis://127.0.0.1?password=a@hunter2&replicas=-1": "replicas",
    "redis://127.0.0.1?password=a&hunter2&replicas=one": "replicas",
    "redis://:hunter2@127.0.0.1?replica=1": "options",
    "redis+cluster://:hunter2@127.0.0.1?replica=1": "options",
    "redis+cluster://:hunter2@127.0.0.1/1": "database 0",
    "redis+sentinel://127.0.0.1?sentinel_password=hunter2": "service",
    "redis+sentinel://127.0.0.1/games?sentinel_pasword=hunter2": "options",
}


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("url", BAD)
def test_a_bad_url_is_refused_at_once_without_its_password(kind, url):
    with pytest.raises(Invalid, match=BAD[url]) as refusal:
        kind(url)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


def test_a_sentinel_url_has_hosts_a_service_and_a_database():
    address = parse("rediss+sentinel://me:p%40ss@a,b:7,[::1]:8/games/2?replicas=1")
    assert address.hosts == [("a", 26379), ("b", 7), ("::1", 8)]
    assert (address.tls, address.service, address.replicas) == (True, "games", 1)
    assert address.options == {"username": "me", "password": "p@ss", "db": 2}


def test_redaction_keeps_what_is_not_secret():
    assert redact("redis://me:pw@host:1/0?replicas=1") == "redis://***@host:1/0?replicas=1"
    assert redact("redis://host?password=pw&db=1") == "redis://host?password=***&db=1"
    assert redact("redis://127.0.0.1:6379/0") == "redis://127.0.0.1:6379/0"


@pytest.mark.parametrize("replicas", [-1, True, "1", 1.0])
def test_replicas_is_a_whole_number(replicas):
    with pytest.raises(Invalid, match="replicas"):
        Client("redis://127.0.0.1", replicas=replicas)


def test_arguments_that_the_server_quotes_are_left_out():
    said = ResponseError("unknown command 'HELLO', with args beginning with: '3' 'AUTH' 'me' 'hunter2'")
    shown = "".join(traceback.format_exception(unavailable(said)))
    assert "unknown command 'HELLO'" in shown
    assert "hunter2" not in shown
