"""Seeded pools of waiting tickets. Each function returns a queue's configuration and its tickets, as dicts.

In the `hidden_*` pools exactly one match can be made, and its tickets' ids start with "needle".
"""

import random

ROLES = {"tank": 1, "healer": 1, "damage": 3}
REGIONS = ["us-west", "us-east", "eu-west", "eu-east", "asia"]
_LINEUP = [role for role, seats in ROLES.items() for _ in range(seats)]
_MAX_RTT = 80
_PARTY_SIZES = {2: 60, 3: 25, 4: 5, 5: 10}
_SECOND_ROLE_SHARE = 0.3


def solos(count=10_000, seed=1, queue="bench"):
    """5v5, ratings N(1500, 350), window 100."""
    rng = random.Random(seed)
    tickets = [_ticket(queue, f"t{n}", [{"rating": _rating(rng)}]) for n in range(count)]
    return {"team_size": 5, "window": 100}, tickets


def mixed(count=10_000, seed=1, queue="bench", second_role_share=_SECOND_ROLE_SHARE):
    """As `solos`, with 30% of tickets parties, five regions, and first roles drawn in the ratio 1/1/3.

    The regions lie on a line: everyone reaches home, and each neighbour half of the time.
    Three players in ten name a second role.
    """
    rng = random.Random(seed)
    tickets = []
    for number in range(count):
        size = rng.choices(list(_PARTY_SIZES), list(_PARTY_SIZES.values()))[0] if rng.random() < 0.3 else 1
        rating, home = _rating(rng), rng.randrange(len(REGIONS))
        rtt = {region: rng.randint(10, 50) + 50 * abs(n - home) for n, region in enumerate(REGIONS)}
        players = []
        for role in rng.sample(_LINEUP, size):
            second = [rng.choice([r for r in ROLES if r != role])] if rng.random() < second_role_share else []
            own = rating + (round(rng.gauss(0, 50)) if size > 1 else 0)
            players.append({"rating": own, "roles": [role, *second], "rtt": rtt})
        tickets.append(_ticket(queue, f"t{number}", players))
    return {"team_size": 5, "window": 100, "roles": ROLES, "max_rtt": _MAX_RTT}, tickets


def squads(count=10_000, seed=1, queue="bench"):
    """25 squads of four, from parties of one to four."""
    rng = random.Random(seed)
    tickets = [
        _ticket(queue, f"t{n}", [{"rating": _rating(rng)}] * rng.choices([1, 2, 3, 4], [55, 20, 10, 15])[0])
        for n in range(count)
    ]
    return {"teams": 25, "team_size": 4, "fill": "pack", "window": 400}, tickets


def hidden_among_one_role(count=50_000, seed=1, queue="bench"):
    """Everyone plays damage, but for two tanks and two healers. Any six of the others complete the match."""
    hay = [[{"rating": 1500, "roles": ["damage"]}]] * count
    needles = [[{"rating": 1500, "roles": [role]}] for role in ("tank", "tank", "healer", "healer")]
    return {"team_size": 5, "window": 100, "roles": ROLES}, _hide(queue, hay, needles, seed)


def hidden_among_trios(count=50_000, seed=1, queue="bench"):
    """Trios make no team of five without the two duos. Any two trios complete the match."""
    player = {"rating": 1500}
    return {"team_size": 5, "window": 100}, _hide(queue, [[player] * 3] * count, [[player] * 2] * 2, seed)


def hidden_among_regions(count=50_000, seed=1, queue="bench"):
    """Nine players in every region but one, which has ten."""
    hay = [[{"rating": 1500, "rtt": {f"region-{n // 9}": 20}}] for n in range(count)]
    needles = [[{"rating": 1500, "rtt": {"home": 20}}]] * 10
    return {"team_size": 5, "window": 100, "max_rtt": _MAX_RTT}, _hide(queue, hay, needles, seed)


def hidden_duel(count=50_000, seed=1, queue="bench"):
    """Everyone is alone in a region, but for two."""
    hay = [[{"rating": 1500, "rtt": {f"region-{n}": 20}}] for n in range(count)]
    needles = [[{"rating": 1500, "rtt": {"home": 20}}]] * 2
    return {"window": 100, "max_rtt": _MAX_RTT}, _hide(queue, hay, needles, seed)


def _rating(rng):
    return round(rng.gauss(1500, 350))


def _ticket(queue, ticket_id, players):
    named = [{"id": f"{ticket_id}-{number}", **player} for number, player in enumerate(players)]
    return {"id": ticket_id, "queue": queue, "players": named}


def _hide(queue, hay, needles, seed):
    rng = random.Random(seed)
    tickets = [_ticket(queue, f"t{number}", players) for number, players in enumerate(hay)]
    for number, players in enumerate(needles):
        tickets.insert(rng.randrange(len(tickets) + 1), _ticket(queue, f"needle{number}", players))
    return tickets
