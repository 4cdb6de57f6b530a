import json
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import ExitStack

import pytest
import redis
from rq import Queue
from rq.serializers import JSONSerializer
from rq.suspension import suspend

from matchmaker import Client, Invalid
from matchmaker_workers.worker import Worker
from tests.builders import solo, statuses
from tests.servers import Server
from tests.topologies import ClusterGroup
from tests.workers.doubles import PATIENCE_SECONDS, Fleet, eventually


def configured(url, mode, **delivery):
    client = Client(url)
    client.apply({"queues": {"q": {}}, "delivery": {"mode": mode, **delivery}})
    return client


def play(client, *names):
    client.submit_many(map(solo, names))
    return client.wait(names[0], PATIENCE_SECONDS).status


def rq_runners(url):
    with redis.Redis.from_url(url) as connection:
        return connection.scard("rq:workers")


def test_rq_suspend_stops_no_delivery_and_is_logged_once(redis_url, caplog):
    with redis.Redis.from_url(redis_url) as connection, Worker(redis_url, game_server=Fleet()):
        client = configured(redis_url, "rq")
        suspend(connection)
        assert [play(client, *pair) for pair in ("ab", "cd")] == ["matched"] * 2
    assert caplog.text.count("RQ is suspended, but delivery goes on") == 1


def test_a_running_worker_follows_apply_from_mode_to_mode(redis_url):
    fleet = Fleet()
    with Worker(redis_url, game_server=fleet):
        assert play(configured(redis_url, "rq"), "a", "b") == "matched"
        assert rq_runners(redis_url) > 0
        assert play(client := configured(redis_url, "direct"), "c", "d") == "matched"
        eventually(lambda: rq_runners(redis_url) == 0)
        assert len(client.status().workers) == 1
    assert (len(fleet.started), client.status().workers, client.check().violations) == (2, [], [])


@pytest.mark.parametrize("mode", ["rq", "direct"])
def test_a_hung_game_server_holds_up_neither_matching_nor_other_matches(redis_url, mode):
    client, fleet = Client(redis_url), Fleet(hangs_for="a")
    client.apply(
        {"queues": {"q": {}, "team": {"team_size": 2}}, "delivery": {"mode": mode, "attempt_timeout": 50}}
    )
    with Worker(redis_url, game_server=fleet):
        client.submit_many([solo("a"), solo("b")])
        eventually(lambda: fleet.started)
        client.submit_many([solo(name, queue="team") for name in "wxyz"])
        client.wait("w", PATIENCE_SECONDS)
        assert statuses(client, "a", "w") == ["placing", "matched"]
        threading.Timer(0.2, fleet.released.set).start()
    assert statuses(client, "a") == ["matched"], "a stop lets the calls under way finish"


def test_rq_may_have_a_redis_of_its_own_where_a_failed_job_is_json_and_short_lived(redis_url):
    client, rq_url = configured(redis_url, "rq"), f"{redis_url}/1"
    with Worker(redis_url, game_server=Fleet(OSError("full")), rq_url=rq_url):
        assert play(client, "a", "b") == "matched"
    connection = redis.Redis.from_url(rq_url)
    queue = Queue("matchmaker-default", connection=connection, serializer=JSONSerializer)
    (failed,) = map(queue.fetch_job, queue.failed_job_registry.get_job_ids())
    assert list(failed.args) == [client.get_ticket("a").match_id]
    assert connection.keys("rq:job:*") == [
        failed.key if isinstance(failed.key, bytes) else failed.key.encode()
    ]
    assert 0 < connection.ttl(failed.key) <= 300
    assert redis.Redis.from_url(redis_url).keys("rq:*") == []


