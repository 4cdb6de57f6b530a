"""Sets of tickets as integers: ticket `n` of an index is bit `n`.

An index only grows, and each class here takes the facts of its next tickets through `extend`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_FEW = 12
# Where at least one number in this many is in a set, it is quickest to write the set out in digits.
_DENSE = 16
# How many bits one cache may hold, so that memory does not grow with the square of the pool.
_CACHED_BITS = 1 << 26
_LEAST_BITS = 512


def bitset(numbers: Sequence[int]) -> int:
    if not numbers:
        return 0
    # Shifting once at the end keeps the work short.
    lowest = min(numbers)
    if len(numbers) <= _FEW:
        bits = 0
        for number in numbers:
            bits |= 1 << number - lowest
        return bits << lowest
    highest = max(numbers)
    if len(numbers) * _DENSE > highest - lowest:
        digits = bytearray(b"0") * (highest - lowest + 1)
        for number in numbers:
            digits[highest - number] = 49  # "1"
        return int(digits, 2) << lowest
    packed = bytearray(highest // 8 + 1)
    for number in numbers:
        packed[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(packed, "little")


def where(flags: Iterable[object]) -> int:
    return bitset([number for number, flag in enumerate(flags) if flag])


def numbers_in(bits: int) -> Iterator[int]:
    """In rising order."""
    if bits.bit_count() <= _FEW:
        numbers = []
        while bits:
            numbers.append(number := bits.bit_length() - 1)
            bits ^= 1 << number
        return reversed(numbers)
    return _ones(bin(bits)[:1:-1])


def _ones(digits: str) -> Iterator[int]:
    number = digits.find("1")
    while number >= 0:
        yield number
        number = digits.find("1", number + 1)


def grouped(keys: Iterable[K], start: int = 0) -> dict[K, list[int]]:
    groups: dict[K, list[int]] = defaultdict(list)
    for number, key in enumerate(keys, start):
        groups[key].append(number)
    return groups


class Cache(dict[K, int], Generic[K]):
    """Sets that are built when first asked for."""

    def __init__(self, build: Callable[[K], int]) -> None:
        self._build, self._widest = build, _LEAST_BITS

    def __missing__(self, key: K) -> int:
        if len(self) * self._widest > _CACHED_BITS:
            self.clear()
        bits = self[key] = self._build(key)
        if bits.bit_length() > self._widest:
            self._widest = bits.bit_length()
        return bits


class Holders(Cache[K]):
    """For each key, the tickets that have it."""

    def __init__(self) -> None:
        numbers: dict[K, list[int]] = {}
        super().__init__(lambda key: bitset(numbers.get(key, ())))
        self.numbers, self._count = numbers, 0

    def extend(self, keys: Sequence[K]) -> None:
        """One key for each ticket."""
        for key, numbers in grouped(keys, self._count).items():
            self.add(key, numbers)
        self._count += len(keys)

    def add(self, key: K, numbers: Sequence[int]) -> None:
        self.numbers.setdefault(key, []).extend(numbers)
        if key in self:
            self[key] |= bitset(numbers)


class Flags:
    """Yes or no for each ticket, as a list and as a set."""

    def __init__(self) -> None:
        self.each: list[bool] = []
        self.bits = 0

    def extend(self, flags: Sequence[bool]) -> None:
        if any(flags):
            self.bits |= ((1 << len(flags)) - 1 if all(flags) else where(flags)) << len(self.each)
        self.each += flags

    def alike(self, number: int) -> int:
        return self.bits if self.each[number] else ~self.bits


class Tally:
    """A small whole number for each ticket, summed over a set."""

    def __init__(self) -> None:
        # `above[n]` has the tickets whose amount is more than n.
        self.above: list[int] = []
        self._count = 0

    def extend(self, amounts: Sequence[int]) -> None:
        above = self.above
        for amount, numbers in grouped(amounts, self._count).items():
            bits = bitset(numbers) if amount else 0
            above += [0] * (amount - len(above))
            for floor in range(amount):
                above[floor] |= bits
        self._count += len(amounts)

    def total(self, bits: int) -> int:
        total = 0
        for layer in self.above:
            if not (bits := bits & layer):
                break
            total += bits.bit_count()
        return total

    def largest(self, bits: int) -> int:
        return sum([bits & layer != 0 for layer in self.above])

    def more_than(self, amount: float) -> int:
        return self.above[int(amount)] if amount < len(self.above) else 0
