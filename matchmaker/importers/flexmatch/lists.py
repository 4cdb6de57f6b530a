"""Collection rules."""

from dataclasses import replace

from matchmaker.errors import shorten
from matchmaker.importers.flexmatch.context import Context, Settings
from matchmaker.importers.flexmatch.expressions import Expression, is_expression
from matchmaker.importers.flexmatch.schema import Collection, number


def collection(rule: Collection, measured: Expression, context: Context) -> list[Settings]:
    if measured.type == "player" or (measured.type == "number" and rule.operation != "contains"):
        raise ValueError(f"{rule.operation} needs strings or lists of strings, not a {measured.type}")
    if not (bounds := context.bounds("Count")):
        context.notes.append(
            "The rule has neither minCount nor maxCount, and is taken to ask for at least 1."
        )
        bounds = {"min": 1}
    if rule.operation == "intersection":
        if rule.reference_value is not None:
            context.notes.append("An intersection is among the players, so its referenceValue is not used.")
        return _intersection(measured, bounds, context)
    if rule.reference_value is None:
        raise ValueError(f"{rule.operation} needs a referenceValue")
    if rule.operation == "contains":
        return _contains(rule.reference_value, measured, bounds, context)
    return [_against_reference(rule.reference_value, measured, bounds, context)]


def _intersection(measured: Expression, bounds: Settings, context: Context) -> list[Settings]:
    """How many values are in every list."""
    if measured.take == ("join",) and not measured.per_team:
        # `flatten` around one team's lists. It is there out of habit, since one list has nothing to meet.
        measured = replace(measured, take=())
    if measured.type == "string" and measured.levels == 2:
        measured = measured.then("join", "string_list")
    if measured.is_attribute and "max" not in bounds and (scopes := context.scopes(measured)):
        rule = context.on("share", measured.attribute, **({} if bounds == {"min": 1} else bounds))
        return [rule | scope for scope in scopes]
    common = measured.then("common", "string_list") if measured.levels else measured
    return [
        {"kind": "distance", "measure": context.measure(common.then("length", "number")), "to": 0} | bounds
    ]


def _contains(value: object, measured: Expression, bounds: Settings, context: Context) -> list[Settings]:
    """How many players have the value."""
    if is_expression(value) or isinstance(value, list | dict | bool):
        raise ValueError(
            f"contains looks for one fixed value, not {shorten(value)}; use reference_intersection_count"
        )
    if measured.take == ("join",):
        measured = replace(measured, take=())
    value = number(value) if measured.type == "number" else str(value)
    if measured.is_attribute and (scopes := context.scopes(measured, empty_teams_count="min" in bounds)):
        return [context.on("count", measured.attribute, value=value, **bounds) | scope for scope in scopes]
    if measured.type == "number":
        raise ValueError("contains can count a number only among the players of one team, each team or all")
    joined = measured.then("join", "string_list") if measured.levels else measured
    return [{"kind": "intersect", "measure": context.measure(joined), "among": [value]} | bounds]


def _against_reference(given: object, measured: Expression, bounds: Settings, context: Context) -> Settings:
    """How many items of each list are in the reference. Players' single strings make up one list."""
    among: Settings | list[str]
    if isinstance(given, str) and is_expression(given):
        reference = context.expression("referenceValue", given)
        if reference.type not in ("string", "string_list"):
            raise ValueError(f"the referenceValue must be strings, not a {reference.type}")
        if bounds == {"max": 0} and (narrow := _avoid(measured, reference, context)):
            return narrow
        if reference.levels > (reference.type == "string") and len(context.teams) > 1:
            context.notes.append("The referenceValue is several lists, which are taken together as one.")
        among = context.measure(reference)
    elif isinstance(given, list) and any(map(is_expression, given)):
        raise ValueError(
            "the referenceValue is either strings or one property expression; use a rule for each"
        )
    elif isinstance(given, list | str) and all(isinstance(item, str) for item in given):
        among = [given] if isinstance(given, str) else given
    else:
        raise ValueError(f"the referenceValue {shorten(given)} is neither strings nor a property expression")
    lists = measured.then("join", "string_list") if measured.type == "string" else measured
    return {"kind": "intersect", "measure": context.measure(lists), "among": among} | bounds


def _avoid(one: Expression, other: Expression, context: Context) -> Settings | None:
    """A block list: over the whole match, nothing of one is in the other."""
    if any(each.teams or set(each.take) - {"join"} for each in (one, other)):
        return None
    if one.attribute is None:
        one, other = other, one
    if one.attribute is None or "intersection" in (
        context.party(one.attribute),
        context.party(other.attribute),
    ):
        return None
    return {"kind": "avoid", "attribute": one.attribute} | (
        {"names": other.attribute} if other.attribute else {}
    )
