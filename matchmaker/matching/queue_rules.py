"""A queue's configuration, compiled once for the planner."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.config.key_rules import key_rules
from matchmaker.config.queues import QueueConfig
from matchmaker.errors import shorten
from matchmaker.matching.choosing.traffic import Learned
from matchmaker.matching.teams.seats import Seats
from matchmaker.rating.odds import Odds
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Member
from matchmaker.rules.protocol import Rule
from matchmaker.rules.ruleset import RuleSet
from matchmaker.rules.schedule import Schedule

SCHEDULES = ("window", "max_rtt", "max_imbalance", "max_team_gap", "min_players", "max_size_gap")
# Limits on the gap in strength between teams. Bots level their team, so it is not held to them.
_BALANCE_KEYS = ("max_team_gap", "max_imbalance")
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
    # By team.
    min_sizes: tuple[int, ...]
    waited_ms: int = field(compare=False)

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
        self.fair = queue.splits_fairly
        self.weights = queue.weights
        # Under `target_wait`, whoever follows the queue keeps this up to date.
        self.learned = Learned()
        self.deadline_ms = ms(queue.target_wait.deadline(queue.ticket_ttl)) if queue.target_wait else 0
        # Duels and single groups take the closest tickets; team matches take the oldest.
        self.by_closeness = self.size == 2 or len(self.layout) == 1
        self._schedules: dict[str, Schedule] = {
            key: schedule for key in SCHEDULES if (schedule := getattr(queue, key)) is not None
        }
        self.key_rules = [
            Applied(rule.kind, rule, queue.widen_by, {}) for rule in key_rules(queue, self.odds.imbalance)
        ]
        self.named_rules = RuleSet(queue.rules, queue.widen_by)
        self._sort_rules()
        self._min_sizes = [team.min_size for team in self.layout]
        self.fractional = isinstance(queue.rating_from, str)
        self.steps_by = self._steps()
        # Each ticket passes these by its own wait, whoever it plays with.
        own_steps = {ms(queue.gather), *(queue.max_rtt.steps_ms if queue.max_rtt else ())} - {0}
        self.steps_ms: tuple[int, ...] = tuple(sorted(own_steps.union(*self.steps_by.values())))
        # A ticket's *level* is the number of steps that it has waited.
        self.levels = [self._limits(waited_ms) for waited_ms in (0, *self.steps_ms)]
        traits = [(t.size, t.roles, t.min_size, queue.advantage.get(t.name, 0)) for t in self.layout]
        # Whether the teams differ in nothing but their names.
        self.teams_alike = not self.named or (
            traits.count(traits[0]) == len(traits) and not any(e.tells_teams_apart for e in self.of_splits)
        )
        self.seats = Seats(self.layout, self.named)

    def level(self, waited_ms: int) -> int:
        return bisect_right(self.steps_ms, waited_ms)

    def limits_for(self, waits: Waits) -> Limits:
        return self.levels[self.level(getattr(waits, self.queue.widen_by))]

    def limits_at(self, waited_ms: int) -> dict[str, float | None]:
        """The configured limits in force; None for one that is lifted."""
        values = {key: schedule.at(waited_ms) for key, schedule in self._schedules.items()}
        for team in self.layout:
            if team.min_size:
                values[f"{team.name}.min_size"] = team.min_size.at(waited_ms)
        limits = {key: None if value == math.inf else value for key, value in values.items()}
        return limits | self.named_rules.limits_at(Waits(waited_ms, waited_ms, waited_ms, 0))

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

    def _sort_rules(self) -> None:
        keys, named = self.key_rules, self.named_rules.hard + self.named_rules.preferred
        # What a whole group is held to, and what each way of dividing it is held to.
        self.of_groups = [each for each in keys + named if not each.depends_on_split]
        self.of_splits = [each for each in named if each.depends_on_split]
        self.of_splits += [e for e in keys if e.depends_on_split and e.name not in _BALANCE_KEYS]
        self.balance_keys = [each.rule for each in keys if each.name in _BALANCE_KEYS]
        self.judged_by_attributes = not self.balance_keys and all(
            each.attributes_only for each in named + self.of_splits
        )
        every = [each.rule for each in (*keys, *self.named_rules.all.values())]
        self.timers = [rule.changes_at for rule in every if rule.overrides(Rule, "changes_at")]

    def _steps(self) -> dict[str, list[int]]:
        """By `widen_by`, the waits of a match at which its limits change."""
        schedules = [schedule for key, schedule in self._schedules.items() if key != "max_rtt"]
        schedules += filter(None, self._min_sizes)
        steps: dict[str, set[int]] = {"oldest": set(), "newest": set(), "mean": set()}
        steps[self.queue.widen_by].add(ms(self.queue.bots_after or 0))
        steps[self.queue.widen_by].update(*[schedule.steps_ms for schedule in schedules])
        for each in self.named_rules.all.values():
            steps[each.widen_by].update(each.steps_ms)
        return {clock: sorted(own - {0}) for clock, own in steps.items()}

    def _limits(self, waited_ms: int) -> Limits:
        def at(key: str, default: float = math.inf) -> float:
            return self._schedules[key].at(waited_ms) if key in self._schedules else default

        own_minimums = any(self._min_sizes)
        # Beside teams with a `min_size`, the others are full, unless `min_players` says how few will do.
        others_full = own_minimums and self.queue.min_players is None
        min_sizes = tuple(
            int(team.min_size.at(waited_ms)) if team.min_size else team.size * others_full
            for team in self.layout
        )
        even = not (self.packs or own_minimums) and len({team.size for team in self.layout}) == 1
        contest = len(self.layout) > 1
        return Limits(
            window=at("window"),
            max_rtt=at("max_rtt"),
            max_imbalance=at("max_imbalance") if contest else math.inf,
            max_team_gap=at("max_team_gap") if contest else math.inf,
            min_players=max(int(at("min_players", 1 if own_minimums else self.size)), sum(min_sizes)),
            max_size_gap=at("max_size_gap", _DEFAULT_SIZE_GAP if even else math.inf),
            bots=self.queue.bots_after is not None and waited_ms >= ms(self.queue.bots_after),
            min_sizes=min_sizes,
            waited_ms=waited_ms,
        )
