"""Asks the pair rules whether tickets may play together. They cannot be indexed, so each pair is a call."""

import math
from collections.abc import Iterator, Sequence

from matchmaker.matching.meter import Steps, chunks
from matchmaker.matching.pool.bitsets import bitset, numbers_in
from matchmaker.matching.search.cases import Case, PairCheck
from matchmaker.matching.search.filters.by_shape import reached_ratings
from matchmaker.matching.search.goals import Teams
from matchmaker.rules.protocol import TOLERANCE
from matchmaker.rules.shapes import PairRule


def may_join(case: Case, teams: Teams, number: int, team: int) -> bool:
    """Whether a ticket may be on `team`, beside those who are in the teams or seated already."""
    index = case.index
    tickets, ticket = index.tickets, index.tickets[number]
    for check in case.pairs:
        _, rule, clock, concerned = check
        allows, concerns = rule.allows, concerned.each
        ask_all = concerns[number]
        for other_team in _teams_met(case, check, team):
            index.meter.steps += len(teams[other_team]) if ask_all else 1
            for other in teams[other_team]:
                if (ask_all or concerns[other]) and not allows(tickets[other], ticket, clock):
                    return False
            for seated in () if rule.ignores_seated else case.seated[other_team]:
                if (ask_all or rule.concerns(seated, index.now_ms)) and not allows(seated, ticket, clock):
                    return False
    return True


def gets_on_with(case: Case, others: list[int], number: int) -> bool:
    """Whether a ticket may be in a match with the others, on whichever teams."""
    return all(_allowed_with(case, check, others, [number]) for check in filter(_is_match_wide, case.pairs))


def within_reach(case: Case, number: int) -> int:
    """The tickets that no pair rule keeps from this one by their distance in rating."""
    index, tickets = case.index, -1
    for check in case.pairs:
        if check.rule.overrides(PairRule, "reach") and _is_match_wide(check):
            rating, reach = index.ratings[number], check.rule.reach(index.tickets[number])
            lows, highs = (reached_ratings(index, check.rule, side) for side in (-1, 1))
            tickets &= lows.at_most[rating + TOLERANCE] & highs.at_least[rating - TOLERANCE]
            if reach < math.inf:
                tickets &= index.rated_from[rating - reach - TOLERANCE]
                tickets &= index.rated_up_to[rating + reach + TOLERANCE]
    return tickets


def all_get_on(case: Case, teams: Teams) -> bool:
    so_far: Teams = [[] for _ in teams]
    for team, numbers in enumerate(teams):
        for number in numbers:
            if not may_join(case, so_far, number, team):
                return False
            so_far[team].append(number)
    return True


def narrow_by_pairs(case: Case, teams: Teams, candidates: int, team: int) -> Steps[tuple[int, int]]:
    """Of the candidates, those that may be in the match, and those that may be on `team`."""
    in_match: list[int] = []
    on_team: list[int] = []
    for chunk in chunks(list(numbers_in(candidates))):
        for check in sorted(case.pairs, key=_is_match_wide, reverse=True):
            if not _is_match_wide(check):
                break
            chunk = _allowed_with(case, check, [other for own in teams for other in own], chunk)
        in_match += chunk
        only_match_wide = not case.opening and all(map(_is_match_wide, case.pairs))
        on_team += chunk if only_match_wide else [n for n in chunk if may_join(case, teams, n, team)]
        if case.index.meter.spend(0):
            yield None
    return bitset(in_match), bitset(on_team)


def conflicts_among(case: Case, tickets: int) -> Steps[dict[int, int]]:
    """For each of these tickets, those of the others that cannot be in a match with it."""
    known, conflicts = case.memo.get("conflicts", (0, {}))
    if tickets & ~known:
        numbers = list(numbers_in(tickets))
        conflicts = dict.fromkeys(numbers, 0)
        for place, number in enumerate(numbers):
            allowed: Sequence[int] = numbers[:place]
            for check in filter(_is_match_wide, case.pairs):
                allowed = _allowed_with(case, check, [number], allowed)
            for other in set(numbers[:place]).difference(allowed):
                conflicts[number] |= 1 << other
                conflicts[other] |= 1 << number
            if case.index.meter.spend(0):
                yield None
        case.memo["conflicts"] = tickets, conflicts
    return dict(conflicts)


def _allowed_with(case: Case, check: PairCheck, others: list[int], numbers: Sequence[int]) -> Sequence[int]:
    tickets, allows, clock, concerns = (
        case.index.tickets,
        check.rule.allows,
        check.clock,
        check.concerned.each,
    )
    for other in others:
        case.index.meter.steps += len(numbers) // 2
        ticket, ask_all = tickets[other], concerns[other]
        numbers = [n for n in numbers if not (ask_all or concerns[n]) or allows(ticket, tickets[n], clock)]
    return numbers


def _is_match_wide(check: PairCheck) -> bool:
    return not (check.applied.per_team or check.rule.compares_teams)


def _teams_met(case: Case, check: PairCheck, team: int) -> Iterator[int]:
    """The teams whose tickets a newcomer to `team` must be allowed with."""
    if check.applied.per_team:
        return iter([team] if check.rule.team in (None, case.names[team]) else [])
    return (other for other in range(len(case.names)) if other != team or not check.rule.compares_teams)
