"""Translates a rule set of Amazon GameLift's FlexMatch, as `docs/flexmatch.md` describes."""

import re
import tomllib
from typing import NamedTuple

from pydantic import ValidationError

from matchmaker.config import Config
from matchmaker.errors import Invalid
from matchmaker.importers.flexmatch.queue import translate_queue
from matchmaker.importers.flexmatch.source import read
from matchmaker.importers.toml_output import write


class Imported(NamedTuple):
    """A whole configuration with one queue, and where it is only approximate."""

    queue: str
    toml: str
    notes: list[str]


def translate(text: str, queue: str | None = None, unnamed: str = "") -> Imported:
    """The queue is named `queue`, or after the rule set, or after `unnamed`. Raises `Invalid`."""
    rule_set, notes = read(text)
    queue = queue or _as_name(rule_set.name or "") or _as_name(unnamed) or "flexmatch"
    tables = translate_queue(rule_set, notes)
    try:
        toml = write({("queues", queue, *path): table for path, table in tables.items()})
        Config.model_validate(tomllib.loads(toml.encode().decode()))
    except UnicodeEncodeError:
        raise Invalid("a name or a value has half of a \\u surrogate pair") from None
    except ValidationError as error:
        raise Invalid.from_validation(error, "no queue can take its translation") from None
    every_note = [
        f"{path[-1]}: {note}" if path else note for path, table in tables.items() for note in table.notes
    ]
    return Imported(queue, toml, every_note)


def _as_name(text: str) -> str:
    """The nearest name that a queue may have."""
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", text).strip(".-")[:64]
