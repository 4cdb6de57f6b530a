"""From tickets in their teams to the plan of a match: roles, bots, names, odds and region."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter, itemgetter

from matchmaker.matching.pool.entries import Bot, Candidate, Entry, Member, Opening, Plan, PlannedTeam
from matchmaker.matching.queue_rules import Rules
from matchmaker.matching.teams.bots import bot_members, bot_profile
from matchmaker.matching.teams.choosing import choose_values
from matchmaker.matching.teams.region import best_region
from matchmaker.matching.teams.roles import assign_roles
from matchmaker.rating.odds import PLACES

by_arrival = attrgetter("seq")
_ticket, _member = attrgetter("ticket"), itemgetter(1)
_Seats = list[tuple[Candidate, Member, str | None]]


def line_up(
    rules: Rules, split: Sequence[Sequence[Entry]], bots: bool, roles: Mapping[str, str] | None, now_ms: int
) -> Plan:
    """`roles` are by player, if they were chosen with the split."""
    teams, tickets = [], []
    for config, entries in zip(rules.layout, split):
        own = sorted(map(_ticket, entries), key=by_arrival)
        teams.append(PlannedTeam(config.name, seat(own, config.roles, roles), 0, 0))
        tickets += own
    tickets.sort(key=by_arrival)
    if bots:
        _add_bots(rules, teams)
    teams = rate(rules, teams)
    if not rules.named and len(rules.layout) > 1:
        if rules.queue.sides == "strongest":
            teams.sort(key=_strongest_first)
        for team, name in zip(teams, rules.seats.names):
            team.name = name
    plan = Plan(tickets, teams)
    for ticket in tickets:
        if ticket.rtt or ticket.region:
            plan.region = region_of(rules, tickets, now_ms)
            break
    if rules.queue.regions and plan.region is None:
        plan.region = rules.queue.regions[0]
    if rules.queue.overlap:
        plan.attributes = choose_values(rules.queue, tickets, now_ms)
    return plan


def backfill_plan(rules: Rules, opening: Opening, split: Sequence[Sequence[Entry]]) -> Plan:
    teams = []
    for config, entries in zip(rules.layout, split):
        if entries:
            taken = Counter(role for role in opening.taken.get(config.name, ()) if role)
            tickets = sorted([entry.ticket for entry in entries], key=by_arrival)
            teams.append(PlannedTeam(config.name, seat(tickets, Counter(config.roles) - taken), 0, 0))
    tickets = sorted([entry.ticket for team in split for entry in team], key=by_arrival)
    values = {name: opening.attributes[name] for name in rules.queue.overlap if name in opening.attributes}
    return Plan(tickets, rate(rules, teams), opening.region, values, opening.match_id)


def region_of(rules: Rules, tickets: Sequence[Candidate], now_ms: int) -> str | None:
    limits = [rules.levels[rules.level(now_ms - ticket.created_ms)].max_rtt for ticket in tickets]
    return best_region(tickets, limits, rules.queue.region_by)


def seat(
    tickets: Sequence[Candidate], roles: Mapping[str, int], chosen: Mapping[str, str] | None = None
) -> _Seats:
    if not roles:
        return [(ticket, member, None) for ticket in tickets for member in ticket.members]
    if chosen:
        return [(ticket, member, chosen[member.id]) for ticket in tickets for member in ticket.members]
    settled: _Seats = [(t, m, m.roles[0]) for t in tickets for m in t.members if len(m.roles) == 1]
    if len(settled) == sum([len(ticket.members) for ticket in tickets]):
        return settled
    # In a fixed order, so that the same wishes are solved once however the players arrived.
    players = [(ticket, member) for ticket in tickets for member in ticket.members]
    wishes = [member.roles for _, member in players]
    order = sorted(range(len(wishes)), key=wishes.__getitem__)
    given = dict(zip(order, assign_roles(tuple(sorted(wishes)), roles)[0]))
    return [(ticket, member, given[number]) for number, (ticket, member) in enumerate(players)]


def rate(rules: Rules, teams: list[PlannedTeam]) -> list[PlannedTeam]:
    """The teams that have players, with their odds and ordinals filled in."""
    playing, members, names = [], [], []
    for team in teams:
        own = list(map(_member, team.seats))
        if team.bots:
            own += [bot.member for bot in team.bots]
        if own:
            team.ordinal = rules.odds.ordinal(own)
            playing.append(team)
            members.append(own)
            names.append(team.name)
    for team, chance in zip(playing, rules.odds.chances(members, names)):
        team.win_probability = round(chance, PLACES)
    return playing


def _strongest_first(team: PlannedTeam) -> tuple[float, float, float]:
    return -team.ordinal, -team.win_probability, team.seats[0][0].seq if team.seats else float("inf")


def _add_bots(rules: Rules, teams: Sequence[PlannedTeam]) -> None:
    humans = [[seat[1] for seat in team.seats] for team in teams]
    kept_empty = [team.seats[0][0].vacancies if team.seats else 0 for team in teams]
    sizes = [size - empty for size, empty in zip(rules.seats.sizes, kept_empty)]
    for team, config, members in zip(teams, rules.layout, bot_members(humans, sizes)):
        open_roles = (Counter(config.roles) - Counter(seat[2] for seat in team.seats if seat[2])).elements()
        team.bots = [
            Bot(member, next(open_roles, None), bot_profile(rules.queue, member.rating)) for member in members
        ]
