"""One simulated run of one candidate, and what it says about the target."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from matchmaker.errors import Invalid
from matchmaker.simulation.curves import Curves, curves
from matchmaker.simulation.groups import divide
from matchmaker.simulation.playback import play
from matchmaker.simulation.summary import Summary, summarize
from matchmaker.simulation.traffic import Traffic
from matchmaker.simulation.tuning.schedules import Changes, changed
from matchmaker.simulation.variants import Variant

# A window that moved during the run would hide what the schedule does.
_AT_SCALE_ONE: Changes = {("target_wait",): None}


@dataclass(frozen=True)
class Trial:
    changes: Changes
    summary: Summary
    curves: Curves
    # Of the matched tickets, the share that waited longer than the target. It moves more smoothly than a p90.
    late: float
    # Of all tickets, the share that left unmatched, or still waited past the target at the end.
    unmatched: float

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

    def run(self, changes: Changes) -> Trial:
        for trial in self._trials:
            if trial.changes == changes:
                return trial
        variant = changed(self.base, self.base.label, changes | _AT_SCALE_ONE)
        fates = play(variant, self.traffic, self._tick)
        taken = [fate for fate in fates if not fate.refusal]
        if not taken:
            raise Invalid(f"{variant.label} refuses every ticket: {fates[0].refusal}")
        late = [fate.waited > self.target for fate in taken if fate.outcome == "matched"]
        in_time = sum(fate.outcome == "waiting" and fate.waited <= self.target for fate in taken)
        trial = Trial(
            changes,
            summarize(variant, self.traffic, fates, self._groups),
            curves(fates, self.traffic.duration),
            late=sum(late) / len(late) if late else 1,
            unmatched=1 - (len(late) + in_time) / len(taken),
        )
        self._trials.append(trial)
        self.tried.append(trial)
        self._tell(trial)
        return trial
