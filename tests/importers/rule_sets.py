"""Rule sets and players that between them use the whole language."""

from matchmaker import Player, Ticket

ATTRIBUTES = [
    {"name": "skill", "type": "number", "default": 3},
    {"name": "level", "type": "number"},
    {"name": "mode", "type": "string", "default": "duel"},
    {"name": "maps", "type": "string_list", "default": ["pit"]},
    {"name": "likes", "type": "string_list"},
    {"name": "foes", "type": "string_list", "default": []},
    {"name": "votes", "type": "string_number_map", "default": {"pit": 1}},
]
MAPS = ["pit", "dust", "port"]


def rule_set(*rules, teams=(("red", 1, 1), ("blue", 1, 1)), **rest):
    return {
        "ruleLanguageVersion": "1.0",
        "playerAttributes": ATTRIBUTES,
        "teams": [dict(zip(("name", "minPlayers", "maxPlayers", "quantity"), team)) for team in teams],
        "rules": [{"name": f"R{number}"} | rule for number, rule in enumerate(rules)],
    } | rest


def of(attribute, teams="*"):
    return f"teams[{teams}].players.attributes[{attribute}]"


def everyone(attribute):
    return f"flatten({of(attribute)})"


def comparison(measured, operation, reference=None):
    rule = {"type": "comparison", "measurements": [measured], "operation": operation}
    return rule | ({} if reference is None else {"referenceValue": reference})


def distance(measured, reference, **bounds):
    return {"type": "distance", "measurements": [measured], "referenceValue": reference} | bounds


def collection(measured, operation, reference=None, **bounds):
    return comparison(measured, operation, reference) | {"type": "collection"} | bounds


def expansion(target, steps):
    return {
        "target": target,
        "steps": [{"waitTimeSeconds": at, "value": value} for at, value in steps.items()],
    }


IDS = "flatten(teams[*].players[playerId])"
SIZES = "count(teams[*].players)"
RULES = [
    distance(f"avg({of('skill')})", f"avg({everyone('skill')})", maxDistance=0.5),
    distance(f"avg({of('skill', 'red')})", f"avg({of('skill', 'blue')})", maxDistance=1),
    distance(f"max(avg({of('skill')}))", f"min(avg({of('skill')}))", maxDistance=1),
    distance(f"max({everyone('level')})", f"min({everyone('level')})", maxDistance=2),
    distance(of("level"), f"max(max({of('level')}))", maxDistance="2"),
    distance(of("level", "red"), f"min({of('level', 'red')})", maxDistance=1),
    distance(everyone("skill"), f"median({everyone('skill')})", maxDistance=1),
    distance(f"sum({of('skill', 'red')})", f"sum({of('level', 'blue')})", minDistance=1, maxDistance=3),
    distance(everyone("level"), 3, maxDistance=1),
    distance(f"stddev({of('skill')})", 0, maxDistance=1),
    distance(f"max({SIZES})", f"min({SIZES})", maxDistance=1),
    distance(f"max({of('skill')})", f"min({everyone('skill')})", minDistance=1),
    comparison("count(teams[red].players)", "=", "count(teams[blue].players)"),
    comparison("count(teams[red].players)", ">", "count(teams[blue].players)"),
    comparison(SIZES, "="),
    comparison(SIZES, "<=", f"min({everyone('level')})"),
    comparison(everyone("mode"), "="),
    comparison(everyone("level"), "="),
    comparison(of("mode"), "="),
    comparison(of("mode"), "!="),
    comparison(f"flatten({of('mode', 'red, blue')})", "="),
    comparison(f"max({of('level')})", "!="),
    comparison(of("mode", "red"), "=", "duel"),
    comparison(of("mode", "blue"), "!=", "duel"),
    comparison(everyone("level"), ">", 1),
    comparison(of("level", "red"), "<=", "3"),
    comparison(of("level", "blue"), "!=", 2),
    comparison(f"min({of('skill')})", ">=", 2),
    comparison(f"max({of('skill')})", ">=", 4),
    comparison(f"avg({of('skill', 'red')})", ">=", f"max({of('level', 'blue')})"),
    comparison(f"count(set_intersection({everyone('maps')}))", "<", 2),
    comparison(f"count({of('likes')})", ">=", 2),
    collection(everyone("maps"), "intersection", minCount=1),
    collection(of("maps"), "intersection", minCount=2),
    collection(everyone("likes"), "intersection", maxCount=1),
    collection(of("mode"), "intersection", minCount=1),
    collection(everyone("mode"), "intersection", minCount=1),
    collection(everyone("maps"), "contains", "dust", minCount=1, maxCount=2),
    collection(of("maps"), "contains", "port", minCount=1),
    collection(of("mode", "red"), "contains", "raid", maxCount=0),
    collection(f"flatten({of('maps', 'red,blue')})", "contains", "port", maxCount=1),
    collection(everyone("foes"), "reference_intersection_count", IDS, maxCount=0),
    collection(
        of("foes", "red"), "reference_intersection_count", "teams[blue].players[playerId]", maxCount=0
    ),
    collection(
        everyone("maps"), "reference_intersection_count", f"set_intersection({everyone('likes')})", minCount=1
    ),
    collection(everyone("maps"), "reference_intersection_count", ["dust", "port"], minCount=1, maxCount=1),
    collection(everyone("mode"), "reference_intersection_count", ["raid"], maxCount=1),
    {"type": "latency", "maxLatency": 60},
    {"type": "latency", "maxLatency": 90, "maxDistance": 20, "distanceReference": "min"},
    {"type": "latency", "maxDistance": 15, "distanceReference": "avg"},
    {"type": "batchDistance", "batchAttribute": "skill", "maxDistance": "1"},
    {"type": "batchDistance", "batchAttribute": "mode"},
    {"type": "distanceSort", "sortAttribute": "skill", "sortDirection": "ascending"},
    {"type": "absoluteSort", "sortAttribute": "votes", "sortDirection": "descending", "mapKey": "maxValue"},
]
LAYOUTS = [
    [("red", 1, 1), ("blue", 1, 1)],
    [("red", 2, 2), ("blue", 2, 2)],
    [("red", 1, 3), ("blue", 1, 3)],
    [("red", 1, 1), ("blue", 2, 3)],
    [("red", 1, 2), ("blue", 1, 2), ("green", 0, 1)],
    [("red", 1, 2), ("blue", 1, 1), ("spare", 1, 1, 2)],
]
STATEMENTS = [
    "or(R0, R1)",
    "and(R0, not(R1))",
    "xor(R0, R1)",
    "not(and(R0, R1))",
    "and(or(R0, R1), or(R1, not(R0)))",
]


