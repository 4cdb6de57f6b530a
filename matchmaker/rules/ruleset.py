"""Rules as one queue applies them: under their names, on their clocks, and within their scopes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from matchmaker.rules.attributes import ANY, AttributeType, all_of_type, problem_with
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock, Lineup, Rule, WidenBy
from matchmaker.rules.shapes import Combination, LineupRule, SharedRule

# Each use of a rule by a combination is checked anew, so nesting multiplies the work.
_MAX_PARTS = 1_000


class Waits(NamedTuple):
    """A match's wait in ms, by each `widen_by`."""

    oldest: int
    newest: int
    mean: int
    now_ms: int

    @classmethod
    def of(cls, tickets: Iterable[Candidate], now_ms: int) -> "Waits":
        waits = [now_ms - ticket.created_ms if ticket.created_ms < now_ms else 0 for ticket in tickets]
        return cls(max(waits), min(waits), sum(waits) // len(waits), now_ms)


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


class RuleSet:
    """Raises `ValueError`, with the rule's place in the configuration, if the rules contradict each other."""

    def __init__(self, rules: Mapping[str, Rule], widen_by: WidenBy) -> None:
        self._rules = rules
        self.all: dict[str, Applied] = {}
        inner = {name for rule in rules.values() if isinstance(rule, Combination) for name in rule.parts()}
        for name in rules:
            self._apply(name, widen_by, ())
            if name in inner and rules[name].weight is not None:
                raise ValueError(f"rules.{name}.weight: it binds only through another rule; weigh that one")
        binding = [self.all[name] for name in rules if name not in inner]
        self.hard = [each for each in binding if each.rule.weight is None]
        self.hard += [implied for each in self.hard for implied in each.implied()]
        self.preferred = [each for each in binding if each.rule.weight is not None]
        # Those that charge by the unit.
        self.graded = [each for each in self.preferred if each.weight and each.rule.overrides(Rule, "cost")]
        self.first_step_ms = min([each.first_step_ms for each in binding], default=math.inf)
        self.choose_region = any(isinstance(r, SharedRule) and r.chooses_region for r in rules.values())
        self._reads = [(name, *need) for name, rule in rules.items() for need in rule.reads().items()]
        self.reads: dict[str, AttributeType] = {}
        for name, attribute, wanted in self._reads:
            self.reads[attribute] = self.reads.get(attribute, ANY) & wanted
            if not self.reads[attribute]:
                raise ValueError(f"rules.{name}: reads {attribute!r} as {wanted}, unlike another rule")

    def __bool__(self) -> bool:
        return bool(self.all)

    def problem_with(self, attributes: Mapping[str, Any]) -> str | None:
        """Why a player with these attributes cannot be matched, or None."""
        for name, attribute, wanted in self._reads:
            if problem := problem_with(attributes, attribute, wanted):
                return f"attributes.{attribute}: rule {name!r} {problem}"
        return None

    def readable(self, tickets: Sequence[Candidate]) -> Sequence[Candidate]:
        """Those whose players all have the attributes that the rules read."""
        tables = [member.attributes or {} for ticket in tickets for member in ticket.members]
        if all(all_of_type([table.get(name) for table in tables], want) for name, want in self.reads.items()):
            return tickets
        return [t for t in tickets if not any(self.problem_with(m.attributes or {}) for m in t.members)]

    def gave_way(self, lineup: Lineup, waits: Waits) -> dict[str, str]:
        """Of a valid lineup: the preferences that are `broken`, and the rules that hold only as `relaxed`."""
        found, at_once = {}, Waits(0, 0, 0, waits.now_ms)
        for each in self.hard + self.preferred:
            if each.rule.weight is not None and each.measure(lineup, waits):
                found[each.name] = "broken"
            elif each.first_step_ms <= waits.oldest and each.measure(lineup, at_once):
                found[each.name] = "relaxed"
        return found

    def regions(self, lineup: Lineup, waits: Waits) -> frozenset[Any] | None:
        """Where the rules allow a valid lineup to play; None for anywhere."""
        allowed = None
        for each in [part for rule in self.hard + self.preferred for part in rule.in_effect(lineup, waits)]:
            if (
                isinstance(each.rule, SharedRule)
                and each.rule.chooses_region
                and (clock := each.clock(waits))
            ):
                team = each.rule.team
                tickets = lineup.team(team) if team else lineup.tickets
                if tickets and (shared := each.rule.shared(tickets, clock)):
                    allowed = shared if allowed is None else (allowed & shared) or allowed
        return allowed

    def limits_at(self, waits: Waits) -> dict[str, float | None]:
        """Each rule's bound under its name, or as `name.min` and `name.max`; None once it is lifted."""
        limits: dict[str, float | None] = {}
        for name, each in self.all.items():
            schedules, clock = each.rule.schedules(), each.clock(waits)
            for key, schedule in schedules.items():
                value = schedule.at(clock.waited_ms) if clock else math.inf
                limits[name if len(schedules) == 1 else f"{name}.{key}"] = (
                    None if math.isinf(value) else value
                )
            if not schedules and each.rule.until is not None:
                limits[f"{name}.until"] = each.rule.until if clock else None
        return limits

    def _apply(self, name: str, widen_by: WidenBy, within: Sequence[str]) -> Applied:
        if name in within:
            raise ValueError(f"rules.{name}: is part of itself, through {within[-1]!r}")
        if name not in self._rules:
            raise ValueError(f"rules.{within[-1]}: there is no rule {name!r} in this queue")
        if name not in self.all:
            rule = self._rules[name]
            names = rule.parts() if isinstance(rule, Combination) else ()
            parts = {part: self._apply(part, widen_by, (*within, name)) for part in names}
            self.all[name] = Applied(name, rule, widen_by, parts)
            if sum(parts[part].size for part in names) > _MAX_PARTS:
                raise ValueError(f"rules.{name}: comes to more than {_MAX_PARTS:,} checks; nest it less")
        return self.all[name]
