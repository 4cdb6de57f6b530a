"""The matching rules, stated naively and checked by brute force. It shares no logic with the planner."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from operator import lt
from statistics import NormalDist, median, median_low

from openskill.models import PlackettLuce

from matchmaker.config.queues import team_names
from matchmaker.rating.odds import Odds
from tests.rules import oracle as named_rules


def is_match(queue, board, candidates, now_ms):
    """Whether exactly these tickets, with no bots, can be a match."""
    return _can_play(queue, board, list(candidates), now_ms, bots=False)


def find_match(queue, board, candidates, now_ms):
    """Some tickets that can be a match, with bots or without; else None."""
    for tickets in _sets(queue, list(candidates), now_ms):
        if any(_can_play(queue, board, tickets, now_ms, bots) for bots in (False, True)):
            return tickets
    return None


def all_matches(queue, board, candidates, now_ms, bots=False):
    sets = _sets(queue, list(candidates), now_ms)
    return [tickets for tickets in sets if _can_play(queue, board, tickets, now_ms, bots)]


def best_gap(queue, board, candidates, now_ms, bots=False):
    """The smallest lead of one team over another, among valid splits with the sizes that `fill` prefers."""
    splits = _valid_splits(queue, board, list(candidates), now_ms, bots)
    return min((_unevenness(queue, s), _lead(queue, board, _members(s), bots)) for s in splits)[1]


def gap_of(queue, board, plan):
    """The lead of a plan's strongest team over its weakest, bots left out."""
    teams = {team.name: [member for _, member, _ in team.seats] for team in plan.teams}
    bots = any(team.bots for team in plan.teams)
    return _lead(queue, board, [teams.get(team.name, []) for team in queue.layout], bots)


def most_backfilled(queue, opening, candidates, now_ms):
    """The most seats of a live match that any of these tickets can fill."""
    most = 0
    for tickets in _sets(queue, list(candidates), now_ms):
        allowed = _players(tickets) > most and not _backfill_faults(queue, opening, tickets, now_ms)
        splits = _splits(queue, tickets, opening.taken)
        if allowed and any(not _backfill_rule_faults(queue, opening, split, now_ms) for split in splits):
            most = _players(tickets)
    return most


def violations(queue, board, plan, now_ms, openings=()):
    """The names of the rules that a plan breaks. A backfill's parent must be among `openings`."""
    tickets = plan.tickets
    parent = next(o for o in openings if o.match_id == plan.backfill_of) if plan.backfill_of else None
    layout = {team.name: team for team in queue.layout}
    names = [team.name for team in plan.teams]
    if len(set(names)) < len(names) or not set(names) <= set(layout):
        return ["teams"]
    faults = _seat_faults(queue, plan, parent.taken if parent else {})
    if [ticket.seq for ticket in tickets] != sorted(ticket.seq for ticket in tickets):
        faults.append("arrival order")
    for number, name in enumerate(queue.overlap):
        if any(plan.attributes.get(name) not in ticket.overlap[number] for ticket in tickets):
            faults.append("overlap")
    if parent:
        if plan.region != parent.region or any(team.bots for team in plan.teams):
            faults.append("backfill")
        faults += _backfill_rule_faults(queue, parent, split_of(queue, plan), now_ms)
        return faults + _backfill_faults(queue, parent, tickets, now_ms)
    bots = any(team.bots for team in plan.teams)
    faults += _set_faults(queue, tickets, now_ms) + _headcount_faults(queue, tickets, now_ms, bots)
    faults += _split_faults(queue, board, split_of(queue, plan), now_ms, bots)
    if plan.region != region_of(queue, tickets, now_ms):
        faults.append("region")
    if bots and sum(len(team.seats) + len(team.bots) for team in plan.teams) != queue.match_size:
        faults.append("bots_after")
    return faults + _report_faults(queue, board, plan)


def split_of(queue, plan):
    seated = {team.name: list(dict.fromkeys(seat[0] for seat in team.seats)) for team in plan.teams}
    return [seated.get(team.name, []) for team in queue.layout]


def least_cost(queue, board, tickets, now_ms):
    splits = _valid_splits(queue, board, tickets, now_ms, bots=False)
    return min(named_rules.cost(queue, split, now_ms) for split in splits)


