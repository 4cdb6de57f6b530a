"""What the rules that apply within a team make of one, remembered for all teams of such players."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial

from matchmaker.matching.meter import EXACT_TICKETS
from matchmaker.matching.solver.filters.by_shape import filter_for
from matchmaker.matching.solver.index import Index
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.protocol import Lineup

_BITS_PER_COUNT = EXACT_TICKETS.bit_length()
_MAX_SORTS = 64
_MAX_GROUPS = 2_000


@dataclass(slots=True)
class Known:
    # By team and key, its cost.
    teams: dict[tuple[int, int], float] = field(default_factory=dict)
    # By the keys of a group of solos, what its halvings cost.
    halves: dict[tuple[int, ...], list[tuple[float, bytes]]] = field(default_factory=dict)


class TeamCosts:
    """A team's *key* counts its tickets, up to `EXACT_TICKETS`, of each sort that the rules tell apart."""

    def __init__(self, index: Index, rules: Sequence[Applied], waits: Waits) -> None:
        self.index, self._rules, self._waits = index, rules, waits
        columns = [self._column(each) for each in rules]
        self._sorts: Sequence[Hashable] = list(zip(*columns)) if columns else [0] * len(index.tickets)
        self._keys: dict[Hashable, int] = {}
        self._known = Known()

    @classmethod
    def at(cls, index: Index, waits: Waits) -> "TeamCosts":
        rules = index.run.rules
        steps = ("team costs", rules.level(waits.oldest), rules.level(waits.newest), rules.level(waits.mean))
        return index.once(steps, partial(cls, index, [e for e in rules.of_splits if e.per_team], waits))

    def keys(self, numbers: Sequence[int]) -> tuple[list[int], Known]:
        """Each ticket's part of a key, and the costs that go with such keys."""
        if len(self._keys) > _MAX_SORTS or len(self._known.halves) > _MAX_GROUPS:
            self._keys, self._known = {}, Known()
        keys, sorts = self._keys, self._sorts
        return [keys.setdefault(sorts[n], 1 << _BITS_PER_COUNT * len(keys)) for n in numbers], self._known

    def cost(self, team: int, numbers: Sequence[int]) -> float:
        """`inf` if it breaks a hard rule."""
        index, waits = self.index, self._waits
        lineup = Lineup([[index.tickets[number] for number in numbers]], [index.run.rules.seats.names[team]])
        index.run.meter.steps += len(numbers) * len(self._rules)
        if any(each.rule.weight is None and each.measure(lineup, waits) for each in self._rules):
            return math.inf
        return sum([each.penalty(lineup, waits) for each in self._rules if each.weight])

    def _column(self, applied: Applied) -> Sequence[Hashable]:
        """For each ticket, all that the rule can see of it."""
        index, clock = self.index, applied.clock(self._waits)
        if clock is None:
            return [0] * len(index.tickets)
        found = filter_for(index, applied.rule, applied.clock_at_last_step(clock))
        if found and found.exact:
            return found.facts
        if applied.attributes_only:
            return list(zip(index.sizes, *map(index.values_of, index.run.rules.named_rules.reads)))
        return range(len(index.tickets))
