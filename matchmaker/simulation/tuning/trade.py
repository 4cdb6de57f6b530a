"""What a shorter or a longer wait would buy: one queue under several values of `target_wait`."""

from collections.abc import Callable, Sequence

from matchmaker.config.queues import QueueConfig
from matchmaker.config.targets import LONGEST_TARGET
from matchmaker.simulation import charts
from matchmaker.simulation.report import plots
from matchmaker.simulation.summary import Distribution, Figures, Summary
from matchmaker.simulation.tuning.schedules import Changes

_SHARES_TRIED = (0.5, 1, 2)

# A line of the plots: its runs, in the order of their targets.
Series = Sequence[Summary]


def targets_around(queue: QueueConfig, target: float) -> list[float]:
    """Those of half, once and twice the target that the queue could be given."""
    return [own for share in _SHARES_TRIED if can_aim_at(queue, own := share * target)]


def can_aim_at(queue: QueueConfig, target: float) -> bool:
    return 1 <= target <= LONGEST_TARGET and target < (queue.ticket_ttl or target + 1)


def aiming_at(queue: QueueConfig, target: float) -> Changes:
    """A window that stands beside a `target_wait` is a hard limit, and stays. Any other gives way to it."""
    p90 = int(target) if target == int(target) else target
    return (
        {("target_wait", "p90"): p90}
        if queue.target_wait
        else {("window",): None, ("target_wait",): {"p90": p90}}
    )


def trade_plots(series: Sequence[Series], target: float | None = None) -> str:
    """Each run has the colour of its place among them all, as in the report's legend."""

    def plot(name: str, quality: Callable[[Figures], Distribution | None], scale: int = 1) -> str:
        def point(one: Summary) -> charts.Point | None:
            wait, found = one.overall.wait, quality(one.overall)
            return (wait.p90, found.mean * scale) if wait and found else None

        points = [(one.label, point(one)) for runs in series for one in runs]
        trails = [list(filter(None, map(point, runs))) for runs in series]
        if not any(trails):
            return ""
        return charts.scatter(points, "wait, 90th percentile (s)", name, False, target=target, trails=trails)

    drawn = {
        "What a longer wait buys in spread: lower left is better": plot(
            "mean spread (points)", lambda f: f.spread
        ),
        "And in even teams": plot("mean imbalance (%)", lambda f: f.imbalance, 100),
    }
    return plots(drawn)
