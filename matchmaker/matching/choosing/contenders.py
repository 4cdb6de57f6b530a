"""Which of a pool's tickets are worth weighing, so that those whom nobody can use cost nothing."""

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.cases import Cases
from matchmaker.matching.search.goals import Goal
from matchmaker.matching.search.search import Search


class Contenders:
    """A ticket is one from when it may have a legal match of so many `players`, until it is shown not to."""

    def __init__(self, index: Index, players: int) -> None:
        self._index, self._players, self.bits = index, players, 0

    def admit(self, cases: Cases, fresh: int, overdue: int) -> Steps[int]:
        """Every new match holds a fresh ticket. Returns the overdue tickets that might be in one."""
        index, reached = cases.index, 0
        if index is not self._index:
            entries = [self._index.entries[number] for number in numbers_in(self.bits & self._index.waiting)]
            self._index, self.bits = index, bitset([entry.number for entry in entries])
        self.bits &= index.waiting
        for number in numbers_in(fresh & index.waiting):
            if not (index.waiting & ~self.bits or overdue & ~reached):
                break
            if reached >> number & 1 and not (
                index.waiting & ~reached & ~self.bits & ~fresh or overdue & ~reached
            ):
                # It could only add other fresh tickets, which get their own turn.
                continue
            if allowed := partners(cases, number, index.waiting, self._players):
                reached |= allowed
                self.bits |= reached
            if index.meter.spend(10):
                yield None
        return reached & overdue


def partners(cases: Cases, number: int, among: int, players: int) -> int:
    """A ticket and those that could be in a match with it; none if they are not so many `players`."""
    goal = Goal.new_match(cases.index.rules, players)
    search = Search(cases, goal, number, among & ~cases.barred & ~(1 << number), True)
    return (
        search.loosely_allowed | 1 << number if not cases.barred >> number & 1 and search.may_succeed() else 0
    )
