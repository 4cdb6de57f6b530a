"""Sorts tickets into lines: one for each region, and each value of whatever else a match must share."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import islice, product
from operator import itemgetter
from typing import NamedTuple

from matchmaker.matching.choosing.cost import extra_ping, points_of
from matchmaker.matching.choosing.lineups import Proposer, Row, Wishes
from matchmaker.matching.choosing.sharing import shared
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.costs import off_role_cost

# A ticket stands in the lines of this many regions at most, and in this many lines in all.
_MOST_REGIONS, _MOST_LINES = 6, 16

# A region, and a value for each other shared rule. None stands for any.
_Key = tuple[Hashable, ...]


class _Standing(NamedTuple):
    points: float
    wishes: Wishes
    # Its lines, each with what the ticket adds to the cost of a match there. Its best region is first.
    places: list[tuple[_Key, float]]


class Lines:
    """For one pool. It keeps what it has worked out about a ticket until told to `forget`."""

    def __init__(self, rules: Rules, proposer: Proposer) -> None:
        self._rules, self._proposer = rules, proposer
        self._known: dict[Entry, _Standing] = {}

    def forget(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._known.pop(entry, None)

    def of(
        self, patience: Mapping[Entry, float], counted: float, now_ms: int, crowd: bool
    ) -> list[list[Row]]:
        """The lines that hold enough players, with the `counted` share of their patience.

        A `crowd` has no use for a region that is nobody's best.
        """
        size, known = self._rules.size, self._known
        if len(known) > 2 * len(patience) + size:
            known = self._known = {entry: known[entry] for entry in patience if entry in known}
        lines: dict[_Key, list[Row]] = defaultdict(list)
        wanted = set()
        for entry, own in patience.items():
            points, wishes, places = known.get(entry) or known.setdefault(
                entry, self._standing(entry, now_ms)
            )
            party, wishes = entry.kind.size, self._proposer.with_quotas(wishes, entry)
            worth = counted * own * party / size
            for key, cost in places:
                lines[key].append(Row(points, worth - cost, party, wishes, entry))
            if places:
                wanted.add(places[0][0][0])
        flexible = [(key, list(rows)) for key, rows in lines.items() if None in key]
        for key, rows in lines.items():
            for other, more in flexible:
                if other != key and all(value in (None, own) for value, own in zip(other, key)):
                    rows += more
        # Tickets that have several values in common would make the same line for each.
        different = {
            (key[0], *[row.entry for row in rows]): rows
            for key, rows in lines.items()
            if (key[0] in wanted or not crowd) and sum([row.size for row in rows]) >= size
        }
        return [sorted(rows, key=itemgetter(0)) for rows in different.values()]

    def _standing(self, entry: Entry, now_ms: int) -> _Standing:
        rules, ticket, weights = self._rules, entry.ticket, self._rules.weights
        regions, values = shared(rules, ticket, max(now_ms - ticket.created_ms, 0))
        others = [[None] if own is None else sorted(own, key=repr) for own in values]
        names = [str(region) for region in (ticket.rtt or () if regions is None else regions)]
        pings: list[tuple[float, str | None]] = [(0, None)] if regions is None and not names else []
        pings += sorted([(extra_ping([ticket], name), name) for name in names])[:_MOST_REGIONS]
        off_role = off_role_cost(rules, ticket)
        every = (
            ((region, *rest), off_role + weights.ping * ping / rules.size)
            for ping, region in pings
            for rest in product(*others)
        )
        places: list[tuple[_Key, float]] = list(islice(every, _MOST_LINES))
        return _Standing(points_of(rules, ticket), self._proposer.wishes(ticket), places)
