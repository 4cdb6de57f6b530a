"""Named rules, stated naively from their settings. It calls none of the rules' own code."""

import math
from fractions import Fraction
from itertools import combinations


def wait_by(clock, tickets, now_ms):
    waits = [max(now_ms - ticket.created_ms, 0) for ticket in tickets]
    return {"oldest": max(waits), "newest": min(waits), "mean": Fraction(sum(waits), len(waits))}[clock]


def bound(schedule, wait, default):
    if schedule is None:
        return default
    return [value for step, value in zip(schedule.steps_ms, schedule.values) if step <= wait][-1]


def broken(queue, split, now_ms, timed=None):
    """By binding rule, how many times `split` breaks it. The match's wait is that of `timed`, or of all."""
    inner = {n for rule in queue.rules.values() for option in getattr(rule, "options", ()) for n in option}
    timed = timed or [ticket for team in split for ticket in team]
    teams = dict(zip([team.name for team in queue.layout], split))
    return {name: _times(queue, name, teams, timed, now_ms) for name in queue.rules if name not in inner}


def faults(queue, split, now_ms, timed=None):
    counts = broken(queue, split, now_ms, timed)
    return [name for name, times in counts.items() if times and queue.rules[name].weight is None]


def cost(queue, split, now_ms):
    ratings = [ticket.rating for team in split for ticket in team]
    weights = [
        times * (queue.rules[name].weight or 0) for name, times in broken(queue, split, now_ms).items()
    ]
    return max(ratings) - min(ratings) + sum(weights)


def _times(queue, name, teams, timed, now_ms):
    rule = queue.rules[name]
    wait = wait_by(rule.widen_by or queue.widen_by, timed, now_ms)
    if rule.until is not None and wait >= rule.until * 1000:
        return 0
    scopes = [teams]
    if rule.team:
        scopes = [{rule.team: teams[rule.team]}] if rule.team in teams else []
    elif rule.scope == "team":
        scopes = [{team: tickets} for team, tickets in teams.items() if tickets]
    if rule.kind == "any_of":
        return sum(
            all(any(_times(queue, part, scope, timed, now_ms) for part in option) for option in rule.options)
            for scope in scopes
        )
    return sum(not _holds(rule, list(scope.values()), wait, timed) for scope in scopes)


def _holds(rule, teams, wait, timed):
    if rule.kind == "require":
        # In a backfill, those who are seated stay whatever it says of them.
        teams = [[ticket for ticket in team if ticket in timed] for team in teams]
    by_team = [[m.attributes[rule.attribute] for ticket in team for m in ticket.members] for team in teams]
    values = [value for team in by_team for value in team]
    sets = [set(value) if isinstance(value, list) else {value} for value in values]
    low = bound(getattr(rule, "min", None), wait, -math.inf)
    high = bound(getattr(rule, "max", None), wait, math.inf)
    match rule.kind:
        case "require":
            return all(value in rule.values if rule.values else low <= value <= high for value in values)
        case "share":
            return not sets or len(set.intersection(*sets)) >= low
        case "distinct":
            return not any(a & b for a, b in combinations(sets, 2))
        case "spread":
            return not values or max(values) - min(values) <= high
        case "count":
            return low <= sum(rule.value in own for own in sets) <= high
        case "balance":
            means = [Fraction(sum(team), len(team)) for team in by_team if team]
            return max(means) - min(means) <= high
    raise AssertionError(f"the oracle does not know {rule.kind}")
