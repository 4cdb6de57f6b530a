"""Puts the teams, the rules and the algorithm together as one queue."""

import math

from matchmaker.config.queues import QueueConfig
from matchmaker.errors import shorten
from matchmaker.importers.flexmatch.algorithm import translate_algorithm
from matchmaker.importers.flexmatch.compounds import NamedRules
from matchmaker.importers.flexmatch.context import Context
from matchmaker.importers.flexmatch.expansions import Expansions, Limit
from matchmaker.importers.flexmatch.gaps import SIZE_GAP
from matchmaker.importers.flexmatch.rules import translate_rule
from matchmaker.importers.flexmatch.schema import BatchDistance, Compound, Rule, RuleSet, Sort
from matchmaker.importers.flexmatch.source import place
from matchmaker.importers.flexmatch.statements import Operation, names_in, negated_in, parse_statement
from matchmaker.importers.flexmatch.teams import TeamSize, team_sizes
from matchmaker.importers.toml_output import Table

_USUAL_TTL = QueueConfig().ticket_ttl or math.inf


def translate_queue(rule_set: RuleSet, notes: list[str]) -> dict[tuple[str, ...], Table]:
    """The queue's table, under the empty path, and the tables within it."""
    title = f"From the FlexMatch rule set {rule_set.name}." if rule_set.name else "From a FlexMatch rule set."
    queue = Table(comments=[title, *filter(None, [rule_set.description])], notes=notes)
    expansions = Expansions(rule_set)
    teams = team_sizes(rule_set, expansions, notes)
    queue.settings["teams"] = [team.setting() for team in teams]
    if not all(team.always_full for team in teams) and len(teams) > 1:
        queue.settings[SIZE_GAP] = math.inf

    rules = _rules(rule_set, expansions, teams, queue)
    translate_algorithm(rule_set, queue, rules)
    if expansions.last_second >= _USUAL_TTL:
        queue.settings["ticket_ttl"] = 2 * expansions.last_second
        queue.comments.append("ticket_ttl outlasts the last expansion. Set it to your request timeout.")

    defaults = {each.name: each.default for each in rule_set.player_attributes if each.default is not None}
    return {
        (): queue,
        **({("defaults",): Table(defaults)} if defaults else {}),
        **{("rules", name): table for name, table in rules.tables.items()},
    }


def _rules(rule_set: RuleSet, expansions: Expansions, teams: list[TeamSize], queue: Table) -> NamedRules:
    statements = _statements(rule_set)
    inner = {name for tree in statements.values() for name in names_in(tree)}

    def context(rule: Rule, equal_teams: bool) -> Context:
        return Context(rule_set, expansions, teams, rule, rule.name not in inner, equal_teams)

    # A rule about sizes may come last, and still decides how those before it translate.
    plain = [rule for rule in rule_set.rules if not isinstance(rule, Compound)]
    gaps: list[Limit] = [
        each["max"]
        for rule in plain
        for each in translate_rule(context(rule, False))
        if each["kind"] == SIZE_GAP
    ]
    full = all(team.always_full and team.size == teams[0].size for team in teams)
    if gaps:
        queue.settings[SIZE_GAP] = Limit.lowest(gaps).setting()
    equal_teams = full or queue.settings.get(SIZE_GAP) == 0

    rules = NamedRules([rule.name for rule in rule_set.rules])
    for rule in rule_set.rules:
        given = context(rule, equal_teams)
        if isinstance(rule, Compound):
            translated = [rules.combination(rule.name, statements[rule.name])]
            if any(map(expansions.expands, negated_in(statements[rule.name]))):
                given.notes.append(
                    "A rule that expands under not or xor tightens this one. Every match keeps it, "
                    "but some may be missed."
                )
        else:
            translated = translate_rule(given)
        kept = [each for each in translated if each["kind"] != SIZE_GAP]
        if len(kept) < len(translated):
            queue.comments.append(f"{SIZE_GAP} stands for the rule {rule.name}.")
        notes = list(dict.fromkeys(given.notes))
        rules.add(rule.name, kept, [*filter(None, [rule.description]), *given.comments], notes)
        if not kept:
            queue.notes += notes
    for team in teams:
        name, comments = f"{team.name}-maxPlayers", [f"The expansion of {team.name}'s maxPlayers."]
        if team.shrinks:
            rules.add(overfull := f"{team.name}-overfull", [team.cap()], [f"A part of {name}."], [])
            note = "A falling maxPlayers tightens. Every match keeps it, but some may be missed."
            rules.add(name, [rules.combination(name, Operation("not", (overfull,)))], comments, [note])
        elif not team.most.constant:
            rules.add(name, [team.cap()], comments, [])
    return rules


def _statements(rule_set: RuleSet) -> dict[str, Operation | str]:
    statements: dict[str, Operation | str] = {}
    for index, rule in enumerate(rule_set.rules):
        if isinstance(rule, Compound):
            earlier = {each.name: each for each in rule_set.rules[:index]}
            with place(f"rules[{rule.name}].statement"):
                statements[rule.name] = parse_statement(rule.statement)
                for name in names_in(statements[rule.name]):
                    if name not in earlier:
                        raise ValueError(f"no rule named {shorten(name)} is defined before this one")
                    if isinstance(earlier[name], BatchDistance | Sort):
                        raise ValueError(
                            f"{name} is of type {earlier[name].type}, which a compound cannot use"
                        )
    return statements
