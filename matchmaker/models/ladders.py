"""A ladder's round, and a player's place on it. Times are seconds since the Unix epoch."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

Side = Literal["ct", "t"]
Round = Annotated[int, Field(strict=True, ge=0, le=10**12)]
ROUND: TypeAdapter[int] = TypeAdapter(Round)


class Arena(BaseModel):
    """One duel of a round. Rank 1 is the top; `name` is the physical arena that the duel was given.

    `player_ids` (CT first), `sides` and `spawns` run in step, and leave out whoever has left.
    `winner_id` moves up, as things stand, and `match_id` is the finished match of a rated duel.
    """

    rank: int
    name: str
    player_ids: list[str]
    sides: list[Side]
    spawns: list[tuple[float, float, float]]
    winner_id: str | None = None
    match_id: str | None = None


class LadderState(BaseModel):
    """`round` is 0 before the first. `arenas` are from the top, and `waiting` from the front of the line."""

    name: str
    round: int
    ends_at: float | None
    arenas: list[Arena]
    waiting: list[str]


class LadderPlace(BaseModel):
    """Their arena's `rank` or their `position` in the line, both from 1; neither once they have left."""

    ladder: str
    player_id: str
    round: int
    rank: int | None = None
    position: int | None = None
