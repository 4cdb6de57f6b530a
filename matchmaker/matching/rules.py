"""A queue's configuration, compiled once for the planner."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.config.queues import QueueConfig
from matchmaker.errors import shorten
from matchmaker.matching.pool.entries import Member
from matchmaker.matching.search.lobby import Lobbies
from matchmaker.matching.teams.seats import Seats
from matchmaker.rating.odds import Odds
from matchmaker.rules.schedule import Schedule

SCHEDULES = ("window", "max_rtt", "max_imbalance", "max_team_gap", "min_players", "max_size_gap")
_DEFAULT_SIZE_GAP = 1


@dataclass(frozen=True, slots=True)
class Limits:
    """What holds from one step of waiting to the next. No limit is `inf`."""

    window: float
    max_rtt: float
    max_imbalance: float
    max_team_gap: float
    min_players: int
    max_size_gap: float
    bots: bool

    @property
    def limit_balance(self) -> bool:
        return self.max_imbalance != math.inf or self.max_team_gap != math.inf


class Rules:
    def __init__(self, queue: QueueConfig, board: BoardConfig | None = None) -> None:
        self.queue = queue
        self.board = board
        self.odds = Odds(queue, board)
        self.layout = queue.layout
        self.size = queue.match_size
        self.named = isinstance(queue.teams, list)
        self.packs = queue.fill == "pack"
        self.by_newest = queue.widen_by == "newest"
        self.gather_ms = ms(queue.gather)
        # Duels and single groups take the closest tickets; team matches take the oldest.
        self.by_closeness = self.size == 2 or len(self.layout) == 1
        self._schedules: dict[str, Schedule] = {
            key: schedule for key in SCHEDULES if (schedule := getattr(queue, key)) is not None
        }
        steps = {step for schedule in self._schedules.values() for step in schedule.steps_ms}
        steps |= {self.gather_ms, ms(queue.bots_after or 0)}
        self.steps_ms: tuple[int, ...] = tuple(sorted(steps - {0}))
        # A ticket's *level* is the number of steps that it has waited.
        self.levels = [self._limits(waited_ms) for waited_ms in (0, *self.steps_ms)]
        self.seats = Seats(self.layout, self.named)
        self.lobbies = Lobbies(self.seats, self.seats.rooms, self.size)

    def level(self, waited_ms: int) -> int:
        return bisect_right(self.steps_ms, waited_ms)

    def limits_at(self, waited_ms: int) -> dict[str, float | None]:
        """The configured limits in force; None for one that is lifted."""
        values = {key: schedule.at(waited_ms) for key, schedule in self._schedules.items()}
        return {key: None if value == math.inf else value for key, value in values.items()}

    def misfit(self, members: Sequence[Member], sides: Sequence[str]) -> str | None:
        """Why such a ticket can never be matched in this queue, or None."""
        seats, party, most = self.seats, len(members), self.queue.max_party_size
        if most is not None and party > most:
            return f"a party of {party} is larger than max_party_size, which is {most}; split it"
        if party == 1 and not sides and not (seats.has_roles and members[0].roles):
            return None
        for side in sides:
            if side not in seats.names:
                return f"there is no team {shorten(side)}; choose from {', '.join(seats.names)}"
        teams = [team for team in self.layout if not (self.named and sides) or team.name in sides]
        if party > (largest := max(team.size for team in teams)):
            return f"a party of {party} does not fit on a team of {largest}; split it"
        if not seats.has_roles:
            return None
        known = {role: None for team in self.layout for role in team.roles}
        for member in members:
            for role in member.roles:
                if role not in known:
                    return f"there is no role {shorten(role)}; choose from {', '.join(known)}"
        if seats.kind([member.roles for member in members], sides) is None:
            offered = ", ".join(f"{count} {role}" for role, count in teams[0].roles.items())
            return f"these roles cannot be seated together on one team ({offered}); accept more roles"
        return None

    def _limits(self, waited_ms: int) -> Limits:
        def at(key: str, default: float = math.inf) -> float:
            return self._schedules[key].at(waited_ms) if key in self._schedules else default

        even = not self.packs and len({team.size for team in self.layout}) == 1
        contest = len(self.layout) > 1
        return Limits(
            window=at("window"),
            max_rtt=at("max_rtt"),
            max_imbalance=at("max_imbalance") if contest else math.inf,
            max_team_gap=at("max_team_gap") if contest else math.inf,
            min_players=int(at("min_players", self.size)),
            max_size_gap=at("max_size_gap", _DEFAULT_SIZE_GAP if even else math.inf),
            bots=self.queue.bots_after is not None and waited_ms >= ms(self.queue.bots_after),
        )
