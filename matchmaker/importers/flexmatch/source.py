"""Reads a rule set's text, and says where it is wrong."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import json5
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from matchmaker.errors import Invalid, shorten
from matchmaker.importers.flexmatch.schema import RuleSet

# FlexMatch takes 65,535. The rest is room for comments and indentation.
MAX_CHARACTERS = 200_000
_PROBLEMS_SHOWN = 3


def read(text: str) -> tuple[RuleSet, list[str]]:
    """The rule set, and a note on each key that one object has twice."""
    notes: list[str] = []
    document = _parse(text, notes)
    # As `aws gamelift describe-matchmaking-rule-sets` prints it.
    match document:
        case {"RuleSets": [{"RuleSetBody": str(body)}]} | {"RuleSetBody": str(body)}:
            document = _parse(body, notes)
        case {"RuleSets": list(several)}:
            raise Invalid(f"holds {len(several)} rule sets; export one, with --names")
    if not isinstance(document, dict):
        raise Invalid("is not a rule set, which is a JSON object with ruleLanguageVersion and teams")
    try:
        return RuleSet.model_validate(document), notes
    except ValidationError as error:
        problems = [_describe(problem, document) for problem in error.errors()[:_PROBLEMS_SHOWN]]
        raise Invalid("; ".join(problems)) from None


@contextmanager
def place(where: str) -> Iterator[None]:
    """Gives a `ValueError` its place in the rule set, unless it already has a closer one."""
    try:
        yield
    except Invalid:
        raise
    except ValueError as error:
        raise Invalid(f"{where}: {error}") from None


def _parse(text: str, notes: list[str]) -> Any:
    def last_wins(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                notes.append(
                    f"An object has the key {shorten(key)} twice. As usual in JSON only the last counts, "
                    f"so {shorten(found[key])} is dropped."
                )
            found[key] = value
        return found

    if not text.strip():
        raise Invalid("the file is empty")
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"is over {MAX_CHARACTERS:,} characters, far more than a rule set can be")
    try:
        # json5 leaves an escaped emoji as two surrogates, which json joins.
        return json.loads(json.dumps(json5.loads(text, object_pairs_hook=last_wins)))
    except RecursionError:
        raise Invalid("is nested too deeply for a rule set") from None
    except ValueError as error:
        raise Invalid("is not JSON: " + re.sub(r"^<string>:(\d+) ", r"line \1: ", str(error))) from None


def _describe(problem: ErrorDetails, document: Any) -> str:
    """Names list items as expansions do, `rules[FairSkill].maxDistance`, where they have a name."""
    path, node = "", document
    for part in problem["loc"]:
        if isinstance(part, int):
            node = node[part] if isinstance(node, list) else None
            name = node.get("name") if isinstance(node, dict) else None
            path += f"[{name if isinstance(name, str) and name and name.isprintable() else part}]"
        elif isinstance(node, dict) and (part in node or part != node.get("type")):
            path, node = f"{path}.{part if part.isprintable() else shorten(part)}", node.get(part)
    cause = {
        "extra_forbidden": "FlexMatch has no such key here; check its spelling",
        "missing": "is required",
        "model_type": "must be an object",
        "union_tag_not_found": "needs a type",
        "union_tag_invalid": "the type {tag!r} is not one of {expected_tags}".format_map(
            {"tag": "", "expected_tags": ""} | problem.get("ctx", {})
        ),
        "value_error": problem["msg"].removeprefix("Value error, "),
    }.get(problem["type"], f"{problem['msg']} (got {shorten(problem['input'])})")
    return f"{path.lstrip('.')}: {cause}" if path else cause
