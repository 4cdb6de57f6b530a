"""Refuses a named rule that would keep its queue from ever making a match."""

import math
import sys
from collections.abc import Iterator
from itertools import product

from matchmaker.config.queues import QueueConfig
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate, Member
from matchmaker.rules.measuring import MeasureRule
from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.ruleset import RuleSet
from matchmaker.rules.shapes import CountRule, SharedRule

_AT_LAST = Clock(sys.maxsize, 0)
_MOST_LINEUPS = 500
_SOMEBODY = Candidate("", 0, 0, 0, (Member("", 0),))


def impossibilities(queue: QueueConfig) -> Iterator[str]:
    """Each starts with the rule's place within the queue."""
    for each in RuleSet(queue.rules, queue.widen_by).hard:
        if each.rule.until is not None:
            continue
        yield from _out_of_reach(queue, each)
        if _about_sizes(each) and not _some_sizes_meet(queue, each):
            sizes = ", ".join(str(team.size) for team in queue.layout)
            yield f"rules.{each.name}: never holds for teams of {sizes}; change the rule or the teams"


def _out_of_reach(queue: QueueConfig, each: Applied) -> Iterator[str]:
    rule, seats, scope = each.rule, queue.match_size, "a match"
    if each.per_team:
        teams = [team for team in queue.layout if rule.team in (None, team.name)]
        # A team without players is not asked, so where teams may be short, only the largest must do.
        team = (max if _may_be_short(queue) else min)(teams, key=lambda team: team.size)
        seats, scope = team.size, f"team {team.name!r}" if isinstance(queue.teams, list) else "a team"
    if isinstance(rule, CountRule) and (fewest := rule.bounds(_AT_LAST)[0]) > seats:
        yield f"rules.{each.name}: asks for {fewest} players, but {scope} has only {seats}; lower its min"
    if isinstance(rule, SharedRule) and rule.needed(_AT_LAST) == math.inf:
        yield f"rules.{each.name}: nobody has inf values in common; lower its min"


def _may_be_short(queue: QueueConfig) -> bool:
    """Of humans, who are all that rules see."""
    return bool(queue.min_players or queue.bots_after is not None or any(t.min_size for t in queue.layout))


def _about_sizes(each: Applied) -> bool:
    return isinstance(each.rule, MeasureRule) and each.rule.attributes_only and not each.rule.reads()


def _some_sizes_meet(queue: QueueConfig, each: Applied) -> bool:
    """Where there are too many sizes to try, the rule has the benefit of the doubt."""
    choices = [range(team.size + 1) if _may_be_short(queue) else [team.size] for team in queue.layout]
    if math.prod(map(len, choices)) > _MOST_LINEUPS:
        return True
    names = [team.name for team in queue.layout]
    lineups = [Lineup([[_SOMEBODY] * n for n in sizes], names) for sizes in product(*choices) if any(sizes)]
    steps = [Waits(ms, ms, ms, 0) for ms in (0, *each.steps_ms)]
    return any(not each.measure(lineup, waits) for waits in reversed(steps) for lineup in reversed(lineups))
