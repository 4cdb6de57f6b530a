"""Sets of tickets as integers: ticket `n` of an index is bit `n`."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_FEW = 16
_CHECKPOINTS = 256
# How many bits one cache may hold, so that memory does not grow with the square of the pool.
_CACHED_BITS = 1 << 26


def bitset(numbers: Sequence[int]) -> int:
    if len(numbers) <= _FEW:
        # Shifting once at the end keeps the sums short.
        lowest = min(numbers, default=0)
        return sum([1 << number - lowest for number in numbers]) << lowest
    digits = bytearray(b"0") * (max(numbers) + 1)
    for number in numbers:
        digits[number] = 49  # "1"
    return int(digits[::-1], 2)


def where(flags: Iterable[object]) -> int:
    return bitset([number for number, flag in enumerate(flags) if flag])


def numbers_in(bits: int) -> Iterator[int]:
    digits = bin(bits)[:1:-1]
    number = digits.find("1")
    while number >= 0:
        yield number
        number = digits.find("1", number + 1)


def grouped(keys: Iterable[K]) -> dict[K, list[int]]:
    groups: dict[K, list[int]] = defaultdict(list)
    for number, key in enumerate(keys):
        groups[key].append(number)
    return groups


class Cache(dict[K, int], Generic[K]):
    """Bitsets that are built when first asked for."""

    def __init__(self, build: Callable[[K], int], tickets: int) -> None:
        self._build, self._most = build, _CACHED_BITS // (tickets + 512)

    def __missing__(self, key: K) -> int:
        if len(self) > self._most:
            self.clear()
        bits = self[key] = self._build(key)
        return bits


def by_key(keys: Sequence[K]) -> Cache[K]:
    """For each key, the tickets that have it."""
    groups = grouped(keys)
    return Cache(lambda key: bitset(groups.get(key, ())), len(keys))


class Ranking:
    """Tickets ordered by a number."""

    def __init__(self, values: Sequence[float]) -> None:
        self._order = sorted(range(len(values)), key=values.__getitem__)
        self._values = [values[number] for number in self._order]
        self._in_order = self._values == values
        self._everyone = (1 << len(values)) - 1
        self._stride = len(values) // _CHECKPOINTS + 1
        # The first 0, `_stride`, 2 * `_stride`… tickets.
        self._firsts = [0]
        digits = bytearray(len(values) // 8 + 1)
        for start in range(0, 0 if self._in_order else len(values), self._stride):
            for number in self._order[start : start + self._stride]:
                digits[number >> 3] |= 1 << (number & 7)
            self._firsts.append(int.from_bytes(digits, "little"))

    def first(self, count: int) -> int:
        if self._in_order:
            return (1 << count) - 1
        strides, rest = divmod(count, self._stride)
        return self._firsts[strides] | bitset(self._order[count - rest : count])

    def at_most(self, value: float) -> int:
        return self.first(bisect_right(self._values, value))

    def at_least(self, value: float) -> int:
        return self._everyone ^ self.first(bisect_left(self._values, value))

    def lowest(self, bits: int) -> int:
        """The first of these tickets, of which there must be one."""
        if self._in_order:
            return (bits & -bits).bit_length() - 1
        stride = bisect_left(self._firsts, True, key=lambda firsts: firsts & bits != 0) - 1
        block = self._order[stride * self._stride : (stride + 1) * self._stride]
        return next(number for number in block if bits >> number & 1)


class Tally:
    """A small whole number for each ticket, summed over a set."""

    def __init__(self, amounts: Sequence[int]) -> None:
        groups = {amount: bitset(numbers) for amount, numbers in grouped(amounts).items()}
        # `above[n]` has the tickets whose amount is more than n.
        self.above = [
            sum([bits for amount, bits in groups.items() if amount > floor])
            for floor in range(max(groups, default=0))
        ]

    def total(self, bits: int) -> int:
        return sum([(bits & layer).bit_count() for layer in self.above])

    def more_than(self, amount: float) -> int:
        return self.above[int(amount)] if amount < len(self.above) else 0
