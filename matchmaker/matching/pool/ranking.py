"""Tickets in order of a number, such as their rating or their arrival, for asking about ranges of it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from operator import le

from matchmaker.matching.pool.bitsets import Cache, bitset, numbers_in

# A value, and what orders the tickets that share it.
Key = tuple[float, ...]

_MARKS = 128
_SHORTEST_STRIDE = 8
# This many tickets are compared directly.
_FEW = 6
# If an addition is more than one part in this many of the whole, everything is sorted anew.
_BULK = 8
_BEFORE_ALL: Key = (-math.inf, -math.inf)
_SORTED_AT_ONCE = 12
_LOOKED_THROUGH = 200


class Ranking:
    """While the tickets' numbers are in the same order, a range is a run of bits.

    Otherwise *marks* are set along the order, each with the set of tickets below it. A range then costs only
    the tickets between its end and the mark before.
    """

    def __init__(self) -> None:
        self.keys: list[Key] = []
        self._sorted: list[Key] = []
        self._order: list[int] = []
        self._in_order = True
        # Sorting is left until a question needs it.
        self._is_sorted = True
        self._marks: list[Key] = []
        self._below: list[int] = []
        self._everyone = 0
        self.at_most: Cache[float] = Cache(lambda value: self._before((value, math.inf)))
        self.at_least: Cache[float] = Cache(lambda value: self._everyone ^ self._before((value, -math.inf)))

    def extend(self, keys: Sequence[Key]) -> None:
        start = len(self.keys)
        self.keys += keys
        self._everyone = (1 << len(self.keys)) - 1
        self.at_most.clear()
        self.at_least.clear()
        tail = self.keys[max(start - 1, 0) :] if self._in_order else []
        if self._in_order and all(map(le, tail, tail[1:])):
            self._sorted += keys
        elif self._in_order or not self._is_sorted or len(keys) * _BULK > len(self.keys):
            self._in_order = self._is_sorted = False
        else:
            self._insert(keys, start)

    def lowest(self, bits: int) -> int:
        """The first of these tickets, of which there must be one."""
        if self._in_order:
            return (bits & -bits).bit_length() - 1
        if bits.bit_count() > _FEW:
            self._sort()
            mark = bisect_left(self._below, True, key=lambda below: below & bits != 0)
            if mark < len(self._below):
                bits &= self._below[mark]
            if bits.bit_count() > _FEW:
                place = bisect_left(self._sorted, self._marks[mark - 1])
                while not bits >> self._order[place] & 1:
                    place += 1
                return self._order[place]
        return min(numbers_in(bits), key=self.keys.__getitem__)

    def highest(self, bits: int) -> int:
        """Of those of these tickets that have the highest value, the first."""
        if self._in_order:
            number = bits.bit_length() - 1
            start = bisect_left(self._sorted, (self.keys[number][0], -math.inf))
            return number if start == number else start + self.lowest(bits >> start)
        self._sort()
        rivals = bits
        if bits.bit_count() > _FEW:
            mark = bisect_left(self._below, True, key=lambda below: below & bits == bits)
            rivals &= ~self._below[mark - 1]
        number = max(numbers_in(rivals), key=self.keys.__getitem__)
        first = self._sorted[bisect_left(self._sorted, (self.keys[number][0], -math.inf))]
        return number if first == self.keys[number] else self.lowest(bits & self.at_least[first[0]])

    def first(self, bits: int, count: int) -> list[int]:
        """So many of these tickets, in order."""
        if bits.bit_count() <= count + (_SORTED_AT_ONCE if self._is_sorted else _LOOKED_THROUGH):
            return sorted(numbers_in(bits), key=self.keys.__getitem__)[:count]
        found: list[int] = []
        while len(found) < count:
            lowest = self.lowest(bits)
            found += (some := list(islice(self.next_few(bits, lowest), count - len(found))))
            bits ^= bitset(some) if len(found) < count else 0
        return found

    def rising(self, bits: int) -> Iterator[int]:
        """All these tickets in order. The first few are found without sorting the rest."""
        yield from (first := self.first(bits, _FEW) if self._is_sorted else [])
        yield from sorted(numbers_in(bits ^ bitset(first)), key=self.keys.__getitem__)

    def run_from(self, bits: int, first: int, count: int) -> bool:
        """Whether so many tickets follow each other in both number and order, and are all among these."""
        return self._in_order and bits >> first & (mask := (1 << count) - 1) == mask

    def next_few(self, bits: int, after: int) -> Iterator[int]:
        """In order, those of these tickets that come soon after one that none is lower than."""
        if self._in_order:
            return map(after.__add__, numbers_in(bits >> after & (1 << _LOOKED_THROUGH) - 1))
        if bits.bit_count() <= _SORTED_AT_ONCE:
            return iter(sorted(numbers_in(bits), key=self.keys.__getitem__))
        self._sort()
        place = bisect_left(self._sorted, self.keys[after])
        return (number for number in self._order[place : place + _LOOKED_THROUGH] if bits >> number & 1)

    def _before(self, key: Key) -> int:
        self._sort()
        stop = bisect_left(self._sorted, key)
        if self._in_order:
            return (1 << stop) - 1
        mark = bisect_right(self._marks, key) - 1
        return self._below[mark] | bitset(self._order[bisect_left(self._sorted, self._marks[mark]) : stop])

    def _stride(self) -> int:
        return max(len(self.keys) // _MARKS, _SHORTEST_STRIDE)

    def _sort(self) -> None:
        if self._is_sorted:
            return
        self._is_sorted = True
        self._order = sorted(range(len(self.keys)), key=self.keys.__getitem__)
        self._sorted = [self.keys[number] for number in self._order]
        self._marks, self._below = [_BEFORE_ALL, *self._sorted[:: self._stride()]], [0]
        for start, stop in pairwise([bisect_left(self._sorted, mark) for mark in self._marks]):
            self._below.append(self._below[-1] | bitset(self._order[start:stop]))

    def _insert(self, keys: Sequence[Key], start: int) -> None:
        marks, below = self._marks, self._below
        added: dict[int, int] = {}
        for number, key in enumerate(keys, start):
            place, mark = bisect_right(self._sorted, key), bisect_right(marks, key)
            self._sorted.insert(place, key)
            self._order.insert(place, number)
            added[mark] = added.get(mark, 0) | 1 << number
        bits, changed = 0, sorted(added)
        for first, stop in pairwise([*changed, len(marks)]):
            bits |= added[first]
            below[first:stop] = [each | bits for each in below[first:stop]]
        # A stretch that has grown long gets a mark in its middle.
        for mark in reversed(changed):
            low = bisect_left(self._sorted, marks[mark - 1])
            high = bisect_left(self._sorted, marks[mark]) if mark < len(marks) else len(self._sorted)
            if high - low > 2 * self._stride():
                middle = self._sorted[(low + high) // 2]
                below.insert(mark, self._before(middle))
                marks.insert(mark, middle)