def random_rule_set(rng, first):
    """`first` and perhaps another rule, with any layout, pooling, expansions and compound statement."""
    rules = [dict(rule) for rule in [first, *rng.sample(RULES, rng.choice([0, 1]))]]
    for rule in rules:
        if rng.random() < 0.4:
            pools = ["intersection"] if rule["type"] == "collection" else ["min", "max"]
            rule["partyAggregation"] = rng.choice(pools)
    teams, expansions = rng.choice(LAYOUTS), []
    joinable = len(rules) == 2 and not any("Attribute" in key for rule in rules for key in rule)
    if joinable and rng.random() < 0.6:
        rules.append({"type": "compound", "statement": rng.choice(STATEMENTS)})
    negates = any(word in rules[-1].get("statement", "") for word in ("not", "xor"))
    for number, rule in enumerate([] if negates else rules):
        for key, value in rule.items():
            if key[:3] in ("min", "max") and rng.random() < 0.5:
                relaxed = 2 * float(value) + 1 if key.startswith("max") else value - 1
                expansions.append(expansion(f"rules[R{number}].{key}", {10: relaxed}))
    if teams[1][1] > 1 and rng.random() < 0.5:
        expansions.append(expansion("teams[blue].minPlayers", {20: 1}))
    if teams[0][2] > teams[0][1] and rng.random() < 0.3:
        expansions.append(expansion("teams[red].maxPlayers", {10: 1}))
    algorithm = {"expansionAgeSelection": rng.choice(["newest", "oldest"])}
    return rule_set(*rules, teams=teams, expansions=expansions, algorithm=algorithm)


def random_ticket(rng, number, largest_party):
    def player(name):
        attributes = {
            "skill": rng.choice([1, 2, 2.5, 4, 5]),
            "mode": rng.choice(["duel", "raid"]),
            "maps": rng.sample(MAPS, rng.randint(1, 3)),
            "foes": [f"p{rng.randrange(number + 3)}"],
            "votes": {name: rng.randrange(9) for name in rng.sample(MAPS, 2)},
        }
        attributes = {key: value for key, value in attributes.items() if rng.random() < 0.8}
        attributes |= {"level": rng.randint(1, 4), "likes": rng.sample(MAPS, rng.randint(1, 3))}
        rtt = {region: rng.choice([20, 40, 70, 100]) for region in ("eu", "us") if rng.random() < 0.9}
        return Player(id=name, attributes=attributes, rtt=rtt)

    size = 2 if largest_party > 1 and rng.random() < 0.25 else 1
    return Ticket(id=f"t{number}", queue="q", players=[player(f"{c}{number}") for c in "pm"[:size]])
