"""Random named rules, and players with the attributes that they read."""

from matchmaker.config.queues import QueueConfig
from matchmaker.matching.queue_rules import Rules
from tests.matching import builders

_ALWAYS = ("teams", "team_size", "advantage", "team_split")
SHAPES = ((1, 2), (1, 3), (1, 4), (2, 1), (2, 1), (2, 2), (2, 2), (2, 3), (3, 1), (3, 2))


def player(name, rating=1500, waited=0, **attributes):
    made = builders.ticket(name, rating, waited=waited)
    made.members[0].attributes = attributes
    return made


def random_attributes(rng):
    return {
        "platform": rng.choice(["pc", "pc", "pc", "console"]),
        "languages": rng.sample(["en", "de", "fr"], rng.randint(1, 3)),
        "hero": rng.randrange(9),
        "level": rng.randint(1, 9),
        "job": rng.choice(["medic", "scout", "scout"]),
    }


def random_rule(rng, teams=()):
    def growing(first, last):
        return rng.choice([first, last, {0: first, rng.choice([5, 12, 20]): last}])

    rule = rng.choice(
        [
            {"kind": "require", "attribute": "level", "min": growing(3, 2), "max": growing(8, 9)},
            {"kind": "require", "attribute": "platform", "values": ["pc"]},
            {"kind": "share", "attribute": "platform"},
            {"kind": "share", "attribute": "languages", "min": growing(2, 1)},
            {"kind": "distinct", "attribute": "hero"},
            {"kind": "spread", "attribute": "level", "max": growing(3, 6)},
            {"kind": "count", "attribute": "job", "value": "medic", "min": growing(2, 1)},
            {"kind": "count", "attribute": "job", "value": "medic", "max": growing(0, 1)},
            {"kind": "count", "attribute": "languages", "value": "en", "min": 1, "max": 2},
            {"kind": "balance", "attribute": "level", "max": growing(0, 1)},
        ]
    )
    if rule["kind"] != "balance" and rng.random() < 0.4:
        rule |= {"team": rng.choice(teams)} if teams and rng.random() < 0.5 else {"scope": "team"}
    if rng.random() < 0.25:
        rule["until"] = rng.choice([4, 10, 15])
    if rng.random() < 0.25:
        rule["widen_by"] = rng.choice(["oldest", "newest", "mean"])
    return rule


def random_rules(rng, shapes=SHAPES, preferences=0.3):
    """Named rules on top of a queue that has half of some random keys of its own."""
    base = builders.random_rules(rng, shapes)
    keys = base.queue.model_dump(exclude_defaults=True)
    keys = {k: v for k, v in keys.items() if k in _ALWAYS or rng.random() < 0.5}
    teams = [team["name"] for team in keys["teams"]] if base.named else []
    rules = {f"r{number}": random_rule(rng, teams) for number in range(rng.randint(1, 3))}
    if rng.random() < 0.25:
        rules |= {name: random_rule(rng, teams) for name in "abc"}
        rules["either"] = {"kind": "any_of", "options": [["a", "b"], ["c"]]}
        rules["either"] |= rng.choice([{}, {}, {"until": 15}, {"scope": "team"}])
    for name, rule in rules.items():
        if len(name) > 1 and rng.random() < preferences:
            rule["weight"] = rng.choice([7, 40, 500])
    if rng.random() < 0.2:
        keys["widen_by"] = "mean"
    for team in keys["teams"] if teams and rng.random() < 0.5 else ():
        if rng.random() < 0.7:
            team["min_size"] = {0: team["size"], 10: rng.randint(0, team["size"])}
    return Rules(QueueConfig(**keys, rules=rules), base.board)


def random_pool(rng, rules, count, prefix="t"):
    pool = builders.random_pool(rng, rules, count, prefix)
    for member in [member for ticket in pool for member in ticket.members]:
        member.attributes = random_attributes(rng)
    return pool


def random_opening(rng, rules):
    opening = builders.random_opening(rng, rules)
    opening.region = opening.region or "eu"
    opening.seated = {}
    for ticket in random_pool(rng, rules, rng.randint(0, 2), prefix="live"):
        opening.seated.setdefault(rng.choice(rules.layout).name, []).append(ticket)
    return opening
