"""Reads what is typed: numbers, pairs, and a name that may be left out."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import click

from matchmaker.errors import Invalid, shorten
from matchmaker.store.paging import MAX_OFFSET, MAX_PAGE
from matchmaker.store.realm import unknown

LIMIT = click.IntRange(1, MAX_PAGE)
OFFSET = click.IntRange(0, MAX_OFFSET)

_Function = TypeVar("_Function", bound=Callable[..., Any])
_WHOLE = re.compile(r"[+-]?[0-9]{1,30}")
_NEGATIVE = re.compile(r"-(?:[0-9.]|inf|nan)", re.IGNORECASE)
# No argument of a process can hold it.
_MARK = "\0"


class TakesNegatives(click.Command):
    """Reads `-40` as an argument. Click's own way would read a mistyped option as one too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [one for one in self.params if isinstance(one, click.Option) and not one.is_flag]
        with_value = {flag for option in options for flag in option.opts}
        marked = [
            _MARK + arg if _NEGATIVE.match(arg) and before not in with_value else arg
            for before, arg in zip(["", *args], args)
        ]
        rest = super().parse_args(ctx, marked)
        ctx.params = {k: v.removeprefix(_MARK) if isinstance(v, str) else v for k, v in ctx.params.items()}
        return rest


def whole(name: str, text: str) -> int:
    if not _WHOLE.fullmatch(text):
        raise Invalid(f"{name}: must be a whole number, such as 1500, not {shorten(text)}")
    return int(text)


def number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise Invalid(f"{name}: must be a number, not {shorten(text)}") from None


def pairs(option: str, texts: Iterable[str]) -> list[tuple[str, str]]:
    for text in texts:
        if "=" not in text:
            raise Invalid(f"{option}: {shorten(text)} has no '='; write it as NAME=VALUE")
    return [(name, value) for name, _, value in (text.partition("=") for text in texts)]


def column_option(command: _Function) -> _Function:
    return click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=HEADING",
        callback=lambda ctx, option, texts: dict(pairs("--column", texts)),
        help="Read a field from a column of another name, as in player=profile_id. May be repeated.",
    )(command)


def audit_options(*, required: bool) -> Callable[[_Function], _Function]:
    kind: dict[str, Any] = {"required": True} if required else {"default": ""}
    who = kind if required else {"default": lambda: os.environ.get("USER") or "command line"}
    by = click.option("--by", metavar="WHO", help="For the audit trail.", **who)
    reason = click.option("--reason", metavar="WHY", help="For the audit trail.", **kind)
    return lambda command: by(reason(command))


def the_one(kind: str, given: str | None, known: Collection[str]) -> str:
    """The name that was given with `--KIND`, or the only one that there is."""
    if given is not None:
        if given not in known:
            raise Invalid(unknown(kind, given, known))
        return given
    if not known:
        raise Invalid(f"the realm has no {kind}; run `matchmaker apply FILE`, or try `matchmaker up`")
    if len(known) > 1:
        raise Invalid(f"the realm has several {kind}s; choose with --{kind}: {', '.join(known)}")
    return next(iter(known))


key_option = click.option("--key", help="Your own name for this call. A repeat with it changes nothing.")
