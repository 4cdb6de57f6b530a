"""Why a ticket is still waiting."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matchmaker.matching.common import reach, shared_values
from matchmaker.matching.pairs import PAIR_RULES
from matchmaker.matching.planner import plan
from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.rules import Limits, Rules
from matchmaker.matching.search.groups import ceiling
from matchmaker.matching.teams.seats import Kind
from matchmaker.models.tickets import Obstacle

# Checkpoints of the planner that an explanation waits for, to learn whether a match is there to be made.
_TRIAL_CHECKPOINTS = 25

_REASONS = {
    "gather": "not yet past the gathering time",
    "back_off": "pausing after a match that could not be placed",
    "window": "too far away in rating for the window",
    "max_gap": "too far away in rating for their max_gap or this ticket's",
    "blocked": "blocked by this ticket, or blocking it",
    "quit_penalty": "kept apart from it by a quit penalty",
    "max_rtt": "without a region in common within the ping limit",
    "overlap": "without a value in common for an overlap attribute",
    "teams": "unable to share a match with it, by side or party size",
    "roles": "unable to share a match with it, by role",
    "max_team_gap": "too far away in rating for max_team_gap",
    "max_imbalance": "too likely to win or lose for max_imbalance",
}


@dataclass(slots=True)
class Diagnosis:
    summary: str
    limits: dict[str, float | None] = field(default_factory=dict)
    relaxes_in: float | None = None
    next_limits: dict[str, float | None] = field(default_factory=dict)
    ruled_out: list[Obstacle] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)


def explain(rules: Rules, ticket: Candidate, neighbours: Sequence[Candidate], now_ms: int) -> Diagnosis:
    """Each neighbour is counted under the first rule that keeps it from the ticket."""
    waited_ms = now_ms - ticket.created_ms
    others = [other for other in neighbours if other.id != ticket.id]
    verdicts = [_first_obstacle(rules, ticket, other, now_ms) for other in others]
    suitable = [other for other, rule in zip(others, verdicts) if rule is None]
    diagnosis = Diagnosis("", rules.limits_at(waited_ms), needs=_needs(rules, [ticket, *suitable], now_ms))
    diagnosis.ruled_out = [
        Obstacle(rule=rule, count=count, message=f"{count} {'is' if count == 1 else 'are'} {_REASONS[rule]}")
        for rule, count in Counter(filter(None, verdicts)).most_common()
    ]
    for step_ms in rules.steps_ms[rules.level(waited_ms) :]:
        if rules.limits_at(step_ms) != diagnosis.limits:
            diagnosis.relaxes_in, diagnosis.next_limits = (
                (step_ms - waited_ms) / 1000,
                rules.limits_at(step_ms),
            )
            break
    sentences = [_held_back(rules, ticket, now_ms) or _outlook(rules, ticket, suitable, diagnosis, now_ms)]
    if diagnosis.relaxes_in is not None:
        sentences.append(f"The limits relax in {math.ceil(diagnosis.relaxes_in)} s.")
    if ticket.allow_bots and (after := rules.queue.bots_after) is not None and after * 1000 > waited_ms:
        sentences.append(f"Bots may fill the match in {after - waited_ms / 1000:g} s.")
    diagnosis.summary = " ".join(sentences)
    return diagnosis


def _limits(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> Limits:
    governing: Callable[[list[int]], int] = min if rules.by_newest else max
    return rules.levels[rules.level(governing([now_ms - ticket.created_ms for ticket in tickets]))]


def _reach(rules: Rules, ticket: Candidate, now_ms: int) -> list[str] | None:
    return reach(ticket, _limits(rules, [ticket], now_ms).max_rtt)


def _kind(rules: Rules, ticket: Candidate, roles: bool = True) -> Kind | None:
    return rules.seats.kind([member.roles if roles else () for member in ticket.members], ticket.sides)


def _sit_together(rules: Rules, a: Candidate, b: Candidate, roles: bool) -> bool:
    lobbies, first, second = rules.lobbies, _kind(rules, a, roles), _kind(rules, b, roles)
    alone = first and lobbies.add(lobbies.empty, first)
    return bool(alone and second and lobbies.add(alone, second))


def _first_obstacle(rules: Rules, ticket: Candidate, other: Candidate, now_ms: int) -> str | None:
    pair = [ticket, other]
    if abs(ticket.rating - other.rating) > _limits(rules, pair, now_ms).window:
        return "window"
    for name, keeps_apart in PAIR_RULES.items():
        if keeps_apart(ticket, other, now_ms):
            return name
    reaches = [set(regions) for each in pair if (regions := _reach(rules, each, now_ms)) is not None]
    if reaches and not set.intersection(*reaches):
        return "max_rtt"
    for number in range(len(rules.queue.overlap)):
        if min(len(ticket.overlap), len(other.overlap)) <= number or not shared_values(pair, number):
            return "overlap"
    if not _sit_together(rules, ticket, other, roles=True):
        return "roles" if _sit_together(rules, ticket, other, roles=False) else "teams"
    if rules.size == 2 and (rule := _lopsided(rules, pair, now_ms)):
        return rule
    if rules.gather_ms > max(now_ms - other.created_ms, 0):
        return "gather"
    return "back_off" if other.not_before_ms > now_ms else None


def _lopsided(rules: Rules, pair: Sequence[Candidate], now_ms: int) -> str | None:
    limits, (a, b) = _limits(rules, pair, now_ms), [ticket.members for ticket in pair]
    if abs(a[0].rating - b[0].rating) > limits.max_team_gap:
        return "max_team_gap"
    return "max_imbalance" if rules.odds.imbalance([a, b]) > limits.max_imbalance else None


def _needs(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> list[str]:
    """The seats that stay empty even if all these tickets could play together."""
    kinds = Counter(kind for ticket in tickets if (kind := _kind(rules, ticket)))
    fewest = _limits(rules, tickets, now_ms).min_players
    if fewest < rules.size:
        return _more_players(fewest - ceiling(rules.lobbies, kinds))
    offers = sum(min(count, kind.cap) * kind.offers for kind, count in kinds.items())
    short: Counter[str] = Counter()
    for team, role, seats in rules.seats.shortages(offers):
        if role or (rules.named and any(ticket.sides for ticket in tickets)):
            players = (role or "player") if seats == 1 else f"{role or ''} players".lstrip()
            short[f"{players} for {team}" if rules.named else players] += seats
    needs = [f"needs {seats} more {what}" for what, seats in short.items()]
    rest = rules.size - sum(len(ticket.members) for ticket in tickets) - short.total()
    # After particular seats, "more players" would read as their total.
    return needs + _more_players(rest, "other" if needs else "more")


def _more_players(missing: int, which: str = "more") -> list[str]:
    return [f"needs {missing} {which} {'player' if missing == 1 else 'players'}"] if missing > 0 else []


def _held_back(rules: Rules, ticket: Candidate, now_ms: int) -> str | None:
    if (left_ms := rules.gather_ms - max(now_ms - ticket.created_ms, 0)) > 0:
        return f"Gathering players for another {left_ms / 1000:g} s."
    if (left_ms := ticket.not_before_ms - now_ms) > 0:
        return f"Its last match could not be placed; it takes part again in {left_ms / 1000:g} s."
    if _reach(rules, ticket, now_ms) == []:
        return (
            f"It reaches no region within max_rtt, which is {_limits(rules, [ticket], now_ms).max_rtt:g} ms."
        )
    return None


def _outlook(
    rules: Rules, ticket: Candidate, suitable: Sequence[Candidate], diagnosis: Diagnosis, now_ms: int
) -> str:
    trial = plan(rules, [ticket, *suitable], (), now_ms)
    pauses, others_first = 0, False
    for found in trial:
        if found is not None and ticket in found.tickets:
            return "A match is possible now, and a worker will make it on its next tick."
        pauses += found is None
        others_first |= found is not None
        if pauses > _TRIAL_CHECKPOINTS:
            break
    ruled_out = sum(obstacle.count for obstacle in diagnosis.ruled_out)
    if not suitable and not ruled_out:
        state = "Nobody else is waiting in its pool."
    else:
        state = f"It could play with {len(suitable)} of the {len(suitable) + ruled_out} nearest tickets"
        state += f"; {diagnosis.ruled_out[0].message}." if ruled_out else "."
    if diagnosis.needs:
        *others, last = [need.removeprefix("needs ") for need in diagnosis.needs]
        return f"{state} The match needs {', '.join(others) + ' and ' if others else ''}{last}."
    if others_first:
        return f"{state} They make a match without it, which goes first."
    in_force = [key for key, value in diagnosis.limits.items() if value is not None and key != "min_players"]
    return f"{state} No group of them meets every rule at once ({', '.join([*in_force, 'teams'])})."
