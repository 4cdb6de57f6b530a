"""The ways in which one ticket's match could satisfy the rules.

Which limits apply depends on who is in the match, and a combination or a preference leaves a choice. A *case*
settles all that beforehand, which leaves a plain list of rules that must hold.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice, product
from typing import Any

from matchmaker.matching.pool.entries import Opening
from matchmaker.matching.solver.bitsets import where
from matchmaker.matching.solver.filters.base import BROKEN, Filter
from matchmaker.matching.solver.filters.by_shape import admitted_by, filter_for
from matchmaker.matching.solver.filters.shared import SharedFilter
from matchmaker.matching.solver.index import Index
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import Combination, LineupRule, PairRule, SharedRule, TicketRule

# Beyond this many choices, a combination is only checked once a match is complete.
_MAX_CHOICES = 64
# Up to this many preferences, every subset of them is tried. More are given up one by one, lightest first.
_MAX_SUBSETS_OF = 4


class Case:
    """The given rules at the given waits, after the tickets that are seated already if it is a backfill."""

    def __init__(
        self, index: Index, waits: Waits, rules: Sequence[Applied], floor: float, opening: Opening | None
    ) -> None:
        queue_rules = index.run.rules
        self.index, self.waits, self.opening = index, waits, opening
        self.limits = queue_rules.limits_for(waits)
        # What a match of this case costs at least, besides its spread.
        self.floor = floor
        self.names = queue_rules.seats.names
        self.seated = [list(opening.seated.get(name, ())) if opening else [] for name in self.names]
        self.admitted = index.by_wait.at_least(waits.newest) if waits.newest else index.everyone
        self.filters: list[Filter] = []
        self.states: list[Any] = []
        self.team_admitted = [index.everyone] * len(self.names)
        self.team_filters: list[list[Filter]] = [[] for _ in self.names]
        self.team_states: list[list[Any]] = [[] for _ in self.names]
        # Each with its clock, and whether it concerns each ticket.
        self.pairs: list[tuple[Applied, PairRule, Clock, list[bool]]] = []
        # The lineup rules that have a `last_player`, and those that have a `may_hold`.
        self.last_players: list[tuple[LineupRule, Clock]] = []
        self.lookaheads: list[tuple[LineupRule, Clock]] = []
        # The rules that only a complete match can be held to.
        self.unchecked: list[Applied] = []
        for applied in rules:
            if clock := applied.clock(waits):
                self._add(applied, applied.clock_at_last_step(clock))
        self.all_team_filters = list(dict.fromkeys(chain(*self.team_filters)))
        self.has_minimums = not all(
            each.complete(each.start) for each in self.filters + self.all_team_filters
        )
        # Of the rules that a whole group is held to, those that the filters leave open.
        left_open = {*self.unchecked, *[pair[0] for pair in self.pairs]}
        self.not_filtered = [each for each in queue_rules.of_groups if each in left_open or each not in rules]
        # For `descent/sizes.py` to keep its answers in.
        self.team_sizes: dict[object, Any] = {}

    def _add(self, applied: Applied, clock: Clock) -> None:
        index, rule = self.index, applied.rule
        teams = [n for n, name in enumerate(self.names) if applied.per_team and rule.team in (None, name)]
        if isinstance(rule, TicketRule):
            self._admit(teams, admitted_by(index, rule, clock))
        elif isinstance(rule, PairRule):
            concerned, anyone = index.once(id(rule), partial(_concerned, index, rule))
            if self.opening or anyone:
                self.pairs.append((applied, rule, clock, concerned))
            if rule.overrides(PairRule, "holds"):
                self.unchecked.append(applied)
        elif found := filter_for(index, rule, clock):
            self._admit(teams, found.admitted)
            if isinstance(rule, SharedRule) and self.opening and (rule.ignores_seated or rule.chooses_region):
                assert isinstance(found, SharedFilter)
                if (value := rule.settled(self.opening.region, self.opening.attributes)) is not None:
                    self._admit(teams, found.having[value])
                return
            for team in teams:
                self.team_filters[team].append(found)
                self.team_states[team].append(self._after(found, self.seated[team], [team]))
            if not teams:
                self.filters.append(found)
                self.states.append(self._after(found, [t for team in self.seated for t in team], []))
            if not found.exact:
                self.unchecked.append(applied)
        elif not (self.opening and rule.ignores_seated):
            self.unchecked.append(applied)
            if isinstance(rule, LineupRule) and not teams:
                self.lookaheads += [(rule, clock)] * rule.overrides(LineupRule, "may_hold")
                self.last_players += [(rule, clock)] * rule.overrides(LineupRule, "last_player")

    def _after(self, found: Filter, seated: Sequence[Candidate], teams: list[int]) -> Any:
        state = found.start
        for ticket in seated:
            if (state := found.step(state, found.read(ticket))) is BROKEN:
                self.admitted = 0
                return found.start
            self._admit(teams, found.allowed(state))
        return state

    def _admit(self, teams: list[int], tickets: int) -> None:
        for team in teams:
            self.team_admitted[team] &= tickets
        if len(teams) in (0, len(self.names)):
            self.admitted &= tickets


class Cases:
    """For new matches, or for one opening."""

    def __init__(self, index: Index, opening: Opening | None = None) -> None:
        self.index, self.opening = index, opening
        rules = index.run.rules
        # Intake has applied the queue's own ticket rules.
        self._keys = [each for each in rules.key_rules if not isinstance(each.rule, TicketRule)]
        self._choices = _choices(rules.named_rules.hard)
        self._known: dict[tuple[int, bool], list[Case]] = {}
        self.barred = 0
        if opening:
            self.barred = where(any(m.id in opening.barred for m in t.members) for t in index.tickets)

    def legal(self, level: int) -> list[Case]:
        """Every match whose oldest ticket is at this level fits one of these. They ignore the preferences."""
        if (level, False) not in self._known:
            self._known[level, False] = self._build(level, *self._preferences()[-1])
        return self._known[level, False]

    def best_first(self, level: int) -> list[Case]:
        """The same, after those that keep some of the preferences."""
        if (level, True) not in self._known:
            better = [case for kept in self._preferences()[:-1] for case in self._build(level, *kept)]
            self._known[level, True] = better + self.legal(level)
        return self._known[level, True]

    def _build(self, level: int, kept: Sequence[Applied], given_up: Sequence[Applied]) -> list[Case]:
        cases = []
        graded = self.index.run.rules.named_rules.graded
        for waits in self._waits(level):
            # A graded preference may cost less than nothing.
            floor = -math.inf if graded else sum([each.weight for each in given_up])
            for hard, preferred in islice(product(self._choices, _choices(kept)), len(self._choices) * 4):
                cases.append(Case(self.index, waits, [*self._keys, *hard, *preferred], floor, self.opening))
                self.index.run.meter.steps += 20
        return cases

    def _preferences(self) -> list[tuple[Sequence[Applied], Sequence[Applied]]]:
        """Those to keep and those to count as broken, cheapest first."""
        named = self.index.run.rules.named_rules
        every = sorted([each for each in named.preferred if each not in named.graded], key=lambda e: e.weight)
        if len(every) > _MAX_SUBSETS_OF:
            return [(every[count:], every[: min(count, 1)]) for count in range(len(every) + 1)]
        broken = [some for count in range(len(every) + 1) for some in combinations(every, count)]
        broken.sort(key=lambda some: sum([each.weight for each in some]))
        return [([each for each in every if each not in some], some) for some in broken]

    def _waits(self, level: int) -> Iterator[Waits]:
        """The steps that the newest and the mean wait could have reached, loosest first."""
        run = self.index.run
        oldest = run.rules.steps_ms[level - 1] if level else 0
        newest, mean = (
            [step for step in reversed((0, *run.rules.steps_by[clock])) if step <= oldest]
            for clock in ("newest", "mean")
        )
        for least in newest:
            for step in dict.fromkeys([max(step, least) for step in mean]):
                yield Waits(oldest, least, step, run.now_ms)


def _concerned(index: Index, rule: PairRule) -> tuple[list[bool], bool]:
    # Intake has asked the queue's own pair rules already.
    asked = any(rule is own for own in index.run.rules.pair_keys)
    now_ms = index.run.now_ms
    concerned = [
        (entry.picky or not asked) and rule.concerns(entry.ticket, now_ms) for entry in index.entries
    ]
    return concerned, any(concerned)


def _choices(rules: Sequence[Applied]) -> list[list[Applied]]:
    """Lists of rules, with combinations spelled out, of which one must hold for all of `rules` to."""
    choices: list[list[Applied]] = [[]]
    for applied in rules:
        own = [[applied]]
        rule = applied.rule
        if isinstance(rule, Combination) and not applied.per_team and (lists := rule.alternatives()):
            spelled = [each for names in lists for each in _choices([applied.parts[name] for name in names])]
            if len(choices) * len(spelled) <= _MAX_CHOICES:
                # Once it is lifted, it holds by itself.
                own = spelled if rule.until is None else [*spelled, [applied]]
        choices = [[*before, *after] for before in choices for after in own]
    return choices
