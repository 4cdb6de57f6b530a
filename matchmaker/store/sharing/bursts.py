"""Decides when a batch waits for more calls. A script's fixed cost is that of several calls."""

from matchmaker.store.sharing.batches import ITEMS_PER_BATCH

LINGER_SECONDS = 0.003
# With fewer callers than this, nobody is kept waiting.
FEWEST_IN_A_BURST = 8
# The rest may be at work on their last answers meanwhile.
_SHARE_AWAITED = 0.75


class Burst:
    """A client's calls of all kinds. Batches linger until most of its recent callers are back."""

    __slots__ = ("gathered", "in_flight", "recent")

    def __init__(self) -> None:
        self.gathered = self.in_flight = 0
        # The most calls at once, since a batch last lingered in vain.
        self.recent = 0

    def arrive(self) -> None:
        self.gathered += 1
        if self.gathered + self.in_flight > self.recent:
            self.recent = self.gathered + self.in_flight

    def send(self, calls: int) -> None:
        self.gathered -= calls
        self.in_flight += calls

    def worth_waiting_for(self) -> bool:
        return self.recent >= FEWEST_IN_A_BURST and self.gathered < min(
            self.recent * _SHARE_AWAITED, ITEMS_PER_BATCH
        )

    def waited_in_vain(self) -> None:
        self.recent = self.gathered + self.in_flight