def test_a_job_carries_many_matches_and_names_the_one_that_failed(redis_url):
    client, fleet = configured(redis_url, "rq"), Fleet({}, {}, OSError("full"))
    client.submit_many([solo(f"p{n}") for n in range(100)])
    with Worker(redis_url, game_server=fleet):
        eventually(lambda: client.status().queues[0].human_matches == 50)
    queue = Queue("matchmaker-default", connection=redis.Redis.from_url(redis_url), serializer=JSONSerializer)
    (job,) = map(queue.fetch_job, queue.failed_job_registry.get_job_ids())
    ((refused, _),) = Counter(fleet.started).most_common(1)
    assert set(job.description.split()) == {"place", *fleet.started}
    assert job.latest_result().exc_string.rstrip().endswith(f"AttemptFailed: {refused}: OSError: full")


def test_workers_that_share_rqs_jobs_each_keep_to_their_concurrency(redis_url):
    client, fleets = configured(redis_url, "rq", attempt_timeout=50), {}
    released = threading.Event()
    with ExitStack() as stack:
        for width in (2, 9):
            fleets[width] = fleet = Fleet(hangs_for="everyone")
            fleet.released = released
            stack.enter_context(Worker(redis_url, game_server=fleet, concurrency=width))
        stack.callback(released.set)
        client.submit_many([solo(f"p{n}") for n in range(60)])
        eventually(lambda: sum(len(fleet.started) for fleet in fleets.values()) >= 11)
        assert [len(fleet.started) for fleet in fleets.values()] == [2, 9]
        released.set()
        eventually(lambda: client.status().queues[0].human_matches == 30)


@pytest.mark.parametrize("scheme", ["redis+cluster", "REDIS+Cluster"])
def test_rq_on_a_cluster_url_is_refused(scheme):
    with pytest.raises(Invalid, match="RQ cannot run on Redis Cluster"):
        Worker("redis://127.0.0.1:1", rq_url=f"{scheme}://127.0.0.1:1")


@pytest.mark.usefixtures("needs_server")
def test_a_cluster_behind_a_plain_url_is_noticed_and_delivered_to_directly(caplog):
    with ClusterGroup() as cluster:
        url = cluster.owner("default").url
        with Worker(url, game_server=Fleet()):
            assert play(configured(url, "rq"), "a", "b") == "matched"
    assert "RQ cannot run on Redis Cluster" in caplog.text


@pytest.mark.usefixtures("needs_server")
def test_a_runner_that_cannot_take_jobs_says_why(caplog):
    with Server() as server:
        configured(server.url, "rq")
        redis.Redis.from_url(server.url).execute_command("ACL", "SETUSER", "default", "-@blocking")
        with Worker(server.url, game_server=Fleet()):
            eventually(lambda: "check the user's ACL rules" in caplog.text)


@pytest.mark.usefixtures("needs_server")
def test_a_worker_outlasts_a_restart_of_redis(caplog):
    with Server() as server, Worker(server.url, game_server=Fleet()):
        assert play(configured(server.url, "rq"), "a", "b") == "matched"
        server.kill()
        eventually(lambda: "trying again" in caplog.text)
        server.start()
        assert play(configured(server.url, "rq"), "c", "d") == "matched"


@pytest.mark.usefixtures("needs_server")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_process_warns_in_json_without_the_password_and_stops_cleanly(stop, tmp_path):
    with Server("--requirepass", "hunter2", "--maxmemory-policy", "allkeys-lru") as server:
        url, alive = server.url.replace("//", "//:hunter2@"), tmp_path / "alive"
        client = configured(url, "rq")
        command = [sys.executable, "-m", "matchmaker", "worker"]
        environment = {"MATCHMAKER_REDIS_URL": url, "MATCHMAKER_ALIVE_FILE": str(alive)}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                eventually(lambda: client.status().workers)
                alive.unlink()
                eventually(alive.exists)
                process.send_signal(stop)
                log = process.communicate(timeout=PATIENCE_SECONDS)[1]
            finally:
                process.kill()
        assert (process.returncode, client.status().workers, alive.exists()) == (0, [], False)
    assert {"started", "no_game_server", "stopped"} <= {
        json.loads(line)["event"] for line in log.splitlines()
    }
    assert "allkeys-lru" in log
    assert "hunter2" not in log
