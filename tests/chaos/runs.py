"""One chaos run: start the stage, strike each fault in turn, and check the histories."""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.chaos.faults import REPLICAS_NEEDED
from tests.chaos.rules import LOSSES, broken
from tests.chaos.stage import Stage, Stalled


@dataclass
class Verdict:
    """`losses` are what a failover took from clients that waited for too few replicas. Both are by rule."""

    histories: list
    problems: dict = field(default_factory=lambda: defaultdict(list))
    losses: dict = field(default_factory=lambda: defaultdict(list))


def run(topology, mode, faults, seed, replicas=0, say=print):
    with Stage(topology, mode, seed, replicas) as stage:
        verdict = Verdict([realm.history for realm in stage.realms])
        try:
            for fault in faults:
                say(f"  {fault.__name__}: {fault(stage)}")
                stage.flows()
        except Stalled as stall:
            verdict.problems["progress_never_stops"].append(str(stall))
        stage.finish(stalled=bool(verdict.problems))
        may_lose = LOSSES if any(replicas < REPLICAS_NEEDED.get(fault, 0) for fault in faults) else []
        for realm in stage.realms:
            for rule, found in broken(realm.history).items():
                (verdict.losses if rule in may_lose else verdict.problems)[rule.__name__] += found
            for crash in realm.crashes:
                verdict.problems["callers_get_only_our_errors"].append(repr(crash))
        for line in stage.worker_log():
            # A worker is right to report these two, which the faults bring about.
            expected = line.get("event") == "redis_state" and line["state"] in ("full", "read_only")
            if line["level"] in ("error", "critical") and not expected:
                verdict.problems["workers_log_no_errors"].append(str(line))
    return verdict
