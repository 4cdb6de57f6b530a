"""The bulk of a large crowd, swept under named rules that mostly hold. `solver/` does the rest."""

import math
from collections.abc import Iterator, Sequence

from matchmaker.config.fairness import ODDS_ONLY
from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.entries import Plan
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.search.full import CROWD_MATCHES, releasing
from matchmaker.matching.search.groups import Group, keeps_named_rules
from matchmaker.matching.search.sweep import sweep
from matchmaker.matching.teams.fair import fairest_split
from matchmaker.matching.teams.forming import form_match
from matchmaker.matching.teams.splits import Split, balanced
from matchmaker.rules.applied import Waits


def sweep_bulk(run: Pass, entries: Sequence[Entry]) -> Iterator[Plan | None]:
    """Leaves waiting the groups that the sweep keeps back, so that older tickets can have their seats."""
    settled: list[Group] = []
    groups = releasing(sweep(run, entries, CROWD_MATCHES, settled), settled)
    while True:
        try:
            group = next(groups)
        except StopIteration as done:
            for entry in [entry for kept in done.value for entry in kept.entries]:
                entry.gone = False
            return
        yield None if group is None else (yield from _form(run, group))


def _form(run: Pass, group: Group) -> Steps[Plan | None]:
    entries, split = group.entries, group.split
    waits = group.waits or Waits.of([entry.ticket for entry in entries], run.now_ms)

    def penalty(other: Split) -> float:
        allowed = keeps_named_rules(run, other, waits) and balanced(run.rules, group.limits, other, False)
        return 0 if allowed else math.inf

    if run.rules.queue.team_split == "closest":
        split, _ = (yield from fairest_split(run, entries, None, penalty, ODDS_ONLY)) or (split, None)
    run.meter.steps += 3 * run.rules.size
    return (yield from form_match(run, entries, group.lobby, group.limits, split, False, penalty))
