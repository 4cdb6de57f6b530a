"""From a group that may play to its plan: the split, then the sides, then the seats."""

from matchmaker.matching.meter import Steps
from matchmaker.matching.pool.entries import Plan
from matchmaker.matching.pool.index import Index
from matchmaker.matching.teams.lineup import line_up
from matchmaker.matching.teams.region import best_of
from matchmaker.matching.teams.sides import choose_sides
from matchmaker.matching.teams.splitter import Seating, Split
from matchmaker.matching.teams.splitting import best_split, splitter_for
from matchmaker.rules.applied import Waits
from matchmaker.rules.protocol import Lineup


def form_match(
    index: Index, seating: Seating, split: Split | None, bots: bool, costless: bool
) -> Steps[Plan]:
    """`seating` keeps the rules, unless the best `split` is known. `costless`: it breaks no preference."""
    rules, now_ms = index.rules, index.now_ms
    tickets = [entry.ticket for team in seating for entry in team]
    # Where each ticket is a whole team, or all are one, there is nothing to choose but roles.
    settled = len(seating) == 1 or (
        not rules.named and sum(map(bool, seating)) == len(tickets) == len(seating)
    )
    if split is None and not (settled and not (rules.fair and rules.seats.has_roles)):
        splitter = splitter_for(index, seating, Waits.of(tickets, now_ms), bots)
        split = yield from best_split(splitter, seating)
    teams = split.teams if split else seating
    if rules.queue.sides != "strongest":
        moved = choose_sides(rules, teams, bots, now_ms)
        # Only named teams can have rules or advantages of their own.
        faults = splitter_for(index, teams, Waits.of(tickets, now_ms), bots).faults if rules.named else None
        if faults is None or faults(moved) <= faults(teams):
            teams = moved
    plan = line_up(rules, teams, bots, split.roles if split else None, now_ms)
    named = rules.named_rules
    if not named.all:
        return plan
    relaxed = now_ms - min([ticket.created_ms for ticket in tickets]) >= named.first_step_ms
    if relaxed or named.choose_region or (named.preferred and not costless):
        lineup = Lineup([[entry.ticket for entry in team] for team in teams], rules.seats.names)
        waits = Waits.of(tickets, now_ms)
        plan.gave_way = named.gave_way(lineup, waits)
        if named.choose_region and (regions := named.regions(lineup, waits)):
            plan.region = best_of(regions, plan.tickets, rules.queue.region_by)
    return plan
