"""Names the translated rules, and joins them as compound statements say."""

from matchmaker.importers.flexmatch.context import Settings
from matchmaker.importers.flexmatch.gaps import SIZE_GAP
from matchmaker.importers.flexmatch.statements import Operation
from matchmaker.importers.toml_output import Table
from matchmaker.models.fields import MAX_ID_LENGTH


class NamedRules:
    """The queue's rules. One of FlexMatch's may take several, which are named after it."""

    def __init__(self, own_names: list[str]) -> None:
        self.tables: dict[str, Table] = {}
        self._own_names = set(own_names)
        self._parts: dict[str, list[str]] = {}
        self._derived: dict[tuple[str, str], str] = {}

    def add(self, name: str, rules: list[Settings], comments: list[str], notes: list[str]) -> None:
        self._parts[name] = []
        for number, settings in enumerate(rules, 1):
            wanted = name if len(rules) == 1 else f"{name}-{settings.get('team', number)}"
            free = self._free(wanted, name)
            self.tables[free] = Table(settings, comments, notes) if number == 1 else Table(settings)
            self._parts[name].append(free)

    def combination(self, name: str, tree: Operation | str) -> Settings:
        """The rule for a statement. It adds a rule for each part that cannot be written in place."""
        if isinstance(tree, Operation) and tree.operator == "not":
            options = self._options(name, tree.arguments[0])
            return {"kind": "none_of", "rules": [self._single(name, option) for option in options]}
        return {"kind": "any_of", "options": self._options(name, tree)}

    def _options(self, name: str, tree: Operation | str) -> list[list[str]]:
        """Lists of rules, such that the tree holds when all the rules of one list do."""
        if isinstance(tree, str):
            return [self._parts[tree]]
        if tree.operator == "not":
            return [[self._derive(name, self.combination(name, tree))]]
        arguments = [self._options(name, argument) for argument in tree.arguments]
        if tree.operator == "or":
            return [option for options in arguments for option in options]
        each = [options[0] if len(options) == 1 else [self._any(name, options)] for options in arguments]
        if tree.operator == "and":
            return [[rule for rules in each for rule in rules]]
        singles = [self._single(name, rules) for rules in each]
        return [
            [only, self._derive(name, {"kind": "none_of", "rules": singles[:place] + singles[place + 1 :]})]
            for place, only in enumerate(singles)
        ]

    def _single(self, name: str, rules: list[str]) -> str:
        return rules[0] if len(rules) == 1 else self._any(name, [rules])

    def _any(self, name: str, options: list[list[str]]) -> str:
        return self._derive(name, {"kind": "any_of", "options": options})

    def _derive(self, name: str, settings: Settings) -> str:
        key = (name, repr(settings))
        if key not in self._derived:
            negated = settings.get("rules", [])
            wanted = f"not-{negated[0]}" if len(negated) == 1 else f"{name}-part"
            self._derived[key] = self._free(wanted, None)
            self.tables[self._derived[key]] = Table(settings, [f"A part of {name}."])
        return self._derived[key]

    def _free(self, wanted: str, owner: str | None) -> str:
        name, number = wanted[:MAX_ID_LENGTH], 1
        while name in self.tables or name == SIZE_GAP or (name != owner and name in self._own_names):
            number += 1
            name = f"{wanted[: MAX_ID_LENGTH - 8]}-{number}"
        return name
