"""What keeps a waiting ticket from its neighbours, and what a match with them would lack."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from matchmaker.matching.pool.entries import Candidate
from matchmaker.matching.queue_rules import Limits, Rules
from matchmaker.matching.teams.seats import Kind
from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.partial import rules_out
from matchmaker.rules.protocol import Lineup
from matchmaker.rules.shapes import CountRule, LineupRule, TicketRule

_SEATING = {
    "teams": "unable to share a match with you, by side or party size",
    "roles": "unable to share a match with you, by role",
}
_CASTS_TRIED = 6
_UNREADABLE = ("attributes", "without an attribute that a rule added since then needs")


def _limits(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> Limits:
    return rules.limits_for(Waits.of(tickets, now_ms))


def _kind(rules: Rules, ticket: Candidate, roles: bool = True) -> Kind | None:
    return rules.seats.kind([member.roles if roles else () for member in ticket.seats], ticket.sides)


def _sit_together(rules: Rules, a: Candidate, b: Candidate, roles: bool) -> bool:
    first, second = _kind(rules, a, roles), _kind(rules, b, roles)
    return bool(first and second and rules.seats.place([first, second]))


def first_obstacle(rules: Rules, ticket: Candidate, other: Candidate, now_ms: int) -> tuple[str, str] | None:
    """A rule's name and its reason. Where ratings depend on roles, any choice of them may clear the way."""
    if ticket.casts or other.casts:
        pairs = product(ticket.casts[:_CASTS_TRIED] or [ticket], other.casts[:_CASTS_TRIED] or [other])
        verdicts = [first_obstacle(rules, *pair, now_ms) for pair in pairs]
        return verdicts[0] if all(verdicts) else None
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
    if sum([len(ticket.seats) for ticket in pair]) != rules.size:
        return []
    if len(names) == 1:
        return [Lineup([pair], names)]
    return [
        Lineup([[a], [b]], names)
        for a, b in (pair, pair[::-1])
        if all((kind := _kind(rules, own)) and kind.loads[team] for team, own in enumerate((a, b)))
    ]


def seats_needed(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> list[str]:
    """The seats that stay empty even if all these tickets could play together."""
    counts = Counter(kind for ticket in tickets if (kind := _kind(rules, ticket)))
    kinds = [kind for kind, count in counts.items() for _ in range(min(count, kind.cap))]
    fewest, shortages = _limits(rules, tickets, now_ms).min_players, rules.seats.shortages(kinds)
    if fewest < rules.size:
        takeable = rules.size - sum([seats for _, _, seats in shortages])
        return more_players(fewest - min(takeable, sum([kind.size for kind in kinds])))
    short: Counter[str] = Counter()
    for team, role, seats in shortages:
        if role or (rules.named and any(ticket.sides for ticket in tickets)):
            players = (role or "player") if seats == 1 else f"{role or ''} players".lstrip()
            short[f"{players} for {team}" if rules.named else players] += seats
    needs = [f"needs {seats} more {what}" for what, seats in short.items()]
    rest = rules.size - sum(len(ticket.seats) for ticket in tickets) - short.total()
    # After particular seats, "more players" would read as their total.
    return needs + more_players(rest, "other" if needs else "more")


def more_players(missing: int, which: str = "more") -> list[str]:
    return [f"needs {missing} {which} {'player' if missing == 1 else 'players'}"] if missing > 0 else []


def broken_alone(rules: Rules, ticket: Candidate, now_ms: int) -> Applied | None:
    """The rule that the ticket breaks by itself, on every team that it could be on."""
    waits, kind = Waits.of([ticket], now_ms), _kind(rules, ticket)
    teams = [name for name, load in zip(rules.seats.names, kind.loads if kind else ()) if load]
    keys = sorted(rules.key_rules, key=lambda each: not isinstance(each.rule, TicketRule))
    binding = keys + rules.named_rules.hard
    refusing = [next((e for e in binding if rules_out(e, [ticket], waits, team)), None) for team in teams]
    return refusing[0] if refusing and all(refusing) else None


def lifted_after_ms(rules: Rules, ticket: Candidate, now_ms: int) -> int | None:
    """How long until a ticket that breaks a rule by itself breaks none. None if it always will."""
    ahead = [ticket.created_ms + step_ms for step_ms in rules.steps_ms]
    clear = (at_ms for at_ms in ahead if at_ms > now_ms and not broken_alone(rules, ticket, at_ms))
    return next((at_ms - now_ms for at_ms in clear), None)


def counts_short(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> dict[str, int]:
    """By rule, how many more of the players that it counts these tickets need."""
    waits, short = Waits.of(tickets, now_ms), {}
    for each in rules.named_rules.hard:
        if isinstance(each.rule, CountRule) and (clock := each.clock(waits)):
            teams = len(rules.layout) if each.per_team and not each.rule.team else 1
            found = sum([each.rule.count(ticket, clock) for ticket in tickets])
            if (missing := int(each.rule.bounds(clock)[0]) * teams - found) > 0:
                short[each.name] = missing
    return short


def most_to_blame(
    rules: Rules, pool: Sequence[Candidate], keeps_apart: str | None, now_ms: int
) -> str | None:
    """For a pool that makes no match for one ticket, from which `keeps_apart` rules out the most others.

    What the whole pool lacks comes first, since no wider limit would mend it. None if that is players.
    """
    if sum(len(ticket.seats) for ticket in pool) < _limits(rules, pool, now_ms).min_players:
        return None
    if seats_needed(rules, pool, now_ms):
        return "roles" if any(member.roles for ticket in pool for member in ticket.members) else "teams"
    waits = Waits.of(pool, now_ms)
    in_force = [each for each in rules.key_rules + rules.named_rules.hard if each.clock(waits)]
    in_force.sort(key=lambda each: not isinstance(each.rule, LineupRule))
    suspects = [*counts_short(rules, pool, now_ms), keeps_apart, *(each.name for each in in_force)]
    return next(filter(None, suspects), "teams")
