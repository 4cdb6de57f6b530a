"""10,000 solos into 5v5 under three attribute rules and one preference, against the same queue without."""

import random
from operator import attrgetter
from statistics import mean, median

import redis

from benchmarks import pools
from benchmarks.draining import Backlog
from benchmarks.harness import Figure, alternate, ratio

WAITING = 10_000
_ROUNDS = 7
# The steps are late, so that no rule relaxes while the rounds run.
_HARD = {
    "crossplay": {"kind": "share", "attribute": "platform", "until": 500},
    "levels": {"kind": "spread", "attribute": "level", "max": {0: 20, 500: 40}},
    "medics": {"kind": "count", "attribute": "job", "value": "medic", "max": 4},
}
_VOICE = {"kind": "share", "attribute": "language", "weight": 40}
RULE_SETS = {
    "match-wide rules": _HARD | {"voice": _VOICE},
    "two of them by team": _HARD
    | {"medics": _HARD["medics"] | {"max": 2, "scope": "team"}, "voice": _VOICE | {"scope": "team"}},
}


def with_attributes(count=WAITING, seed=1):
    keys, tickets = pools.solos(count, seed)
    rng = random.Random(seed)
    for ticket in tickets:
        ticket["players"][0]["attributes"] = {
            "platform": rng.choices(["pc", "console", "mobile"], [5, 3, 2])[0],
            "level": rng.randint(1, 50),
            "job": rng.choice(["medic", "scout", "gunner", "engineer"]),
            "language": rng.choices(["en", "es", "de"], [6, 3, 1])[0],
        }
    return keys, tickets


def run(url: str) -> list[Figure]:
    connection, figures = redis.Redis.from_url(url), []
    keys, tickets = with_attributes()
    plain = {
        "without attributes": Backlog(connection, "bare", *pools.solos(WAITING)),
        "of the same tickets": Backlog(connection, "plain", keys, tickets),
    }
    for number, (name, rules) in enumerate(RULE_SETS.items()):
        ruled = Backlog(connection, f"ruled-{number}", keys | {"rules": rules}, tickets)
        for which, backlog in plain.items():
            without, under = alternate(backlog.drain, ruled.drain, rounds=_ROUNDS)
            seconds, cpu = (
                ratio(list(map(measure, without)), list(map(measure, under)))
                for measure in (attrgetter("seconds"), attrgetter("cpu"))
            )
            figures += [
                Figure(f"{name}: rate ÷ a plain queue's {which}", seconds, at_least=0.5),
                Figure(f"{name}: the same by CPU time", cpu),
            ]
        matches = ruled.matches()
        ratings = [[seat["rating"] for team in each["teams"] for seat in team["players"]] for each in matches]
        figures += [
            Figure(f"{name}: tickets", WAITING / median(each.seconds for each in under), "/s"),
            Figure(f"{name}: matched", 100 * sum(map(len, ratings)) / WAITING, "%"),
            Figure(f"{name}: mean spread", mean(max(own) - min(own) for own in ratings)),
        ]
    return figures
