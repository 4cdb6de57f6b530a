"""Seeded pools of waiting tickets. Each function returns a queue's configuration and its tickets, as dicts.

In the `hidden_*` pools exactly one match can be made, and its tickets' ids start with "needle".
"""

import random
from collections import Counter
from itertools import chain, cycle, islice
from statistics import mean

ROLES = {"tank": 1, "healer": 1, "damage": 3}
REGIONS = ["us-west", "us-east", "eu-west", "eu-east", "asia"]
_LINEUP = [role for role, seats in ROLES.items() for _ in range(seats)]
_MAX_RTT = 80
_PARTY_SIZES = {2: 60, 3: 25, 4: 5, 5: 10}
_PARTY_SHARE = 0.3
_SECOND_ROLE_SHARE = 0.3


def solos(count=10_000, seed=1, queue="bench"):
    """5v5, ratings N(1500, 350), window 100."""
    rng = random.Random(seed)
    tickets = [_ticket(queue, f"t{n}", [{"rating": _rating(rng)}]) for n in range(count)]
    return {"team_size": 5, "window": 100}, tickets


def duels(count=10_000, seed=1, queue="bench"):
    """The tickets of `solos`, one against one."""
    return {"window": 100}, solos(count, seed, queue)[1]


def mixed(count=10_000, seed=1, queue="bench"):
    """As `solos`, with 30% of tickets parties, five regions, and one role for each player.

    Roles are dealt from a shuffled deck in the ratio 1/1/3, so the supply matches over the whole pool
    but not at any one rating or region. The regions lie on a line: everyone reaches home, and each
    neighbour half of the time.
    """
    rng = random.Random(seed)
    sizes = [_party_size(rng) if rng.random() < _PARTY_SHARE else 1 for _ in range(count)]
    tickets = []
    for number, roles in enumerate(_deal_roles(rng, sizes)):
        rating, home = _rating(rng), rng.randrange(len(REGIONS))
        rtt = {region: rng.randint(10, 50) + 50 * abs(n - home) for n, region in enumerate(REGIONS)}
        ratings = [rating + (round(rng.gauss(0, 50)) if len(roles) > 1 else 0) for _ in roles]
        players = [{"rating": own, "roles": [role], "rtt": rtt} for own, role in zip(ratings, roles)]
        tickets.append(_ticket(queue, f"t{number}", players))
    return {"team_size": 5, "window": 100, "roles": ROLES, "max_rtt": _MAX_RTT}, tickets


def level(count=10_000, seed=1, queue="bench"):
    """As `mixed`, but the supply matches at every rating: each solo plays what those below lack most."""
    keys, tickets = mixed(count, seed, queue)
    supply = Counter()
    for ticket in sorted(tickets, key=lambda each: mean(player["rating"] for player in each["players"])):
        players = ticket["players"]
        if len(players) == 1:
            players[0]["roles"] = [min(ROLES, key=lambda role: supply[role] / ROLES[role])]
        supply.update(player["roles"][0] for player in players)
    return keys, tickets


def flexible(count=10_000, seed=1, queue="bench"):
    """As `mixed`, but three players in ten accept a second role."""
    rng = random.Random(seed)
    keys, tickets = mixed(count, seed, queue)
    for player in chain(*[ticket["players"] for ticket in tickets]):
        if rng.random() < _SECOND_ROLE_SHARE:
            player["roles"].append(rng.choice([role for role in ROLES if role not in player["roles"]]))
    return keys, tickets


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


def _party_size(rng):
    return rng.choices(list(_PARTY_SIZES), list(_PARTY_SIZES.values()))[0]


def _deal_roles(rng, sizes):
    """Each party takes roles that fit on one team, and the solos are dealt the rest."""
    parties = [rng.sample(_LINEUP, size) if size > 1 else [] for size in sizes]
    supply = Counter(islice(cycle(_LINEUP), sum(sizes)))
    deck = list((supply - Counter(chain(*parties))).elements())
    rng.shuffle(deck)
    return [roles or [deck.pop()] for roles in parties]


def _ticket(queue, ticket_id, players):
    named = [{"id": f"{ticket_id}-{number}", **player} for number, player in enumerate(players)]
    return {"id": ticket_id, "queue": queue, "players": named}


def _hide(queue, hay, needles, seed):
    rng = random.Random(seed)
    tickets = [_ticket(queue, f"t{number}", players) for number, players in enumerate(hay)]
    for number, players in enumerate(needles):
        tickets.insert(rng.randrange(len(tickets) + 1), _ticket(queue, f"needle{number}", players))
    return tickets
