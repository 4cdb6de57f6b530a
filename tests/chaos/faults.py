"""The faults. Each strikes under traffic, asserts that it really happened, heals, and says what it did."""

import random
import time
from contextlib import suppress

import redis

from tests.chaos.overload import fleet_outage, surge
from tests.chaos.traffic import ATTEMPT_TIMEOUT, GROUP, configuration
from tests.topologies import SERVICE, frozen

# A lost worker's lease on a match that it had not yet begun to place, and some slack.
_PLACED_WITHIN = ATTEMPT_TIMEOUT + 5 + 2


def _caught_in_delivery(stage):
    """A worker, and the match for which it waits on the game server just now."""
    since, workers = time.time(), {worker.pid: worker for worker in stage.workers}
    stage.set_mood("slow")
    call = stage.until(
        lambda: [c for c in stage.server_calls("asked", since) if c["mood"] == "slow"], "a call"
    )[-1]
    stage.set_mood("well")
    return workers[call["pid"]], call["match"]


def _placed_by_another(stage, worker, match_id):
    """The seconds until all that was under way is placed, or None if the worker was struck too late."""
    struck = time.time()
    ids = [match.id for match in stage.client.list_matches(status="placing", limit=100)]

    def unplaced():
        while ids and stage.client.get_match(ids[-1]).assignment:
            ids.pop()
        return ids

    stage.until(lambda: not unplaced() or time.time() > struck + _PLACED_WITHIN, "placements")
    assert not unplaced(), f"not placed within {_PLACED_WITHIN} s: {stage.client.get_match(ids[-1])!r}"
    starters = {call["pid"] for call in stage.server_calls("started") if call["match"] == match_id}
    return time.time() - struck if starters and worker.pid not in starters else None


def _strike_in_delivery(stage, strike):
    for _ in range(5):
        if seconds := strike(*_caught_in_delivery(stage)):
            return f"in a call to the game server; its matches were placed {seconds:.1f} s later"
    raise AssertionError("no worker was struck during delivery")


def kill_worker(stage):
    def strike(worker, match_id):
        worker.kill()
        assert worker.wait() == -9
        stage.workers.remove(worker)
        stage.workers.append(new := stage.start_worker())
        seconds = _placed_by_another(stage, worker, match_id)
        stage.until(
            lambda: any(f"-{new.pid}-" in w.name for w in stage.client.status().workers), "a new worker"
        )
        return seconds

    said = _strike_in_delivery(stage, strike)
    time.sleep(stage.rng.random() / 2)
    strike(stage.rng.choice(stage.workers), None)
    return f"killed {said}; then another at a random moment"


def pause_worker(stage):
    def strike(worker, match_id):
        with frozen(worker):
            return _placed_by_another(stage, worker, match_id)

    said = _strike_in_delivery(stage, strike)
    time.sleep(stage.rng.random() / 2)
    strike(stage.rng.choice(stage.workers), None)
    return f"paused {said}; then another at a random moment"


def restart_redis(stage):
    # Only now, since it makes each of RQ's commands wait for the disk.
    stage.redis.admin.config_set("appendfsync", "always")
    stage.flows(1)
    before, seen = stage.redis.admin.info()["run_id"], len(stage.worker_log())
    stage.redis.kill()
    for worker in stage.workers:

        def noticed(pid=worker.pid):
            return any(
                e.get("event") == "unavailable" and f"-{pid}-" in e["worker"]
                for e in stage.worker_log()[seen:]
            )

        stage.until(noticed, "the workers to notice")
    since = time.time()
    stage.redis.start()
    assert stage.redis.admin.info()["run_id"] != before
    stage.until(
        lambda: sum(w.seen_at > since for w in stage.client.status().workers) == 2, "both workers' return"
    )
    return "killed, and restarted from its AOF; both workers came back"


def flush_scripts(stage):
    def misses():
        return stage.redis.admin.info("errorstats").get("errorstat_NOSCRIPT", {"count": 0})["count"]

    before = misses()
    for _ in range(5):
        stage.redis.admin.script_flush()
        stage.flows(1)
    assert misses() >= before + 5
    return f"{misses() - before} calls found their script gone"


def lose_replies(stage):
    before, rng = len(stage.relay.lost), random.Random(stage.seed)
    stage.relay.loses = lambda request: b"EVAL" in request[:20] and rng.random() < 0.15
    stage.until(lambda: len(stage.relay.lost) >= before + 100, "replies to be lost")
    stage.relay.loses = lambda request: False
    return f"{len(stage.relay.lost) - before} replies were lost after their script had run"


def fill_memory(stage):
    stage.redis.admin.config_set("maxmemory", 1)
    first, since = len(stage.history.calls), time.time()

    def refused():
        return sum("out of memory" in str(call.outcome) for call in stage.history.calls[first:])

    stage.until(lambda: refused() >= 30, "joins to be refused")
    assert stage.client.cancel(f"while-full-{since}").status == "cancelled"
    calls = stage.history.calls[first:]
    new_data = {"submit", "ladder.join", "create_lobby", "join_lobby", "queue_lobby"}
    assert {call.name for call in calls if "out of memory" in str(call.outcome)} <= new_data
    stage.redis.admin.config_set("maxmemory", 0)
    return f"{refused()} joins were refused, and no other call"


def _upset_game_server(stage, mood, happened):
    since = time.time()
    stage.set_mood(mood)

    def struck():
        ids = {call["match"] for call in stage.server_calls("asked", since) if call["mood"] == mood}
        return [match for match in map(stage.client.get_match, sorted(ids)[:20]) if happened(match)]

    count = len(stage.until(struck, f"a game server that {mood} to show"))
    stage.set_mood("well")
    return count


