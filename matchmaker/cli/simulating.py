"""What `simulate` and `tune` share: the options for traffic, and the report's file."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import click

from matchmaker.cli.context import Context
from matchmaker.cli.output import plain
from matchmaker.errors import Invalid, shorten
from matchmaker.history.archive import HISTORY_VARIABLE, Archive, archive_at
from matchmaker.simulation import options
from matchmaker.simulation.playback import AUTOMATIC_TICK
from matchmaker.simulation.population import generate
from matchmaker.simulation.replay import replay
from matchmaker.simulation.traffic import DEFAULT_PATIENCE, MAX_DURATION, Demand, Traffic
from matchmaker.simulation.variants import Variant
from matchmaker.simulation.yesterday import Past, recall
from matchmaker.store.history.looking_up import seconds_of

_MILLION = 1_000_000
_OF_MADE_UP_PLAYERS = (
    *("rating_mean", "rating_sd", "sigma", "parties", "roles", "sides"),
    *("regions", "pings", "attribute", "allow_bots"),
    *("rate_steps", "flexible", "again", "game"),
)

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Misuse(click.ClickException):
    """One line, without the usage text."""

    exit_code = 2


def option(
    flag: str, metavar: str, read: Callable[[str], object], text: str, **more: Any
) -> Callable[[_Function], _Function]:
    def convert(ctx: click.Context, option: click.Parameter, given: Any) -> object:
        if given is None or given == ():
            return None
        try:
            return [*map(read, given)] if option.multiple else read(given)
        except Invalid as error:
            raise Misuse(f"{flag}: {plain(error)}") from None

    default = getattr(Demand, flag[2:].replace("-", "_"), None)
    text += "" if default is None else f"  [default: {default}]"
    return click.option(flag, metavar=metavar, callback=convert, help=text, **more)


def _number(low: float, high: float) -> Callable[[str], float]:
    return partial(options.number, low=low, high=high)


def time(low: float, high: float) -> Callable[[str], float]:
    return partial(options.seconds, low=low, high=high)


def _moment(text: str) -> float:
    if text.endswith(("m", "h", "d")):
        return datetime.now(UTC).timestamp() - options.seconds(text, 0, 10**9)
    try:
        return seconds_of(text, "") or 0
    except Invalid:
        raise Invalid(
            f"{shorten(text)} is not a time; write 2026-03-01, 2026-03-01T18:00Z, or 2d for two days ago"
        ) from None


def traffic_options(duration: str) -> Callable[[_Function], _Function]:
    """`duration` is the command's default, in words."""
    options_in_order = [
        option("--html", "FILE", str, "Also write a report with plots."),
        option("--tickets", "FILE", str, "Replay this ticket file in place of made-up players."),
        option(
            "--since",
            "WHEN",
            _moment,
            "Replay the history's tickets from then: 2026-03-01T18:00Z, or 2d for two days ago.",
        ),
        option("--until", "WHEN", _moment, "Up to then.  [default: now]"),
        option(
            "--duration",
            "TIME",
            time(1, MAX_DURATION),
            f"As in 90, 30m or 2h.  [default: {duration}, or the file's]",
        ),
        option("--rate", "N", _number(0.001, 10_000), "Tickets a second, on average."),
        option(
            "--rate-steps",
            "SHARES",
            options.shares,
            "Shares of the rate, for equal parts of the run: 1,0.1,1.",
        ),
        option("--daily", "SHARE", _number(0, 1), "How far the rate swings over a day, peaking at hour 20."),
        option("--start-hour", "HOUR", _number(0, 24), "The time of day at the start."),
        option(
            "--patience",
            "TIME",
            time(1, math.inf),
            f"The median wait before leaving.  [default: {DEFAULT_PATIENCE}]",
        ),
        option(
            "--ratings", "FILE", str, "Draw ratings from this file; in a replay, look missing ones up in it."
        ),
        option(
            "--rating-mean", "N", _number(-_MILLION, _MILLION), "The mean of normally distributed ratings."
        ),
        option("--rating-sd", "N", _number(0, _MILLION), "Their standard deviation."),
        option("--sigma", "N", _number(0.001, _MILLION), "Each player's sigma on an OpenSkill board."),
        option("--parties", "SHARES", options.party_weights, "Party sizes: 1=80,2=20."),
        option(
            "--roles", "SHARES", options.weights, "Wanted roles: tank=1,damage=9.  [default: as the seats]"
        ),
        option("--flexible", "SHARE", _number(0, 1), "The share of players who also accept the other roles."),
        option("--sides", "SHARES", options.weights, "Wanted teams: monster=1,hunters=2.  [default: any]"),
        option("--regions", "SHARES", options.weights, "Where players and servers are: eu=3,us=2."),
        option(
            "--pings", "FILE", str, 'Round trips in ms between regions: {"eu": {"eu": 5, "us": 90}, ...}.'
        ),
        option(
            "--attribute",
            "NAME:SHARES",
            options.attribute,
            "Values of an attribute: map:a=3,b=1 or level:1..50.",
            multiple=True,
        ),
        option("--allow-bots", "SHARE", _number(0, 1), "The share of tickets that accept bots."),
        option(
            "--again", "SHARE", _number(0, 0.95), "The share of tickets that queue again after their game."
        ),
        option("--game", "TIME", time(1, 3_600), "How long a game lasts, for --again."),
        option("--tick", "TIME", time(0.05, 60), f"How often the worker looks.  [default: {AUTOMATIC_TICK}]"),
        click.option("--seed", type=int, default=Demand.seed, show_default=True, help="Picks the traffic."),
    ]

    def add(command: _Function) -> _Function:
        for one in reversed(options_in_order):
            command = one(command)
        return command

    return add