def region_of(queue, tickets, now_ms):
    def rank(region):
        strangers = sum(region not in (ticket.rtt or {}) and region != ticket.region for ticket in tickets)
        return strangers, max((ticket.rtt or {}).get(region, 0) for ticket in tickets), region

    common = [r for r in _named_regions(tickets) if all(_reaches(queue, t, r, now_ms) for t in tickets)]
    return min(common, key=rank, default=None)


def _players(tickets):
    return sum(len(ticket.members) for ticket in tickets)


def _members(split):
    return [[member for ticket in team for member in ticket.members] for team in split]


def _wait(queue, tickets, now_ms):
    return named_rules.wait_by(queue.widen_by, tickets, now_ms)


def _min_sizes(queue, tickets, now_ms):
    wait, own = _wait(queue, tickets, now_ms), any(team.min_size for team in queue.layout)
    full = own and not queue.min_players
    return [named_rules.bound(team.min_size, wait, team.size if full else 0) for team in queue.layout]


def _min_players(queue, tickets, now_ms):
    default = 1 if any(team.min_size for team in queue.layout) else queue.match_size
    return max(
        _limit(queue, "min_players", tickets, now_ms, default), sum(_min_sizes(queue, tickets, now_ms))
    )


def _backfill_rule_faults(queue, opening, split, now_ms):
    newcomers = [ticket for team in split for ticket in team]
    seated = [[*opening.seated.get(team.name, ()), *own] for team, own in zip(queue.layout, split)]
    return named_rules.faults(queue, seated, now_ms, newcomers)


def _limit(queue, key, tickets, now_ms, default=math.inf):
    schedule = getattr(queue, key)
    if schedule is None:
        return default
    wait = _wait(queue, tickets, now_ms)
    return [value for step, value in zip(schedule.steps_ms, schedule.values) if step <= wait][-1]


def _named_regions(tickets):
    return {region for t in tickets for region in [*(t.rtt or {}), t.region] if region is not None}


def _reaches(queue, ticket, region, now_ms):
    limit = _limit(queue, "max_rtt", [ticket], now_ms)
    if limit == math.inf:
        return True
    if ticket.rtt is None:
        return ticket.region in (None, region)
    return ticket.rtt.get(region, math.inf) <= limit


def _pair_faults(a, b, now_ms):
    """What `a` has against `b`."""
    checks = {
        "max_gap": a.max_gap is not None and abs(a.rating - b.rating) > a.max_gap,
        "blocked": any(member.id in a.blocked for member in b.members),
        "quit_penalty": a.penalty_until_ms > now_ms and b.seq < a.seq,
    }
    return [rule for rule, broken in checks.items() if broken]


def _own_faults(queue, tickets, now_ms):
    faults = [rule for a, b in permutations(tickets, 2) for rule in _pair_faults(a, b, now_ms)]
    if any(_wait(queue, [ticket], now_ms) < round(queue.gather * 1000) for ticket in tickets):
        faults.append("gather")
    if any(ticket.not_before_ms > now_ms for ticket in tickets):
        faults.append("back_off")
    return faults


def _set_faults(queue, tickets, now_ms):
    faults = _own_faults(queue, tickets, now_ms)
    ratings = [ticket.rating for ticket in tickets]
    if max(ratings) - min(ratings) > _limit(queue, "window", tickets, now_ms):
        faults.append("window")
    regions = [*_named_regions(tickets), "somewhere that nobody named"]
    if not any(all(_reaches(queue, t, region, now_ms) for t in tickets) for region in regions):
        faults.append("max_rtt")
    for number in range(len(queue.overlap)):
        if not set.intersection(*(set(ticket.overlap[number]) for ticket in tickets)):
            faults.append("overlap")
    return faults


def _headcount_faults(queue, tickets, now_ms, bots):
    if not bots:
        enough = _players(tickets) >= _min_players(queue, tickets, now_ms)
        return [] if enough else ["min_players"]
    due = queue.bots_after is not None and _wait(queue, tickets, now_ms) >= round(queue.bots_after * 1000)
    allowed = due and _players(tickets) < queue.match_size and all(t.allow_bots for t in tickets)
    return [] if allowed else ["bots_after"]


