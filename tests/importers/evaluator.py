"""Judges a match by a FlexMatch rule set's own JSON. It shares no code with the importer or the rules.

A match is `{team name: [ticket, ...]}`, and a ticket is a `matchmaker.Ticket` that has waited `waits[id]` s.
"""

import operator
import re
import statistics
from itertools import combinations, product

EPSILON = 1e-7
OPERATIONS = {
    "=": lambda a, b: a == b if isinstance(a, str) else abs(a - b) <= EPSILON,
    "!=": lambda a, b: not OPERATIONS["="](a, b),
    "<=": lambda a, b: a <= b + EPSILON,
    ">=": lambda a, b: a >= b - EPSILON,
    "<": lambda a, b: a < b - EPSILON,
    ">": lambda a, b: a > b + EPSILON,
}
NUMERIC = {
    "min": min,
    "max": max,
    "avg": statistics.mean,
    "median": statistics.median,
    "sum": sum,
    "stddev": statistics.pstdev,
}
LOGIC = {
    "and_": lambda *parts: all(parts),
    "or_": lambda *parts: any(parts),
    "not_": operator.not_,
    "xor_": lambda *parts: sum(parts) == 1,
}


def teams_of(rule_set):
    """Each team's definition, by its name in a match."""
    return {
        team["name"] if team.get("quantity", 1) == 1 else f"{team['name']}_{number + 1}": team
        for team in rule_set["teams"]
        for number in range(team.get("quantity", 1))
    }


