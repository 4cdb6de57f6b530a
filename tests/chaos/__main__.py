"""`make chaos`."""

import random
import sys

import click

from tests.chaos.faults import FAULTS, REPLICAS_NEEDED, forget_players
from tests.chaos.restores import DATABASES, RESTORES
from tests.chaos.runs import run

_FAULTS = FAULTS | dict.fromkeys(DATABASES, RESTORES)
_NAMES = list({fault.__name__: None for faults in _FAULTS.values() for fault in faults})
_LINES_SHOWN = 5


def _plans(names, modes, seed, repeat):
    """Each run's topology, mode, faults and replicas."""
    rng = random.Random(seed)
    for topology, known in _FAULTS.items():
        faults = [fault for fault in known if not names or fault.__name__ in names]
        if topology == "sentinel":
            # A failover uses its group up, so each has a run of its own.
            for fault in faults * repeat:
                mode = rng.choice(modes)
                yield from [
                    (topology, mode, [fault], replicas) for replicas in range(REPLICAS_NEEDED[fault] + 1)
                ]
        elif topology == "cluster" and known[0] in faults:
            yield topology, "direct", faults * repeat, 0
        elif topology in DATABASES and faults:
            yield topology, "direct", rng.sample(faults * repeat, len(faults) * repeat), 0
        elif topology == "server" and faults:
            yield from [(topology, m, rng.sample(faults * repeat, len(faults) * repeat), 0) for m in modes]


def _held(histories, topology):
    if topology in DATABASES:
        ledger = histories[0].ledger
        return f"the history has {len(ledger.matches):,} matches and {len(ledger.changes):,} changes"
    tickets, matches = (sum(len(getattr(one, kind)) for one in histories) for kind in ("tickets", "matches"))
    return f"{tickets:,} tickets, {matches:,} matches"


@click.command()
@click.option("--seed", type=int, default=1, show_default=True, help="For the traffic and the faults' order.")
@click.option("--fault", "names", type=click.Choice(_NAMES), multiple=True, help="Only these; default: all.")
@click.option("--mode", "modes", type=click.Choice(["rq", "direct"]), multiple=True, default=["rq", "direct"])
@click.option("--repeat", type=click.IntRange(1, 20), default=1, help="Strike each fault this many times.")
@click.option("--plant", is_flag=True, help="Instead, damage the realm, to see the run fail.")
def main(seed, names, modes, repeat, plant):
    """Run mixed traffic through faults on loopback, and check the history. Exits 1 if a rule is broken."""
    failed = False
    plans = [("server", modes[0], [forget_players], 0)] if plant else _plans(names, modes, seed, repeat)
    for topology, mode, faults, replicas in plans:
        click.echo(f"{topology}, {mode} delivery, replicas={replicas}, seed {seed}")
        verdict = run(topology, mode, faults, seed, replicas, click.echo)
        calls = [call for history in verdict.histories for call in history.calls]
        click.echo(
            f"  {sum(call.acknowledged for call in calls):,} of {len(calls):,} calls acknowledged;"
            f" {_held(verdict.histories, topology)}"
        )
        for rule, found in verdict.losses.items():
            click.echo(f"  lost in the failover, against {rule}: {len(found)}")
        for rule, found in verdict.problems.items():
            click.echo("\n    ".join([f"  BROKEN {rule}: {len(found)}", *found[:_LINES_SHOWN]]))
        if not (verdict.problems or verdict.losses):
            click.echo("  every rule holds")
        failed = failed or bool(verdict.problems)
    sys.exit(failed)


if __name__ == "__main__":
    main()
