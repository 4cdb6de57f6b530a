"""A rule as one queue applies it: under its name, on its clock, and within its scope."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from matchmaker.rules.candidates import Candidate
from matchmaker.rules.guarding import is_plug_in
from matchmaker.rules.protocol import Clock, Lineup, Rule, WidenBy
from matchmaker.rules.shapes import Combination, LineupRule, SharedRule


class Waits(NamedTuple):
    """A match's wait in ms, by each `widen_by`."""

    oldest: int
    newest: int
    mean: int
    now_ms: int

    @classmethod
    def of(cls, tickets: Iterable[Candidate], now_ms: int) -> "Waits":
        waits = [now_ms - ticket.created_ms if ticket.created_ms < now_ms else 0 for ticket in tickets]
        # For so few, one sort is quicker than `max` and `min`.
        waits.sort()
        return cls(waits[-1], waits[0], sum(waits) // len(waits), now_ms)


class Applied:
    """One rule of one queue."""

    def __init__(self, name: str, rule: Rule, widen_by: WidenBy, parts: Mapping[str, "Applied"]) -> None:
        self.name, self.rule, self.parts = name, rule, parts
        self.widen_by: WidenBy = rule.widen_by or widen_by
        self.until_ms = math.inf if rule.until is None else round(rule.until * 1000)
        self.weight = rule.weight or 0.0
        self.per_team = rule.scope == "team" or rule.team is not None
        steps = {step for schedule in rule.schedules().values() for step in schedule.steps_ms}
        steps = {step for step in steps if 0 < step < self.until_ms}
        self.steps_ms = sorted(steps if rule.until is None else {*steps, int(self.until_ms)})
        self.depends_on_split: bool = (
            self.per_team
            or rule.compares_teams
            or (isinstance(rule, LineupRule) and rule.depends_on_split)
            or any(part.depends_on_split for part in parts.values())
        )
        self.attributes_only: bool = (
            all(part.attributes_only for part in parts.values()) if parts else rule.attributes_only
        )
        # Whether it may matter to the rule which of two named teams a set of tickets is.
        self.tells_teams_apart: bool = (
            bool(rule.teams_named()) or is_plug_in(rule) or any(p.tells_teams_apart for p in parts.values())
        )
        self.first_step_ms: float = min(
            [*self.steps_ms, math.inf, *[p.first_step_ms for p in parts.values()]]
        )
        self.size: int = 1 + sum(part.size for part in parts.values())

    def implied(self) -> list["Applied"]:
        """What the rule implies, under its name, within its scope and for as long."""
        alike = {key: getattr(self.rule, key) for key in ("scope", "team", "until")}
        rules = [rule.model_copy(update=alike) for rule in self.rule.implied()]
        return [Applied(self.name, rule, self.widen_by, {}) for rule in rules]

    def clock(self, waits: Waits) -> Clock | None:
        """None once the rule is lifted."""
        waited_ms = getattr(waits, self.widen_by)
        return Clock(waited_ms, waits.now_ms) if waited_ms < self.until_ms else None

    def clock_at_last_step(self, clock: Clock) -> Clock:
        """The same to the rule, and equal for all the waits from one of its steps to the next."""
        return Clock(max([0, *[step for step in self.steps_ms if step <= clock.waited_ms]]), clock.now_ms)

    def penalty(self, lineup: Lineup, waits: Waits) -> float:
        return self.weight * self.measure(lineup, waits, graded=True)

    def measure(self, lineup: Lineup, waits: Waits, graded: bool = False) -> float:
        """0 if it holds. Otherwise its cost in weights if `graded`, or else how far it is from holding."""
        clock, rule = self.clock(waits), self.rule
        if clock is None:
            return 0
        if self.parts and isinstance(rule, Combination):
            return sum([not self._combined(rule, scope, waits) for scope in self._scopes(lineup)])
        check = rule.cost if graded else rule.excess
        if not self.per_team:
            return check(lineup, clock)
        return sum([check(scope, clock) for scope in self._scopes(lineup)])

    def in_effect(self, lineup: Lineup, waits: Waits) -> list["Applied"]:
        """Itself, or of a combination that holds, the rules of the first alternative that does."""
        if self.clock(waits) is None:
            return []
        if not isinstance(self.rule, Combination):
            return [self]
        for names in self.rule.alternatives() or ():
            if not any(self.parts[name].measure(lineup, waits) for name in names):
                return [each for name in names for each in self.parts[name].in_effect(lineup, waits)]
        return []

    def regions(self, lineup: Lineup, waits: Waits) -> list[frozenset[Any]]:
        """If it chooses the region: those in which it holds, for each of its scopes."""
        rule, clock = self.rule, self.clock(waits)
        if not (isinstance(rule, SharedRule) and rule.chooses_region and clock):
            return []
        found = [rule.shared(scope.tickets, clock) for scope in self._scopes(lineup) if scope.tickets]
        return [regions for regions in found if regions is not None]

    def _combined(self, rule: Combination, lineup: Lineup, waits: Waits) -> bool:
        return rule.combine(lambda name: not self.parts[name].measure(lineup, waits))

    def _scopes(self, lineup: Lineup) -> list[Lineup]:
        if not self.per_team:
            return [lineup]
        only = self.rule.team
        return [
            Lineup([team], [name])
            for name, team in zip(lineup.names, lineup.teams)
            if (name == only if only else team)
        ]


class _WholeLineup(LineupRule):
    ignores_seated = True

    def holds(self, lineup: Lineup, clock: Clock) -> bool:
        return True

    def reason(self, name: str) -> str:
        return "without one region in common with you that meets every ping limit"


class OneRegion(Applied):
    """Rules that choose the region, or one that does for each team, must all be met in the same one."""

    def __init__(self, choosers: Sequence[Applied]) -> None:
        last = choosers[-1]
        super().__init__(last.name, _WholeLineup(kind=last.rule.kind), last.widen_by, {})
        self._choosers = choosers
        self.depends_on_split = any(each.depends_on_split for each in choosers)

    def measure(self, lineup: Lineup, waits: Waits, graded: bool = False) -> float:
        allowed = [regions for each in self._choosers for regions in each.regions(lineup, waits)]
        return bool(allowed) and not frozenset.intersection(*allowed)
