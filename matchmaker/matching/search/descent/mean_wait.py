"""How far a match in the making is from the mean wait that its case needs."""

from collections.abc import Iterable

from matchmaker.matching.pool.bitsets import numbers_in
from matchmaker.matching.search.cases import Case


def surplus_ms(case: Case, numbers: Iterable[int]) -> int:
    """By how much, in all, these tickets have waited longer than the case's mean."""
    return sum([case.index.wait_of(number) - case.waits.mean for number in numbers])


def best_surplus_ms(case: Case, certain: int, candidates: int, players: int) -> float:
    """No match of so many players has a larger one, if it has the `certain` tickets and some candidates."""
    index, total = case.index, float(surplus_ms(case, numbers_in(certain)))
    needed, full = players - index.players.total(certain), players == index.rules.size
    supply = index.role_supply if full and not case.opening else ()
    oldest = [
        (kind, index.wait_of(number) - case.waits.mean)
        for kind, tickets in index.kinds_among(candidates)
        for number in index.by_age.first(tickets, min(kind.cap, needed // kind.size))
    ]
    index.meter.steps += 10 + 3 * len(oldest)
    # The oldest are often of the role that is in surplus, so each role's open seats are filled separately.
    open_seats = [max(seats - able.total(certain), 0) for seats, able in supply]
    if not (oldest and any(open_seats)) or sum(open_seats) > needed:
        return total + _best(
            [surplus / kind.size for kind, surplus in oldest for _ in range(kind.size)], needed
        )
    # A party counts once in the mean. If it is taken for a scarce role, its other players keep out tickets of
    # the commonest role, each of which would have brought about `usual`.
    common = max(range(len(supply)), key=lambda role: supply[role][1].total(candidates) / supply[role][0])
    shares = sorted([surplus / kind.size for kind, surplus in oldest if kind.able[common]] or [0])
    usual = shares[-min(open_seats[common] or 1, len(shares))]
    by_role: list[list[float]] = [[] for _ in supply]
    any_role: list[float] = []
    for kind, surplus in oldest:
        gain, scarce = surplus - usual * kind.size, sum(kind.able) - kind.able[common]
        blames_scarce = gain < 0 and scarce
        share = 0 if blames_scarce else gain / kind.size
        any_role += [share] * kind.size
        for role, players in enumerate(kind.able):
            by_role[role] += [gain / scarce if blames_scarce and role != common else share] * players
    total += usual * needed + _best(any_role, needed - sum(open_seats))
    return total + sum(map(_best, by_role, open_seats))


def _best(shares: list[float], seats: int) -> float:
    return sum(sorted(shares, reverse=True)[:seats])
