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

    rank: int = Field(description="Its place on the ladder; 1 is the top.")
    name: str = Field(description="The physical arena that the duel was given.")
    player_ids: list[str] = Field(description="The duel's players, CT first, without whoever has left.")
    sides: list[Side] = Field(description="Each player's side.")
    spawns: list[tuple[float, float, float]] = Field(description="Each player's spawn point.")
    winner_id: str | None = Field(default=None, description="The player who won the duel, and moves up.")
    match_id: str | None = Field(default=None, description="The finished match of a rated duel.")


class LadderState(BaseModel):
    """`round` is 0 before the first. `arenas` are from the top, and `waiting` from the front of the line."""

    name: str = Field(description="The ladder's name.")
    round: int = Field(description="The round's number; 0 before the first.")
    ends_at: float | None = Field(description="When the round ends, in seconds since the Unix epoch.")
    arenas: list[Arena] = Field(description="This round's duels, from the top.")
    waiting: list[str] = Field(description="The players in line, from the front.")


class LadderPlace(BaseModel):
    """Their arena's `rank` or their `position` in the line, both from 1; neither once they have left."""

    ladder: str = Field(description="The ladder's name.")
    player_id: str = Field(description="The player's id, as your platform gave it.")
    round: int = Field(description="The round's number, from 1.")
    rank: int | None = Field(default=None, description="Their arena's rank, from 1.")
    position: int | None = Field(default=None, description="Their place in the line, from 1.")
