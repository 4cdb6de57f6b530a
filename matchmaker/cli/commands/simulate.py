"""`matchmaker simulate`."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import click
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.devstack.stack import local_stack
from matchmaker.cli.gc_tuning import spare_the_collector
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.simulating import Misuse, Setup, option, traffic_options, write_report
from matchmaker.config.targets import LONGEST_TARGET
from matchmaker.errors import Invalid
from matchmaker.models.realm import RuleStatus
from matchmaker.simulation import options, tables
from matchmaker.simulation.curves import Curves, curves
from matchmaker.simulation.groups import divide
from matchmaker.simulation.playback import play
from matchmaker.simulation.report import html_report, opening, section
from matchmaker.simulation.summary import Summary, summarize
from matchmaker.simulation.traffic import Traffic
from matchmaker.simulation.tuning.findings import settings
from matchmaker.simulation.tuning.schedules import changed
from matchmaker.simulation.tuning.search import search
from matchmaker.simulation.tuning.trade import aiming_at, can_aim_at, trade_plots
from matchmaker.simulation.tuning.trials import Bench
from matchmaker.simulation.variants import MAX_VARIANTS, Variant, load_variants, sweep

_ROOMY_WIDTH = 100
_SHARE = partial(options.number, low=0, high=1)


def _targets(text: str) -> list[float]:
    targets = sorted({options.seconds(part.strip(), 1, LONGEST_TARGET) for part in text.split(",")})
    if len(targets) > MAX_VARIANTS // 2:
        raise Invalid(f"one run compares at most {MAX_VARIANTS // 2} targets, not {len(targets)}; split it")
    return targets


@click.command()
@click.argument("configs", metavar="CONFIG [OTHER]...", nargs=-1, required=True)
@option("--queue", "NAME", str, "The queue to simulate.  [default: the file's first]")
@option("--queues", "SHARES", options.weights, "Play several queues, with these shares: ranked=3,casual=1.")
@option("--also", "SHARE", _SHARE, "The share of tickets that search all of --queues at once.")
@option("--sweep", "KEY=A,B", str, "Try each value of one of the queue's keys: window=50,100,200.")
@option("--targets", "SECONDS", _targets, "Try each target_wait, beside the best schedule for it: 15,30,60.")
@click.option(
    "--live",
    is_flag=True,
    help="Play through a whole realm on a throwaway Redis. Slower, and also measures the estimates of waits.",
)
@traffic_options(duration="1h")
@pass_context
def simulate(
    context: Context, /, configs: tuple[str, ...], queue: str | None, live: bool, **given: Any
) -> None:
    """Show what a queue's rules would do to its players.

    Runs the real matching on a virtual clock, and needs no Redis. Several configurations are compared on
    the same traffic, and the same options always give the same figures.

    \b
      matchmaker simulate queue.toml --rate 5 --html report.html
      matchmaker simulate today.toml proposed.toml --tickets friday.jsonl
      matchmaker simulate today.toml proposed.toml --since 2026-03-06 --until 2026-03-09
      matchmaker simulate queue.toml --sweep gather=0,2,5,10
      matchmaker simulate queue.toml --targets 15,30,60 --html report.html
      matchmaker simulate modes.toml --queues ranked=3,casual=1 --also 0.3
    """
    if (swept := given.pop("sweep")) is not None and len(configs) > 1:
        raise Misuse("--sweep varies one configuration; give one file")
    queues = list(given["queues"] or ())
    if (targets := given.pop("targets")) and (swept is not None or len(configs) > 1 or len(queues) > 1):
        raise Misuse("--targets varies one queue of one file; leave out --sweep, --queues and other files")
    if given["also"] is not None and (given["tickets"] or given["since"] or len(queues) < 2):
        raise Misuse("--also is for made-up tickets, and needs two or more --queues")
    if queue and queues and queue not in queues:
        raise Misuse(f"--queue: {plain(queue)} is not one of --queues; add it there")
    setup = Setup.read(context, configs, given)
    variants = load_variants(configs, queue or next(iter(queues), None), queues)
    variants = variants if swept is None else sweep(variants[0], swept)
    traffic = setup.traffic(variants)
    spare_the_collector()
    if targets:
        variants = _aimed_and_scheduled(variants[0], traffic, targets, setup.tick)
    with local_stack(history="") if live else nullcontext() as stack:
        summaries, plotted = _play_all(variants, traffic, setup, stack.url if stack else None)
    statement = setup.past.statement(setup.tick) if setup.past else []

    try:
        if context.json:
            for summary in summaries:
                json_line(vars(summary) | {"agreement": setup.past.agreement} if setup.past else summary)
        else:
            for line in [*statement, ""] if statement else ():
                click.echo(plain(line))
            _show(summaries)
    finally:  # A pipe into `head` must not cost the report.
        if setup.html is not None:
            half = len(summaries) // 2
            trade = section("Targets", trade_plots([summaries[:half], summaries[half:]])) if targets else ""
            write_report(
                setup.html, html_report(summaries, plotted, swept is not None, opening(statement) + trade)
            )


def _aimed_and_scheduled(
    base: Variant, traffic: Traffic, targets: list[float], tick: float | None
) -> list[Variant]:
    """The queue under each target, and then under the best schedule for each."""
    if not can_aim_at(base.queue, targets[-1]):
        raise Invalid(
            f"--targets: {targets[-1]:g} s is never reached, since ticket_ttl is {base.queue.ticket_ttl:g} s"
        )
    variants = [changed(base, f"target_wait {p90:g} s", aiming_at(base.queue, p90)) for p90 in targets]
    for p90 in targets:
        found = search(Bench(base, traffic, p90, tick, lambda trial: None))
        name = f"schedule {p90:g} s" if found.reached else f"quickest, for {p90:g} s"
        click.echo(plain(f"Found the {name}: {settings(found.best.changes)}"), err=True)
        variants.append(changed(base, name, found.best.changes))
    return variants


def _play_all(
    variants: Sequence[Variant], traffic: Traffic, setup: Setup, redis_url: str | None
) -> tuple[list[Summary], list[Curves]]:
    groups, screen = divide(traffic, variants), console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(
        *columns, TimeRemainingColumn(), console=screen, transient=True, disable=not screen.is_terminal
    )
    summaries, plotted = [], []
    with bar:
        task = bar.add_task("", total=traffic.duration * len(variants))
        for variant in variants:
            bar.update(task, description=plain(variant.label))
            rules: dict[str, RuleStatus] = {}
            scales: list[tuple[float, float]] = []
            fates = play(variant, traffic, setup.tick, partial(bar.advance, task), redis_url, rules, scales)
            if all(fate.refusal for fate in fates):
                raise Invalid(f"{variant.label} refuses every ticket: {fates[0].refusal}")
            if setup.past:
                setup.past.note(variant, fates)
            summaries.append(summarize(variant, traffic, fates, groups, rules, scales))
            plotted.append(curves(fates, traffic.duration))
    return summaries, plotted


def _show(summaries: Sequence[Summary]) -> None:
    screen = console()
    screen.print(plain(tables.headline(summaries)), style="bold")
    for note in tables.notes(summaries):
        screen.print(plain(note))
    by_group = [tables.group_table(summaries, dimension) for dimension in summaries[0].groups]
    for one in (tables.overall_table(summaries), tables.fairness_table(summaries), *by_group):
        rows = [[Text(plain(cell), "red" if row.starved else "") for cell in row.cells] for row in one.rows]
        made = table(one.columns, rows)
        # A dozen columns have to fit a narrow terminal.
        made.padding = (0, 0) if screen.width < _ROOMY_WIDTH else (0, 1, 0, 0)
        for column in made.columns[one.labels :]:
            column.justify, column.no_wrap = "right", True
        screen.print()
        screen.print(made)
    screen.print(f"\n{tables.LEGEND}\n{tables.FAIRNESS_LEGEND}", style="dim")
