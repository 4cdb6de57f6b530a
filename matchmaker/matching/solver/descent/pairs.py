"""Asks the pair rules whether tickets may join a draft. They cannot be indexed, so each pair is a call."""

from collections.abc import Iterator

from matchmaker.matching.meter import Steps, chunks
from matchmaker.matching.solver.bitsets import bitset, numbers_in
from matchmaker.matching.solver.descent.draft import Draft
from matchmaker.rules.candidates import Candidate
from matchmaker.rules.shapes import PairRule


def allowed_by_pairs(draft: Draft, numbers: list[int], team: int) -> tuple[list[int], list[int]]:
    """Of these tickets, those that may be in the match, and those that may be on `team`."""
    tickets, on_team = draft.index.tickets, None
    for applied, rule, clock, concerned in draft.case.pairs:
        allows, everywhere = rule.allows, not (applied.per_team or rule.compares_teams)
        kept = numbers if everywhere or on_team is None else on_team
        for other, concerns_other in _met(draft, team, rule, applied.per_team, concerned):
            draft.meter.steps += len(kept)
            kept = [
                n for n in kept if not (concerns_other or concerned[n]) or allows(other, tickets[n], clock)
            ]
        if everywhere:
            numbers = kept
        else:
            on_team = kept
    return numbers, numbers if on_team is None else list(set(numbers).intersection(on_team))


def narrow_by_pairs(draft: Draft, candidates: int, allowed: int, team: int) -> Steps[tuple[int, int]]:
    """The same for sets."""
    meter = draft.meter
    in_match: list[int] = []
    on_team: list[int] = []
    for chunk in chunks(list(numbers_in(candidates))):
        before = meter.steps
        some, mates = allowed_by_pairs(draft, list(chunk), team)
        in_match += some
        on_team += mates
        # One scan for the anchor's sake is no sign of a search that is running away.
        if len(draft.chosen) == 1:
            meter.grant(meter.steps - before)
        if meter.spend(0):
            yield None
    return bitset(in_match), allowed & bitset(on_team)


def _met(
    draft: Draft, team: int, rule: PairRule, per_team: bool, concerned: list[bool]
) -> Iterator[tuple[Candidate, bool]]:
    """Whom a newcomer to `team` must be allowed with, and whether the rule concerns them."""
    case, index = draft.case, draft.index
    if per_team and rule.team not in (None, case.names[team]):
        return
    for number, own in enumerate(draft.teams):
        if (per_team and number != team) or (rule.compares_teams and number == team):
            continue
        for chosen in own:
            yield index.tickets[chosen], concerned[chosen]
        for seated in () if rule.ignores_seated else case.seated[number]:
            yield seated, rule.concerns(seated, index.run.now_ms)
