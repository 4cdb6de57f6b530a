"""How the waiting tickets of each queue are spread over the ratings, at a cost that no pool size raises."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import count, pairwise

from matchmaker.models.trends import Distribution
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

TICKETS_SAMPLED = 1_000
_MOST_BARS = 24
_FEWEST_BARS = 12
# One absurd rating must not squeeze everybody else into a single bar.
_OUTLIER_SHARE = 0.01


def distributions(realm: Realm) -> Op[dict[str, Distribution]]:
    """Exact, except for a `split_by` queue with more tickets than are sampled."""
    found = {}
    for name, queue in (yield from realm.refresh()).queues.items():
        found[name] = yield from _distribution(realm, queue)
    return found


def _distribution(realm: Realm, queue: Queue) -> Op[Distribution]:
    # This index spans all of the queue's pools, and its members carry their ratings.
    arrivals = f"arrivals:{queue.name}"
    _, (waiting, members) = yield from realm.read(
        ("ZCARD", arrivals), ("ZRANDMEMBER", arrivals, TICKETS_SAMPLED)
    )
    if not waiting:
        return Distribution()
    ratings = sorted(int(member.split(" ", 3)[2]) for member in members)
    edges = _edges(ratings)
    partial = waiting > len(ratings)
    if partial and not queue.config.split_by:
        pool = f"pool:{queue.name}"
        _, (waiting, *under) = yield from realm.read(
            ("ZCARD", pool), *[("ZCOUNT", pool, "-inf", f"({edge}") for edge in edges]
        )
        partial = False
    else:
        under = [round(bisect_left(ratings, edge) * waiting / len(ratings)) for edge in edges]
    return Distribution(
        start=edges.start,
        width=edges.step,
        counts=[after - before for before, after in pairwise(under)],
        below=under[0],
        above=waiting - under[-1],
        estimated=partial,
    )


def _edges(ratings: Sequence[int]) -> range:
    """Round edges that hold all but the outliers of these sorted ratings."""
    outliers = int(len(ratings) * _OUTLIER_SHARE)
    low, high = ratings[outliers], ratings[-1 - outliers]
    widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    width = next(width for width in widths if high // width - low // width < _MOST_BARS)
    needed = high // width - low // width + 1
    bars = max(needed, _FEWEST_BARS)
    start = (low // width - (bars - needed) // 2) * width
    return range(start, start + (bars + 1) * width, width)
