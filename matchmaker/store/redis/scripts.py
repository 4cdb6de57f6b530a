"""Assembles each Lua script from its file and its includes.

A line `--! include a b` pulls in `include/a.lua` and `include/b.lua`, once each. A line `--! keys x y`
declares the realm's keys `x` and `y`, which the script then has as `K.x` and `K.y`. Every script
starts with `opening.lua` and `base.lua`. One with the line `--! any format` runs on an older realm as it is,
and so does not start a migration. One with `--! then b` goes on into the whole of the script `b`.
"""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_DIRECTIVE = re.compile(r"^--! (include|keys|then) (.+)$", re.MULTILINE)
_KEY = re.compile(r"\bK\.(\w+)")
_FUNCTION = re.compile(r"^local function (\w+)\((?:.* end$|.*\n(?:(?: .*)?\n)*?end$)", re.MULTILINE)
_COMMENT = re.compile(r"^ *--.*$", re.MULTILINE)
_LITERAL = r"-?\d+|'[^'\n]*'"
_FROM_LUA = r"(?:redis|table|string|math|cjson)\.\w+|tonumber|pairs|unpack"
_VALUE = re.compile(f"{_LITERAL}|{_FROM_LUA}")
# A declaration of constants; or a comment or a string, which stay; or a name that is not a field's.
_TOKEN = re.compile(
    rf"^local (?P<names>[\w, ]+) = (?P<values>(?:(?:{_VALUE.pattern})(?:, |$))+)$"
    r"""|--.*|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|(?<=local )\w+|(?<![\w:])(?<![^.]\.)\w+\b(?! = )""",
    re.MULTILINE,
)
_STORE = Path(__file__).parent.parent
# A script and its includes lie beside the Python that uses them, and are known by their names alone.
_FILES = {path.name: path for path in _STORE.glob("*/*.lua")} | {
    f"include/{path.name}": path for path in _STORE.glob("*/include/*.lua")
}


@dataclass(frozen=True, slots=True)
class Script:
    name: str
    source: str
    sha: bytes
    keys: tuple[str, ...]
    any_format: bool = False


@cache
def script(name: str) -> Script:
    parts: dict[str, str] = {}
    keys: dict[str, None] = {}

    def add(path: str) -> None:
        if path in parts:
            return
        text = _FILES[path].read_text(encoding="utf-8")
        for directive, names in _DIRECTIVE.findall(text):
            for word in names.split():
                if directive == "keys":
                    keys[word] = None
                elif directive == "include":
                    add(f"include/{word}.lua")
        parts[path] = text
        for directive, word in _DIRECTIVE.findall(text):
            if directive == "then":
                add(f"{word}.lua")

    add("include/opening.lua")
    add("include/base.lua")
    add(f"{name}.lua")
    # Filled in here, since a table of names would be built again on every call.
    numbers = {key: number for number, key in enumerate(keys, 1)}
    body = _KEY.sub(lambda found: f"KEYS[{numbers[found[1]]}]", _without_unused("\n".join(parts.values())))
    source = with_constants_inlined(f"local FIXED_KEYS = {len(keys)}\n{body}")
    sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest().encode()
    return Script(name, source, sha, tuple(keys), "\n--! any format\n" in parts[f"{name}.lua"])


def _without_unused(source: str) -> str:
    """Redis builds every function of a script anew on each call, so those that nothing calls are left out."""
    uses = Counter(re.findall(r"\w+", _COMMENT.sub("", source)))
    smaller = _FUNCTION.sub(lambda found: found[0] if uses[found[1]] > 1 else "", source)
    return source if smaller == source else _without_unused(smaller)


def with_constants_inlined(source: str) -> str:
    """Puts each value in place of its name, for top-level constants and aliases of Lua's own functions.

    Otherwise each function captures them anew on every call, which is a third of the cost of building it.
    A later local of the same name becomes a syntax error, and so cannot be misread.
    """
    constants: dict[str, str] = {}

    def replace(found: re.Match[str]) -> str:
        if not found["names"]:
            return constants.get(found[0], found[0])
        declared = dict(zip(found["names"].split(", "), _VALUE.findall(found["values"]), strict=True))
        if not all(name.isupper() or value[0].isalpha() for name, value in declared.items()):
            return found[0]
        constants.update({name: one if one[0].isalpha() else f"({one})" for name, one in declared.items()})
        return ""

    return _TOKEN.sub(replace, source)


def script_names() -> list[str]:
    return sorted(name.removesuffix(".lua") for name in _FILES if "/" not in name)