def _backfill_faults(queue, opening, tickets, now_ms):
    faults = _own_faults(queue, tickets, now_ms)
    ratings = [ticket.rating for ticket in [*tickets, *opening.present]]
    if max(ratings) - min(ratings) > _limit(queue, "window", tickets, now_ms):
        faults.append("window")
    for new, old in product(tickets, opening.present):
        both_ways = _pair_faults(new, old, now_ms) + _pair_faults(old, new, now_ms)
        faults += [rule for rule in both_ways if rule != "quit_penalty"]
    regions = [opening.region] if opening.region else [*_named_regions(tickets), "anywhere"]
    if not all(any(_reaches(queue, t, region, now_ms) for region in regions) for t in tickets):
        faults.append("max_rtt")
    for number, name in enumerate(queue.overlap):
        if any(opening.attributes[name] not in ticket.overlap[number] for ticket in tickets):
            faults.append("overlap")
    if any(member.id in opening.barred for ticket in tickets for member in ticket.members):
        faults.append("barred")
    return faults


def _sets(queue, candidates, now_ms, chosen=()):
    """Every set of tickets that is no larger than a match and that no rule between two of them forbids."""
    for number, ticket in enumerate(candidates):
        tickets = [*chosen, ticket]
        if _players(tickets) <= queue.match_size and not _own_faults(queue, tickets, now_ms):
            yield tickets
            yield from _sets(queue, candidates[number + 1 :], now_ms, tickets)


def _can_play(queue, board, tickets, now_ms, bots):
    if not tickets or _headcount_faults(queue, tickets, now_ms, bots) or _set_faults(queue, tickets, now_ms):
        return False
    return any(_valid_splits(queue, board, tickets, now_ms, bots))


def _valid_splits(queue, board, tickets, now_ms, bots):
    return (
        split for split in _splits(queue, tickets) if not _split_faults(queue, board, split, now_ms, bots)
    )


def _splits(queue, tickets, taken=None):
    """Every way to give each team some of the tickets, by size, side and role."""
    layout, named = queue.layout, isinstance(queue.teams, list)

    def deal(number, left):
        if number == len(layout):
            yield from [] if left else [[]]
            return
        team = layout[number]
        held = (taken or {}).get(team.name, [])
        later_seats = sum(later.size for later in layout[number + 1 :])
        for count in range(min(len(left), team.size) + 1):
            for own in combinations(left, count):
                # Unnamed empty teams are all alike, so the first ticket left may as well be on this one.
                if taken is None and not named and left and left[0] not in own:
                    continue
                if _players(own) + len(held) > team.size or _players(left) - _players(own) > later_seats:
                    continue
                if named and any(ticket.sides and team.name not in ticket.sides for ticket in own):
                    continue
                if team.roles and not _castable(_members([own])[0], Counter(team.roles) - Counter(held)):
                    continue
                for rest in deal(number + 1, [ticket for ticket in left if ticket not in own]):
                    yield [list(own), *rest]

    return deal(0, list(tickets))


def _castable(members, free):
    return not members or any(
        _castable(members[1:], free - Counter([role])) for role in members[0].roles or free if free[role]
    )


def _gap(teams):
    means = [Fraction(sum(member.rating for member in team), len(team)) for team in teams if team]
    return max(means) - min(means)


def _lead(queue, board, teams, bots):
    """The gap in mean rating, with what numbers and sides are worth unless bots make up for them."""
    handicaps = Odds(queue, board).handicaps(list(map(len, teams)), [m for team in teams for m in team])
    means = [
        sum(member.rating for member in team) / len(team) + (0 if bots else handicap)
        for team, handicap in zip(teams, handicaps)
        if team
    ]
    return max(means) - min(means)


def _unevenness(queue, split):
    if queue.fill == "pack":
        return -sum(_players(own) ** 2 for own in split)
    return sum((team.size - _players(own)) ** 2 for team, own in zip(queue.layout, split))


def _chances(queue, board, teams, names):
    """Each player short of a full team costs `player_worth` Elo points, on any model."""
    if len(teams) == 1:
        return [1.0]
    full = {team.name: team.size for team in queue.layout}
    edges = [
        queue.player_worth * (len(team) - full[name]) + queue.advantage.get(name, 0)
        for team, name in zip(teams, names)
    ]
    if board is not None and board.model == "openskill":
        return _openskill_chances(teams, edges)
    means = [sum(member.rating for member in team) / len(team) + edge for team, edge in zip(teams, edges)]
    return [1 / sum(10 ** min((other - mean) / 400, 300) for other in means) for mean in means]


