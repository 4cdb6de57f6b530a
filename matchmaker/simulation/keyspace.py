"""The Redis commands that the scripts use during a simulation, on Python's own containers."""

import math
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from operator import itemgetter
from typing import Any, Literal

# Nil, as a script sees it.
_Nil = Literal[False]
_score = itemgetter(0)


class _SortedSet:
    def __init__(self) -> None:
        self.scores: dict[bytes, float] = {}
        self.rows: list[tuple[float, bytes]] = []

    def add(self, member: bytes, score: float) -> bool:
        existed = self.remove(member)
        self.scores[member] = score
        insort(self.rows, (score, member))
        return not existed

    def remove(self, member: bytes) -> bool:
        if member not in self.scores:
            return False
        del self.rows[bisect_left(self.rows, (self.scores.pop(member), member))]
        return True

    def between(self, low: bytes, high: bytes) -> range:
        start = (bisect_right if low[:1] == b"(" else bisect_left)(self.rows, _bound(low), key=_score)
        stop = (bisect_left if high[:1] == b"(" else bisect_right)(self.rows, _bound(high), key=_score)
        return range(start, stop)


def _bound(text: bytes) -> float:
    return float(text.removeprefix(b"("))


class Keyspace:
    """Each method is the command of its name. tests/simulation holds the whole to a real server."""

    def __init__(self) -> None:
        self._hashes: defaultdict[bytes, dict[bytes, bytes]] = defaultdict(dict)
        self._lists: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self._sets: defaultdict[bytes, set[bytes]] = defaultdict(set)
        self._sorted: defaultdict[bytes, _SortedSet] = defaultdict(_SortedSet)
        self.unread: defaultdict[bytes, list[tuple[bytes, list[bytes]]]] = defaultdict(list)
        self._entries = 0

    def exists(self, key: bytes) -> int:
        return int(
            bool(
                self._hashes.get(key) or self._lists.get(key) or self._sets.get(key) or self._sorted[key].rows
            )
        )

    def hget(self, key: bytes, field: bytes) -> bytes | _Nil:
        return self._hashes[key].get(field, False)

    def hmget(self, key: bytes, *fields: bytes) -> list[bytes | _Nil]:
        values = self._hashes[key]
        return [values.get(field, False) for field in fields]

    def hgetall(self, key: bytes) -> list[bytes]:
        return [part for pair in self._hashes[key].items() for part in pair]

    def hrandfield(self, key: bytes, count: bytes, with_values: bytes) -> list[bytes]:
        return self.hgetall(key)[: 2 * int(count)]

    def hexists(self, key: bytes, field: bytes) -> int:
        return int(field in self._hashes[key])

    def hset(self, key: bytes, *flat: bytes) -> int:
        values = self._hashes[key]
        before = len(values)
        values.update(zip(flat[::2], flat[1::2]))
        return len(values) - before

    def hdel(self, key: bytes, *fields: bytes) -> int:
        values = self._hashes[key]
        return sum([values.pop(field, None) is not None for field in fields])

    def hincrby(self, key: bytes, field: bytes, by: bytes) -> int:
        total = int(self._hashes[key].get(field, 0)) + int(by)
        self._hashes[key][field] = b"%d" % total
        return total

    def rpush(self, key: bytes, *items: bytes) -> int:
        self._lists[key] += items
        return len(self._lists[key])

    def lindex(self, key: bytes, index: bytes) -> bytes | _Nil:
        items = self._lists[key]
        return -len(items) <= int(index) < len(items) and items[int(index)]

    def ltrim(self, key: bytes, first: bytes, last: bytes) -> None:
        self._lists[key] = self._lists[key][int(first) : int(last) + 1 or None]

    def sadd(self, key: bytes, member: bytes) -> int:
        existed = self.sismember(key, member)
        self._sets[key].add(member)
        return 1 - existed

    def srem(self, key: bytes, member: bytes) -> int:
        existed = self.sismember(key, member)
        self._sets[key].discard(member)
        return existed

    def sismember(self, key: bytes, member: bytes) -> int:
        return int(member in self._sets[key])

    def smembers(self, key: bytes) -> list[bytes]:
        return sorted(self._sets[key])

    def scard(self, key: bytes) -> int:
        return len(self._sets[key])

    def zadd(self, key: bytes, *flat: bytes) -> int:
        members, only_lower = self._sorted[key], flat[0] == b"LT"
        flat = flat[1:] if only_lower else flat
        added = 0
        for score, member in zip(map(float, flat[::2]), flat[1::2]):
            if not only_lower or score < members.scores.get(member, math.inf):
                added += members.add(member, score)
        return added

    def zrem(self, key: bytes, *members: bytes) -> int:
        return sum(map(self._sorted[key].remove, members))

    def zcard(self, key: bytes) -> int:
        return len(self._sorted[key].rows)

    def zscore(self, key: bytes, member: bytes) -> bytes | _Nil:
        scores = self._sorted[key].scores
        return member in scores and b"%.17g" % scores[member]

    def zcount(self, key: bytes, low: bytes, high: bytes) -> int:
        return len(self._sorted[key].between(low, high))

    def zrange(self, key: bytes, first: bytes, last: bytes, *options: bytes) -> list[bytes]:
        if options in ((), (b"WITHSCORES",)) and 0 <= int(first) <= int(last):
            rows = self._sorted[key].rows[int(first) : int(last) + 1]
            return [part for score, member in rows for part in (member, b"%.17g" % score)[: 1 + len(options)]]
        if {word for word in options if word.isalpha()} - {b"REV", b"LIMIT"} != {b"BYSCORE"}:
            raise NotImplementedError(f"the simulator's store has no ZRANGE with {options}")
        members = self._sorted[key]
        places = members.between(last, first)[::-1] if b"REV" in options else members.between(first, last)
        return [members.rows[place][1] for place in _limited(places, options)]

    def zrangebyscore(self, key: bytes, low: bytes, high: bytes, *options: bytes) -> list[bytes]:
        return self.zrange(key, low, high, b"BYSCORE", *options)

    def zrangebylex(self, key: bytes, low: bytes, high: bytes, *options: bytes) -> list[bytes]:
        members = [member for _, member in self._sorted[key].rows]
        start = (bisect_right if low[:1] == b"(" else bisect_left)(members, low[1:])
        stop = (bisect_left if high[:1] == b"(" else bisect_right)(members, high[1:])
        return [members[place] for place in _limited(range(start, stop), options)]

    def zlexcount(self, key: bytes, low: bytes, high: bytes) -> int:
        return len(self.zrangebylex(key, low, high))

    def zscan(self, key: bytes, *cursor_and_count: bytes) -> list[Any]:
        rows = self._sorted[key].rows
        return [b"0", [part for score, member in rows for part in (member, b"%.17g" % score)]]

    def xadd(self, key: bytes, star: bytes, *flat: bytes) -> bytes:
        self._entries += 1
        entry_id = b"%d-0" % self._entries
        self.unread[key].append((entry_id, list(flat)))
        return entry_id

    def publish(self, channel: bytes, message: bytes) -> int:
        """Nobody listens."""
        return 0

    def xlen(self, key: bytes) -> int:
        """Entries go to the one reader and are not kept, so there is nothing to trim."""
        return 0


def _limited(places: range, options: tuple[bytes, ...]) -> range:
    if b"LIMIT" not in options:
        return places
    at = options.index(b"LIMIT")
    return places[int(options[at + 1]) :][: int(options[at + 2])]
