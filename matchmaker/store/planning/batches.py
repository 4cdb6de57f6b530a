"""The planner's matches, cut into commits. The next is prepared while Redis runs the one before."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pydantic_core import to_json

from matchmaker.matching.pool.entries import Plan

_PLAYERS_PER_COMMIT = 200
_CHECKPOINTS_PER_COMMIT = 5


class Batch(NamedTuple):
    # For `commit.lua`.
    arguments: list[bytes]
    ticket_ids: list[str]


class Batches:
    def __init__(self, plans: Iterator[Plan | None], propose: Callable[[Plan], dict[str, Any]]) -> None:
        self._plans, self._propose = plans, propose
        self._planned: list[Plan] | None = None
        self._written: Batch | None = None
        # Whether the batch in hand is the last.
        self.last = False

    def plan(self) -> None:
        if self._planned is not None:
            return
        self._planned = []
        players = checkpoints = 0
        for planned in self._plans:
            if planned is None:
                checkpoints += 1
            else:
                self._planned.append(planned)
                players += sum([len(team.seats) for team in planned.teams])
            if players >= _PLAYERS_PER_COMMIT or checkpoints >= _CHECKPOINTS_PER_COMMIT:
                return
        self.last = True

    def write(self) -> None:
        """Matches carry the time, so what is written must be committed in the same tick."""
        self.plan()
        if self._planned and self._written is None:
            entries = list(map(self._propose, self._planned))
            documents = [entry.pop("document") for entry in entries]
            ids = [ticket_id for entry in entries for ticket_id in entry["tickets"]]
            self._written = Batch([to_json(entries), *documents], ids)

    def take(self) -> Batch | None:
        """None if this piece of planning found no match."""
        self.write()
        written, self._planned, self._written = self._written, None, None
        return written
