"""Why a ticket is still waiting."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from matchmaker.matching.planner import plan
from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.queue_rules import SCHEDULES, Limits, Rules
from matchmaker.matching.search.groups import ceiling
from matchmaker.matching.teams.seats import Kind
from matchmaker.models.tickets import Obstacle
from matchmaker.rules.partial import rules_out
from matchmaker.rules.protocol import Lineup
from matchmaker.rules.ruleset import Waits
from matchmaker.rules.shapes import CountRule, TicketRule

# Checkpoints of the planner that an explanation waits for, to learn whether a match is there to be made.
_TRIAL_CHECKPOINTS = 25

_SEATING = {
    "teams": "unable to share a match with it, by side or party size",
    "roles": "unable to share a match with it, by role",
}
_UNREADABLE = ("attributes", "without an attribute that a rule added since then needs")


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
    for member in ticket.members if rules.named_rules else ():
        if problem := rules.named_rules.problem_with(member.attributes or {}):
            summary = f"The queue's rules have changed, and it cannot be matched: {problem}."
            return Diagnosis(summary, rules.limits_at(waited_ms))
    others = [other for other in neighbours if other.id != ticket.id]
    verdicts = [_first_obstacle(rules, ticket, other, now_ms) for other in others]
    suitable = [other for other, rule in zip(others, verdicts) if rule is None]
    diagnosis = Diagnosis("", rules.limits_at(waited_ms), needs=_needs(rules, [ticket, *suitable], now_ms))
    diagnosis.needs += _wanted(rules, [ticket, *suitable], now_ms)
    diagnosis.ruled_out = [
        Obstacle(rule=rule, count=count, message=f"{count} {'is' if count == 1 else 'are'} {reason}")
        for (rule, reason), count in Counter(filter(None, verdicts)).most_common()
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
    return rules.limits_for(Waits.of(tickets, now_ms))


def _kind(rules: Rules, ticket: Candidate, roles: bool = True) -> Kind | None:
    return rules.seats.kind([member.roles if roles else () for member in ticket.members], ticket.sides)


def _sit_together(rules: Rules, a: Candidate, b: Candidate, roles: bool) -> bool:
    lobbies, first, second = rules.lobbies, _kind(rules, a, roles), _kind(rules, b, roles)
    alone = first and lobbies.add(lobbies.empty, first)
    return bool(alone and second and lobbies.add(alone, second))


def _first_obstacle(rules: Rules, ticket: Candidate, other: Candidate, now_ms: int) -> tuple[str, str] | None:
    """A rule's name and its reason."""
    if not rules.named_rules.readable([other]):
        return _UNREADABLE
    pair, waits = [ticket, other], Waits.of([ticket, other], now_ms)
    held_back = [each for each in rules.key_rules if isinstance(each.rule, TicketRule)]
    binding = [each for each in rules.key_rules + rules.named_rules.hard if each not in held_back]
    for each in binding:
        if rules_out(each, pair, waits):
            return each.name, each.rule.reason(each.name)
    if not _sit_together(rules, ticket, other, roles=True):
        name = "roles" if _sit_together(rules, ticket, other, roles=False) else "teams"
        return name, _SEATING[name]
    # Where two tickets are a whole match, every rule can be asked.
    lineups = _whole_matches(rules, pair)
    for each in binding if lineups else ():
        if all(each.measure(lineup, waits) for lineup in lineups):
            return each.name, each.rule.reason(each.name)
    for each in held_back:
        if rules_out(each, [other], waits):
            return each.name, each.rule.reason(each.name)
    return None


def _whole_matches(rules: Rules, pair: Sequence[Candidate]) -> list[Lineup]:
    names = rules.seats.names
    if sum([len(ticket.members) for ticket in pair]) != rules.size:
        return []
    if len(names) == 1:
        return [Lineup([pair], names)]
    return [
        Lineup([[a], [b]], names)
        for a, b in (pair, pair[::-1])
        if all((kind := _kind(rules, own)) and kind.loads[team] for team, own in enumerate((a, b)))
    ]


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
    """The rule that the ticket breaks by itself, on every team that it could be on."""
    waits, kind = Waits.of([ticket], now_ms), _kind(rules, ticket)
    teams = [name for name, load in zip(rules.seats.names, kind.loads if kind else ()) if load]
    keys = sorted(rules.key_rules, key=lambda each: not isinstance(each.rule, TicketRule))
    binding = keys + rules.named_rules.hard
    refusing = [next((e for e in binding if rules_out(e, [ticket], waits, team)), None) for team in teams]
    if refusing and all(refusing) and (each := refusing[0]) and (clock := each.clock(waits)):
        return each.rule.refusal(each.name, ticket, clock)
    return None


def _wanted(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> list[str]:
    """The players that a rule counts, and that these tickets have too few of."""
    waits, needs = Waits.of(tickets, now_ms), []
    for each in rules.named_rules.hard:
        if isinstance(each.rule, CountRule) and (clock := each.clock(waits)):
            teams = len(rules.layout) if each.per_team and not each.rule.team else 1
            found = sum([each.rule.count(ticket, clock) for ticket in tickets])
            missing = int(each.rule.bounds(clock)[0]) * teams - found
            needs += [f"{need} for {each.name}" for need in _more_players(missing)]
    return needs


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
    in_force = [key for key in in_force if key in SCHEDULES and key not in rules.named_rules.all]
    waits = Waits.of([ticket], now_ms)
    in_force += dict.fromkeys(each.name for each in rules.named_rules.hard if each.clock(waits))
    return f"{state} No group of them meets every rule at once ({', '.join([*in_force, 'teams'])})."
