"""`matchmaker import flexmatch`: what it prints, and what it refuses."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from matchmaker import Config, Invalid
from matchmaker.cli import main
from matchmaker.importers.flexmatch import translate
from tests.importers.rule_sets import (
    IDS,
    RULES,
    collection,
    comparison,
    distance,
    everyone,
    expansion,
    of,
    rule_set,
)

NEAR = distance(everyone("skill"), 5, maxDistance=1)


def run(given, *options, code=0):
    text = given if isinstance(given, str | bytes) else json.dumps(given)
    result = CliRunner().invoke(main, ["import", "flexmatch", "-", *options], text, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def queue_of(given):
    (queue,) = tomllib.loads(run(given).stdout)["queues"].values()
    return queue


def test_the_manuals_example_is_what_the_command_prints():
    page = (Path(__file__).parents[2] / "docs/flexmatch.md").read_text(encoding="utf-8")
    given, printed = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("json", "toml"))
    result = run(given)
    assert (result.stdout, result.stderr) == (printed, "")


def test_the_queue_is_named_by_the_option_the_rule_set_or_the_file(tmp_path):
    assert "[queues.mine]" in run(rule_set(name="Fast Game"), "--queue", "mine").stdout
    assert "[queues.Fast-Game]" in run(rule_set(name="Fast Game")).stdout
    (path := tmp_path / "duel.json").write_text(json.dumps(rule_set(name="")))
    assert "[queues.duel]" in CliRunner().invoke(main, ["import", "flexmatch", str(path)]).stdout
    assert "--queue" in run(rule_set(), "--queue", "no good", code=1).stderr


def test_every_rule_keeps_its_name(tmp_path):
    every_rule = rule_set(*RULES, teams=[("red", 1, 2), ("blue", 1, 2)])
    (path := tmp_path / "all.toml").write_text(printed := run(every_rule, "--queue", "q").stdout)
    assert Config.load(path).queues["q"].rules
    assert all(re.search(rf"\bR{number}\b", printed) for number in range(len(RULES)))


def test_an_authors_text_stays_text():
    odd = NEAR | {"name": 'a "b"] é', "description": "one\n[queues.other]\x1b\ud800"}
    given = rule_set(
        odd, NEAR | {"name": "a-b-"}, comparison(of("mode", 'r"d'), "=", 'x"\n\\😀'), teams=[('r"d', 1, 1)]
    )
    queue = queue_of(given)
    assert list(queue["rules"]) == [odd["name"], "a-b-", "R2"]
    assert (queue["teams"][0]["name"], queue["rules"]["R2"]["values"]) == ('r"d', ['x"\n\\😀'])


def test_files_as_people_save_them_read_alike():
    clean = json.dumps(rule_set(NEAR), indent=1)
    lone = json.dumps(rule_set(NEAR | {"measurements": " flatten ( team[ * ].players.attributes[ skill ] )"}))
    for text in [
        clean.replace("\n", " // a remark\r\n"),
        "/* a title */" + clean[:-1] + ",}",
        clean.replace('"maxDistance": 1', '"maxDistance": "1.0"').replace('"1.0",', "1.0,"),
        clean.encode("utf-16"),
        lone,
        {"RuleSets": [{"RuleSetName": "x", "RuleSetBody": clean}]},
    ]:
        assert run(text).stdout == run(clean).stdout


def listing(reference, **attribute):
    rule = collection(everyone("maps"), "reference_intersection_count", reference, maxCount=0)
    return rule_set(rule, playerAttributes=[{"name": "maps", "type": "string_list", **attribute}])


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        (listing('["pit", "dust"]'), listing(["pit", "dust"])),
        (listing([IDS]), listing(IDS)),
        (listing("pit", default="[]"), listing("pit", default=[])),
        (rule_set(NEAR | {"referenceValue": [NEAR["referenceValue"]]}), rule_set(NEAR)),
        (rule_set(NEAR, expansions=None, algorithm=None), rule_set(NEAR)),
    ],
)
def test_a_quoted_list_a_list_of_one_and_a_null_mean_what_their_plain_forms_do(odd, plain):
    assert run(odd).stdout == run(plain).stdout


def test_of_two_equal_keys_the_last_counts_and_both_streams_say_so():
    result = run(json.dumps(rule_set(NEAR)).replace('"maxDistance"', '"maxDistance": 3, "maxDistance"'))
    assert "max = 6" in result.stdout
    assert "# Note: An object has the key 'maxDistance' twice" in result.stdout
    assert result.stderr.startswith("note: An object has the key 'maxDistance' twice")


@pytest.mark.parametrize(
    ("given", "word"),
    [
        (rule_set(RULES[-1]), "preference"),
        (rule_set(algorithm={"batchingPreference": "sorted", "sortByAttributes": ["skill"]}), "Sorted"),
        (
            rule_set(algorithm={"batchingPreference": "sorted", "sortByAttributes": ["mode", "skill"]}),
            "Sorted",
        ),
        (rule_set(algorithm={"strategy": "balanced", "balancedAttribute": "skill"}), "balanced"),
        (rule_set(algorithm={"batchingPreference": "fastestRegion"}), "fastestRegion"),
        (rule_set(algorithm={"backfillPriority": "low"}), "backfillPriority"),
        (rule_set(NEAR, expansions=[expansion("rules[R0].maxDistance", {1.5: 2})]), "rounded"),
        (rule_set(NEAR, expansions=[expansion("rules[R0].referenceValue", {5: 2})]), "moves"),
    ],
)
def test_what_is_approximate_is_said_twice(given, word):
    result = run(given)
    assert word in result.stderr
    assert re.search(f"# Note: .*{word}", result.stdout)
    assert any(word in note for note in json.loads(run(given, "--json").stdout)["notes"])


def compound(statement):
    return rule_set(NEAR, {"type": "compound", "statement": statement})


def expanded(target, steps):
    return rule_set(NEAR, expansions=[expansion(target, steps)])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "is empty"),
        ('{\n"teams": [}', "not JSON: line 2"),
        ("[]", "not a rule set"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
        pytest.param("{}" + " " * 10**6, "over 200,000 characters", id="long"),
        (rule_set(ruleLanguageVersion="2.0"), "ruleLanguageVersion: "),
        (rule_set(teams=[]), "teams: "),
        (rule_set(teams=[("red", 3, 2)]), "teams[red]: minPlayers is 3, above"),
        (rule_set(teams=[("red", 1, 1), ("red", 1, 1)]), "teams: two are named 'red'"),
        (rule_set(teams=[("red", 1, 101, 2)]), "at most 200 players, not 202"),
        (
            rule_set(playerAttributes=[{"name": "a", "type": "number", "default": "x"}]),
            "[a].default: must be a",
        ),
        (
            rule_set(algorithm={"strategy": "balanced", "balancedAttribute": "mode"}),
            "balancedAttribute: must",
        ),
        (rule_set(NEAR | {"type": "distanse"}), "rules[R0]: the type 'distanse' is not one of"),
        (rule_set(NEAR | {"maxDistanse": 1}), "rules[R0].maxDistanse: FlexMatch has no such key"),
        (rule_set(NEAR | {"maxDistance": "NaN"}), "rules[R0].maxDistance: must be between"),
        (rule_set(NEAR | {"maxDistance": -1}), "rules[R0].maxDistance: "),
        (rule_set(NEAR | {"minDistance": 2}), "rules[R0]: minDistance is 2, above"),
        (rule_set(NEAR | {"maxDistance": None}), "rules[R0]: a distance needs minDistance or"),
        (rule_set(NEAR | {"referenceValue": "high"}), "rules[R0].referenceValue: must be a number"),
        (rule_set(NEAR | {"measurements": of("elo")}), "rules[R0].measurements: the attribute 'elo' is not"),
        (rule_set(NEAR | {"measurements": of("skill", "green")}), "there is no team 'green'"),
        (rule_set(NEAR | {"measurements": f"mean({of('skill')})"}), "there is no function 'mean'"),
        (rule_set(NEAR | {"measurements": f"avg({of('skill')}"}), "do not pair up"),
        (rule_set(NEAR | {"measurements": f"avg({of('mode')})"}), "avg needs numbers"),
        (rule_set(NEAR | {"measurements": f"avg(avg({everyone('skill')}))"}), "is given a single one"),
        (rule_set(NEAR | {"measurements": "skill"}), "not of the form teams[NAME].players"),
        (rule_set(comparison(everyone("skill"), "<")), "rules[R0]: < needs numbers and a referenceValue"),
        (rule_set(collection(everyone("maps"), "contains", maxCount=1)), "contains needs a referenceValue"),
        (rule_set(comparison(everyone("mode"), "=", "\ud800")), "surrogate"),
        (listing([IDS, "pit"]), "either strings or one property expression"),
        (rule_set(collection(everyone("maps"), "contains", "pit", minCount=3)), "R0: asks for 3 players"),
        (rule_set({"type": "latency"}), "rules[R0]: a latency rule needs"),
        (compound("or(R0, R9)"), "rules[R1].statement: no rule named 'R9'"),
        (compound("not(R1)"), "no rule named 'R1' is defined before"),
        (compound("or(R0, R0"), "never closed"),
        (compound("nand(R0, R0)"), "'nand' is not one of"),
        (expanded("rules[R9].maxDistance", {5: 2}), "expansions[0].target: there is no rule 'R9'"),
        (expanded("rules[R0].maxLatency", {5: 2}), "a distance rule has no 'maxLatency'"),
        (expanded("rules[R0].maxDistance", {9: 2, 5: 3}), "expansions[0].steps: 5 s comes after 9 s"),
        (expanded("teams[red].minPlayers", {5: 0.5}), "is a count"),
    ],
)
def test_an_invalid_rule_set_is_refused_with_its_place_and_cause(given, message):
    result = run(given, code=1)
    assert result.stdout == ""
    assert result.stderr.startswith("error: invalid: standard input: ")
    assert message in result.stderr


@pytest.mark.parametrize("attribute", [{"name": "\x08\x0e0", "type": "number"}, {"name": "a", "\x1b[2J": 1}])
def test_a_refusal_has_no_control_character(attribute):
    with pytest.raises(Invalid) as refusal:
        translate(json.dumps(rule_set() | {"playerAttributes": [attribute]}))
    assert str(refusal.value).isprintable()
