"""The report: one HTML file that loads nothing and runs no script."""

from collections.abc import Callable, Sequence
from html import escape
from importlib.resources import files

from matchmaker.simulation import charts, tables
from matchmaker.simulation.curves import Curves
from matchmaker.simulation.summary import Distribution, Figures, Summary

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def html_report(
    summaries: Sequence[Summary], curves: Sequence[Curves], swept: bool = False, opening: str = ""
) -> str:
    """`opening` is HTML that goes before the other sections."""
    title = escape(tables.headline(summaries))
    legend = "".join(
        f'<span><i class="s{n}"></i>{escape(one.label)}</span>' for n, one in enumerate(summaries)
    )
    notes = "".join(f"<li>{escape(note)}</li>" for note in tables.notes(summaries))
    overall = (
        html_table(tables.overall_table(summaries)) + _starved(summaries) + f"<p>{escape(tables.LEGEND)}</p>"
    )
    sections = [
        opening,
        section("Overall", overall),
        section("Fairness", _fairness(summaries)),
        section("Wait against match quality", _trade_offs(summaries, swept)),
        section("All tickets", _distributions(curves)),
        *[_by_group(summaries, dimension) for dimension in summaries[0].groups],
        section("Traffic and assumptions", f"<ul>{notes}</ul>"),
    ]
    style = (files("matchmaker.simulation") / "report.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{style}</style></head>\n"
        f'<body><main><h1>{title}</h1><div class="legend">{legend}</div>\n'
        f"{''.join(sections)}</main></body></html>\n"
    )


def opening(statement: Sequence[str]) -> str:
    """Of a replay from the history."""
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in statement)
    return paragraphs and section("The replay and what happened", paragraphs)


def _starved(summaries: Sequence[Summary]) -> str:
    lines = []
    for one in summaries:
        names = [f"{by} {name}" for by, named in one.groups.items() for name, f in named.items() if f.starved]
        if names:
            lines.append(f"Starved under {escape(one.label)}: {escape(', '.join(names))}.")
    return f'<p class="starved">{"<br>".join(lines)}</p>' if lines else ""


def _fairness(summaries: Sequence[Summary]) -> str:
    shares: dict[str, Callable[[Figures], float | None]] = {
        "stack v solos": lambda f: f.stack_mismatch_share,
        "off-role": lambda f: f.off_role_share,
        "rematch": lambda f: f.rematch_share,
        "same side": lambda f: f.same_side_share,
        "favourite first": lambda f: f.favourite_first_share,
    }
    rows = [(name, [share(one.overall) for one in summaries]) for name, share in shares.items()]
    rows = [row for row in rows if any(row[1])]
    name = "What players complain of"
    plot = plots({name: charts.bars(rows, name, "{:.1%}".format) if rows else ""})
    return f"{plot}{html_table(tables.fairness_table(summaries))}<p>{escape(tables.FAIRNESS_LEGEND)}</p>"


def _trade_offs(summaries: Sequence[Summary], swept: bool) -> str:
    def plot(name: str, quality: Callable[[Figures], Distribution | None], scale: int = 1) -> str:
        points = []
        for one in summaries:
            wait, found = one.overall.wait, quality(one.overall)
            points.append((one.label, (wait.mean, found.mean * scale) if wait and found else None))
        shown = len(points) > 1 and any(point for _, point in points)
        return charts.scatter(points, "mean wait (s)", name, swept) if shown else ""

    return plots(
        {
            "Rating spread: lower left is better": plot("mean spread (points)", lambda f: f.spread),
            "Imbalance: lower left is better": plot("mean imbalance (%)", lambda f: f.imbalance, 100),
        }
    )


def _distributions(curves: Sequence[Curves]) -> str:
    def plot(series: list[list[charts.Point]], x_name: str, y_name: str) -> str:
        return charts.lines(series, x_name, y_name) if any(series) else ""

    return plots(
        {
            "Matched within a wait": plot([c.matched_within for c in curves], "wait (s)", "% of all tickets"),
            "Matched within a spread": plot(
                [c.spread_within for c in curves],
                "rating spread (points)",
                "% of tickets in all-human matches",
            ),
            "Matched within a ping": plot(
                [c.ping_within for c in curves], "ping (ms)", "% of matched tickets"
            ),
            "Waiting, over the run": plot([c.waiting_by_minute for c in curves], "minute", "tickets"),
        }
    )


def _by_group(summaries: Sequence[Summary], dimension: str) -> str:
    def plot(
        name: str, value: Callable[[Figures], float | None], show: Callable[[float], str]
    ) -> dict[str, str]:
        groups = [one.groups[dimension] for one in summaries]
        return {
            name: charts.bars([(row, [value(of[row]) for of in groups]) for row in groups[0]], name, show)
        }

    table = tables.group_table(summaries, dimension)
    waits = plot("Wait, 90th percentile (s)", lambda f: f.wait.p90 if f.wait else None, tables.seconds)
    unmatched = plot("Not matched", lambda f: 1 - f.matched / f.tickets, "{:.1%}".format)
    return section(table.title, plots(waits | unmatched) + html_table(table))


def plots(named: dict[str, str]) -> str:
    figures = [f"<figure><figcaption>{name}</figcaption>{svg}</figure>" for name, svg in named.items() if svg]
    return f'<div class="plots">{"".join(figures)}</div>' if figures else ""


def html_table(table: tables.Table) -> str:
    def row(cells: list[str], tag: str, starved: bool = False) -> str:
        kinds = [' class="label"' if place < table.labels else "" for place in range(len(cells))]
        inner = "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells))
        return f'<tr class="starved">{inner}</tr>' if starved else f"<tr>{inner}</tr>"

    body = "".join(row(cells, "td", starved) for cells, starved in table.rows)
    return f'<div class="table"><table>{row(table.columns, "th")}{body}</table></div>'


def section(title: str, body: str) -> str:
    return f"<section><h2>{escape(title)}</h2>{body}</section>\n" if body else ""
