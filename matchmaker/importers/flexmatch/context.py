"""What the translation of one rule has to hand."""

from dataclasses import dataclass, field
from typing import Any

from pydantic.alias_generators import to_snake

from matchmaker.importers.flexmatch.expansions import Expansions, Limit
from matchmaker.importers.flexmatch.expressions import Expression, parse_expression
from matchmaker.importers.flexmatch.schema import Rule, RuleSet
from matchmaker.importers.flexmatch.source import place
from matchmaker.importers.flexmatch.teams import TeamSize

Settings = dict[str, Any]


@dataclass
class Context:
    rule_set: RuleSet
    expansions: Expansions
    teams: list[TeamSize]
    rule: Rule
    # False for a rule that binds only through a compound rule.
    binds: bool
    # Whether other rules or the teams' sizes make all teams equally large.
    equal_teams: bool
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def has_parties(self) -> bool:
        return any(team.size > 1 for team in self.teams)

    def expression(self, key: str, text: str) -> Expression:
        with place(f"rules[{self.rule.name}].{key}"):
            return parse_expression(text, self.rule_set)

    def limit(self, key: str) -> Limit | None:
        """A key such as `maxDistance`, with its expansions."""
        first, relaxes = getattr(self.rule, to_snake(key)), 1 if key.startswith("max") else -1
        return self.expansions.limit(self.rule.name, key, first, self.notes, relaxes)

    def bounds(self, noun: str) -> Settings:
        """`min` and `max`, from `minCount` and `maxCount` or the like."""
        low, high = self.limit(f"min{noun}"), self.limit(f"max{noun}")
        if low and high and low.last > high.last:
            raise ValueError(f"min{noun} is {low.last}, above max{noun} of {high.last}")
        return {key: limit.setting() for key, limit in (("min", low), ("max", high)) if limit}

    def party(self, attribute: str | None) -> str | None:
        """The rule's `partyAggregation` as `party`; None where it cannot change the attribute's values."""
        aggregation = getattr(self.rule, "party_aggregation", "")
        pools = "string_list" if aggregation in ("union", "intersection") else "number"
        if attribute is None or not self.has_parties or self.rule_set.type_of(attribute) != pools:
            return None
        return "mean" if aggregation == "avg" else aggregation

    def measure(self, expression: Expression) -> Settings:
        party = self.party(expression.attribute)
        changes_nothing = party == "mean" and expression.take[:1] in (("mean",), ("sum",))
        return expression.measure(None if changes_nothing else party)

    def on(self, kind: str, attribute: str | None, **settings: Any) -> Settings:
        """A rule about one attribute."""
        party = self.party(attribute)
        return {"kind": kind, "attribute": attribute, **settings} | ({"party": party} if party else {})

    def scopes(self, expression: Expression, *, empty_teams_count: bool = False) -> list[Settings] | None:
        """The `scope` or `team` of each rule that it takes to cover the expression's groups of players.

        None if it pools some of the teams, which only a measure can do.
        """
        if expression.teams:
            pooled = len(expression.teams) > 1 and not expression.per_team
            return None if pooled else [{"team": team} for team in expression.teams]
        if not expression.per_team or len(self.teams) == 1:
            return [{}]
        if empty_teams_count and not all(team.fewest.last for team in self.teams):
            return [{"team": team.name} for team in self.teams]
        return [{"scope": "team"}]
