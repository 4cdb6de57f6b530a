"""A queue's named rules, taken together."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matchmaker.rules.applied import Applied, OneRegion, Waits
from matchmaker.rules.attributes import ANY, AttributeType, all_of_type, problem_with
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.guarding import Guard, Unharmed, is_plug_in
from matchmaker.rules.protocol import Lineup, Rule, WidenBy
from matchmaker.rules.shapes import Combination, SharedRule

# Each use of a rule by a combination is checked anew, so nesting multiplies the work.
_MAX_PARTS = 1_000


class RuleSet:
    """Raises `ValueError`, with the rule's place in the configuration, if the rules contradict each other."""

    def __init__(self, rules: Mapping[str, Rule], widen_by: WidenBy) -> None:
        self.guards = {name: Guard(name, rule) for name, rule in rules.items() if is_plug_in(rule)}
        self._rules = {**rules, **{name: guard.rule for name, guard in self.guards.items()}}
        self.all: dict[str, Applied] = {}
        inner = {name for rule in rules.values() if isinstance(rule, Combination) for name in rule.parts()}
        for name in rules:
            self._apply(name, widen_by, ())
            if name in inner and rules[name].weight is not None:
                raise ValueError(f"rules.{name}.weight: it binds only through another rule; weigh that one")
        binding = [self.all[name] for name in rules if name not in inner]
        self.hard = [each for each in binding if each.rule.weight is None]
        self.hard += [implied for each in self.hard for implied in each.implied()]
        choosers = [e for e in self.hard if isinstance(e.rule, SharedRule) and e.rule.chooses_region]
        if len(choosers) > 1 or any(each.per_team and not each.rule.team for each in choosers):
            self.hard.append(OneRegion(choosers))
        for name, guard in self.guards.items():
            held = Unharmed(
                kind="unharmed", guard=guard, until=guard.rule.until, widen_by=guard.rule.widen_by
            )
            self.hard.insert(0, Applied(name, held, widen_by, {}))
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
            for shared in filter(None, each.regions(lineup, waits)):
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
