"""How a party's values are pooled before a rule sees them."""

from collections.abc import Hashable
from statistics import fmean
from typing import Any, Literal

from matchmaker.rules.attributes import ANY, LIST, NUMBER, TEXT, as_set

Party = Literal["each", "mean", "min", "max", "union", "intersection"]

# The attributes that each way of pooling makes sense for.
POOLS = {"each": ANY, "union": TEXT | LIST, "intersection": TEXT | LIST} | dict.fromkeys(
    ("mean", "min", "max"), NUMBER
)


def pooled(values: list[Any], party: Party) -> list[Any]:
    """One value for each member: their own under `each`, else the party's."""
    if party == "each" or len(values) == 1:
        return values
    one: float | list[Hashable]
    if party == "union":
        one = list(frozenset.union(*map(as_set, values)))
    elif party == "intersection":
        one = list(frozenset.intersection(*map(as_set, values)))
    elif party == "mean":
        # Rounding must not move the mean of equal values, which a rule may compare exactly.
        one = min(max(fmean(values), min(values)), max(values))
    else:
        one = min(values) if party == "min" else max(values)
    return [one] * len(values)
