"""How well a board's settings would have foretold past results."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from types import MappingProxyType
from typing import NamedTuple

from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import QueueConfig, TeamConfig
from matchmaker.errors import Invalid
from matchmaker.rating.models.protocol import score
from matchmaker.rating.odds import PLACES, Odds
from matchmaker.rating.roles import in_role, with_role
from matchmaker.rating.scores import Played, with_scores
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings

# Published odds say nothing finer, and one certain mistake would make the log loss infinite.
_LEAST_CHANCE = 10**-PLACES


class Game(NamedTuple):
    at_ms: int
    teams: Sequence[Sequence[str]]
    ranks: Sequence[int]
    # Whether the first of its two teams played at home.
    at_home: bool = False
    # By player, for those who have one.
    scores: Mapping[str, float] = MappingProxyType({})
    roles: Mapping[str, str] = MappingProxyType({})


class Call(NamedTuple):
    """The chance that a favourite was given against one other team, and its score: 1, 0.5 or 0."""

    chance: float
    scored: float
    drawn: bool


@dataclass
class Band:
    """The favourites whose chance was from `least` to a tenth more."""

    least: float
    calls: int
    predicted: float
    scored: float


@dataclass
class Backtest:
    """`accuracy` leaves out draws. `calibration_error` is the bands' mean gap, by their numbers of calls."""

    games: int
    accuracy: float | None
    log_loss: float
    calibration_error: float
    calibration: list[Band]


def backtest(
    games: Iterable[Game], board: BoardConfig, player_worth: float, home_advantage: float = 0, skip: int = 0
) -> Backtest:
    """Call each game from the ratings before it, then rate it. The first `skip` are only rated."""
    sides = [TeamConfig(name=name, size=1) for name in ("home", "away")]
    fixture = Odds(QueueConfig(teams=sides, advantage={"home": home_advantage}), board)
    neutral, standings = Odds(QueueConfig(player_worth=player_worth), board), Standings(board)
    skills: dict[str, Skill] = {}
    tally = _Tally()
    newcomer, count = standings.newcomer, 0
    for count, game in enumerate((game for game in games if len(game.teams) > 1), 1):
        odds, now_ms = fixture if game.at_home else neutral, game.at_ms
        roles, model = game.roles if board.by_role else {}, standings.model
        whole = {name: standings.decayed(skills.get(name, newcomer), now_ms) for name in chain(*game.teams)}
        teams = [
            [standings.rested(in_role(model, whole[name], roles.get(name)), now_ms) for name in team]
            for team in game.teams
        ]
        if count > skip:
            tally.add(_calls(odds, teams, game.ranks))
        try:
            rated = odds.rate(teams, game.ranks)
        except ArithmeticError:
            raise Invalid(
                f"the ratings grew too far apart to rate game {count:,}; try other settings"
            ) from None
        before, after = (dict(zip(chain(*game.teams), chain(*own))) for own in (teams, rated))
        if board.use_scores:
            played = {
                name: Played(before[name], after[name], number, game.scores[name], game.roles.get(name))
                for number, team in enumerate(game.teams)
                for name in team
                if name in game.scores
            }
            after.update(zip(played, with_scores(odds.model, list(played.values()), game.ranks)))
        for name, new in after.items():
            own = new._replace(played_ms=now_ms, games=new.games + 1)
            skills[name] = with_role(model, whole[name], roles.get(name), own)
    if not tally.bands:
        raise Invalid(f"there is nothing to score: {count:,} games have two teams, and {skip:,} are skipped")
    return tally.figures(count - skip)


def _calls(odds: Odds, teams: Sequence[Sequence[Skill]], ranks: Sequence[int]) -> Iterable[Call]:
    for a, b in combinations(range(len(teams)), 2):
        chance, scored = round(odds.chances([teams[a], teams[b]])[0], PLACES), score(ranks[a], ranks[b])
        drawn = ranks[a] == ranks[b]
        # Even odds have no favourite, and must not be judged by which team the file lists first.
        if chance == 0.5:
            yield Call(0.5, 0.5, drawn)
        else:
            yield Call(chance, scored, drawn) if chance > 0.5 else Call(1 - chance, 1 - scored, drawn)


class _Tally:
    """Sums and not calls are kept, since one game of 100 teams has 4,950."""

    def __init__(self) -> None:
        self.bands: dict[int, Band] = {}
        self._decided, self._right, self._loss = 0, 0.0, 0.0

    def add(self, calls: Iterable[Call]) -> None:
        for call in calls:
            tenth = min(int(round(call.chance * 10, PLACES)), 9)
            band = self.bands.get(tenth) or self.bands.setdefault(tenth, Band(tenth / 10, 0, 0, 0))
            band.calls += 1
            band.predicted += call.chance
            band.scored += call.scored
            self._loss += _log_loss(call)
            if not call.drawn:
                self._decided += 1
                self._right += call.scored

    def figures(self, games: int) -> Backtest:
        sums = [band for _, band in sorted(self.bands.items())]
        calls = sum([band.calls for band in sums])
        return Backtest(
            games=games,
            accuracy=self._right / self._decided if self._decided else None,
            log_loss=self._loss / calls,
            calibration_error=sum([abs(band.predicted - band.scored) for band in sums]) / calls,
            calibration=[Band(b.least, b.calls, b.predicted / b.calls, b.scored / b.calls) for b in sums],
        )


def _log_loss(call: Call) -> float:
    upset = max(1 - call.chance, _LEAST_CHANCE)
    return -call.scored * math.log(call.chance) - (1 - call.scored) * math.log(upset)
