"""What a rule set prefers among the matches that it allows: its `algorithm`, and its sort rules."""

from matchmaker.importers.flexmatch.compounds import NamedRules
from matchmaker.importers.flexmatch.context import Settings
from matchmaker.importers.flexmatch.schema import RuleSet
from matchmaker.importers.flexmatch.source import place
from matchmaker.importers.toml_output import Table

# As powers of ten: the highest weight that a rule may have, and the most by which a sort outweighs the next.
_HIGHEST_WEIGHT, _WIDEST_STEP = 9, 6


def translate_algorithm(rule_set: RuleSet, queue: Table, rules: NamedRules) -> None:
    algorithm = rule_set.algorithm
    with place("algorithm.sortByAttributes"):
        types = {name: rule_set.type_of(name) for name in algorithm.sort_by_attributes}
    with place("algorithm.balancedAttribute"):
        if (name := algorithm.balanced_attribute) is not None and rule_set.type_of(name) != "number":
            raise ValueError(f"must be a number, but {name!r} is a {rule_set.type_of(name)}")
    if algorithm.batching_preference != "sorted":
        types = {}
    has_sorts = any(table.settings["kind"] == "sort" for table in rules.tables.values())

    rating: str | None = None
    if algorithm.strategy == "balanced":
        rating = algorithm.balanced_attribute
        queue.notes.append(
            f"The balanced strategy becomes rating_from: teams are levelled on {rating}, "
            "though not player for player as FlexMatch would."
        )
    elif list(types.values()) == ["number"] and not has_sorts:
        rating, _ = types.popitem()
        queue.notes.append(
            f"Sorted batching becomes rating_from: the search starts from neighbours in {rating}, "
            "but is not confined to a batch."
        )
    elif not (types or has_sorts) and (rating := _limited_number(rules)):
        queue.comments.append(f"rating_from only guides the search, to players who are close in {rating}.")
    queue.settings["rating_from"] = rating or False
    queue.settings["widen_by"] = algorithm.expansion_age_selection

    for name, kind in types.items():
        alike = {"kind": "sort" if kind == "number" else "share", "attribute": name, "weight": 1}
        if kind == "string_number_map":
            queue.notes.append(f"sortByAttributes is not followed for {name}, since maps have no order.")
        else:
            rules.add(
                f"sortBy-{name}", [alike], [], [f"Sorted batching becomes a preference for a like {name}."]
            )
    _weigh(rules, above_rating=rating is not None)

    if algorithm.batching_preference == "fastestRegion":
        queue.notes.append(
            "fastestRegion is not followed: players meet in any region that the rules allow, and the match "
            "names the fastest of those. For that effect, start a latency rule low and let it relax."
        )
    if algorithm.backfill_priority != "normal":
        queue.notes.append(
            "backfillPriority is not carried over. Backfill is off until you set backfill = true, "
            "and open seats are then always filled first."
        )


def _limited_number(rules: NamedRules) -> str | None:
    """The attribute that the rules keep close, if any. One that levels the teams comes first."""

    def attribute(rule: Settings) -> str | None:
        if rule["kind"] != "distance":
            return rule["attribute"] if rule["kind"] in ("balance", "spread") else None
        is_mean = rule["measure"].get("take") in (None, "mean", "median", "sum")
        return rule["measure"].get("attribute") if is_mean and "min" not in rule else None

    ranked = sorted((table.settings for table in rules.tables.values()), key=lambda r: r["kind"] == "spread")
    return next(filter(None, map(attribute, ranked)), None)


def _weigh(rules: NamedRules, *, above_rating: bool) -> None:
    """In FlexMatch a later sort only breaks the ties of an earlier one."""
    sorts = [t for t in rules.tables.values() if t.settings["kind"] == "sort" or "weight" in t.settings]
    steps = len(sorts) - 1 + above_rating
    factor = 10 ** min(_WIDEST_STEP, _HIGHEST_WEIGHT // max(steps, 1))
    for place_in_order, table in enumerate(sorts):
        if "weight" not in table.settings:
            note = "A sort becomes a preference: of the legal matches, the cheapest is made."
            if table is not sorts[-1]:
                note += f" One unit here counts as {factor:,} of the next sort's."
            table.notes.append(note)
        table.settings["weight"] = factor ** (steps - place_in_order)
