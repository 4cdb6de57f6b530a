"""Candidates, queues and whole random pools for the planner's tests."""

import itertools
import math

from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.matching.planner import Planner, plan
from matchmaker.matching.pool.entries import Candidate, Member, Opening
from matchmaker.matching.queue_rules import Rules

NOW = 1_000_000_000
OPENSKILL = BoardConfig(model="openskill")
_arrivals = itertools.count()


def rules_for(board=None, **keys):
    return Rules(QueueConfig(**keys), board)


def ticket(name, *ratings, waited=0, roles=None, **fields):
    """Later calls arrive later. `roles` has one text for each member, such as "tank healer"."""
    ratings = ratings or (1500,) * len(roles or [0])
    members = tuple(
        Member(
            name if len(ratings) == 1 else f"{name}.{n}",
            rating,
            roles=tuple(roles[n].split()) if roles else (),
        )
        for n, rating in enumerate(ratings)
    )
    mean = math.floor(sum(ratings) / len(ratings) + 0.5)
    return Candidate(name, next(_arrivals), NOW - round(waited * 1000), mean, members, **fields)


def from_dicts(tickets):
    """Candidates for a pool of `benchmarks.pools`, whose parties share their pings."""
    return [
        ticket(
            each["id"],
            *[player["rating"] for player in each["players"]],
            roles=[" ".join(player.get("roles", [])) for player in each["players"]],
            rtt=each["players"][0].get("rtt"),
        )
        for each in tickets
    ]


def plans(rules, candidates, openings=(), now_ms=NOW):
    return [found for found in plan(rules, candidates, openings, now_ms) if found]


def next_change_ms(rules, candidates, now_ms=NOW):
    """After a pass over them."""
    planner = Planner(rules, candidates)
    list(planner.plan(now_ms))
    return planner.next_change_ms()


def ids(found):
    return [[each.id for each in match.tickets] for match in found]


def teams(match):
    return sorted(sorted(member.id for _, member, _ in team.seats) for team in match.teams)


def left_over(candidates, found):
    matched = [each for match in found for each in match.tickets]
    gone = set(matched)
    assert len(matched) == len(gone), "a ticket is in two matches"
    return [each for each in candidates if each not in gone]


def random_rules(
    rng, shapes=((1, 2), (1, 3), (1, 4), (2, 1), (2, 1), (2, 2), (2, 2), (2, 3), (3, 1), (3, 2))
):
    count, size = rng.choice(shapes)
    keys = {"teams": count, "team_size": size}

    def some_roles(seats):
        drawn = [rng.choice("abc") for _ in range(seats)]
        return {role: drawn.count(role) for role in sorted(set(drawn))}

    if rng.random() < 0.25:
        sizes = [rng.randint(1, size + 1) for _ in range(count)]
        named = [
            {"name": f"side{n}", "size": seats, "roles": some_roles(seats) if rng.random() < 0.3 else {}}
            for n, seats in enumerate(sizes)
        ]
        keys, total = {"teams": named}, sum(sizes)
    else:
        total = count * size
        if rng.random() < 0.4:
            keys["roles"] = some_roles(size)
    options = {
        "window": (0.8, lambda: {0: rng.choice([0, 30, 60]), 10: 100, 20: rng.choice([150, "inf"])}),
        "max_rtt": (0.4, lambda: {0: 50, 15: rng.choice([80, "inf"])}),
        "max_imbalance": (0.2, lambda: {0: rng.choice([0.01, 0.04]), 10: 0.1}),
        "max_team_gap": (0.2, lambda: {0: rng.choice([0, 10]), 20: 30}),
        "min_players": (0.35, lambda: {0: total, rng.choice([5, 20]): rng.randint(1, total)}),
        "max_size_gap": (0.2, lambda: {0: rng.choice([0, 1]), 20: rng.choice([2, "inf"])}),
        "overlap": (0.25, lambda: rng.choice([["map"], ["map", "mode"]])),
        "gather": (0.15, lambda: 3),
        "bots_after": (0.25, lambda: rng.choice([0, 12])),
        "fill": (0.25, lambda: "pack"),
        "widen_by": (0.3, lambda: "newest"),
        "tie_break": (0.3, lambda: "lowest_rating"),
    }
    keys |= {key: draw() for key, (chance, draw) in options.items() if rng.random() < chance}
    return rules_for(OPENSKILL if rng.random() < 0.25 else None, team_split="closest", **keys)


def random_pool(rng, rules, count, prefix="t"):
    known = sorted({role for team in rules.layout for role in team.roles})
    fussy, spread, parties = rng.choice([0, 0.1, 0.3]), rng.choice([0, 3, 12, 30]), rng.choice([0, 0.3, 0.6])
    pool = []
    while len(pool) < count:
        size = rng.randint(2, 4) if rng.random() < parties else 1
        each = ticket(
            f"{prefix}{len(pool)}",
            *[1500 + 5 * rng.randint(0, spread) for _ in range(size)],
            waited=rng.choice([0, 3, 5, 10, 12, 15, 20, 25]),
            roles=[" ".join(rng.sample(known, rng.randint(0, min(len(known), 2)))) for _ in range(size)],
            allow_bots=rng.random() < 0.6,
            overlap=tuple(tuple(rng.sample("xyz", rng.randint(1, 3))) for _ in rules.queue.overlap),
        )
        if rules.board:
            for member in each.members:
                member.mu, member.sigma = member.rating / 60 + rng.uniform(-0.008, 0.008), rng.uniform(0.5, 8)
        if rng.random() < 0.6:
            each.rtt = {
                r: rng.choice([20, 50, 70, 90]) for r in rng.sample(["eu", "us", "as"], rng.randint(1, 3))
            }
        if rng.random() < 0.3:
            each.region = rng.choice(["eu", "us"])
        if rng.random() < 0.4:
            each.sides = (rng.choice(rules.layout).name,)
        if rng.random() < fussy:
            each.max_gap = rng.choice([0, 20, 50])
        if rng.random() < fussy:
            each.blocked = frozenset(f"t{rng.randrange(count)}{rng.choice(['', '.0'])}" for _ in range(2))
        if rng.random() < fussy / 2:
            each.penalty_until_ms = NOW + rng.choice([0, 1])
        if rng.random() < fussy / 3:
            each.not_before_ms = NOW + rng.choice([0, 1])
        if rules.misfit(each.members, each.sides) is None:
            pool.append(each)
    rng.shuffle(pool)
    return pool


def random_opening(rng, rules, name="live"):
    taken = {}
    for team in rules.layout:
        seats = [role for role, count in team.roles.items() for _ in range(count)] or [None] * team.size
        taken[team.name] = rng.sample(seats, rng.randint(0, team.size))
    present = random_pool(rng, rules, rng.randint(0, 2), prefix=name)
    values = {attribute: rng.choice("xyz") for attribute in rules.queue.overlap}
    seated = {rules.layout[0].name: present}
    return Opening(name, rng.choice([None, "eu", "us"]), values, taken, seated, frozenset({"t0", "t1.0"}))
