"""Goes through a pool's proposals, the most promising first, for the matches that are put up with."""

import math
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import count

from matchmaker.matching.choosing.lines import Lines
from matchmaker.matching.choosing.lineups import Proposer, Row
from matchmaker.matching.choosing.offers import Offer, closest_offer, offer_of
from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset
from matchmaker.matching.pool.entries import Entry
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.search.cases import Cases

# How many tickets a stretch may pass over, and how many lineups are taken from it.
_SPARE, _LINEUPS = 10, 16
# Among more than this many matches' worth of tickets, less choice does as well.
_CROWD_MATCHES, _SPARE_IN_CROWD, _LINEUPS_IN_CROWD = 8, 3, 3
# After this many illegal proposals of one ticket, the search looks for its match instead.
_MOST_REFUSALS = 3
_MOST_REMEMBERED = 5_000
# A match usually costs more than its proposal's bound, by some share of its players' patience. In a crowd, a
# proposal must have that share to spare to be judged, and among few tickets this part of it.
_MARGIN_AMONG_FEW = 0.2
_SHORTFALL_STEP, _MOST_SHORTFALL = 0.02, 0.6

_STRETCH, _LINEUP, _WEIGHED = range(3)
# Its rank, a tie-breaker, its stage, the most that it has to spare, its rows, and a stretch's ends in them.
_Turn = tuple[float, int, int, float, Sequence[Row], int, int]


def put_up_with(patience: Mapping[Entry, float], entries: Sequence[Entry]) -> float:
    """The cost that these tickets' players put up with together."""
    players = sum([entry.kind.size for entry in entries])
    return sum([patience[entry] * entry.kind.size for entry in entries]) / players


class Picker:
    """For one pool. It remembers for `memory_ms` what a lineup cost, since rules relax."""

    def __init__(self, rules: Rules, memory_ms: int) -> None:
        self._rules, self._memory_ms = rules, memory_ms
        self.proposer = Proposer(rules)
        self.lines = Lines(rules, self.proposer)
        # The meter's step at which picking stops. The caller may move it at any time.
        self.last_step = math.inf
        # How far the bounds usually fall short of the true cost, as a share of patience.
        self._shortfall = 0.0
        # By lineup, or by the ticket that was searched for: until when, the cost, and who was in it.
        self._known: dict[object, tuple[int, float, Sequence[Entry]]] = {}

    def offers(
        self, cases: Cases, patience: Mapping[Entry, float], holding: Entry | None = None
    ) -> Iterator[Offer | None]:
        """Among the tickets of `patience`. The caller takes each offer out of the index, or stops."""
        meter, proposer, order = cases.index.meter, self.proposer, count()
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        crowd = len(patience) > _CROWD_MATCHES * self._rules.size and not holding
        counted = 1 - self._shortfall * (1 if crowd else _MARGIN_AMONG_FEW)
        heap: list[_Turn] = []
        for line in self.lines.of(patience, counted, cases.index.now_ms, crowd):
            stretches = proposer.stretches(line, _SPARE_IN_CROWD if crowd else _SPARE)
            heap += [(-most, next(order), _STRETCH, most, line, low, high) for most, low, high in stretches]
            if meter.spend(3 * len(line)):
                yield None
            self.last_step += 3 * len(line)
        heapify(heap)
        refusals: dict[Entry, int] = {}
        while heap and meter.steps < self.last_step:
            rank, _, stage, spare, rows, low, high = heappop(heap)
            if rows[low].entry.gone or rows[high].entry.gone:
                continue
            if stage == _STRETCH:
                rows = [row for row in rows[low : high + 1] if not row.entry.gone]
                if holding and all(row.entry is not holding for row in rows):
                    continue
                for spare, lineup in proposer.lineups(rows, _LINEUPS_IN_CROWD if crowd else _LINEUPS):
                    # In a crowd it is tried at once, before the many stretches that are about as good.
                    heappush(heap, (rank * crowd - spare, next(order), _LINEUP, spare, lineup, 0, 0))
                if meter.spend(30 + 2 * len(rows)):
                    yield None
                continue
            entries = [row.entry for row in rows]
            if any(entry.gone for entry in entries) or (holding and holding not in entries):
                continue
            if stage == _LINEUP:
                meter.steps += 20
                if spare - (uneven := proposer.unevenness(rows)) >= 0:
                    heappush(heap, (rank + uneven, next(order), _WEIGHED, spare - uneven, rows, 0, 0))
                continue
            keenest = holding or max(entries, key=patience.__getitem__)
            if refusals.get(keenest, 0) >= _MOST_REFUSALS:
                continue
            key, numbers = frozenset(entries), [entry.number for entry in entries]
            before, offer = (
                self._known.get(key),
                (yield from self._ask(cases, patience, key, offer_of(cases, numbers))),
            )
            _, cost, _ = known = self._known[key]
            if known is not before and cost < math.inf:
                own = put_up_with(patience, entries)
                # It moves towards the median, which a few lopsided lineups cannot drag.
                step = math.copysign(_SHORTFALL_STEP, cost + spare - (counted + self._shortfall) * own)
                self._shortfall = min(max(self._shortfall + step, 0), _MOST_SHORTFALL)
            if not offer and (cost == math.inf or self._rules.named_rules.preferred):
                refusals[keenest] = refusals.get(keenest, 0) + 1
                among = bitset([entry.number for entry in patience]) & cases.index.waiting
                offer = yield from self._ask(
                    cases, patience, keenest, closest_offer(cases, keenest.number, among)
                )
            if offer:
                yield offer

    def _ask(
        self, cases: Cases, patience: Mapping[Entry, float], key: object, asking: Steps[Offer | None]
    ) -> Steps[Offer | None]:
        """Does not ask again for what was too dear a moment ago, and still is."""
        index = cases.index
        until_ms, cost, entries = self._known.get(key, (0, 0, ()))
        current = 0 < until_ms - index.now_ms <= self._memory_ms
        current = current and all(entry in patience and not entry.gone for entry in entries)
        if current and (not entries or cost > put_up_with(patience, entries)):
            return None
        offer = yield from asking
        entries = [index.entries[number] for number in offer.found.numbers] if offer else []
        self._known[key] = index.now_ms + self._memory_ms, offer.cost if offer else math.inf, entries
        return offer if offer and offer.cost <= put_up_with(patience, entries) else None
