"""Parses a compound rule's statement, such as `or(and(A, B), not(C))`."""

import re
from collections import deque
from typing import NamedTuple

from matchmaker.errors import shorten

_OPERATORS = ("and", "or", "not", "xor")
_DEEPEST = 32


class Operation(NamedTuple):
    operator: str
    arguments: tuple["Operation | str", ...]


def parse_statement(text: str) -> Operation | str:
    """A tree whose leaves are the names of rules."""
    tokens = deque(token for piece in re.split(r"([(),])", text) if (token := piece.strip()))
    tree = _term(tokens, 0)
    if tokens:
        raise ValueError(f"has {shorten(tokens[0])} after its end; check the brackets")
    return tree


def names_in(tree: Operation | str) -> list[str]:
    return [tree] if isinstance(tree, str) else [name for each in tree.arguments for name in names_in(each)]


def negated_in(tree: Operation | str) -> list[str]:
    if isinstance(tree, str):
        return []
    if tree.operator in ("not", "xor"):
        return names_in(tree)
    return [name for each in tree.arguments for name in negated_in(each)]


def _term(tokens: deque[str], depth: int) -> Operation | str:
    if not tokens or tokens[0] in "(),":
        raise ValueError(f"lacks a rule's name before {repr(tokens[0]) if tokens else 'its end'}")
    word = tokens.popleft()
    if not tokens or tokens[0] != "(":
        return word
    if (operator := word.lower()) not in _OPERATORS:
        raise ValueError(f"{shorten(word)} is not one of {', '.join(_OPERATORS)}")
    if depth == _DEEPEST:
        raise ValueError(f"is nested more than {_DEEPEST} deep")
    arguments: list[Operation | str] = []
    while tokens and tokens[0] == ("," if arguments else "("):
        tokens.popleft()
        arguments.append(_term(tokens, depth + 1))
    if not tokens or tokens.popleft() != ")":
        raise ValueError(f"{word}( is never closed")
    if (operator == "not") != (len(arguments) == 1):
        raise ValueError(f"{word} takes {'one argument' if operator == 'not' else 'two arguments or more'}")
    return Operation(operator, tuple(arguments))
