"""`matchmaker top`: the realm at a glance, kept up to date."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, isnan

import click
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.wording import held_back, live_matches, realm_fault, waiting
from matchmaker.client import Client
from matchmaker.errors import Unavailable
from matchmaker.models.realm import QueueStatus, Status
from matchmaker.models.trends import Period, Trend

_RECENT_SECONDS = 60
_BARS = "▁▂▃▄▅▆▇█"
_COLUMNS = [
    "queue",
    "waiting",
    "oldest",
    "human/min",
    "bot/min",
    "~p50",
    "~p95",
    "cancel/min",
    "expire/min",
    "rate",
]
_LEGEND = "Rates and waits are over the last minute. Waits are estimates, and leave out matches with bots."


@dataclass
class _Reading:
    status: Status
    trends: Mapping[str, Trend]

    @classmethod
    def of(cls, client: Client) -> "_Reading":
        return cls(client.status(), client.internal.trends(_RECENT_SECONDS))

    def trend(self, queue: QueueStatus) -> Trend:
        return self.trends.get(queue.name) or Trend(periods=[], overall=None)


def _a_number(ctx: click.Context, option: click.Parameter, value: float) -> float:
    if isnan(value):
        raise click.BadParameter("is not a number")
    return value


@click.command()
@click.option("--once", is_flag=True, help="Print one reading and exit, as it does into a pipe.")
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 3600),
    callback=_a_number,
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="The time between readings.",
)
@pass_context
def top(context: Context, once: bool, interval: float) -> None:
    """Watch queues, match rates and waits, until Ctrl-C.

    With --json it prints one reading: the fields of `status`, and `last_minute` for each queue.
    """
    reading, screen = _Reading.of(context.client), console()
    if context.json:
        recent = {name: trend.overall for name, trend in reading.trends.items()}
        json_line({**reading.status.model_dump(), "last_minute": recent})
    elif once or not screen.is_terminal or screen.is_dumb_terminal:
        screen.print(Group(*_view(reading, screen)))
    else:
        with suppress(KeyboardInterrupt):
            _watch(context.client, reading, screen, interval)


def _watch(client: Client, reading: _Reading, screen: Console, interval: float) -> None:
    with Live(Group(*_view(reading, screen)), console=screen, screen=True, auto_refresh=False) as live:
        while True:
            live.refresh()
            time.sleep(interval)
            try:
                reading = _Reading.of(client)
            except Unavailable as error:
                problem = (
                    f"{plain(error)}. Trying again; below is the reading of {_clock(reading.status.at)}."
                )
                live.update(Group(Text(problem, style="bold red"), Text(), *_view(reading, screen)))
            else:
                live.update(Group(*_view(reading, screen)))


def _view(reading: _Reading, screen: Console) -> Iterator[RenderableType]:
    status = reading.status
    yield Text.assemble((f"realm {status.realm}", "bold"), f"  {_clock(status.at)}")
    if fault := realm_fault(status):
        yield Text(fault, style="red")
    tick = "no tick yet" if status.last_tick_age is None else f"last tick {_span(status.last_tick_age)} ago"
    yield Text(f"workers {len(status.workers)}, {tick}; events kept {status.events:,}")
    yield Text(f"matches {live_matches(status)}")
    for shortage in status.waiting_for_game_servers:
        yield Text(plain(held_back(shortage, status.at)), style="yellow")
    if not status.workers and status.redis == "ok":
        yield Text(
            "No worker is running, so there are no new rates; start `matchmaker worker`.", style="yellow"
        )
    yield Text()
    if status.queues:
        yield from (_queues(reading, screen), Text(_LEGEND, style="dim"))
    else:
        yield Text("There are no queues; create them with `matchmaker apply FILE`.")
    if status.consumers:
        groups = [(group.name, group.lag, group.pending) for group in status.consumers]
        yield from (Text(), table(["consumer group", "lag", "pending"], groups))
    if status.refusals:
        refused = ", ".join(f"{code} {count:,}" for code, count in sorted(status.refusals.items()))
        yield from (Text(), Text(f"refused in total: {plain(refused)}"))


def _queues(reading: _Reading, screen: Console) -> Table:
    """The fullest queues and the first columns, as many as fit: a cropped number would be a wrong one."""
    bars = " .:-=+*#" if screen.options.ascii_only else _BARS
    fullest = sorted(reading.status.queues, key=lambda queue: -queue.waiting)
    rows = [_row(queue, reading.trend(queue), bars) for queue in fullest]
    for shown in range(len(_COLUMNS), 1, -1):
        made = table(_COLUMNS[:shown], [row[:shown] for row in rows])
        for column in made.columns[1 : len(_COLUMNS) - 1]:
            column.justify = "right"
        if screen.measure(made, options=screen.options.update_width(sys.maxsize)).maximum <= screen.width:
            break
    return made


def _row(queue: QueueStatus, trend: Trend, bars: str) -> list[object]:
    recent = trend.overall
    state = "" if queue.state == "open" else f" ({queue.state})"
    scale = "" if queue.window_scale is None else f" (patience x{queue.window_scale:g})"
    return [
        Text.assemble(queue.name, (state, "yellow"), scale),
        waiting(queue),
        _span(queue.oldest_wait),
        recent and _rate(recent.human_per_minute),
        recent and _rate(recent.bot_per_minute),
        recent and _span(recent.wait_p50),
        recent and _span(recent.wait_p95),
        recent and _rate(recent.cancelled_per_minute),
        recent and _rate(recent.expired_per_minute),
        Text(_sparkline(trend.periods, bars), style="green"),
    ]


def _sparkline(periods: Sequence[Period], bars: str) -> str:
    rates = [period.human_per_minute for period in periods]
    highest = max(rates, default=0) or 1
    return "".join(bars[ceil(rate / highest * (len(bars) - 1))] for rate in rates)


def _rate(per_minute: float | None) -> str | None:
    return None if per_minute is None else f"{per_minute:,.0f}"


def _span(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return f"{seconds:.1f}s" if seconds < 60 else f"{int(seconds // 60)}m{int(seconds % 60):02}s"


def _clock(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at))
