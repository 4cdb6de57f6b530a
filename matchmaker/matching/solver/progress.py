"""What one pass over a pool leaves for the next: searches to resume, and searches not to repeat.

It is only a cache. Without it, a pass makes the same matches that it would within its own budget.
"""

from collections.abc import Hashable
from dataclasses import dataclass

from matchmaker.matching.meter import Steps
from matchmaker.matching.solver.search import Search

# The tickets that a pass left waiting, each with the state that its rules were in.
Snapshot = set[Hashable]

_MAX_PAUSED = 256
# A paused search keeps its pass's whole index alive.
_MAX_TICKETS_HELD = 100_000
# A search that is still unfinished after this many passes may never end, so it gets a pass only now and then.
_EAGER_PASSES = 8
_REST_MS = 1_000


@dataclass(slots=True)
class Paused:
    search: Search
    steps: Steps[None]
    among: Snapshot


class Progress:
    def __init__(self) -> None:
        # By anchor and goal: the tickets among which it has been shown to have no match.
        self.ruled_out: dict[Hashable, Snapshot] = {}
        self.paused: dict[Hashable, Paused] = {}
        # How many searches of the last pass ran out of steps.
        self.unfinished = 0
        self._unfinished_passes = 0

    def __bool__(self) -> bool:
        return bool(self.ruled_out or self.unfinished)

    def resume_at(self, now_ms: int) -> int | None:
        if not self.unfinished:
            return None
        return now_ms if self._unfinished_passes <= _EAGER_PASSES else now_ms + _REST_MS

    def end_pass(self, ruled_out: dict[Hashable, Snapshot], paused: dict[Hashable, Paused]) -> None:
        self.ruled_out, self.unfinished = ruled_out, len(paused)
        self._unfinished_passes = self._unfinished_passes + 1 if paused else 0
        kept: dict[Hashable, Paused] = {}
        held: dict[int, int] = {}
        # Those that have come furthest keep their places.
        for key in sorted(paused, key=lambda key: key not in self.paused)[:_MAX_PAUSED]:
            index = paused[key].search.index
            if id(index) in held or not held or sum(held.values()) + len(index.tickets) <= _MAX_TICKETS_HELD:
                held[id(index)] = len(index.tickets)
                kept[key] = paused[key]
        self.paused = kept
