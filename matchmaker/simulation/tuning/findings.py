"""What a search found, in sentences and as a report."""

from collections.abc import Iterator, Mapping
from html import escape

from matchmaker.matching.queue_rules import SCHEDULES
from matchmaker.simulation import charts
from matchmaker.simulation.report import html_report, plots, section
from matchmaker.simulation.tuning.schedules import Changes, as_toml
from matchmaker.simulation.tuning.search import ENOUGH_TICKETS, Result
from matchmaker.simulation.tuning.trade import trade_plots
from matchmaker.simulation.tuning.trials import Bench, Trial

_TOLERANCE = 0.2
_PAYERS_TOLD = 3

# By target, the queue's run under that `target_wait`.
Aimed = Mapping[float, Trial]


def settings(changes: Changes) -> str:
    shown = [f"{'.'.join(path)} = {as_toml(value)}" for path, value in changes.items() if value is not None]
    return "; ".join(shown) or "as given"


def figures(trial: Trial) -> str:
    if trial.wait is None:
        return "nobody is matched"
    overall = trial.summary.overall
    spread = "" if trial.spread is None else f", mean spread {trial.spread:.1f}"
    imbalance = f", imbalance {overall.imbalance.mean:.1%}" if overall.imbalance else ""
    worst = trial.payers[0] if trial.payers else None
    whose = f" ({worst.unmatched:.0%} of {worst.name})" if worst and worst.unmatched > trial.unmatched else ""
    return f"p90 wait {trial.wait:.1f} s{spread}{imbalance}, {trial.unmatched:.1%} unmatched{whose}"


def who_pays(trial: Trial) -> str:
    told = [
        f"{one.name} ({one.unmatched:.0%} unmatched" + (f", p90 wait {one.wait:.0f} s)" if one.wait else ")")
        for one in trial.payers[:_PAYERS_TOLD]
    ]
    return f"Who pays: {', '.join(told)}." if told else "No group of tickets fares far worse than the rest."


def remarks(bench: Bench, result: Result, chosen: Trial, aimed: Aimed, unseen: Trial | None) -> Iterator[str]:
    """`chosen` is the run of the file that is printed, and `unseen` the same on other traffic."""
    best, target = result.best, bench.target
    if not result.reached:
        yield f"A p90 wait of {target:g} s is out of reach: even with no window, players wait longer."
    yield f"As given: {figures(bench.run({}))}."
    if result.fixed:
        yield f"Best fixed window, {result.fixed.changes['window',]}: {figures(result.fixed)}."
    name = "Quickest" if not result.reached else "Tuned" if chosen is best else "Best schedule"
    yield f"{name}, {settings(best.changes)}: {figures(best)}."
    instead = "" if bench.base.queue.target_wait else " in place of a window"
    for p90, trial in aimed.items():
        name = "Tuned, target_wait" if trial is chosen else "With target_wait"
        yield f"{name} = {{ p90 = {p90:g} }}{instead}: {figures(trial)}."
    if unseen:
        yield f"The tuned queue on another seed: {figures(unseen)}."
    yield who_pays(chosen)
    if not result.reached:
        return
    if any(path[0] in (*SCHEDULES, "rules") and path != ("window",) for path in chosen.changes):
        yield "The target needs the queue's other limits to relax sooner. Their values are unchanged."
    if (chosen.wait or 0) < (1 - _TOLERANCE) * target:
        yield "Waits stay well under the target: waiting longer gains nothing, or loses too many players."
    tickets = len(bench.traffic.arrivals)
    if tickets < ENOUGH_TICKETS / 4 or (unseen and (unseen.wait or 0) > (1 + _TOLERANCE) * target):
        yield f"The result may not hold on other traffic: it rests on {tickets:,} tickets. Give it more."


def report(bench: Bench, result: Result, aimed: Aimed, sentences: list[str]) -> str:
    shown = {"as given": bench.run({}), "best fixed": result.fixed}
    shown["best schedule" if result.reached else "quickest"] = result.best
    single = {label: trial for label, trial in shown.items() if trial}
    targets = {f"target_wait {p90:g} s": trial for p90, trial in aimed.items()}
    named = single | targets
    series = [[trial.named(label)] for label, trial in single.items()]
    series.append([trial.named(label) for label, trial in targets.items()])
    # Without a window, matches are so wide that the rest of the plot would be squashed.
    limited = [one for one in bench.tried if one.changes.get(("window",)) not in ("inf", None)]
    plot = charts.scatter(
        [(label, _point(trial)) for label, trial in single.items()],
        "wait, 90th percentile (s)",
        "mean spread (points)",
        joined=False,
        others=[(settings(one.changes), point) for one in limited if (point := _point(one))],
        target=bench.target,
    )
    body = f"<ul>{''.join(f'<li>{escape(sentence)}</li>' for sentence in sentences)}</ul>"
    body += trade_plots(series, bench.target)
    body += plots({"Wait against match quality, of every schedule tried: lower left is better": plot})
    verdict = "" if result.reached else ": out of reach"
    return html_report(
        [trial.named(label) for label, trial in named.items()],
        [trial.curves for trial in named.values()],
        opening=section(f"Tuning for a p90 wait of {bench.target:g} s{verdict}", body),
    )


def _point(trial: Trial) -> charts.Point | None:
    return None if trial.wait is None else (trial.wait, trial.spread or 0)
