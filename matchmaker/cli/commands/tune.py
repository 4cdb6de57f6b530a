"""`matchmaker tune`."""

from dataclasses import replace
from typing import Any

import click

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.gc_tuning import spare_the_collector
from matchmaker.cli.output import json_line, plain
from matchmaker.cli.simulating import Setup, option, time, traffic_options, write_report
from matchmaker.config.targets import LONGEST_TARGET
from matchmaker.errors import MatchmakerError
from matchmaker.simulation.tuning import findings
from matchmaker.simulation.tuning.schedules import hurried, rewritten, text_of
from matchmaker.simulation.tuning.search import ENOUGH_TICKETS, duration_for, search
from matchmaker.simulation.tuning.trade import aiming_at, targets_around
from matchmaker.simulation.tuning.trials import Bench, Trial
from matchmaker.simulation.variants import load_variants

# A `target_wait` aims at its target, and so lands on either side of it, the further in a short run.
_NEAR = 1.25


class OutOfReach(MatchmakerError):
    """No schedule meets the target on this traffic."""

    code = "out_of_reach"


@click.command()
@click.argument("config")
@option("--wait-p90", "SECONDS", time(0.1, LONGEST_TARGET), "What nine in ten may wait.", required=True)
@option("--queue", "NAME", str, "The queue to tune.  [default: the file's first]")
@traffic_options(duration=f"enough for {ENOUGH_TICKETS:,} tickets")
@pass_context
def tune(context: Context, /, config: str, wait_p90: float, queue: str | None, **given: Any) -> None:
    """Find the closest matches that meet a target wait, and show what other waits would buy.

    Prints CONFIG with the queue's new schedules, or with the new p90 if it has a target_wait. Progress and
    remarks go to standard error. Needs no Redis.
    If the target is out of reach, it prints the quickest that it found, and exits with 1.

    \b
      matchmaker tune queue.toml --wait-p90 30 --rate 1 > tuned.toml
      matchmaker tune queue.toml --wait-p90 30 --tickets friday.jsonl --html report.html
      matchmaker tune queue.toml --wait-p90 30 --since 1d
    """
    setup = Setup.read(context, [config], given)
    (base,) = load_variants([config], queue)
    source = text_of(config)
    # With --daily, the duration says which hours are meant.
    if not (setup.replays or setup.demand.duration or setup.demand.daily):
        setup.demand = replace(setup.demand, duration=duration_for(setup.demand, wait_p90))
    traffic = setup.traffic([base])
    statement = setup.past.statement(setup.tick) if setup.past else []
    _say(*statement)
    _say(f"Tuning {base.queue_name} for a p90 wait of {wait_p90:g} s.", *traffic.notes)
    spare_the_collector()

    bench = Bench(base, traffic, wait_p90, setup.tick, _tell)
    result, unseen = search(bench), None
    relaxed = {
        path: value for path, value in result.best.changes.items() if path in hurried(base.queue, wait_p90)
    }
    aimed = {
        p90: bench.run(relaxed | aiming_at(base.queue, p90)) for p90 in targets_around(base.queue, wait_p90)
    }
    chosen = result.best
    if (
        base.queue.target_wait
        and result.reached
        and 0 < (aimed.get(wait_p90, chosen).wait or 0) <= _NEAR * wait_p90
    ):
        chosen = aimed.get(wait_p90, chosen)
    if result.reached and not setup.replays:
        other = replace(setup, demand=replace(setup.demand, seed=setup.demand.seed + 1))
        unseen = bench.on(other.traffic([base])).run(chosen.changes)
    remarks = list(findings.remarks(bench, result, chosen, aimed, unseen))
    _say(*remarks)

    if setup.html is not None:
        write_report(setup.html, findings.report(bench, result, aimed, [*statement, *remarks]))
    text = rewritten(source, base.queue_name, chosen.changes)
    if context.json:
        trade = [{"p90": p90, "figures": trial.summary.overall} for p90, trial in aimed.items()]
        json_line(
            {"reached": result.reached, "toml": text, "figures": chosen.summary.overall, "targets": trade}
        )
    else:
        click.echo(text.encode(), nl=False)
    if not result.reached:
        raise OutOfReach(
            f"a p90 wait of {wait_p90:g} s is out of reach: at the quickest, {findings.figures(result.best)};"
            " raise the target, or loosen the queue's other rules"
        )


def _tell(trial: Trial) -> None:
    tickets = trial.summary.overall.tickets
    _say(f"  {tickets:,} tickets, {findings.settings(trial.changes)}: {findings.figures(trial)}")


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(plain(line), err=True)
