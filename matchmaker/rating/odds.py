"""Who is likely to win. The split, the published odds and the rating change all ask here."""

from collections.abc import Sequence

from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.rating.models import model_of
from matchmaker.rating.skill import Rated, Skill

# The published probabilities have this many places, and `max_imbalance` is held to those.
PLACES = 4

Teams = Sequence[Sequence[Rated]]


class Odds:
    """A queue's odds. Teams come in the queue's order, empty ones included, unless `names` says which."""

    def __init__(self, queue: QueueConfig, board: BoardConfig | None) -> None:
        self.model = model_of(board)
        self._worth = queue.player_worth
        # Teams that are uneven by design are even when they are full.
        self._offsets = {
            team.name: queue.advantage.get(team.name, 0) - self._worth * team.size
            for team in (queue.teams if isinstance(queue.teams, list) else ())
        }

    def chances(self, teams: Teams, names: Sequence[str] | None = None) -> list[float]:
        """Each team's chance to win, unrounded. An empty team has none."""
        edges = self._edges([len(team) for team in teams], names)
        if all(teams) and len(teams) > 1:
            return self.model.chances(teams, edges)
        playing = [number for number, team in enumerate(teams) if team]
        found = [1.0]
        if len(playing) > 1:
            found = self.model.chances([teams[n] for n in playing], [edges[n] for n in playing])
        chances = dict(zip(playing, found))
        return [chances.get(number, 0.0) for number in range(len(teams))]

    def imbalance(self, teams: Teams, names: Sequence[str] | None = None) -> float:
        """Half the gap between the best and the worst published chance, among the teams that have players."""
        chances = [chance for chance, team in zip(self.chances(teams, names), teams) if team]
        return round((round(max(chances), PLACES) - round(min(chances), PLACES)) / 2, PLACES + 1)

    def handicaps(self, sizes: Sequence[int], players: Sequence[Rated]) -> list[float]:
        """What to add to each team's mean rating, so that level sums are even odds.

        It is the same for every split of these players into teams of these sizes, and 0 for even teams.
        """
        edges = self._edges(sizes, None)
        playing = [edge for edge, size in zip(edges, sizes) if size]
        if (least := min(playing)) == max(playing):
            return [0.0] * len(sizes)
        scale = self.model.points_per_edge(players, [size for size in sizes if size])
        return [scale * (edge - least) if size else 0.0 for edge, size in zip(edges, sizes)]

    def rate(
        self, teams: Sequence[Sequence[Skill]], ranks: Sequence[int], names: Sequence[str] | None = None
    ) -> list[list[Skill]]:
        """Two or more teams, none empty, after a result."""
        return self.model.rate(teams, ranks, self._edges([len(team) for team in teams], names))

    def ordinal(self, team: Sequence[Rated]) -> float:
        """The median of the players' ordinals. An empty team has 0."""
        if len(team) == 1:
            return float(self.model.ordinal(team[0]))
        values = sorted(map(self.model.ordinal, team))
        middle = len(values) // 2
        return (values[middle] + values[~middle]) / 2 if values else 0.0

    def doubt(self, player: Rated) -> float:
        """How unsure a rating is, from 0 to a newcomer's 1. Always 0 on a model that does not say."""
        newcomer = self.model.initial().sigma
        return min(player.sigma / newcomer, 1) if newcomer and player.sigma else 0

    def _edges(self, sizes: Sequence[int], names: Sequence[str] | None) -> list[float]:
        if not self._offsets:
            return [self._worth * (size - sizes[0]) for size in sizes]
        return [
            self._worth * size + self._offsets.get(name, 0)
            for size, name in zip(sizes, self._offsets if names is None else names)
        ]