@dataclass
class Setup:
    """The values of `traffic_options`."""

    demand: Demand
    tickets: str | None
    tick: float | None
    html: str | None
    # Of --since and --until, the history and the two times.
    period: tuple[Archive, float, float] | None = None
    past: Past | None = None

    @classmethod
    def read(cls, context: Context, configs: Sequence[str], given: dict[str, Any]) -> Self:
        given = {name: value for name, value in given.items() if value is not None}
        _refuse_contradictions(configs, given)
        tickets, tick, html = (given.pop(name, None) for name in ("tickets", "tick", "html"))
        period = _period(context, given.pop("since"), given.pop("until", None)) if "since" in given else None
        return cls(Demand(attributes=dict(given.pop("attribute", ())), **given), tickets, tick, html, period)

    @property
    def replays(self) -> bool:
        return bool(self.tickets or self.period)

    def traffic(self, variants: Sequence[Variant]) -> Traffic:
        demand, tickets = self.demand, self.tickets
        if self.period:
            with closing(self.period[0]):
                self.past = recall(*self.period, demand, variants)
            traffic = self.past.traffic
        else:
            traffic = generate(demand, variants) if tickets is None else replay(tickets, demand, variants)
        if not traffic.arrivals:
            raise Invalid("no ticket arrives in that time; raise --rate or --duration")
        interval = f"{self.tick:g} s" if self.tick else AUTOMATIC_TICK
        traffic.notes.append(f"Seed {demand.seed}; the worker looks every {interval}.")
        return traffic


def _period(context: Context, since: float, until: float | None) -> tuple[Archive, float, float]:
    if until is None:
        until = datetime.now(UTC).timestamp()
    if since >= until:
        raise Misuse("--since must be in the past, and before --until")
    if not (archive := archive_at(context.history, context.realm)):
        raise Misuse(f"--since replays the history's tickets; give --history URL, or set {HISTORY_VARIABLE}")
    return archive, since, until


def write_report(path: str, page: str) -> None:
    try:
        Path(path).write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Invalid(f"{path}: cannot be written: {error.strerror or error}") from None
    click.echo(f"Wrote {plain(path)}", err=True)


def _refuse_contradictions(configs: Sequence[str], given: dict[str, Any]) -> None:
    if "until" in given and "since" not in given:
        raise Misuse("--until needs --since")
    for name in ("tickets", "ratings", "rate", "daily", "start_hour") if "since" in given else ():
        if name in given:
            raise Misuse(f"--since replays tickets as they came; leave it or --{name.replace('_', '-')} out")
    for source in given.keys() & {"tickets", "since"}:
        for name in [name for name in _OF_MADE_UP_PLAYERS if name in given]:
            raise Misuse(f"--{name.replace('_', '-')} shapes made-up players; leave it or --{source} out")
    if "ratings" in given and given.keys() & {"rating_mean", "rating_sd"}:
        raise Misuse("--ratings takes the place of --rating-mean and --rating-sd; give one or the other")
    if "html" in given:
        target = Path(given["html"]).resolve()
        inputs = [*configs, *[given[name] for name in ("tickets", "ratings", "pings") if name in given]]
        if target.is_dir() or not target.parent.is_dir() or target in [Path(p).resolve() for p in inputs]:
            raise Misuse(f"--html: {plain(given['html'])} must be a file in an existing folder, and no input")
