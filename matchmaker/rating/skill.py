"""One player's stored rating."""

import math
from typing import Any, NamedTuple, Protocol


class Skill(NamedTuple):
    rating: float
    mu: float | None = None
    # How unsure the rating is: OpenSkill's sigma or, without `mu`, Glicko-2's deviation.
    sigma: float | None = None
    games: int = 0
    xp: int = 0
    volatility: float | None = None
    played_ms: int | None = None
    # When the board took in a player whose last game it does not know.
    entered_ms: int | None = None
    # The steps of decay that this absence has had.
    decays: int = 0
    # When it was last imported, or else first earned. Results from before then have no part in it.
    origin_ms: int | None = None
    # On a board with `by_role`. The numbers above are then the player's overall.
    roles: "dict[str, Skill] | None" = None
    # For a role that started from the others: when, in ms, and the share that each of them had in it.
    seed: tuple[int, dict[str, float]] | None = None

    @property
    def absent_since_ms(self) -> int | None:
        return self.entered_ms if self.played_ms is None else self.played_ms

    @property
    def kind(self) -> tuple[bool, bool]:
        """Equal for the ratings of one model, and for no others."""
        return self.mu is None, self.volatility is None

    def shown(self) -> dict[str, Any]:
        """The numbers under their public names."""
        numbers = {"rating": self.rating, "mu": self.mu, "sigma": self.sigma}
        if self.volatility is not None:
            numbers |= {"sigma": None, "deviation": self.sigma, "volatility": self.volatility}
        return numbers | {"games": self.games, "xp": self.xp}


class Rated(Protocol):
    """What the odds need of a player: a stored rating has it, and so has a member of a ticket."""

    @property
    def rating(self) -> float: ...
    @property
    def mu(self) -> float | None: ...
    @property
    def sigma(self) -> float | None: ...


def points(rating: float) -> int:
    """The integer by which a stored rating is matched."""
    return math.floor(rating + 0.5)
