"""`matchmaker simulate`."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.gc_tuning import spare_the_collector
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.errors import Invalid
from matchmaker.models.realm import RuleStatus
from matchmaker.simulation import options, tables
from matchmaker.simulation.curves import Curves, curves
from matchmaker.simulation.groups import divide
from matchmaker.simulation.playback import AUTOMATIC_TICK, play
from matchmaker.simulation.population import generate
from matchmaker.simulation.replay import replay
from matchmaker.simulation.report import html_report
from matchmaker.simulation.summary import Summary, summarize
from matchmaker.simulation.traffic import DEFAULT_PATIENCE, MAX_DURATION, Demand, Traffic
from matchmaker.simulation.variants import Variant, load_variants, sweep

_MILLION = 1_000_000
_ROOMY_WIDTH = 100
_OF_MADE_UP_PLAYERS = (
    *("rating_mean", "rating_sd", "sigma", "parties", "roles", "sides"),
    *("regions", "pings", "attribute", "allow_bots"),
    *("rate_steps", "flexible", "again", "game"),
)

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Misuse(click.ClickException):
    """One line, without the usage text."""

    exit_code = 2


def _option(
    flag: str, metavar: str, read: Callable[[str], object], text: str, **more: Any
) -> Callable[[_Function], _Function]:
    def convert(ctx: click.Context, option: click.Parameter, given: Any) -> object:
        if given is None or given == ():
            return None
        try:
            return [*map(read, given)] if option.multiple else read(given)
        except Invalid as error:
            raise _Misuse(f"{flag}: {plain(error)}") from None

    default = getattr(Demand, flag[2:].replace("-", "_"), None)
    text += "" if default is None else f"  [default: {default}]"
    return click.option(flag, metavar=metavar, callback=convert, help=text, **more)


def _number(low: float, high: float) -> Callable[[str], float]:
    return partial(options.number, low=low, high=high)


def _time(low: float, high: float) -> Callable[[str], float]:
    return partial(options.seconds, low=low, high=high)


@click.command()
@click.argument("configs", metavar="CONFIG [OTHER]...", nargs=-1, required=True)
@_option("--queue", "NAME", str, "The queue to simulate.  [default: the file's first]")
@_option("--sweep", "KEY=A,B", str, "Try each value of one of the queue's keys: window=50,100,200.")
@_option("--html", "FILE", str, "Also write a report with plots.")
@_option("--tickets", "FILE", str, "Replay this ticket file in place of made-up players.")
@_option("--duration", "TIME", _time(1, MAX_DURATION), "As in 90, 30m or 2h.  [default: 1h, or the file's]")
@_option("--rate", "N", _number(0.001, 10_000), "Tickets a second, on average.")
@_option("--rate-steps", "SHARES", options.shares, "Shares of the rate, for equal parts of the run: 1,0.1,1.")
@_option("--daily", "SHARE", _number(0, 1), "How far the rate swings over a day, peaking at hour 20.")
@_option("--start-hour", "HOUR", _number(0, 24), "The time of day at the start.")
@_option(
    "--patience",
    "TIME",
    _time(1, math.inf),
    f"The median wait before leaving.  [default: {DEFAULT_PATIENCE}]",
)
@_option("--ratings", "FILE", str, "Draw ratings from this file; in a replay, look missing ones up in it.")
@_option("--rating-mean", "N", _number(-_MILLION, _MILLION), "The mean of normally distributed ratings.")
@_option("--rating-sd", "N", _number(0, _MILLION), "Their standard deviation.")
@_option("--sigma", "N", _number(0.001, _MILLION), "Each player's sigma on an OpenSkill board.")
@_option("--parties", "SHARES", options.party_weights, "Party sizes: 1=80,2=20.")
@_option("--roles", "SHARES", options.weights, "Wanted roles: tank=1,damage=9.  [default: as the seats]")
@_option("--flexible", "SHARE", _number(0, 1), "The share of players who also accept the other roles.")
@_option("--sides", "SHARES", options.weights, "Wanted teams: monster=1,hunters=2.  [default: any]")
@_option("--regions", "SHARES", options.weights, "Where players and servers are: eu=3,us=2.")
@_option("--pings", "FILE", str, 'Round trips in ms between regions: {"eu": {"eu": 5, "us": 90}, ...}.')
@_option(
    "--attribute",
    "NAME:SHARES",
    options.attribute,
    "Values of an attribute: map:a=3,b=1 or level:1..50.",
    multiple=True,
)
@_option("--allow-bots", "SHARE", _number(0, 1), "The share of tickets that accept bots.")
@_option("--again", "SHARE", _number(0, 0.95), "The share of tickets that queue again after their game.")
@_option("--game", "TIME", _time(1, 3_600), "How long a game lasts, for --again.")
@_option("--tick", "TIME", _time(0.05, 60), f"How often the worker looks.  [default: {AUTOMATIC_TICK}]")
@click.option("--seed", type=int, default=Demand.seed, show_default=True, help="Picks the traffic.")
@pass_context
def simulate(context: Context, /, configs: tuple[str, ...], **given: Any) -> None:
    """Show what a queue's rules would do to its players.

    Runs the real matching on a virtual clock, and needs no Redis. Several configurations are compared on
    the same traffic, and the same options always give the same figures.

    \b
      matchmaker simulate queue.toml --rate 5 --html report.html
      matchmaker simulate today.toml proposed.toml --tickets friday.jsonl
      matchmaker simulate queue.toml --sweep gather=0,2,5,10
    """
    given = {name: value for name, value in given.items() if value is not None}
    _refuse_contradictions(configs, given)
    queue, swept, html, tickets = (given.pop(name, None) for name in ("queue", "sweep", "html", "tickets"))
    tick = given.pop("tick", None)
    demand = Demand(attributes=dict(given.pop("attribute", ())), **given)

    variants = load_variants(configs, queue)
    variants = variants if swept is None else sweep(variants[0], swept)
    traffic = generate(demand, variants) if tickets is None else replay(tickets, demand, variants)
    if not traffic.arrivals:
        raise Invalid("no ticket arrives in that time; raise --rate or --duration")
    interval = f"{tick:g} s" if tick else AUTOMATIC_TICK
    traffic.notes.append(f"Seed {demand.seed}; the worker looks every {interval}.")
    spare_the_collector()
    summaries, plotted = _play_all(variants, traffic, tick)

    try:
        if context.json:
            for summary in summaries:
                json_line(summary)
        else:
            _show(summaries)
    finally:  # A pipe into `head` must not cost the report.
        if html is not None:
            _write(html, html_report(summaries, plotted, swept is not None))


def _write(path: str, page: str) -> None:
    try:
        Path(path).write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Invalid(f"{path}: cannot be written: {error.strerror or error}") from None
    click.echo(f"Wrote {plain(path)}", err=True)


def _refuse_contradictions(configs: Sequence[str], given: dict[str, Any]) -> None:
    if "sweep" in given and len(configs) > 1:
        raise _Misuse("--sweep varies one configuration; give one file")
    for name in _OF_MADE_UP_PLAYERS if "tickets" in given else ():
        if name in given:
            raise _Misuse(f"--{name.replace('_', '-')} shapes made-up players; leave it or --tickets out")
    if "ratings" in given and given.keys() & {"rating_mean", "rating_sd"}:
        raise _Misuse("--ratings takes the place of --rating-mean and --rating-sd; give one or the other")
    if "html" in given:
        target = Path(given["html"]).resolve()
        inputs = [*configs, *[given[name] for name in ("tickets", "ratings", "pings") if name in given]]
        if target.is_dir() or not target.parent.is_dir() or target in [Path(p).resolve() for p in inputs]:
            raise _Misuse(
                f"--html: {plain(given['html'])} must be a file in an existing folder, and no input"
            )


def _play_all(
    variants: Sequence[Variant], traffic: Traffic, tick: float | None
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
            fates = play(variant, traffic, tick, partial(bar.advance, task), rules=rules)
            if all(fate.refusal for fate in fates):
                raise Invalid(f"{variant.label} refuses every ticket: {fates[0].refusal}")
            summaries.append(summarize(variant, traffic, fates, groups, rules))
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
