"""The ways in which a match could satisfy the rules.

Which limits apply depends on who is in the match, and a combination or a preference leaves a choice. A *case*
settles all that beforehand, which leaves a plain list of rules that must hold.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, combinations, islice, product
from typing import Any, NamedTuple

from matchmaker.matching.pool.bitsets import Flags
from matchmaker.matching.pool.entries import Opening
from matchmaker.matching.pool.index import Index
from matchmaker.matching.search.filters.base import BROKEN, Filter
from matchmaker.matching.search.filters.by_shape import admitted_by, concerned_by, filter_for
from matchmaker.matching.search.filters.shared import SharedFilter
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Clock
from matchmaker.rules.shapes import Combination, DistinctRule, LineupRule, PairRule, SharedRule, TicketRule

# Beyond this many choices, a combination is only checked once a match is complete.
_MAX_CHOICES = 64
# Up to this many preferences, every subset of them is tried. More are given up one by one, lightest first.
_MAX_SUBSETS_OF = 4


class _OneCast(DistinctRule):
    """A ticket plays in only one of its casts."""

    def claims(self, ticket: Candidate) -> Sequence[Hashable]:
        return (ticket.id,)


_ONE_CAST = Applied("cast", _OneCast(kind="cast"), "oldest", {})


class PairCheck(NamedTuple):
    applied: Applied
    rule: PairRule
    clock: Clock
    concerned: Flags


class Case:
    """The given rules at the given waits, after the tickets that are seated already if it is a backfill.

    It covers the matches that have waited at least that long, by each clock.
    """

    def __init__(
        self, index: Index, waits: Waits, rules: Sequence[Applied], floor: float, opening: Opening | None
    ) -> None:
        self.index, self.waits, self.opening = index, waits, opening
        self.limits = index.rules.limits_for(waits)
        # What a match of this case costs at least, besides its spread.
        self.floor = floor
        self.names = index.rules.seats.names
        self.seated = [list(opening.seated.get(name, ())) if opening else [] for name in self.names]
        # For some teams or the whole match: a way to get the tickets that a rule admits there.
        self._admissions: list[tuple[list[int], Callable[[], int]]] = []
        self.filters: list[Filter] = []
        self.states: list[Any] = []
        self.team_filters: list[list[Filter]] = [[] for _ in self.names]
        self.team_states: list[list[Any]] = [[] for _ in self.names]
        self._pairs: list[PairCheck] = []
        # The lineup rules that have a `last_player`, and those that have a `may_hold`.
        self.last_players: list[tuple[LineupRule, Clock]] = []
        self.lookaheads: list[tuple[LineupRule, Clock]] = []
        # Those that limit the gap between the teams' largest parties, each with its limit.
        self.party_gaps: list[tuple[LineupRule, int]] = []
        # The rules that only a complete match can be held to.
        self.unchecked: list[Applied] = []
        for applied in rules:
            if clock := applied.clock(waits):
                self._add(applied, applied.clock_at_last_step(clock))
        self.all_team_filters = list(dict.fromkeys(chain(*self.team_filters)))
        self.has_minimums = not all(
            each.complete(each.start) for each in self.filters + self.all_team_filters
        )
        # Of the rules that a whole group is held to, those that filling its teams leaves open.
        self.left_open = [e for e in index.rules.of_groups if e in self.unchecked or e not in rules]
        # For `descent/` to keep its answers in.
        self.memo: dict[Hashable, Any] = {}
        self.refresh()

    def refresh(self) -> None:
        """For a new pass: the index has grown, and time has moved on."""
        index = self.index
        self.waits = self.waits._replace(now_ms=index.now_ms)
        # The tickets that keep the rules by themselves, whatever they have waited.
        self.rule_abiding = index.everyone
        self.team_admitted = [index.everyone] * len(self.names)
        for teams, admitted in self._admissions:
            tickets = admitted()
            for team in teams:
                self.team_admitted[team] &= tickets
            if len(teams) in (0, len(self.names)):
                self.rule_abiding &= tickets
        self.admitted = self.rule_abiding & index.waited(self.waits.newest)
        self.pairs = [
            check._replace(clock=Clock(check.clock.waited_ms, index.now_ms))
            for check in self._pairs
            if self.opening or check.concerned.bits
        ]
        for asked in (self.lookaheads, self.last_players):
            asked[:] = [(rule, Clock(clock.waited_ms, index.now_ms)) for rule, clock in asked]
        self.memo.pop("conflicts", None)

    def _add(self, applied: Applied, clock: Clock) -> None:
        index, rule = self.index, applied.rule
        teams = [n for n, name in enumerate(self.names) if applied.per_team and rule.team in (None, name)]
        if isinstance(rule, TicketRule):
            flags = admitted_by(index, rule, clock.waited_ms)
            self._admissions.append((teams, lambda: flags.bits))
        elif isinstance(rule, PairRule):
            self._pairs.append(PairCheck(applied, rule, clock, concerned_by(index, rule)))
            if rule.overrides(PairRule, "holds"):
                self.unchecked.append(applied)
        elif found := filter_for(index, rule, clock.waited_ms):
            self._admissions.append((teams, lambda: found.admitted))
            if isinstance(rule, SharedRule) and self.opening and (rule.ignores_seated or rule.chooses_region):
                assert isinstance(found, SharedFilter)
                if (value := rule.settled(self.opening.region, self.opening.attributes)) is not None:
                    self._admissions.append((teams, partial(found.having.__getitem__, value)))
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
                if (gap := rule.party_gap(clock)) is not None and gap < self.index.rules.size:
                    self.party_gaps.append((rule, int(gap)))

    def _after(self, found: Filter, seated: Sequence[Candidate], teams: list[int]) -> Any:
        state = found.start
        for ticket in seated:
            if (state := found.step(state, found.read(ticket))) is BROKEN:
                self._admissions.append(([], lambda: 0))
                return found.start
        if seated:
            self._admissions.append((teams, partial(found.allowed, state)))
        return state


class Cases:
    """Those of one pass: for new matches, or for one opening. Each is built when it is first needed."""

    def __init__(self, index: Index, opening: Opening | None = None) -> None:
        self.index, self.opening = index, opening
        rules = index.rules
        self._keys = rules.key_rules + [_ONE_CAST] * index.has_casts
        self._known: dict[tuple[Waits, int], list[Case]] = {}
        # The tickets that these matches may not take.
        self.barred = index.holding_players(opening.barred) if opening else 0

    @cached_property
    def waits(self) -> list[Waits]:
        """Each combination of the steps that a match could have reached, the loosest first.

        A mean wait that none has reached yet is among them, since a search must say when one will.
        """
        index, steps = self.index, self.index.rules.steps_by
        oldest, newest = (
            [*[step for step in reversed(steps[clock]) if index.waited(step) & index.waiting], 0]
            for clock in ("oldest", "newest")
        )
        every = product(oldest, newest, [*reversed(steps["mean"]), 0])
        return list(dict.fromkeys([Waits(max(o, n), n, max(m, n), index.now_ms) for o, n, m in every]))

    @cached_property
    def loosest(self) -> list[Case]:
        """No match, however long it has waited, can keep the rules unless it keeps those of one of these."""
        return self._at(self.waits[0], -1)

    def legal(self, anchor: int, others: int) -> Iterator[Case]:
        """Every match of the anchor with some of the others fits one of these. They ignore preferences."""
        for waits in self._reached(anchor, others):
            yield from self._at(waits, -1)

    def best_first(self, anchor: int, others: int) -> Iterator[Case]:
        """The same, after those that keep some of the preferences."""
        for kept in range(len(self._preferences) - 1):
            for waits in self._reached(anchor, others):
                yield from self._at(waits, kept)
        yield from self.legal(anchor, others)

    def _reached(self, anchor: int, others: int) -> list[Waits]:
        if len(self.waits) == 1:
            return self.waits
        waited, own = self.index.waited, self.index.wait_of(anchor)
        # The cases for a shorter wait than the anchor's own add nothing.
        least = max([0, *[step for step in self.index.rules.steps_by["oldest"] if step <= own]])
        return [
            waits
            for waits in self.waits
            if waits.newest <= own
            and (least <= waits.oldest <= own or (own < waits.oldest and others & waited(waits.oldest)))
        ]

    def _at(self, waits: Waits, preferences: int) -> list[Case]:
        if (waits, preferences) not in self._known:
            # They are the same in every pass.
            kept = self.index.memo
            key = waits[:3], preferences, len(self._keys), self.opening and self.opening.state
            for case in kept.get(key, ()):
                case.refresh()
            self._known[waits, preferences] = kept[key] = kept.get(key) or self._build(waits, preferences)
        return self._known[waits, preferences]

    def _build(self, waits: Waits, preferences: int) -> list[Case]:
        kept, given_up = self._preferences[preferences]
        # A graded preference may cost less than nothing.
        floor = -math.inf if self.index.rules.named_rules.graded else sum([e.weight for e in given_up])
        choices = list(islice(product(self._choices, _choices(kept)), len(self._choices) * 4))
        self.index.meter.steps += 40 * len(choices)
        return [
            Case(self.index, waits, [*self._keys, *hard, *preferred], floor, self.opening)
            for hard, preferred in choices
        ]

    @cached_property
    def _choices(self) -> list[list[Applied]]:
        return _choices(self.index.rules.named_rules.hard)

    @cached_property
    def _preferences(self) -> list[tuple[Sequence[Applied], Sequence[Applied]]]:
        """Those to keep and those to count as broken, cheapest first."""
        named = self.index.rules.named_rules
        every = sorted([each for each in named.preferred if each not in named.graded], key=lambda e: e.weight)
        if len(every) > _MAX_SUBSETS_OF:
            return [(every[count:], every[: min(count, 1)]) for count in range(len(every) + 1)]
        broken = [some for count in range(len(every) + 1) for some in combinations(every, count)]
        broken.sort(key=lambda some: sum([each.weight for each in some]))
        return [([each for each in every if each not in some], some) for some in broken]


def _choices(rules: Sequence[Applied]) -> list[list[Applied]]:
    """Lists of rules, with combinations spelled out, of which one must hold for all of `rules` to."""
    choices: list[list[Applied]] = [[]]
    for applied in rules:
        own = [[applied]]
        rule = applied.rule
        if applied.parts and isinstance(rule, Combination) and not applied.per_team:
            lists = rule.alternatives() or ()
            spelled = [each for names in lists for each in _choices([applied.parts[name] for name in names])]
            if 0 < len(choices) * len(spelled) <= _MAX_CHOICES:
                # Once it is lifted, it holds by itself.
                own = spelled if rule.until is None else [*spelled, [applied]]
        choices = [[*before, *after] for before in choices for after in own]
    return choices
