"""One chaos run: start the stage, strike each fault in turn, and check the histories."""

from collections import defaultdict
from dataclasses import dataclass, field

from matchmaker import Invalid
from tests.chaos import ledger_rules
from tests.chaos.faults import REPLICAS_NEEDED
from tests.chaos.restores import DATABASES, StageWithHistory
from tests.chaos.rules import LOSSES, RULES
from tests.chaos.stage import Stage, Stalled


@dataclass
class Verdict:
    """`losses` are what a failover took from clients that waited for too few replicas. Both are by rule."""

    histories: list
    problems: dict = field(default_factory=lambda: defaultdict(list))
    losses: dict = field(default_factory=lambda: defaultdict(list))


def run(topology, mode, faults, seed, replicas=0, say=print):
    with_history = topology in DATABASES
    with (StageWithHistory if with_history else Stage)(topology, mode, seed, replicas) as stage:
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
            for rule in ledger_rules.RULES if with_history else RULES:
                if found := sorted(rule(realm.history)):
                    (verdict.losses if rule in may_lose else verdict.problems)[rule.__name__] += found
            # Until a worker notices that Redis is empty, the realm has no ladder.
            for crash in [one for one in realm.crashes if not (with_history and isinstance(one, Invalid))]:
                verdict.problems["callers_get_only_our_errors"].append(repr(crash))
        for line in stage.worker_log():
            # A worker is right to report these, which the faults bring about.
            states = ("realm_lost",) if with_history else ("full", "read_only")
            expected = line.get("event") == "redis_state" and line["state"] in states
            if line["level"] in ("error", "critical") and not expected:
                verdict.problems["workers_log_no_errors"].append(str(line))
    return verdict
