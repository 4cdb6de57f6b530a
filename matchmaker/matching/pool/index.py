"""The tickets of one pass, indexed so that a search looks only at those that could help it.

In each lane, each kind of ticket has a *shelf*, ordered by rating.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from matchmaker.matching.meter import CHECKPOINT_STEPS, Meter, Steps, chunks, sort_in_steps
from matchmaker.matching.pool.intake import Entry, Lane, Pass, by_seq
from matchmaker.matching.teams.seats import Kind


class Shelf:
    __slots__ = ("at", "ratings")

    def __init__(self) -> None:
        # The oldest is last, where it is cheap to remove.
        self.at: dict[int, list[Entry]] = {}
        self.ratings: list[int] = []

    def upward(self, start: float, stop: float) -> Iterator[Entry]:
        """From `start` to `stop`, both included, and the oldest first of each rating."""
        ratings = self.ratings
        for index in range(bisect_left(ratings, start), bisect_right(ratings, stop)):
            yield from reversed(self.at[ratings[index]])

    def downward(self, start: float, stop: float) -> Iterator[Entry]:
        ratings = self.ratings
        for index in range(bisect_right(ratings, start) - 1, bisect_left(ratings, stop) - 1, -1):
            yield from reversed(self.at[ratings[index]])

    def trim(self, rating: int) -> None:
        """Drop the tickets that are gone from the old end. Readers skip any others."""
        entries = self.at.get(rating)
        while entries and entries[-1].gone:
            entries.pop()
        if entries is not None and not entries:
            del self.at[rating], self.ratings[bisect_left(self.ratings, rating)]


class Pool:
    def __init__(self) -> None:
        self.shelves: dict[Lane, dict[Kind, Shelf]] = {}
        # By `overlap` values, the lanes with a region, where a ticket that can play anywhere may go.
        self._regional: dict[Lane, list[Lane]] = {}

    def fill(self, entries: Sequence[Entry], fewest: int, meter: Meter) -> Steps[None]:
        """Index the entries, given oldest first, leaving out lanes that cannot gather `fewest` players."""
        members = yield from by_lane(entries)
        for lane, own in members.items():
            if meter.spend(1):
                yield None
            if lane[0] is not None and len(own) < fewest:
                roaming = members.get((None, *lane[1:]), [])
                if sum([entry.kind.size for entry in own + roaming[:fewest]]) < fewest:
                    continue
            shelves: dict[Kind, Shelf] = {}
            for chunk in chunks(own[::-1]):
                for entry in chunk:
                    shelf = shelves.get(entry.kind) or shelves.setdefault(entry.kind, Shelf())
                    shelf.at.setdefault(entry.rating, []).append(entry)
                if meter.spend(len(chunk)):
                    yield None
            for shelf in shelves.values():
                shelf.ratings = yield from sort_in_steps(list(shelf.at), int)
            self.shelves[lane] = shelves
            if lane[0] is not None:
                self._regional.setdefault(lane[1:], []).append(lane)

    def lanes_for(self, entry: Entry) -> list[Lane]:
        lanes = [lane for lane in entry.lanes if lane in self.shelves]
        if self._regional and lanes and lanes[0][0] is None:
            return [each for lane in lanes for each in self._regional.get(lane[1:]) or [lane]]
        return lanes

    def shelves_in(self, lane: Lane) -> list[tuple[Kind, Shelf]]:
        """Those of the lane, and of the tickets that can play anywhere."""
        shelves = list(self.shelves.get(lane, {}).items())
        if lane[0] is not None:
            shelves += self.shelves.get((None, *lane[1:]), {}).items()
        return shelves

    def holds(self, entry: Entry) -> bool:
        return not self.shelves.keys().isdisjoint(entry.lanes)

    def remove(self, entry: Entry) -> None:
        entry.gone = True
        for lane in entry.lanes:
            if lane in self.shelves:
                self.shelves[lane][entry.kind].trim(entry.rating)


def index(run: Pass, entries: Sequence[Entry], fewest: int) -> Steps[Pool]:
    if run.rules.by_closeness:
        # Their ties go by arrival, which a ticket that kept its wait through a change has had twice.
        entries = yield from sort_in_steps(entries, by_seq)
    yield from run.mark_plain(entries)
    pool = Pool()
    yield from pool.fill(entries, fewest, run.meter)
    return pool


def waiting(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.gone]


def let_go(entries: list[Entry]) -> Steps[list[Entry]]:
    """Those who still wait. Empties `entries` in steps, since freeing a large pool at once takes long."""
    left: list[Entry] = []
    while len(entries) > CHECKPOINT_STEPS:
        left += waiting(entries[-CHECKPOINT_STEPS:])[::-1]
        del entries[-CHECKPOINT_STEPS:]
        yield None
    return waiting(entries) + left[::-1]


def by_lane(entries: Sequence[Entry]) -> Steps[dict[Lane, list[Entry]]]:
    members: dict[Lane, list[Entry]] = defaultdict(list)
    steps = 0
    for entry in entries:
        for lane in entry.lanes:
            members[lane].append(entry)
            steps += 1
        if steps > CHECKPOINT_STEPS:
            steps = 0
            yield None
    return members
