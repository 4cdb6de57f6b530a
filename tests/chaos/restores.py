"""A realm with a history, and the faults that take its Redis back in time."""

import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from matchmaker import Client
from tests.chaos.ledger_rules import Ledger
from tests.chaos.stage import Stage
from tests.chaos.traffic import BOARDS
from tests.history.playing import sql
from tests.history.postgres import Postgres
from tests.topologies import frozen

DATABASES = ("sqlite", "postgresql")
# Enough ratings that a restore from nothing lasts long enough to be struck.
_BYSTANDERS = 30_000


class StageWithHistory(Stage):
    """Only the workers have the history's URL, so the traffic cannot tell that Redis has lost anything."""

    def __init__(self, database, *settings):
        super().__init__("server", *settings)
        self._kind, self.ledger = database, Ledger()

    def _start(self):
        if self._kind == "sqlite":
            self.database = f"sqlite:///{self.enter_context(tempfile.TemporaryDirectory())}/history.db"
        else:
            self.database = self.enter_context(Postgres()).new_database()
        super()._start()
        self.until(lambda: not self.client.status().history.starting, "the starting record")
        # From now on it starts from whatever snapshot lies in its folder.
        self.redis.admin.config_set("appendonly", "no")
        self.redis.file.write_text(self.redis.file.read_text().replace("appendonly yes", ""))

    def start_worker(self, realm="main"):
        with mock.patch.dict(os.environ, MATCHMAKER_HISTORY_URL=self.database):
            return super().start_worker(realm)

    def finish(self, *, stalled=False):
        (realm,), ledger = self.realms, self.ledger
        realm.stop()

        def archived():
            status = self.client.status()
            backlog = status.history
            active = status.placing + sum(queue.waiting + queue.held for queue in status.queues)
            return not (active or backlog.unarchived or backlog.changes or backlog.starting)

        self.until(archived, "the history to have everything", 60)
        with Client(self.redis.url, "main", history=self.database) as client:
            ledger.read(client, self.database, BOARDS)
        self.history.ledger = ledger
        self.history.violations = ledger.violations


def _lose(stage, snapshot, unnoticed_seconds=0):
    """Kill Redis, and start it from the snapshot or empty. Returns how many reports it took unnoticed."""
    with ExitStack() as asleep:
        # A result has the time of the read that it was worked out from, which comes before its write.
        struck = time.time() - 0.25
        at_risk = stage.redis.admin.zrange("mm:{main}:unarchived", 0, -1)
        stage.redis.kill()
        stage.ledger.at_risk.append((struck, time.time(), set(at_risk)))
        dump = Path(stage.redis.directory, "dump.rdb")
        dump.unlink(missing_ok=True)
        if snapshot:
            shutil.copy(snapshot, dump)
        for worker in stage.workers if unnoticed_seconds else ():
            asleep.enter_context(frozen(worker))
        stage.redis.start()
        first = len(stage.history.calls)
        # The length of the fault, not a wait for anything.
        time.sleep(unnoticed_seconds)
        return sum(call.acknowledged and "report" in call.name for call in stage.history.calls[first:])


def _restored(stage):
    since = stage.ledger.at_risk[-1][1]

    def announced():
        events = stage.client.read_events(f"{since * 1000:.0f}", limit=1000)
        return [event for event in events if event.type == "history.restored"]

    event = stage.until(announced, "the restore", 60)[0]
    assert event.data["changes"]
    return f"{event.data['changes']} changes were back {event.at - since:.1f} s later"


def _snapshot(stage):
    """From about a moment at which a match awaits its result, and so takes that a second time."""
    copy = Path(stage.directory, "snapshot.rdb")
    stage.until(lambda: stage.client.list_matches(status="ready", limit=1), "a live match")
    stage.redis.admin.save()
    shutil.copy(Path(stage.redis.directory, "dump.rdb"), copy)
    stage.flows(10)
    ended = [match.id for match in stage.client.list_matches(status="finished", limit=1)]
    stage.until(lambda: sql(stage.database, f"SELECT 1 FROM matches WHERE id = '{ended[0]}'"), "the history")
    return copy


def restore_snapshot(stage):
    _lose(stage, _snapshot(stage))
    return f"went back to a snapshot; {_restored(stage)}"


def restore_snapshot_unnoticed(stage):
    for _ in range(10):
        results = _lose(stage, _snapshot(stage), unnoticed_seconds=2)
        said = _restored(stage)
        if results:
            return f"went back to a snapshot, and took {results} reports before a worker noticed; {said}"
    raise AssertionError("no result came in unnoticed")


def restart_empty(stage):
    _lose(stage, None)
    return f"started empty; {_restored(stage)}"


def kill_the_restorer(stage):
    rows = [{"player_id": f"bystander-{n}", "rating": 1500} for n in range(_BYSTANDERS)]
    stage.client.import_ratings("elo", rows)
    count = "SELECT count(*) FROM ledger_values WHERE name LIKE 'bystander%'"
    stage.until(lambda: sql(stage.database, count) == [(_BYSTANDERS,)], "the import to be archived", 60)
    _lose(stage, None)
    stage.until(lambda: stage.redis.admin.hlen("mm:{main}:board:elo") > 1_000, "the first ratings")
    for worker in stage.workers:
        worker.kill()
        worker.wait()
    done = stage.redis.admin.hlen("mm:{main}:board:elo")
    assert stage.client.status().behind_history
    stage.workers = [stage.start_worker() for _ in stage.workers]
    return f"started empty, and every worker was killed after {done:,} ratings; {_restored(stage)}"


RESTORES = [restore_snapshot, restore_snapshot_unnoticed, restart_empty, kill_the_restorer]
