"""What the headings of a table, or the keys of a JSON row, stand for."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from matchmaker.errors import Invalid, shorten
from matchmaker.files.cells import Reader

PLAYER = "player"
RATING_FIELDS = ("rating", "mu", "sigma")

# How alike two headings must be for one to count as a misspelling: `ratnig` is, `name` for `games` is not.
_MISSPELLING = 0.8
_PREFIXED = re.compile(r"([A-Za-z]+)[.:_\s]+(.+)")
_PUNCTUATION = re.compile(r"[\W_]+")


class Column(NamedTuple):
    """Where a value goes: to `field`, or to `key` in the mapping `field`."""

    heading: str
    field: str
    key: str | None
    read: Reader


def plain(heading: str) -> str:
    """A heading without case, spaces or punctuation."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", heading).casefold())


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of file.

    `prefixes` maps the `rtt` of `rtt.eu` to a field and its reader. Any other heading goes where the prefix
    `others` would send it, or is skipped.
    """

    fields: Mapping[str, Reader]
    aliases: Mapping[str, str]
    # More headings, the likeliest first. One counts only where its field has no surer column.
    also: Mapping[str, str] = field(default_factory=dict)
    # The fields that can name a row's player.
    players: Sequence[str] = (PLAYER,)
    prefixes: Mapping[str, tuple[str, Reader]] = field(default_factory=dict)
    others: str | None = None
    # The columns of which a row needs one, the usual one first, and a header that has it.
    values: Sequence[str] = RATING_FIELDS
    example: str = "player,rating"
    # Added to a refusal, by readers whose command can name a column.
    hint: str = ""
    # The headings that the user has named, which the file must have.
    named: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "aliases", {**{plain(name): name for name in self.fields}, **self.aliases})

    def naming(self, headings: Mapping[str, str]) -> "Layout":
        """This layout, with each of these fields in the column of the given heading, and in no other."""
        named = {}
        for name, heading in headings.items():
            if (known := self.aliases.get(plain(name)) or self.also.get(plain(name))) is None:
                raise Invalid(f"--column: there is no {shorten(name)}; choose from {', '.join(self.fields)}")
            named[plain(heading)] = known
        others = {alias: name for alias, name in self.aliases.items() if name not in named.values()}
        layout = replace(self, named=tuple(named))
        object.__setattr__(layout, "aliases", others | named)
        return layout

    def likeness(self, headings: Sequence[str]) -> int:
        """How many known columns a row names, if the player is among them."""
        known = {self.aliases.get(name) or self.also.get(name) for name in map(plain, headings)} - {None}
        return len(known) if known & {*self.players, "id"} or self.named else 0

    def columns(self, headings: Sequence[str]) -> list[Column | None]:
        """A column for each heading, or None for one to skip. A doubtful heading raises `ValueError`."""
        headings = ["" if heading.lstrip().startswith("#") else heading.strip() for heading in headings]
        if absent := set(self.named).difference(map(plain, headings)):
            raise ValueError(
                f"--column names {shorten(min(absent))}, but no heading is that; check its spelling"
            )
        columns = [self._known(heading) for heading in headings]
        self._add_others(headings, columns)
        if not any(column and column.field in self.players for column in columns):
            columns = [self._id_as_player(column) for column in columns]
        present = {column.field for column in columns if column}
        for index, heading in enumerate(headings):
            if heading and columns[index] is None and plain(heading) not in self.also:
                columns[index] = self._unknown(heading, present)
        if present.isdisjoint(self.players):
            raise ValueError(f"nothing is named {PLAYER!r}; every row needs a player{self.hint}")
        seen: dict[tuple[str, str | None], Column] = {}
        for column in filter(None, columns):
            if (first := seen.setdefault((column.field, column.key), column)) is not column:
                raise ValueError(
                    f"{shorten(first.heading)} and {shorten(column.heading)} mean the same; remove one"
                )
        return columns

    def _known(self, heading: str) -> Column | None:
        if name := self.aliases.get(plain(heading)):
            return Column(heading, name, None, self.fields[name])
        if (parts := _PREFIXED.fullmatch(heading)) and parts[1].lower() in self.prefixes:
            name, read = self.prefixes[parts[1].lower()]
            # Capitals in the prefix show that the heading's case is a style, and not part of the key.
            return Column(heading, name, parts[2] if parts[1].islower() else parts[2].lower(), read)
        return None

    def _add_others(self, headings: Sequence[str], columns: list[Column | None]) -> None:
        free = {plain(heading): index for index, heading in enumerate(headings) if columns[index] is None}
        present = {column.field for column in columns if column}
        for alias, name in self.also.items():
            if alias in free and name not in present:
                present.add(name)
                columns[free[alias]] = Column(headings[free[alias]], name, None, self.fields[name])

    def _id_as_player(self, column: Column | None) -> Column | None:
        if column and plain(column.heading) == "id":
            return Column(column.heading, PLAYER, None, self.fields[PLAYER])
        return column

    def _unknown(self, heading: str, present: set[str]) -> Column | None:
        absent = [alias for alias, name in self.aliases.items() if name not in present]
        close = difflib.get_close_matches(plain(heading), absent, n=1, cutoff=_MISSPELLING)
        if close or present.isdisjoint(self.values):
            meant = self.aliases[close[0]] if close else self.values[0]
            keep = f", put '{self.others}.' before it to keep it" if self.others else ""
            raise ValueError(
                f"the column {shorten(heading)} is unknown; name it {meant!r} if it is that{keep}, "
                f"or put '#' before it to skip it{self.hint}"
            )
        if self.others is None:
            return None
        name, read = self.prefixes[self.others]
        return Column(heading, name, "_".join(heading.lower().split()), read)