def _openskill_chances(teams, edges):
    model, normal, usual = PlackettLuce(), NormalDist(), median_low(map(len, teams))
    scaled = [[model.rating(m.mu * usual / len(t), m.sigma * usual / len(t)) for m in t] for t in teams]
    wins = [0.0] * len(teams)
    for a, b in permutations(range(len(teams)), 2):
        by_skill = min(max(model.predict_win([scaled[a], scaled[b]])[0], 1e-15), 1 - 1e-15)
        by_numbers = 1 / (1 + 10 ** ((edges[b] - edges[a]) / 400))
        wins[a] += normal.cdf(normal.inv_cdf(by_skill) + normal.inv_cdf(by_numbers))
    return [share / sum(wins) for share in wins]


def _split_faults(queue, board, split, now_ms, bots):
    tickets = [ticket for own in split for ticket in own]
    sizes = (
        [team.size for team in queue.teams]
        if isinstance(queue.teams, list)
        else [queue.team_size] * len(split)
    )
    faults = named_rules.faults(queue, split, now_ms) if queue.rules else []
    own_minimums = isinstance(queue.teams, list) and any(team.min_size for team in queue.teams)
    if own_minimums and not bots and any(map(lt, map(_players, split), _min_sizes(queue, tickets, now_ms))):
        faults.append("min_size")
    lone = _min_players(queue, tickets, now_ms) == 1
    if not bots and len(split) > 1 and not (lone and len(tickets) == 1):
        if sum(map(bool, split)) < 2 and not lone:
            faults.append("min_players")
        empty = [size - _players(own) for size, own in zip(sizes, split) if own or queue.fill == "even"]
        default = 1 if queue.fill == "even" and len(set(sizes)) == 1 and not own_minimums else math.inf
        if max(empty) - min(empty) > _limit(queue, "max_size_gap", tickets, now_ms, default):
            faults.append("max_size_gap")
    teams = [team for size, team in zip(sizes, _members(split)) if team and (len(team) == size or not bots)]
    if teams and queue.max_team_gap and _gap(teams) > _limit(queue, "max_team_gap", tickets, now_ms):
        faults.append("max_team_gap")
    if teams and queue.max_imbalance:
        names = [t.name for t, own in zip(queue.layout, _members(split)) if own in teams]
        chances = [round(chance, 4) for chance in _chances(queue, board, teams, names)]
        if (max(chances) - min(chances)) / 2 > _limit(queue, "max_imbalance", tickets, now_ms) + 1e-9:
            faults.append("max_imbalance")
    return faults


def _seat_faults(queue, plan, taken):
    faults = []
    seated = sorted((ticket.id, member.id) for team in plan.teams for ticket, member, _ in team.seats)
    if seated != sorted({(ticket.id, member.id) for ticket in plan.tickets for member in ticket.members}):
        faults.append("seats")
    if sum(len({ticket.id for ticket, _, _ in team.seats}) for team in plan.teams) != len(plan.tickets):
        faults.append("party")
    layout = {team.name: team for team in queue.layout}
    for team in plan.teams:
        config = layout[team.name]
        cast = [(member, role) for _, member, role in team.seats] + [
            (bot.member, bot.role) for bot in team.bots
        ]
        roles = [role for _, role in cast] + list(taken.get(team.name, []))
        if not cast or len(roles) > config.size:
            faults.append("teams")
        if isinstance(queue.teams, list) and any(
            t.sides and team.name not in t.sides for t, _, _ in team.seats
        ):
            faults.append("teams")
        if Counter(roles) - Counter(config.roles or {None: len(roles)}):
            faults.append("roles")
        if config.roles and any(member.roles and role not in member.roles for member, role in cast):
            faults.append("roles")
    return faults


def _report_faults(queue, board, plan):
    teams = [
        [member for _, member, _ in team.seats] + [bot.member for bot in team.bots] for team in plan.teams
    ]
    faults = []
    for team, members, chance in zip(
        plan.teams, teams, _chances(queue, board, teams, [t.name for t in plan.teams])
    ):
        if abs(team.win_probability - chance) > 0.000051:
            faults.append("win_probability")
        if (
            abs(team.ordinal - median(m.rating if m.mu is None else m.mu - 3 * m.sigma for m in members))
            > 1e-6
        ):
            faults.append("ordinal")
    names = [team.name for team in plan.teams]
    if isinstance(queue.teams, list):
        in_order = names == [team.name for team in queue.teams if team.name in names]
    else:
        ranks = [
            (-team.ordinal, -team.win_probability, min((t.seq for t, _, _ in team.seats), default=math.inf))
            for team in plan.teams
        ]
        in_order = ranks == sorted(ranks) and names == team_names(queue.teams)[: len(names)]
    return faults if in_order else [*faults, "team order"]
