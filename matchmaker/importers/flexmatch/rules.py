"""Translates one rule of any type but compound."""

from matchmaker.importers.flexmatch.comparisons import comparison, distance
from matchmaker.importers.flexmatch.context import Context, Settings
from matchmaker.importers.flexmatch.lists import collection
from matchmaker.importers.flexmatch.schema import (
    BatchDistance,
    Collection,
    Comparison,
    Distance,
    Latency,
    Sort,
)
from matchmaker.importers.flexmatch.source import place

_AGGREGATES = {"avg": "mean", "min": "min", "max": "max"}


def translate_rule(context: Context) -> list[Settings]:
    """The rules that together mean the same. A sort still lacks its weight."""
    rule = context.rule
    with place(f"rules[{rule.name}]"):
        if isinstance(rule, BatchDistance):
            return [_batch_distance(rule, context)]
        if isinstance(rule, Latency):
            return [_latency(rule, context)]
        if isinstance(rule, Sort):
            return [_sort(rule, context)]
        assert isinstance(rule, Comparison | Distance | Collection)
        translated = []
        for text in rule.measurements:
            measured = context.expression("measurements", text)
            if isinstance(rule, Comparison):
                translated += comparison(rule, measured, context)
            elif isinstance(rule, Distance):
                translated += distance(rule, measured, context)
            else:
                translated += collection(rule, measured, context)
        if len(rule.measurements) > 1 and rule.reference_value is None:
            context.notes.append("Each of the measurements is checked alone, not against the others.")
        return [part for settings in translated for part in _without_crossing(settings)]


def _without_crossing(settings: Settings) -> list[Settings]:
    """One rule's `min` may not start above its `max`. Two rules may hold a match back until they relax."""
    low, high = (b[0] if isinstance(b := settings.get(key), dict) else b for key in ("min", "max"))
    if low is None or high is None or low <= high:
        return [settings]
    return [{key: value for key, value in settings.items() if key != out} for out in ("max", "min")]


def _batch_distance(rule: BatchDistance, context: Context) -> Settings:
    attribute, most = rule.batch_attribute, context.limit("maxDistance")
    match context.rule_set.type_of(attribute):
        case "number":
            return context.on("spread", attribute, max=most.setting() if most else 0)
        case "string":
            if most and most.last:
                context.notes.append(
                    "maxDistance is for numbers, so it is not used: the strings must be equal."
                )
            return context.on("share", attribute)
        case other:
            raise ValueError(f"the batchAttribute must be a number or a string, not a {other}")


def _latency(rule: Latency, context: Context) -> Settings:
    most, apart = context.limit("maxLatency"), context.limit("maxDistance")
    if not (most or apart):
        raise ValueError("a latency rule needs maxLatency or maxDistance")
    others = [each for each in context.rule_set.rules if isinstance(each, Latency) and each is not rule]
    combined = any(each.type == "compound" for each in context.rule_set.rules)
    if (
        combined
        and others
        and (apart or any(each.party_aggregation != rule.party_aggregation for each in others))
    ):
        context.notes.append(
            "Under a compound rule it may be met in another region than the other latency rules, and the "
            "match is played in only one. To bind that region, put all the limits in one rule."
        )
    settings: Settings = {"kind": "latency"} | ({"max": most.setting()} if most else {})
    if apart:
        if rule.distance_reference is None:
            raise ValueError("maxDistance needs a distanceReference: min or avg")
        settings |= {"max_distance": apart.setting(), "distance_from": _AGGREGATES[rule.distance_reference]}
    return settings | ({"party": _AGGREGATES[rule.party_aggregation]} if context.has_parties else {})


def _sort(rule: Sort, context: Context) -> Settings:
    by = "value" if rule.type == "absoluteSort" else "distance"
    settings = {"kind": "sort", "attribute": rule.sort_attribute, "by": by, "order": rule.sort_direction}
    match context.rule_set.type_of(rule.sort_attribute), rule.map_key:
        case "string_number_map", None:
            raise ValueError("to sort by a string_number_map it needs a mapKey: minValue or maxValue")
        case "string_number_map", key:
            settings["key"] = "highest" if key == "maxValue" else "lowest"
            context.notes.append("A player whose map lacks the key counts as 0.")
        case other, _ if other != "number":
            raise ValueError(f"the sortAttribute must be a number or a string_number_map, not a {other}")
    if context.has_parties and rule.party_aggregation != "avg":
        settings["party"] = rule.party_aggregation
    return settings
