"""The tickets of one pass, indexed so that a search looks only at those that could help it.

In each bucket, each kind of ticket has a list, ordered by rating.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from matchmaker.matching.meter import CHECKPOINT_STEPS, Meter, Steps, chunks, sort_in_steps
from matchmaker.matching.pool.intake import Bucket, Entry, Pass, by_seq
from matchmaker.matching.teams.seats import Kind


class RatingList:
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
        """Drop this rating's oldest tickets, as far as they are gone. Readers skip any others that are."""
        entries = self.at.get(rating)
        while entries and entries[-1].gone:
            entries.pop()
        if entries is not None and not entries:
            del self.at[rating], self.ratings[bisect_left(self.ratings, rating)]


class Pool:
    def __init__(self) -> None:
        self.lists: dict[Bucket, dict[Kind, RatingList]] = {}
        # By `overlap` values, the buckets with a region, where a ticket that can play anywhere may go.
        self._regional: dict[Bucket, list[Bucket]] = {}

    def fill(self, entries: Sequence[Entry], fewest: int, meter: Meter) -> Steps[None]:
        """Index the entries, given oldest first, leaving out buckets that cannot gather `fewest` players."""
        members = yield from by_bucket(entries)
        for bucket, own in members.items():
            if meter.spend(1):
                yield None
            if bucket[0] is not None and len(own) < fewest:
                roaming = members.get((None, *bucket[1:]), [])
                if sum([entry.kind.size for entry in own + roaming[:fewest]]) < fewest:
                    continue
            lists: dict[Kind, RatingList] = {}
            for chunk in chunks(own[::-1]):
                for entry in chunk:
                    rated = lists.get(entry.kind) or lists.setdefault(entry.kind, RatingList())
                    rated.at.setdefault(entry.rating, []).append(entry)
                if meter.spend(len(chunk)):
                    yield None
            for rated in lists.values():
                rated.ratings = yield from sort_in_steps(list(rated.at), int)
            self.lists[bucket] = lists
            if bucket[0] is not None:
                self._regional.setdefault(bucket[1:], []).append(bucket)

    def buckets_for(self, entry: Entry) -> list[Bucket]:
        buckets = [bucket for bucket in entry.buckets if bucket in self.lists]
        if self._regional and buckets and buckets[0][0] is None:
            return [each for bucket in buckets for each in self._regional.get(bucket[1:]) or [bucket]]
        return buckets

    def lists_in(self, bucket: Bucket) -> list[tuple[Kind, RatingList]]:
        """Those of the bucket, and of the tickets that can play anywhere."""
        lists = list(self.lists.get(bucket, {}).items())
        if bucket[0] is not None:
            lists += self.lists.get((None, *bucket[1:]), {}).items()
        return lists

    def holds(self, entry: Entry) -> bool:
        return not self.lists.keys().isdisjoint(entry.buckets)

    def remove(self, entry: Entry) -> None:
        entry.gone = True
        for bucket in entry.buckets:
            if bucket in self.lists:
                self.lists[bucket][entry.kind].trim(entry.rating)


def index(run: Pass, entries: Sequence[Entry], fewest: int) -> Steps[Pool]:
    if run.rules.by_closeness:
        # Ties go by `seq`. That differs from age for a replacement, which keeps the earlier ticket's wait.
        entries = yield from sort_in_steps(entries, by_seq)
    yield from run.mark_interchangeable(entries)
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


def by_bucket(entries: Sequence[Entry]) -> Steps[dict[Bucket, list[Entry]]]:
    members: dict[Bucket, list[Entry]] = defaultdict(list)
    steps = 0
    for entry in entries:
        for bucket in entry.buckets:
            members[bucket].append(entry)
            steps += 1
        if steps > CHECKPOINT_STEPS:
            steps = 0
            yield None
    return members
