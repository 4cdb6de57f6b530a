"""A ladder's duel as a match, which is how it is rated and moderated."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from matchmaker.models.matches import Match, Team
from matchmaker.rating.seats import seat_of
from matchmaker.rating.skill import Skill


class Duel(NamedTuple):
    ladder: str
    round: int
    rank: int
    arena: str
    started_at: float
    ct: str
    t: str

    @property
    def match_id(self) -> str:
        """The same every time, so that a Redis which has lost the duel's result cannot count it twice."""
        return hashlib.blake2b(repr(self).encode(), digest_size=8).hexdigest()

    def ranks(self, winner_id: str) -> list[int]:
        return [1, 2] if winner_id == self.ct else [2, 1]

    def as_match(self, board: str, skills: Mapping[str, Skill]) -> Match:
        """Its teams have yet to be weighed."""
        teams = []
        for side, player_id in (("ct", self.ct), ("t", self.t)):
            seat = seat_of(player_id, skills[player_id])
            teams.append(Team(name=side, players=[seat], win_probability=0, ordinal=0))
        return Match(
            id=self.match_id,
            # No queue's name has a colon.
            queue=f"ladder:{self.ladder}",
            status="ready",
            player_ids=[self.ct, self.t],
            ticket_ids=[],
            created_at=self.started_at,
            teams=teams,
            rated=True,
            board=board,
            attributes={"round": str(self.round), "rank": str(self.rank), "arena": self.arena},
        )
