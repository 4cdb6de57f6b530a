"""Writes an imported queue as TOML to keep: with comments, and each setting on one line."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

import tomli_w

_WIDTH = 110


@dataclass
class Table:
    """`notes` say where the translation is not exact. `comments` are the author's, or explain a choice."""

    settings: dict[str, Any] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def write(tables: dict[tuple[str, ...], Table]) -> str:
    blocks = []
    for path, table in tables.items():
        remarks = [*table.comments, *[f"Note: {note}" for note in table.notes]]
        lines = [line for remark in remarks for line in _comment(remark)]
        lines.append(f"[{'.'.join(map(_key, path))}]")
        lines += [_setting(key, value) for key, value in table.settings.items()]
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)


def _comment(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(
        printable, _WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )


def _setting(key: str, value: Any) -> str:
    line = f"{_key(key)} = {_inline(value)}"
    if len(line) > _WIDTH and isinstance(value, list):
        return "\n".join([f"{_key(key)} = [", *[f"    {_inline(item)}," for item in value], "]"])
    return line


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(str(key))} = {_inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").rstrip("\n")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)
