"""What a rating model must answer."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.ratings import RatingRow
from matchmaker.models.tickets import Player
from matchmaker.rating.skill import Rated, Skill

# A lead of 400 points is odds of ten to one.
LOG_ODDS_PER_POINT = math.log(10) / 400
# A team's duels in one match all turn on one performance. However many it has, its place varies at least as
# much as the mean of three separate duels, and so tells no more than they would.
_MOST_DUELS = 3


class RatingModel(Protocol):
    """The defaults suit a model whose rating is one number.

    Teams are never empty. A team's *edge* is what it has going for it beside its players' ratings, in points
    of `LOG_ODDS_PER_POINT`: between equal players, an edge gives the same odds on every model.
    """

    # Whether a seat needs more than the `rating` that a ticket gives.
    needs_sigma: bool = False
    # Whether `rested` ever changes a rating.
    counts_absence: bool = False
    # Against a board with the default keys: how fast a newcomer moves, and how far apart ratings lie.
    pace: float = 1
    scale: float = 1

    @abstractmethod
    def initial(self) -> Skill:
        """A newcomer's rating."""

    @abstractmethod
    def chances(self, teams: Sequence[Sequence[Rated]], edges: Sequence[float]) -> list[float]:
        """Each of two or more teams' chance to win."""

    @abstractmethod
    def rate(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], edges: Sequence[float]
    ) -> list[list[Skill]]:
        """The teams after a result. Lower ranks win."""

    @abstractmethod
    def imported(self, row: RatingRow) -> Skill:
        """The row's rating, without its games and XP. Raises `ValueError` with what the row lacks."""

    def declared(self, player: Player) -> Skill | None:
        """The rating that a player brings to a ticket or a challenge, if they bring one."""
        if player.rating is not None:
            return Skill(player.rating)
        return None if player.mu is None else Skill(round(POINTS_PER_MU * player.mu))

    def moved(self, skill: Skill, rating: float) -> Skill:
        """The same player at another rating."""
        return skill._replace(rating=rating)

    def rested(self, skill: Skill, absent_ms: int) -> Skill:
        """The rating after this long without a game."""
        return skill

    def ordinal(self, player: Rated) -> float:
        """What teams are put in order by."""
        return player.rating

    def points_per_edge(self, players: Sequence[Rated], sizes: Sequence[int]) -> float:
        """The lead in mean rating that makes up for one point of edge, among these players."""
        return 1

    def for_scripts(self) -> dict[str, float]:
        """What `include/documents.lua` needs to give a duel the same odds as `chances`."""
        return {}


def mean_rating(team: Sequence[Rated]) -> float:
    return sum([player.rating for player in team]) / len(team)


def logistic(log_odds: float) -> float:
    # Unlike exp, tanh cannot overflow.
    return (1 + math.tanh(log_odds / 2)) / 2


def shares(log_strengths: Sequence[float]) -> list[float]:
    """Chances in proportion to the strengths."""
    best = max(log_strengths)
    weights = [math.exp(own - best) for own in log_strengths]
    total = sum(weights)
    return [weight / total for weight in weights]


def score(rank: int, other_rank: int) -> float:
    return 0.5 if rank == other_rank else float(rank < other_rank)


def duel_weight(teams: int) -> float:
    """What each of a team's duels counts for, when a match is read as everyone against everyone."""
    return min(_MOST_DUELS / (teams - 1), 1)
