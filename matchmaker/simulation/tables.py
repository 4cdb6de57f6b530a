"""Summaries as tables of text, for the terminal and the report alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from matchmaker.simulation.summary import Figures, Summary

LEGEND = (
    "Waits are seconds, for matched tickets. Lost: gave up or expired. Left: still waiting at the end. "
    "Spread: highest minus lowest rating in a match. Imbal.: 10% is odds of 60 to 40. "
    "Spread, imbalance and ping (ms) are means. Bots, short: tickets in a match with bots, or empty seats. "
    "A group marked ! is starved."
)
FAIRNESS_LEGEND = (
    "Players: mean spread between players, not tickets. Stack v solos: parties of over half a team that met "
    "none like them. Off-role: players off their first choice. Rematch, same side: of those who came back. "
    "Fav. first: how often the favourite has the first side. Est. error: mean seconds off the estimate."
)
_WHOLE_SECONDS_FROM = 100


class Row(NamedTuple):
    cells: list[str]
    starved: bool


class Table(NamedTuple):
    """The first `labels` columns are names, and the rest numbers."""

    title: str
    columns: list[str]
    labels: int
    rows: list[Row]


def seconds(value: float) -> str:
    return f"{value:.1f}" if value < _WHOLE_SECONDS_FROM else f"{value:,.0f}"


def _share(share: float | None) -> str | None:
    return f"{share:.1%}" if share else None


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


# A column that would be empty throughout is left out.
_COLUMNS: dict[str, Callable[[Figures], str | None]] = {
    "tickets": lambda f: f"{f.tickets:,}",
    "p50": lambda f: seconds(f.wait.p50) if f.wait else None,
    "p90": lambda f: seconds(f.wait.p90) if f.wait else None,
    "p99": lambda f: seconds(f.wait.p99) if f.wait else None,
    "lost": lambda f: f"{(f.gave_up + f.expired) / f.tickets:.1%}",
    "left": lambda f: f"{f.waiting:,}",
    "refused": lambda f: f"{f.refused:,}" if f.refused else None,
    "spread": lambda f: f"{f.spread.mean:,.0f}" if f.spread else None,
    "imbal.": lambda f: f"{f.imbalance.mean:.1%}" if f.imbalance else None,
    "ping": lambda f: f"{f.ping.mean:,.0f}" if f.ping else None,
    "bots": lambda f: _share(f.bot_share),
    "short": lambda f: _share(f.short_share),
}
_FAIRNESS_COLUMNS: dict[str, Callable[[Figures], str | None]] = {
    "players": lambda f: f"{f.player_spread.mean:,.0f}" if f.player_spread else None,
    "stack v solos": lambda f: _percent(f.stack_mismatch_share),
    "off-role": lambda f: _percent(f.off_role_share),
    "rematch": lambda f: _percent(f.rematch_share),
    "same side": lambda f: _percent(f.same_side_share),
    "fav. first": lambda f: _percent(f.favourite_first_share),
    "est. error": lambda f: seconds(f.estimate_error.mean) if f.estimate_error else None,
}


def headline(summaries: Sequence[Summary]) -> str:
    first = summaries[0]
    minutes, rest = divmod(first.duration, 60)
    length = f"{first.duration:,g} s" if rest else f"{minutes:,g} min"
    queues = f"Queues {', '.join(first.queues)}" if len(first.queues) > 1 else f"Queue {first.queue}"
    return f"{queues}: {first.overall.tickets:,} tickets in {length}"


def notes(summaries: Sequence[Summary]) -> list[str]:
    return list(dict.fromkeys(note for summary in summaries for note in summary.notes))


def overall_table(summaries: Sequence[Summary]) -> Table:
    return _table(summaries, "Overall", ["rules"], [([one.label], one.overall) for one in summaries])


def fairness_table(summaries: Sequence[Summary]) -> Table:
    rows = [([one.label], one.overall) for one in summaries]
    return _table(summaries, "Fairness", ["fairness"], rows, _FAIRNESS_COLUMNS)


def group_table(summaries: Sequence[Summary], dimension: str) -> Table:
    several = len(summaries) > 1
    rows = [
        ([name if one is summaries[0] else "", one.label] if several else [name], one.groups[dimension][name])
        for name in summaries[0].groups[dimension]
        for one in summaries
    ]
    return _table(summaries, f"By {dimension}", [dimension, "rules"] if several else [dimension], rows)


def _table(
    summaries: Sequence[Summary],
    title: str,
    labels: list[str],
    rows: list[tuple[list[str], Figures]],
    cells: dict[str, Callable[[Figures], str | None]] = _COLUMNS,
) -> Table:
    columns = {name: cell for name, cell in cells.items() if any(cell(one.overall) for one in summaries)}
    made = []
    for names, figures in rows:
        marked = [*names[:-1], names[-1] + " !"] if figures.starved else names
        made.append(Row([*marked, *[cell(figures) or "-" for cell in columns.values()]], figures.starved))
    return Table(title, [*labels, *columns], len(labels), made)
