"""Parses a property expression, such as `avg(teams[*].players.attributes[skill])`, into a measure."""

import re
from dataclasses import dataclass, replace
from typing import Any

from matchmaker.errors import shorten
from matchmaker.importers.flexmatch.schema import RuleSet

_NUMERIC = {"min": "min", "max": "max", "avg": "mean", "median": "median", "sum": "sum", "stddev": "stddev"}
_FUNCTIONS = (*_NUMERIC, "count", "flatten", "set_intersection")
_DEEPEST = 8
_CALL = re.compile(r"(\w+)\s*\((.*)\)", re.DOTALL)
_PATH = re.compile(
    r"""teams?\s*\[(?P<teams>[^\]]*)\]\s*\.\s*players\s*
    (?: \[\s*(?P<id>(?i:playerId))\s*\] | \.\s*attributes\s*\[(?P<attribute>[^\]]*)\] )?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Expression:
    """The first four fields are a `rules.measures.Measure`. No `teams` means all."""

    attribute: str | None
    teams: tuple[str, ...]
    per_team: bool
    take: tuple[str, ...]
    # What it gives for each player, team or match: an attribute type, or `player`.
    type: str

    @property
    def levels(self) -> int:
        """How deeply those values are nested: 2 by team and player, 1 by one of them, 0 for just one."""
        return 1 + self.per_team - len([step for step in self.take if step != "length"])

    @property
    def is_attribute(self) -> bool:
        """Whether it is the players' own values."""
        return self.attribute is not None and not self.take

    def then(self, step: str, gives: str) -> "Expression":
        return replace(self, take=(*self.take, step), type=gives)

    def measure(self, party: str | None) -> dict[str, Any]:
        settings = {
            "attribute": self.attribute,
            "teams": list(self.teams),
            "per_team": self.per_team and bool(self.take),
            "take": self.take[0] if len(self.take) == 1 else list(self.take),
            "party": party,
        }
        return {key: value for key, value in settings.items() if value}


def is_expression(given: object) -> bool:
    return isinstance(given, str) and re.search(r"\bteams?\s*\[", given) is not None


def parse_expression(text: str, rule_set: RuleSet) -> Expression:
    functions: list[str] = []
    rest = text.strip()
    if rest.count("(") != rest.count(")"):
        raise ValueError(f"the brackets of {shorten(text)} do not pair up")
    while call := _CALL.fullmatch(rest):
        if call[1] not in _FUNCTIONS:
            raise ValueError(f"there is no function {shorten(call[1])}; choose from {', '.join(_FUNCTIONS)}")
        if len(functions) == _DEEPEST:
            raise ValueError(f"has more than {_DEEPEST} functions in each other")
        functions.append(call[1])
        rest = call[2].strip()
    expression = _path(rest, rule_set)
    for function in reversed(functions):
        expression = _apply(function, expression)
    return expression


def _path(text: str, rule_set: RuleSet) -> Expression:
    if not (path := _PATH.fullmatch(text)):
        raise ValueError(
            f"{shorten(text)} is not of the form teams[NAME].players, followed by nothing, "
            "by [playerId] or by .attributes[NAME]"
        )
    named = {team for name in path["teams"].split(",") for team in rule_set.teams_called(name.strip())}
    teams = [team for team in rule_set.team_names if team in named]
    attribute = path["attribute"] and path["attribute"].strip()
    gives = "string" if path["id"] else "player" if attribute is None else rule_set.type_of(attribute)
    if gives == "string_number_map":
        raise ValueError(f"{shorten(attribute)} is a string_number_map, which only a sort rule can read")
    per_team = len(teams) > 1 or path["teams"].strip() == "*"
    return Expression(attribute, () if teams == rule_set.team_names else tuple(teams), per_team, (), gives)


def _apply(function: str, given: Expression) -> Expression:
    """`flatten` merges the two outermost lists. The others work on each innermost list."""
    if function == "flatten":
        if given.levels == 2:
            return replace(given, per_team=False)
        return given.then("join", "string_list") if given.levels and given.type == "string_list" else given
    if function == "count" and given.type == "string_list":
        return given.then("length", "number")
    if not given.levels:
        raise ValueError(f"{function} needs a list of values, but is given a single one")
    if function == "count":
        return (given if given.take else replace(given, attribute=None)).then("count", "number")
    if function == "set_intersection":
        if given.type == "string" and given.levels == 2:
            given = given.then("join", "string_list")
        if given.type not in ("string", "string_list"):
            raise ValueError(f"set_intersection needs lists of strings, but is given a {given.type}")
        return given.then("common", "string_list")
    if given.type != "number":
        raise ValueError(f"{function} needs numbers, but is given a {given.type}")
    return given.then(_NUMERIC[function], "number")
