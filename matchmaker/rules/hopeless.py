"""Whether a ticket breaks a rule by itself, however long it waits and whoever joins it."""

import sys
from collections.abc import Iterable, Mapping

from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.guarding import Unharmed, has_raised_for
from matchmaker.rules.kinds.avoid import Avoid
from matchmaker.rules.kinds.spread import Spread
from matchmaker.rules.partial import rules_out
from matchmaker.rules.protocol import Clock, Lineup
from matchmaker.rules.shapes import Combination, CountRule, LineupRule, SharedRule, TicketRule

_AT_LAST = Waits(sys.maxsize, sys.maxsize, sys.maxsize, sys.maxsize)


def can_judge_alone(applied: Applied) -> bool:
    """At submit there are only ids, attributes and pings: no stored ratings, and no recent matches."""
    rule = applied.rule
    # A plug-in that raises is no fault of the caller's. The ticket waits, and plays once that is mended.
    if rule.until is not None or rule.compares_teams or isinstance(rule, Unharmed):
        return False
    if applied.parts:
        return any(map(can_judge_alone, applied.parts.values()))
    by_ping = isinstance(rule, SharedRule) and rule.chooses_region
    return applied.attributes_only or by_ping or isinstance(rule, Avoid)


def may_stop_one_player(applied: Applied, smallest_team: int) -> bool:
    """Most tickets have one player, and most rules need not be asked about those."""
    rule = applied.rule
    if isinstance(rule, CountRule):
        fewest, most = rule.bounds(Clock(_AT_LAST.oldest, 0))
        return most < 1 or fewest >= smallest_team
    return not isinstance(rule, Spread)


def never_met(rules: Iterable[Applied], ticket: Candidate, sizes: Mapping[str, int]) -> str | None:
    """The name of a rule that keeps the ticket off every team that it could be on. `sizes` are by team."""
    broken = None
    for team in _teams_to_try(rules := list(rules), ticket, sizes):
        if not (broken := next((each.name for each in rules if _breaks(each, ticket, team, sizes)), None)):
            return None
    return None if any(has_raised_for(each.rule, ticket) for each in _with_parts(rules)) else broken


def _with_parts(rules: Iterable[Applied]) -> list[Applied]:
    return [each for rule in rules for each in (rule, *_with_parts(rule.parts.values()))]


def _teams_to_try(rules: list[Applied], ticket: Candidate, sizes: Mapping[str, int]) -> list[str]:
    teams = [name for name in ticket.sides or sizes if sizes[name] >= len(ticket.members)]
    return teams if any(each.depends_on_split for each in rules) else teams[:1]


def _breaks(applied: Applied, ticket: Candidate, team: str, sizes: Mapping[str, int]) -> bool:
    rule, clock = applied.rule, applied.clock(_AT_LAST)
    if clock is None or rule.team not in (None, team):
        return False
    if isinstance(rule, Combination):
        options = [[applied.parts[name] for name in names] for names in rule.alternatives() or [[]]]
        return all(
            any(can_judge_alone(part) and _breaks(part, ticket, team, sizes) for part in parts)
            for parts in options
        )
    if isinstance(rule, TicketRule | SharedRule):
        return not rule.holds(Lineup([[ticket]], [team]), clock)
    names = [team] if applied.per_team else list(sizes)
    free = [sizes[name] - len(ticket.members) * (name == team) for name in names]
    if isinstance(rule, LineupRule):
        return not rule.may_hold(Lineup([[ticket] * (name == team) for name in names], names), free, clock)
    if isinstance(rule, CountRule) and rule.count(ticket, clock) + sum(free) < rule.bounds(clock)[0]:
        return True
    return rules_out(applied, [ticket], _AT_LAST, team)
