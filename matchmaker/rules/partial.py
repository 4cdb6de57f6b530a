"""What a rule says of a few tickets that are not a whole match yet."""

from collections.abc import Sequence

from matchmaker.rules.applied import Applied, Waits
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.protocol import Lineup
from matchmaker.rules.shapes import Combination, CountRule, LineupRule


def rules_out(applied: Applied, tickets: Sequence[Candidate], waits: Waits, team: str | None = None) -> bool:
    """Whether it is broken by any match that holds these tickets: all on `team`, if that is given."""
    rule, clock = applied.rule, applied.clock(waits)
    if clock is None or rule.compares_teams or isinstance(rule, LineupRule):
        return False
    if applied.per_team and (team is None or rule.team not in (None, team)):
        return rule.team is None and any(rules_out(applied, [ticket], waits, "") for ticket in tickets)
    if isinstance(rule, Combination):
        options = [[applied.parts[name] for name in names] for names in rule.alternatives() or [[]]]
        return all(any(rules_out(part, tickets, waits, team) for part in parts) for parts in options)
    if isinstance(rule, CountRule):
        return sum([rule.count(ticket, clock) for ticket in tickets]) > rule.bounds(clock)[1]
    return not rule.holds(Lineup([tickets], [team or ""]), clock)
