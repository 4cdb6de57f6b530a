"""A worker's CPU for each ticket under steady flow: every example and template, and some imported rule sets.

It takes about seven minutes. At 2 tickets a second, most of the figure is the worker's idle polling.
"""

import json
import tomllib
from pathlib import Path

from benchmarks.flows import steady
from benchmarks.harness import Figure
from matchmaker import Config
from matchmaker.importers.flexmatch import translate

ROOT = Path(__file__).parents[1]
RATES, BACKLOGS = (2, 20, 200), (0, 1_000)
_SECONDS = 2

_SKILL = {"name": "skill", "type": "number"}
_LATENCY = {"name": "near", "type": "latency", "maxLatency": 80}
_EVEN = {
    "name": "even",
    "type": "distance",
    "measurements": ["avg(teams[*].players.attributes[skill])"],
    "referenceValue": "avg(flatten(teams[*].players.attributes[skill]))",
    "maxDistance": 20,
}
_SAME_MODE = {
    "name": "mode",
    "type": "comparison",
    "operation": "=",
    "measurements": ["flatten(teams[*].players.attributes[mode])"],
}
# Teams, their fewest and most players, and the rules.
_RULE_SETS = {
    "imported duel": (2, 1, 1, [_EVEN, _SAME_MODE]),
    "imported 4 to 8 a side": (2, 4, 8, [_EVEN, _LATENCY]),
    "imported three teams": (3, 3, 5, [_EVEN, _LATENCY, _SAME_MODE]),
}


def configs() -> dict[str, Config]:
    paths = [*sorted(ROOT.glob("examples/*.toml")), *sorted(ROOT.glob("matchmaker/cli/templates/*.toml"))]
    found = {path.stem: config for path in paths if len((config := Config.load(path)).queues) == 1}
    for name, (teams, fewest, most, rules) in _RULE_SETS.items():
        rule_set = {
            "ruleLanguageVersion": "1.0",
            "playerAttributes": [_SKILL, {"name": "mode", "type": "string"}],
            "teams": [{"name": "side", "minPlayers": fewest, "maxPlayers": most, "quantity": teams}],
            "rules": rules,
            "expansions": [
                {"target": "rules[even].maxDistance", "steps": [{"waitTimeSeconds": 15, "value": 100}]}
            ],
        }
        found[name] = Config.model_validate(tomllib.loads(translate(json.dumps(rule_set), "q").toml))
    return found


def run(url: str) -> list[Figure]:
    return [
        Figure(
            f"{name}, {rate} a second, {backlog:,} waiting",
            steady(url, config, rate, backlog, _SECONDS).cpu_us / 1000,
            "ms",
        )
        for name, config in configs().items()
        for rate in RATES
        for backlog in BACKLOGS
    ]
