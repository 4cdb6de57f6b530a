"""A ladder's rounds and arenas."""

from collections import Counter
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from matchmaker.config.durations import Lifetime, Span
from matchmaker.config.spawns import MAX_COORDINATE, Point, clusters, pair_clusters
from matchmaker.errors import shorten
from matchmaker.models.fields import Id, Input, Items, Name

# A round is one script, and so is reading the line. These keep both short.
MAX_ARENAS = 2_000
MAX_WAITING = 10_000
MAX_SPAWNS = 10_000


def _some(points: list[Point]) -> list[Point]:
    if not points:
        raise ValueError("has no spawns; give each side at least one [x, y, z]")
    return points


_Spawns = Annotated[Items[Point], Field(max_length=MAX_SPAWNS), AfterValidator(_some)]


class ArenaConfig(Input):
    name: Id = Field(description="The arena's name.")
    ct: _Spawns = Field(description="The CT side's spawn points, each [x, y, z].")
    t: _Spawns = Field(description="The T side's spawn points.")


class SpawnsConfig(Input):
    """A whole map's spawn points. Those of one side that are `within` this distance share an arena."""

    ct: _Spawns = Field(description="All CT spawn points, each [x, y, z].")
    t: _Spawns = Field(description="All T spawn points.")
    within: Annotated[float, Field(strict=True, ge=0.001, le=MAX_COORDINATE)] = Field(
        description="Spawns of one side that are this near share an arena."
    )

    def arenas(self) -> list[ArenaConfig]:
        ct, t = clusters(self.ct, self.within), clusters(self.t, self.within)
        if (count := max(len(ct), len(t))) > MAX_ARENAS:
            raise ValueError(f"they make {count:,} arenas, over the limit of {MAX_ARENAS:,}; raise `within`")
        return [
            ArenaConfig(name=f"arena-{number}", ct=ct_spawns, t=t_spawns)
            for number, (ct_spawns, t_spawns) in enumerate(pair_clusters(ct, t), 1)
        ]


class LadderConfig(Input):
    """`spawns` is another way to write `arenas`, and is replaced by them."""

    round_seconds: Span = Field(default=30, description="How long a round lasts.")
    arenas: Items[ArenaConfig] = Field(
        default_factory=list, max_length=MAX_ARENAS, description="The arenas, each with its spawn points."
    )
    spawns: SpawnsConfig | None = Field(
        default=None, exclude=True, description="A whole map's spawn points, from which the arenas are found."
    )
    rating: Name | None = Field(default=None, description="The board that rates its duels.")
    heartbeat_ttl: Lifetime = Field(
        default=None, description="Seconds after their last heartbeat that a player is taken off."
    )
    max_waiting: Annotated[int, Field(strict=True, ge=1, le=MAX_WAITING)] = Field(
        default=MAX_WAITING, description="The longest that the line may be."
    )

    @model_validator(mode="after")
    def _has_arenas(self) -> Self:
        if self.spawns and self.arenas:
            raise ValueError("has both arenas and spawns; keep one of them")
        if self.spawns:
            try:
                # Derived once, so that every process and release uses the arenas that were applied.
                vars(self).update(arenas=self.spawns.arenas(), spawns=None)
            except ValueError as error:
                raise ValueError(f"spawns: {error}") from None
        if not self.arenas:
            raise ValueError("has no arenas; list them in `arenas`, or give the map's points in `spawns`")
        [(name, uses)] = Counter(arena.name for arena in self.arenas).most_common(1)
        if uses > 1:
            raise ValueError(f"arenas: {uses} are named {shorten(name)}; give each its own name")
        return self
