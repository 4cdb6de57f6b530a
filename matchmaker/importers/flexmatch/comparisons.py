"""Comparison and distance rules. Each becomes the narrowest kind that is exact, since those search best."""

from dataclasses import replace

from matchmaker.errors import shorten
from matchmaker.importers.flexmatch.context import Context, Settings
from matchmaker.importers.flexmatch.expansions import Limit
from matchmaker.importers.flexmatch.expressions import Expression, is_expression
from matchmaker.importers.flexmatch.gaps import gap_rule
from matchmaker.importers.flexmatch.schema import Comparison, Distance, number
from matchmaker.importers.flexmatch.source import place

_BOUNDS = {">=": "min", ">": "above", "<=": "max", "<": "below"}


def comparison(rule: Comparison, measured: Expression, context: Context) -> list[Settings]:
    operator = rule.operation
    if measured.type not in ("number", "string"):
        raise ValueError(
            f"a comparison needs numbers or strings, not a {measured.type}; use a collection rule"
        )
    if operator in _BOUNDS and (measured.type == "string" or rule.reference_value is None):
        raise ValueError(f"{operator} needs numbers and a referenceValue; otherwise use = or !=")
    general = {"kind": "compare", "measure": context.measure(measured), "operator": operator}
    if rule.reference_value is None:
        return _across_players(measured, general, context)
    if is_expression(rule.reference_value):
        reference = _reference(rule, measured, context)
        if operator == "=" and (narrow := gap_rule(measured, reference, Limit({0: 0}), context)):
            return [narrow]
        return [general | {"to": context.measure(reference)}]
    if measured.type == "string":
        return _with_text(rule, measured, context)
    to = _constant(rule, context, relaxes=("<" in operator) - (">" in operator))
    # To bound the highest value from above, or the lowest from below, is to bound every value.
    extreme = "max" if "<" in operator else "min"
    each = replace(measured, take=()) if operator in _BOUNDS and set(measured.take) == {extreme} else measured
    if each.is_attribute and operator in _BOUNDS:
        return _required(each, {_BOUNDS[operator]: to.setting()}, context)
    if each.is_attribute and to.constant:
        return _required(each, {"values" if operator == "=" else "excluding": [to.last]}, context)
    return [general | {"to": to.setting()}]


def distance(rule: Distance, measured: Expression, context: Context) -> list[Settings]:
    if measured.type != "number":
        raise ValueError(f"a distance needs numbers, not a {measured.type}")
    if rule.reference_value is None:
        raise ValueError("a distance needs a referenceValue")
    if not (bounds := context.bounds("Distance")):
        raise ValueError("a distance needs minDistance or maxDistance")
    most = None if "min" in bounds else context.limit("maxDistance")
    general = {"kind": "distance", "measure": context.measure(measured)}
    if is_expression(rule.reference_value):
        reference = _reference(rule, measured, context)
        narrow = most and gap_rule(measured, reference, most, context)
        return [narrow or general | {"to": context.measure(reference)} | bounds]
    to = _constant(rule, context, relaxes=0)
    if most and measured.is_attribute and to.constant:
        # Rounded, so that 0.3 - 0.1 is the 0.2 that its author meant.
        low, high = most.map(lambda d: round(to.last - d, 9)), most.map(lambda d: round(to.last + d, 9))
        return _required(measured, {"min": low.setting(), "max": high.setting()}, context)
    return [general | {"to": to.setting()} | bounds]


def _across_players(measured: Expression, general: Settings, context: Context) -> list[Settings]:
    if not measured.levels:
        raise ValueError(
            "without a referenceValue the measurements must be a list, to compare with each other"
        )
    same = general["operator"] == "="
    scopes = context.scopes(measured)
    if not same and measured.is_attribute and general["measure"].pop("party", None):
        context.notes.append(
            "A party's members keep their own values. Pooled by partyAggregation they would all be equal."
        )
    if measured.is_attribute and scopes:
        rule = (
            context.on("share", measured.attribute)
            if same
            else {"kind": "distinct", "attribute": measured.attribute}
        )
        return [rule | scope for scope in scopes]
    if same and (narrow := gap_rule(measured, measured.then("min", "number"), Limit({0: 0}), context)):
        return [narrow]
    return [general | {"scope": "team"} if measured.levels == 2 else general]


def _with_text(rule: Comparison, measured: Expression, context: Context) -> list[Settings]:
    if not isinstance(rule.reference_value, str | int | float):
        raise ValueError(f"the referenceValue {shorten(rule.reference_value)} is not a string")
    texts, same = [str(rule.reference_value)], rule.operation == "="
    if measured.is_attribute:
        return _required(measured, {"values" if same else "excluding": texts}, context)
    general = {"kind": "intersect", "measure": context.measure(measured), "among": texts}
    return [general | ({"min": 1} if same else {"max": 0})]


def _required(measured: Expression, settings: Settings, context: Context) -> list[Settings]:
    rule = context.on("require", measured.attribute, **settings)
    return [rule | {"team": team} for team in measured.teams] or [rule]


def _reference(rule: Comparison | Distance, measured: Expression, context: Context) -> Expression:
    reference = context.expression("referenceValue", rule.reference_value)
    if reference.type != measured.type:
        raise ValueError(
            f"the measurements are of type {measured.type}, but the reference is a {reference.type}"
        )
    if reference.levels > (len(context.teams) == 1 and reference.per_team):
        context.notes.append("The referenceValue is a list, so every measurement is held against all of it.")
    return reference


def _constant(rule: Comparison | Distance, context: Context, relaxes: int) -> Limit:
    with place(f"rules[{rule.name}].referenceValue"):
        first = number(rule.reference_value)
    limit = context.expansions.limit(rule.name, "referenceValue", first, context.notes, relaxes)
    assert limit
    if not relaxes and not limit.constant:
        context.notes.append(
            "The referenceValue moves rather than relaxes. Every match keeps it, but some may be missed."
        )
    return limit