def _timed_out(match):
    return any(entry.detail.get("reason") == "attempt_timeout" for entry in match.timeline)


def game_server_hangs(stage):
    return f"{_upset_game_server(stage, 'hangs', _timed_out)} or more attempts timed out"


def game_server_fails(stage):
    count = _upset_game_server(stage, "fails", lambda match: match.status == "failed")
    return f"{count} or more matches failed after their last attempt"


def game_server_is_late(stage):
    since = time.time()
    stage.set_mood("late")
    # Ended under the call, so that its late success is owed an abort.
    doomed = stage.until(
        lambda: [c for c in stage.server_calls("asked", since) if c["mood"] == "late"], "a call"
    )
    stage.client.void(doomed[-1]["match"])
    count = _upset_game_server(stage, "late", lambda match: _timed_out(match) and match.assignment)

    def drained():
        asked, started = (
            [c for c in stage.server_calls(w, since) if c["mood"] == "late"] for w in ("asked", "started")
        )
        return len(asked) == len(started)

    def aborted():
        mine = [
            c
            for w in ("started", "aborted")
            for c in stage.server_calls(w)
            if c["match"] == doomed[-1]["match"]
        ]
        return max(mine, key=lambda call: call["at"])["what"] == "aborted"

    stage.until(drained, "the late answers")
    stage.until(aborted, "the abort after a late success")
    return f"{count} or more late answers counted, and one for a void match was aborted"


def abandon_consumers(stage):
    client, history, settings = stage.client, stage.history, configuration(stage.mode)
    taken = stage.until(lambda: client.consume(GROUP, "deserter", block=1), "events for a consumer that dies")
    stage.until(lambda: taken[0].id in {event.id for event in history.consumed}, "another to take them over")

    stage.until(lambda: client.status().events > 300, "enough events for a cap that spares the live group")
    history.copy_events(client)
    (oldest,) = client.consume("abandoned", "deserter", limit=1)
    client.apply(settings | {"event_retention": 0}, force=True)
    stage.flows()
    assert client.read_events(limit=1)[0].id == oldest.id
    before = client.status()
    history.copy_events(client)
    client.apply(settings | {"max_events": before.events}, force=True)
    stage.until(lambda: client.status().events_dropped > before.events_dropped, "the cap to drop events")
    client.apply(settings)
    assert any("dropped" in warning for warning in client.check().warnings)
    assert client.drop_group("abandoned")
    return "a dead consumer's events were taken over; a dead group held the stream until max_events"


def apply_under_load(stage):
    client, modes = stage.client, [stage.mode, "direct" if stage.mode == "rq" else "rq"]
    for n in range(1, 5):
        assert client.apply(configuration(modes[n % 2], window=stage.rng.randrange(100, 300)))
        client.pause("duel")
        stage.flows(1)
        client.resume("duel")
    assert client.apply(configuration(stage.mode))
    return "the windows changed 5 times and the delivery mode 4 times, and a queue was paused and resumed"


def migrate_slot(stage):
    for _ in range(2):
        source, others = stage.redis.owner("main"), stage.realms[1].history.calls
        source.admin.config_resetstat()
        with stage.redis.migrating("main"):
            goal = len(others) + 50
            stage.until(lambda: len(others) > goal, "the other realms to go on")  # noqa: B023
            assert "errorstat_TRYAGAIN" in source.admin.info("errorstats")
        assert stage.redis.owner("main") is not source
        stage.flows()
    return "the realm moved twice, and the others went on meanwhile"


def _replaced(stage, primary):
    since = time.monotonic()
    stage.until(lambda: stage.redis.primary is not primary, "Sentinel to promote a replica")
    stage.flows(1)
    return f"results were taken again {time.monotonic() - since:.1f} s later"


def crash_primary(stage):
    primary = stage.redis.primary
    primary.kill()
    return f"killed; {_replaced(stage, primary)}"


def crash_isolated_primary(stage):
    primary = stage.redis.primary
    with stage.redis.replication_cut():
        # The length of the fault, not a wait for anything.
        time.sleep(2)
        assert primary.admin.info()["connected_slaves"] == 0
        primary.kill()
    return f"cut off from its replicas for 2 s, then killed; {_replaced(stage, primary)}"


def fail_over_by_hand(stage):
    primary = stage.redis.primary
    stage.redis.sentinel.admin.execute_command("SENTINEL", "FAILOVER", SERVICE)
    said = _replaced(stage, primary)

    def demoted():
        # The demotion closes every connection.
        with suppress(redis.ConnectionError):
            return primary.admin.info()["role"] == "slave"

    stage.until(demoted, "Sentinel to demote the old primary")
    return f"replaced while it ran; {said}"


def forget_players(stage):
    """Planted, to show that a run can fail: the index of who holds which ticket is removed."""
    for _ in range(5):
        assert stage.redis.admin.unlink("mm:{main}:players")
        stage.flows(1)
    return "the players' index was removed 5 times"


_ANYWHERE = [kill_worker, pause_worker, game_server_hangs, game_server_fails, game_server_is_late]
FAULTS = {
    "server": [
        *_ANYWHERE,
        restart_redis,
        flush_scripts,
        lose_replies,
        fill_memory,
        abandon_consumers,
        apply_under_load,
        surge,
        fleet_outage,
    ],
    "cluster": [migrate_slot, kill_worker],
    "sentinel": [crash_primary, crash_isolated_primary, fail_over_by_hand],
}
# To lose nothing. A primary that still runs is confirmed by any replica that has not yet left it.
REPLICAS_NEEDED = {crash_primary: 1, crash_isolated_primary: 1, fail_over_by_hand: 2}
