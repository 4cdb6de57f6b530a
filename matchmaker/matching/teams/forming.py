"""From a group that may play to its plan: the split, then the sides, then the seats."""

import math
from collections.abc import Sequence
from functools import partial

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.entries import Plan
from matchmaker.matching.pool.intake import Entry, Pass
from matchmaker.matching.queue_rules import Limits
from matchmaker.matching.search.lobby import Lobby
from matchmaker.matching.teams.balance import best_split
from matchmaker.matching.teams.fair import Penalty, fairest_split, is_exact
from matchmaker.matching.teams.lineup import line_up
from matchmaker.matching.teams.region import best_of
from matchmaker.matching.teams.sides import choose_sides
from matchmaker.matching.teams.splits import Split, balanced
from matchmaker.rules.applied import Waits
from matchmaker.rules.protocol import Lineup


def form_match(
    run: Pass,
    group: Sequence[Entry],
    lobby: Lobby,
    limits: Limits,
    split: Split | None,
    bots: bool,
    penalty: Penalty | None = None,
    costless: bool = False,
) -> Steps[Plan | None]:
    """`split` is one that keeps the rules, if the search had to find one.

    `penalty` is the named rules', and `costless` says that it is known to break no preference.
    """
    rules, roles = run.rules, None
    fair = rules.queue.team_split == "fair"
    if penalty is None and limits.limit_balance:
        penalty = partial(_penalty, run, limits, bots)
    if split is None and not (fair and lobby.players == rules.size and is_exact(run, group)):
        split = yield from best_split(run, group, lobby, limits, bots)
        if split is None:
            return None
    if fair:
        fairest = yield from fairest_split(run, group, split, penalty, rules.queue.fair_weights)
        split, roles = fairest or (split, None)
    if split is None:
        return None
    if rules.queue.sides != "strongest":
        moved = choose_sides(run, split, bots)
        # Only named teams can have rules or advantages of their own.
        if not (rules.named and penalty) or penalty(moved) <= penalty(split):
            split = moved
    plan = line_up(rules, split, bots, roles)
    named = rules.named_rules
    if not named.all:
        return plan
    relaxed = run.now_ms - min([ticket.created_ms for ticket in plan.tickets]) >= named.first_step_ms
    if relaxed or named.choose_region or (named.preferred and not costless):
        lineup = Lineup([[entry.ticket for entry in team] for team in split], rules.seats.names)
        waits = Waits.of(plan.tickets, run.now_ms)
        plan.gave_way = named.gave_way(lineup, waits)
        if named.choose_region and (regions := named.regions(lineup, waits)):
            plan.region = best_of(regions, plan.tickets, rules.queue.region_by)
    return plan


def _penalty(run: Pass, limits: Limits, bots: bool, split: Split) -> float:
    return 0 if balanced(run.rules, limits, split, bots) else math.inf
