"""Who plays which role on a team: as near to everyone's first choice as the seats allow."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

Wishes = tuple[tuple[str, ...], ...]
_PARTS = 1_000_000


def assign_roles(
    wishes: Wishes, seats: Mapping[str, int], reluctance: tuple[float, ...] = ()
) -> tuple[Sequence[str], float]:
    """One role each, and the sum of their places in the players' lists, which is the lowest possible.

    A player's place counts `reluctance` times, if that is given. The players must fit.
    """
    return _assign(wishes, tuple(seats.items()), reluctance)


@lru_cache(maxsize=8_192)
def _assign(
    wishes: Wishes, seats: tuple[tuple[str, int], ...], reluctance: tuple[float, ...]
) -> tuple[tuple[str, ...], float]:
    free = dict(seats)
    # Whole numbers, since rounding could make a circle of moves look like a gain for ever.
    weights = [max(round(own * _PARTS), 1) for own in reluctance] or [_PARTS] * len(wishes)
    costs = [
        {role: weight * own.index(role) if own else 0 for role in own or free if role in free}
        for own, weight in zip(wishes, weights)
    ]
    roles: list[str] = []
    for cost in costs:
        # The cheapest way to each role: take it, or take another and move its holders along.
        price = dict(cost)
        moves: dict[str, tuple[int, str]] = {}
        improved = not free[min(price, key=price.__getitem__)]
        while improved:
            improved = False
            for player, held in enumerate(roles):
                if held in price:
                    for role, place in costs[player].items():
                        offer = price[held] + place - costs[player][held]
                        if role not in price or offer < price[role]:
                            price[role], moves[role], improved = offer, (player, held), True
        role = min([role for role in price if free[role]], key=price.__getitem__)
        free[role] -= 1
        while role in moves:
            player, held = moves[role]
            roles[player], role = role, held
        roles.append(role)
    return tuple(roles), sum([cost[role] for cost, role in zip(costs, roles)]) / _PARTS
