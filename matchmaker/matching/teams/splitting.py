"""The best split of a group into teams: exactly where it is small, and otherwise by swaps."""

from matchmaker.matching.meter import EXACT_TICKETS, Steps
from matchmaker.matching.pool.index import Index
from matchmaker.matching.teams.exact import try_every_split
from matchmaker.matching.teams.splitter import Seating, Split, Splitter
from matchmaker.matching.teams.swaps import swap_until_best
from matchmaker.rules.applied import Waits


def splitter_for(index: Index, seating: Seating, waits: Waits, bots: bool) -> Splitter:
    return Splitter(index.rules, index.meter, [entry for team in seating for entry in team], waits, bots)


def best_split(splitter: Splitter, seating: Seating) -> Steps[Split | None]:
    """None if no split keeps the rules. `seating` is one that fits, by size, side and role."""
    if len(splitter.group) > EXACT_TICKETS or not (yield from try_every_split(splitter)):
        splitter.refused_by_attributes = False
        yield from swap_until_best(splitter, seating)
    return splitter.best