class Judge:
    def __init__(self, rule_set, match, waits, region=None):
        self.rule_set, self.region, self.teams = rule_set, region, teams_of(rule_set)
        self.match = {name: match.get(name, []) for name in self.teams}
        self.tickets = [ticket for team in match.values() for ticket in team]
        oldest = rule_set.get("algorithm", {}).get("expansionAgeSelection") == "oldest"
        self.wait = (max if oldest else min)(waits[ticket.id] for ticket in self.tickets)
        self.rules = {rule["name"]: rule for rule in rule_set.get("rules", [])}
        self.declared = {each["name"]: each for each in rule_set.get("playerAttributes", [])}

    def broken(self):
        """The names of the teams and rules that the match breaks."""
        for name, team in self.teams.items():
            team = self.expanded("teams", team, {name, team["name"], "*"})
            if not team["minPlayers"] <= sum(len(t.players) for t in self.match[name]) <= team["maxPlayers"]:
                yield name
        inner = {
            word
            for rule in self.rules.values()
            for word in re.findall(r"[^(), ]+", rule.get("statement", ""))
        }
        yield from (name for name in self.rules if name not in inner and not self.holds(name))

    def holds(self, name):
        rule = self.expanded("rules", self.rules[name], {name})
        if "measurements" not in rule:
            return rule["type"].endswith("Sort") or getattr(self, rule["type"])(rule)
        texts = [rule["measurements"]] if isinstance(rule["measurements"], str) else rule["measurements"]
        reference = rule.get("referenceValue")
        if isinstance(reference, str) and "[" in reference:
            reference = self.value(reference, rule)[0]
        return all(getattr(self, rule["type"])(rule, *self.value(text, rule), reference) for text in texts)

    def expanded(self, part, thing, names):
        thing = dict(thing)
        for expansion in self.rule_set.get("expansions", []):
            of, named, key = re.fullmatch(r"(\w+)\[(.*)\]\.(\w+)", expansion["target"]).groups()
            if of == part and names & {name.strip() for name in named.split(",")}:
                for step in expansion["steps"]:
                    if step["waitTimeSeconds"] <= self.wait:
                        thing[key] = step["value"]
        return thing

    def attribute(self, ticket, name, rule):
        declared = self.declared[name]
        values = [player.attributes.get(name, declared.get("default")) for player in ticket.players]
        if declared["type"] == "number" and rule["type"] != "collection":
            return [NUMERIC[rule.get("partyAggregation", "avg")](values)] * len(values)
        if declared["type"] == "string_list" and rule["type"] == "collection":
            pool = set.intersection if rule.get("partyAggregation") == "intersection" else set.union
            return [list(pool(*map(set, values)))] * len(values)
        return values

    def value(self, text, rule):
        """An expression's value, and how deeply its lists are nested."""
        if call := re.fullmatch(r"(\w+)\((.*)\)", text):
            value, depth = self.value(call[2], rule)
            if call[1] == "flatten":
                return ([item for inner in value for item in inner], depth - 1) if depth > 1 else (value, 1)
            if call[1] == "set_intersection":
                return each(value, depth - 2, lambda sets: list(set.intersection(*map(set, sets)))), depth - 1
            return each(value, depth - 1, NUMERIC.get(call[1], len)), depth - 1
        named, attribute = re.fullmatch(r"teams\[(.*?)\]\.players(?:\.attributes\[(.*)\]|.*)", text).groups()
        wanted = {name.strip() for name in named.split(",")}
        value = [
            [
                value
                for ticket in self.match[name]
                for value in (
                    self.attribute(ticket, attribute, rule) if attribute else [p.id for p in ticket.players]
                )
            ]
            for name, team in self.teams.items()
            if wanted & {name, team["name"], "*"}
        ]
        depth = 2 + (attribute is not None and self.declared[attribute]["type"] == "string_list")
        return (value[0], depth - 1) if named in self.teams else (value, depth)

    def comparison(self, rule, value, depth, reference):
        test = OPERATIONS[rule["operation"]]
        if reference is None:
            return all(test(*pair) for group in at(value, depth - 1) for pair in combinations(group, 2))
        return all(
            test(one, reference if isinstance(one, str) else float(reference)) for one in at(value, depth)
        )

    def distance(self, rule, value, depth, reference):
        return all(within(abs(one - float(reference)), rule, "Distance") for one in at(value, depth))

    def collection(self, rule, value, depth, reference):
        if rule["operation"] == "intersection":
            if depth == 1 and all(isinstance(one, str) for one in value):
                value, depth = [[one] for one in value], 2
            counts = [len(set.intersection(*map(set, lists))) for lists in at(value, depth - 2) if lists]
        elif rule["operation"] == "reference_intersection_count":
            counts = [sum(item in reference for item in one) for one in at(value, depth - 1)]
        elif "string_list" in [
            each["type"] for name, each in self.declared.items() if f"[{name}]" in str(rule)
        ]:
            counts = [sum(reference in one for one in lists) for lists in at(value, depth - 2)]
        else:
            counts = [one.count(reference) for one in at(value, depth - 1)]
        return all(within(count, rule, "Count") for count in counts)

    def batchDistance(self, rule):
        values = [
            value for ticket in self.tickets for value in self.attribute(ticket, rule["batchAttribute"], rule)
        ]
        if isinstance(values[0], str):
            return len(set(values)) == 1
        return within(max(values) - min(values), {"maxDistance": 0} | rule, "Distance")

    def latency(self, rule):
        players = [player for ticket in self.tickets for player in ticket.players]
        pool = NUMERIC[rule.get("partyAggregation", "avg")]
        for region in set.intersection(*[set(player.rtt) for player in players]):
            pings = [
                pool([p.rtt[region] for p in ticket.players])
                for ticket in self.tickets
                for _ in ticket.players
            ]
            reference = NUMERIC[rule.get("distanceReference", "min")](pings)
            near = all(within(abs(ping - reference), rule, "Distance") for ping in pings)
            if near and within(max(pings), rule, "Latency") and self.region in (None, region):
                return True
        return False

    def compound(self, rule):
        def python(word):
            return f"{word[0]}_" if f"{word[0]}_" in LOGIC else str(self.holds(word[0]))

        return eval(re.sub(r"[^(), ]+", python, rule["statement"]), dict(LOGIC))


def each(value, depth, function):
    """An empty team has a count and a sum, and no other figure."""
    if depth <= 0:
        return function(value)
    return [
        each(inner, depth - 1, function) for inner in value if inner or depth > 1 or function in (len, sum)
    ]


def at(value, depth):
    return [item for inner in value for item in at(inner, depth - 1)] if depth > 0 else [value]


def within(value, rule, noun):
    return (
        float(rule.get(f"min{noun}", 0)) - EPSILON <= value <= float(rule.get(f"max{noun}", "inf")) + EPSILON
    )


def any_match(rule_set, tickets, waits):
    """By brute force, a match that FlexMatch would allow among a few tickets; else None."""
    names = list(teams_of(rule_set))
    for places in product([None, *names], repeat=len(tickets)):
        match = {name: [t for t, place in zip(tickets, places) if place == name] for name in names}
        if any(places) and next(Judge(rule_set, match, waits).broken(), None) is None:
            return match
    return None
