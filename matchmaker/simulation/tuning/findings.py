"""What a search found, in sentences and as a report."""

from collections.abc import Iterator
from html import escape

from matchmaker.simulation import charts
from matchmaker.simulation.report import html_report, plots, section
from matchmaker.simulation.tuning.schedules import Changes, as_toml
from matchmaker.simulation.tuning.search import ENOUGH_TICKETS, Result
from matchmaker.simulation.tuning.trials import Bench, Trial

_TOLERANCE = 0.2


def settings(changes: Changes) -> str:
    return "; ".join(f"{'.'.join(path)} = {as_toml(value)}" for path, value in changes.items()) or "as given"


def figures(trial: Trial) -> str:
    if trial.wait is None:
        return "nobody is matched"
    spread = "" if trial.spread is None else f", mean spread {trial.spread:.1f}"
    return f"p90 wait {trial.wait:.1f} s{spread}, {trial.unmatched:.1%} unmatched"


def remarks(bench: Bench, result: Result, unseen: Trial | None) -> Iterator[str]:
    """`unseen` is the result on traffic that the search did not see."""
    best, target = result.best, bench.target
    yield f"As given: {figures(bench.run({}))}."
    if result.fixed:
        yield f"Best fixed window, {result.fixed.changes['window',]}: {figures(result.fixed)}."
    yield f"{'Tuned' if result.reached else 'Quickest'}, {settings(best.changes)}: {figures(best)}."
    if unseen:
        yield f"On another seed: {figures(unseen)}."
    if not result.reached:
        return
    if best.changes.keys() - {("window",)}:
        yield "The target needs the queue's other limits to relax sooner. Their values are unchanged."
    if (best.wait or 0) < (1 - _TOLERANCE) * target:
        yield "Waits stay well under the target: a narrower window gains nothing, or loses too many players."
    tickets = len(bench.traffic.arrivals)
    if tickets < ENOUGH_TICKETS / 4 or (unseen and (unseen.wait or 0) > (1 + _TOLERANCE) * target):
        yield f"The result may not hold on other traffic: it rests on {tickets:,} tickets. Give it more."
    groups = best.summary.groups.items()
    if starved := [f"{by} {name}" for by, named in groups for name, one in named.items() if one.starved]:
        yield f"These fare far worse than the rest: {', '.join(starved)}. A later, wider step helps them."


def report(bench: Bench, result: Result, sentences: list[str]) -> str:
    shown = {"as given": bench.run({}), "best fixed": result.fixed}
    shown["tuned" if result.reached else "quickest"] = result.best
    named = {label: trial for label, trial in shown.items() if trial}
    # Without a window, matches are so wide that the rest of the plot would be squashed.
    limited = [one for one in bench.tried if one.changes.get(("window",)) != "inf"]
    plot = charts.scatter(
        [(label, _point(trial)) for label, trial in named.items()],
        "wait, 90th percentile (s)",
        "mean spread (points)",
        joined=False,
        others=[(settings(one.changes), point) for one in limited if (point := _point(one))],
        target=bench.target,
    )
    body = plots({"Wait against match quality, of every schedule tried: lower left is better": plot})
    body += f"<ul>{''.join(f'<li>{escape(sentence)}</li>' for sentence in sentences)}</ul>"
    return html_report(
        [trial.named(label) for label, trial in named.items()],
        [trial.curves for trial in named.values()],
        opening=section(f"Tuning for a p90 wait of {bench.target:g} s", body),
    )


def _point(trial: Trial) -> charts.Point | None:
    return None if trial.wait is None else (trial.wait, trial.spread or 0)
