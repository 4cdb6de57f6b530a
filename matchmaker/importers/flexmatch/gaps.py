"""Recognises the many ways to say that the highest and the lowest of something are at most so far apart."""

from dataclasses import replace

from matchmaker.importers.flexmatch.context import Context, Settings
from matchmaker.importers.flexmatch.expansions import Limit
from matchmaker.importers.flexmatch.expressions import Expression

# Not a kind of rule: the queue's key of this name takes its place.
SIZE_GAP = "max_size_gap"


def gap_rule(one: Expression, other: Expression, most: Limit, context: Context) -> Settings | None:
    """A `spread`, `balance` or size gap that holds just when `one` is within `most` of `other`, if any."""
    found = _gap(one, other, most, context) or _gap(other, one, most, context)
    if found is None:
        return None
    values, most = found
    if values.teams:
        if values.is_attribute and len(values.teams) == 1:
            return context.on("spread", values.attribute, max=most.setting(), team=values.teams[0])
        return None
    if values.type != "number":
        return None
    per_team = values.take if values.per_team else None
    if values.is_attribute or (per_team == ("mean",) and not context.has_parties):
        return context.on("spread", values.attribute, max=most.setting())
    if per_team == ("mean",):
        rule = context.on("balance", values.attribute, max=most.setting())
        return {key: value for key, value in rule.items() if (key, value) != ("party", "mean")}
    # The queue's key compares empty seats, and has exceptions for a match with an empty team.
    alike = len({team.size for team in context.teams}) == 1 and all(t.fewest.last for t in context.teams)
    if per_team == ("count",) and context.binds and alike:
        return {"kind": SIZE_GAP, "max": most.map(int)}
    return None


def _gap(
    one: Expression, other: Expression, most: Limit, context: Context
) -> tuple[Expression, Limit] | None:
    """The values whose highest and lowest are limited, and by how much."""
    if one.attribute != other.attribute:
        return None
    values, end = _extreme(one)
    others, other_end = _extreme(other)
    if values == others and other_end and end != other_end:
        return values, most
    if len(context.teams) != 2:
        return None
    both = replace(one, teams=(), per_team=True)
    if len(one.take) == 1 and one.take == other.take and len({*one.teams, *other.teams}) == 2:
        return both, most
    # The mean of two equally large teams lies halfway between theirs.
    if (
        one == both
        and one.take == ("mean",)
        and other == replace(both, per_team=False)
        and context.equal_teams
    ):
        context.comments.append("max is twice maxDistance: each team may be that far from the match's mean.")
        return both, most.map(lambda distance: 2 * distance)
    return None


def _extreme(expression: Expression) -> tuple[Expression, str | None]:
    """The values that it takes the `min` or `max` of, and which of the two; else itself."""
    end = expression.take[-1] if expression.take and not expression.levels else None
    if end not in ("min", "max"):
        return (expression if expression.take else replace(expression, per_team=False)), None
    if set(expression.take) == {end}:
        return replace(expression, per_team=False, take=()), end
    return replace(expression, take=expression.take[:-1]), end
