"""The tickets of a crowd that a sweep had better hold back, because their role is in surplus near them.

Count each role's players below some rating, in matches' worth. If the counts differ by n, then n matches
must reach across that rating. So the sum of those differences is the least total spread, and it matters
where the players are left who cannot be seated anyway. They get their turn when the sweep is over.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from matchmaker.matching.meter import Steps, chunks
from matchmaker.matching.pool.intake import Entry, Pass, by_age

# With more than this share open to several roles, the players even out the supply themselves.
_MAX_FLEXIBLE = 0.05
# With more than this share of a role in surplus, it is not a matter of a few tickets.
_MAX_SURPLUS = 0.15
_MAX_ROLES = 5
_BANDS = 48
_ROUNDS = 8


def surplus(run: Pass, ordered: Sequence[Entry]) -> Steps[list[Entry]]:
    """Of tickets in order of rating, about as many of each role as the scarcest role leaves over."""
    layout = run.rules.layout
    demand = sum([Counter(team.roles) for team in layout], Counter[str]())
    if not (ordered and all(team.roles for team in layout) and 1 < len(demand) <= _MAX_ROLES):
        return []
    players = {(role,): [0] * _BANDS for role in demand}
    # By role and band, the tickets whose players all have that role.
    spare: dict[tuple[str, ...], list[list[Entry]]] = {role: [[] for _ in range(_BANDS)] for role in players}
    lowest, flexible = ordered[0].rating, 0
    band_width = (ordered[-1].rating - lowest) // _BANDS + 1
    for chunk in chunks(ordered):
        for entry in chunk:
            band, members = (entry.rating - lowest) // band_width, entry.ticket.members
            alike = members[0].roles
            for member in members:
                if (roles := member.roles) in players:
                    players[roles][band] += 1
                else:
                    flexible += 1
                if roles != alike:
                    alike = ()
            if alike in spare:
                spare[alike][band].append(entry)
        if flexible > _MAX_FLEXIBLE * len(ordered):
            return []
        if run.meter.spend(len(chunk)):
            yield None
    seats = list(demand.values())
    below = [[total / each for total in accumulate(own)] for own, each in zip(players.values(), seats)]
    matches = min(own[-1] for own in below)
    if matches <= (1 - _MAX_SURPLUS) * max(own[-1] for own in below):
        return []
    return (yield from _hold_back(run, below, seats, list(spare.values()), matches))


def _hold_back(
    run: Pass, below: list[list[float]], seats: list[int], spare: list[list[list[Entry]]], matches: float
) -> Steps[list[Entry]]:
    """Brings every role down to `matches`, a little in each round, and the newest tickets first."""
    held: list[Entry] = []
    for rounds in range(_ROUNDS, 0, -1):
        wanted = [max(round((own[-1] - matches) * each / rounds), 0) for own, each in zip(below, seats)]
        if not any(wanted):
            continue
        enough = [[len(tickets) >= count for tickets in bands] for bands, count in zip(spare, wanted)]
        for role, band in _best_bands(below, [count / each for count, each in zip(wanted, seats)], enough):
            tickets, taken = spare[role][band], 0
            tickets.sort(key=by_age)
            while taken < wanted[role]:
                held.append(tickets.pop())
                taken += held[-1].kind.size
            below[role][band:] = [total - taken / seats[role] for total in below[role][band:]]
        if run.meter.spend(_BANDS * len(seats) << len(seats)):
            yield None
    return held


def _best_bands(
    below: list[list[float]], amounts: list[float], enough: list[list[bool]]
) -> tuple[tuple[int, int], ...]:
    """For each role, the band in which taking out its amount leaves the counts closest together."""
    # By the set of roles taken out so far, as bits: the least sum of differences, and the choices behind it.
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(math.inf, ())] * (1 << len(below))
    best[0] = (0, ())
    for band, counts in enumerate(zip(*below)):
        for role in range(len(below)):
            for roles in range(len(best)) if enough[role][band] else ():
                if not roles >> role & 1 and best[roles][0] < best[roles | 1 << role][0]:
                    best[roles | 1 << role] = (best[roles][0], (*best[roles][1], (role, band)))
        for roles, (cost, choices) in enumerate(best):
            left = [count - amounts[role] * (roles >> role & 1) for role, count in enumerate(counts)]
            best[roles] = (cost + max(left) - min(left), choices)
    return best[-1][1]
