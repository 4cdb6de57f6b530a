"""One simulated run of one candidate, and what it says about the target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from matchmaker.errors import Invalid
from matchmaker.simulation.curves import Curves, curves
from matchmaker.simulation.groups import divide
from matchmaker.simulation.playback import Fate, play
from matchmaker.simulation.summary import Summary, summarize
from matchmaker.simulation.traffic import Traffic
from matchmaker.simulation.tuning.schedules import Changes, changed, eager
from matchmaker.simulation.variants import Variant

# A group pays if it fares this many times worse than everyone, and badly enough to matter.
_PAYS_FACTOR, _LEAST_UNMATCHED, _FEWEST_IN_GROUP = 2, 0.02, 10


class Payer(NamedTuple):
    """A group of tickets, such as a band of ratings."""

    name: str
    unmatched: float
    wait: float | None


@dataclass(frozen=True)
class Trial:
    changes: Changes
    summary: Summary
    curves: Curves
    # Of the matched tickets, the share that waited longer than the target. It moves more smoothly than a p90.
    late: float
    # Of all tickets, the share that left unmatched, or still waited past the target at the end.
    unmatched: float
    # The groups that lose far more tickets than the rest, or wait far longer; the greatest loss first.
    payers: list[Payer]

    @property
    def wait(self) -> float | None:
        return self.summary.overall.wait.p90 if self.summary.overall.wait else None

    @property
    def spread(self) -> float | None:
        return self.summary.overall.spread.mean if self.summary.overall.spread else None

    def named(self, label: str) -> Summary:
        return replace(self.summary, label=label)


class Bench:
    """Plays changes to one configuration against one traffic, each only once."""

    def __init__(
        self,
        base: Variant,
        traffic: Traffic,
        target: float,
        tick: float | None,
        tell: Callable[[Trial], None],
    ) -> None:
        self.base, self.traffic, self.target = base, traffic, target
        self._trials: list[Trial] = []
        # Shared with the benches that `on` makes.
        self.tried: list[Trial] = []
        self._tick, self._tell, self._groups = tick, tell, divide(traffic, [base])

    def on(self, traffic: Traffic) -> "Bench":
        other = Bench(self.base, traffic, self.target, self._tick, self._tell)
        other.tried = self.tried
        return other

    def scheduled(self, changes: Changes) -> Trial:
        """With the queue matching eagerly, whether or not it has a `target_wait`."""
        return self.run(changes | eager(self.base.queue))

    def run(self, changes: Changes) -> Trial:
        for trial in self._trials:
            if trial.changes == changes:
                return trial
        variant = changed(self.base, self.base.label, changes)
        fates = play(variant, self.traffic, self._tick)
        taken = [fate for fate in fates if not fate.refusal]
        if not taken:
            raise Invalid(f"{variant.label} refuses every ticket: {fates[0].refusal}")
        late = [fate.waited > self.target for fate in taken if fate.outcome == "matched"]
        summary, unmatched = summarize(variant, self.traffic, fates, self._groups), self._unmatched(taken)
        trial = Trial(
            changes,
            summary,
            curves(fates, self.traffic.duration),
            late=sum(late) / len(late) if late else 1,
            unmatched=unmatched,
            payers=self._payers(taken, summary, unmatched),
        )
        self._trials.append(trial)
        self.tried.append(trial)
        self._tell(trial)
        return trial

    def _unmatched(self, fates: Sequence[Fate]) -> float:
        served = [
            f.outcome == "matched" or (f.outcome == "waiting" and f.waited <= self.target) for f in fates
        ]
        return 1 - sum(served) / len(fates)

    def _payers(self, fates: Sequence[Fate], summary: Summary, unmatched: float) -> list[Payer]:
        payers, usual = [], summary.overall.wait.p90 if summary.overall.wait else 0
        for dimension, named in self._groups.items():
            for name, places in named.items():
                inside, wait = set(places), summary.groups[dimension][name].wait
                own = [fate for fate in fates if fate.origin in inside]
                if len(own) >= _FEWEST_IN_GROUP:
                    payer = Payer(f"{dimension} {name}", self._unmatched(own), wait.p90 if wait else None)
                    lost = payer.unmatched >= max(_PAYS_FACTOR * unmatched, _LEAST_UNMATCHED)
                    if lost or (payer.wait or 0) >= _PAYS_FACTOR * max(usual, self.target):
                        payers.append(payer)
        return sorted(payers, key=lambda payer: (-payer.unmatched, -(payer.wait or 0)))
