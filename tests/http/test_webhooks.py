import base64
import logging
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from matchmaker import PENDING, FleetBusy, Invalid, Match
from matchmaker.http.webhooks import WebhookError, WebhookGameServer
from matchmaker.models.matches import TimelineEntry

SECRET, NEXT_SECRET = ("whsec_" + base64.b64encode(letter * 32).decode() for letter in (b"a", b"b"))


def match(match_id="m1"):
    return Match(
        id=match_id,
        queue="q",
        status="placing",
        player_ids=["Zoë"],
        ticket_ids=["t"],
        created_at=1,
        teams=[],
        rated=False,
    )


def reply(status, content=b"", extra=""):
    return [f"HTTP/1.1 {status} X\r\n{extra}Content-Length: {len(content)}\r\n\r\n".encode() + content]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["content-length"]))
        self.server.calls.append((dict(self.headers), content))
        with suppress(OSError):
            for piece in self.server.answer(self.headers):
                self.wfile.write(piece)


@pytest.fixture
def game(monkeypatch):
    monkeypatch.setenv("MATCHMAKER_WEBHOOK_SECRET", SECRET)
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.answer = [], lambda headers: reply(200, b'{"port": 7}')
        server.url = f"http://user:hidden@127.0.0.1:{server.server_port}/hidden?token=hidden"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_start_is_signed_with_every_secret_and_returns_the_assignment(game):
    assert WebhookGameServer(game.url, secret=f"{SECRET},{NEXT_SECRET}").start_match(match()) == {"port": 7}
    ((headers, content),) = game.calls
    for secret in (SECRET, NEXT_SECRET):
        payload = Webhook(secret).verify(content, headers)
        assert (payload["type"], Match(**payload["data"])) == ("match.start", match())
    assert base64.b64decode(headers["authorization"].split()[1]) == b"user:hidden"


def test_repeats_share_an_id_and_an_abort_has_its_own(game):
    server, late = WebhookGameServer(game.url), match()
    late.timeline.append(TimelineEntry(at=2, type="assigned_late"))
    for call in (server.start_match, server.start_match, server.abort_match, server.abort_match):
        call(match())
    server.abort_match(late)
    server.start_match(match("m1:abort"))
    server.start_match(match("é.1"))
    ids = [headers["webhook-id"] for headers, _ in game.calls]
    assert ids == ["m1", "m1", "m1:abort", "m1:abort", "m1:abort:1", "m1%3Aabort", "%C3%A9%2E1"]
    assert Webhook(SECRET).verify(game.calls[2][1], game.calls[2][0])["type"] == "match.abort"


@pytest.mark.parametrize(("call", "since"), [("start_match", "attempt_failed"), ("abort_match", "aborted")])
def test_a_repeat_has_the_same_body(game, call, since):
    send, again = getattr(WebhookGameServer(game.url), call), match()
    again.timeline += [TimelineEntry(at=2, type=since), TimelineEntry(at=3, type="flagged")]
    send(match())
    send(again)
    (_, first), (headers, second) = game.calls
    assert first == second
    assert Webhook(SECRET).verify(second, headers)["timestamp"] == "1970-01-01T00:00:01Z"


@pytest.mark.parametrize(
    ("said", "seconds"),
    [("20", 20), ("a date", 90), ("86400", 300), ("-5", 0), ("soon", 0), ("nan", 0), (formatdate(0), 0)],
)
def test_a_refusal_passes_its_retry_after_on(game, said, seconds):
    said = formatdate(time.time() + 90, usegmt=True) if said == "a date" else said
    game.answer = lambda headers: reply(503, extra=f"Retry-After: {said}\r\n")
    with pytest.raises(WebhookError, match="answered 503") as failure:
        WebhookGameServer(game.url).start_match(match())
    asked = failure.value.retry_after if isinstance(failure.value, FleetBusy) else 0
    assert asked == pytest.approx(seconds, rel=0.2)


@pytest.mark.parametrize(("size", "warned"), [(23, True), (24, False), (64, False), (65, True)])
def test_a_secret_of_a_length_outside_the_standard_works_with_a_warning(game, caplog, size, warned):
    secret = base64.b64encode(b"k" * size).decode()
    assert WebhookGameServer(game.url, secret=f"whsec_{secret}").start_match(match()) == {"port": 7}
    assert (f"has {size} bytes" in caplog.text, secret in caplog.text) == (warned, False)


@pytest.mark.parametrize(("status", "result"), [(202, PENDING), (204, {})])
def test_202_is_pending_and_no_content_is_an_empty_assignment(game, status, result):
    game.answer = lambda headers: reply(status)
    assert WebhookGameServer(game.url).start_match(match()) == result


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (reply(500, b"hidden"), "answered 500"),
        (reply(307, extra="Location: /elsewhere\r\n"), "redirects are not followed"),
        (reply(200, b"[1]"), "JSON object"),
        (reply(200, b'{"x": NaN}'), "JSON object"),
        (reply(200, b"[" * 5_000), "JSON object"),
        (reply(200, b" " * 70_000), "over 65,536 bytes"),
        ([b"hidden\r\n\r\n"], "broke off"),
    ],
)
def test_a_bad_answer_fails_the_attempt_and_shows_no_credentials(game, answer, told, caplog):
    caplog.set_level(logging.INFO)
    game.answer = lambda headers: answer
    with pytest.raises(WebhookError, match=told) as failure:
        WebhookGameServer(game.url).start_match(match())
    assert len(game.calls) == 1
    assert "hidden" not in "".join(traceback.format_exception(failure.value)) + caplog.text


def test_an_answer_that_trickles_is_cut_off(game):
    done = threading.Event()

    def trickle(headers):
        yield b"HTTP/1.1 200 OK\r\nX: "
        for _ in range(500):
            if not done.wait(0.02):
                yield b"x"

    game.answer = trickle
    with pytest.raises(WebhookError, match=r"within 0\.2 s"):
        WebhookGameServer(game.url, timeout=0.2).start_match(match())
    done.set()


def test_threads_that_share_the_sender_get_their_own_answers(game):
    game.answer = lambda headers: reply(200, f'{{"id": "{headers["webhook-id"]}"}}'.encode())
    ids = [f"m{number}" for number in range(24)]
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(WebhookGameServer(game.url).start_match, map(match, ids))
    assert [answer["id"] for answer in answers] == ids


def test_a_missing_secret_or_a_bad_url_is_refused_at_the_start(game, monkeypatch):
    for url in ("ftp://user:hidden@127.0.0.1", "http://", "http://user:hidden@127.0.0.1:port"):
        with pytest.raises(Invalid, match="URL") as refusal:
            WebhookGameServer(url)
        assert "hidden" not in str(refusal.value)
    with pytest.raises(Invalid, match="base64"):
        WebhookGameServer(game.url, secret="not-base64!")
    monkeypatch.delenv("MATCHMAKER_WEBHOOK_SECRET")
    with pytest.raises(Invalid, match="needs MATCHMAKER_WEBHOOK_SECRET"):
        WebhookGameServer(game.url)


def test_importing_the_sender_does_not_load_the_web_framework():
    code = "import sys, matchmaker.http.webhooks; sys.exit('fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
