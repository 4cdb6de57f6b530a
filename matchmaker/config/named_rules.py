"""Refuses named rules, defaults and a `rating_from` that contradict the rest of their queue."""

from typing import TYPE_CHECKING

from matchmaker.rules.attributes import LIST, NUMBER, TEXT, problem_with
from matchmaker.rules.ruleset import RuleSet
from matchmaker.rules.shapes import PairRule, SharedRule

if TYPE_CHECKING:
    from matchmaker.config.queues import QueueConfig

_LIMITS = ("window", "max_rtt", "max_imbalance", "max_team_gap", "min_players", "max_size_gap")
_NEED_RATINGS = ("rating", "window", "max_imbalance", "max_team_gap", "party_bonus", "max_party_spread")


def check_named_rules(queue: "QueueConfig") -> None:
    reads = RuleSet(queue.rules, queue.widen_by).reads
    teams = [team.name for team in queue.teams] if isinstance(queue.teams, list) else []
    for name, rule in queue.rules.items():
        if unknown := [team for team in rule.teams_named() if team not in teams]:
            raise ValueError(f"rules.{name}: {unknown[0]!r} is not one of the named teams; list it in teams")
        if isinstance(rule, PairRule) and rule.compares_teams and len(queue.layout) == 1:
            raise ValueError(f"rules.{name}: is about opponents, and a single team has none; add teams")
        if name in _LIMITS and getattr(queue, name):
            raise ValueError(f"rules.{name}: explain could not tell it from the queue's {name}; rename it")
        if queue.max_rtt and isinstance(rule, SharedRule) and rule.chooses_region:
            raise ValueError(f"rules.{name}: chooses the region, as max_rtt does; keep one of them")
    if queue.rating_from is False:
        if used := [key for key in _NEED_RATINGS if getattr(queue, key) not in (None, {})]:
            raise ValueError(f"{used[0]}: needs ratings, and rating_from is false; remove one of them")
    elif queue.rating_from:
        if queue.match_by == "percentile":
            raise ValueError("rating_from: percentiles come from the board; remove it, or match_by")
        if NUMBER not in reads.get(queue.rating_from, NUMBER):
            raise ValueError(f"rating_from: a rule reads {queue.rating_from!r} as {reads[queue.rating_from]}")
        reads[queue.rating_from] = NUMBER
    reads |= dict.fromkeys(queue.overlap, TEXT | LIST) | dict.fromkeys(queue.split_by, TEXT)
    for name in queue.defaults.keys() & reads.keys():
        if problem := problem_with(queue.defaults, name, reads[name]):
            raise ValueError(f"defaults.{name}: the queue {problem}")
