"""The one part of an assignment that the matchmaker reads."""

from collections.abc import Iterable
from typing import Any

PER_PLAYER = "per_player"


def own_part(assignment: dict[str, Any] | None, player_id: str) -> dict[str, Any] | None:
    """The assignment without other players' entries. A `per_player` that is no table has none of theirs."""
    if assignment is None or PER_PLAYER not in assignment:
        return assignment
    table = _table(assignment)
    own = {player_id: table[player_id]} if player_id in table else {}
    return assignment | {PER_PLAYER: own}


def without_entry(assignment: dict[str, Any] | None, player_id: str) -> dict[str, Any] | None:
    if assignment is None or player_id not in (table := _table(assignment)):
        return assignment
    return assignment | {PER_PLAYER: {name: entry for name, entry in table.items() if name != player_id}}


def inherited(
    parents: dict[str, Any] | None, player_ids: Iterable[str], own: dict[str, Any] | None = None
) -> dict[str, Any] | None:
    """A backfill's assignment: its parent's, with only its own players' entries, and those in `own`."""
    if not parents:
        return own or parents
    earlier = _table(parents)
    table = {player_id: earlier[player_id] for player_id in player_ids if player_id in earlier}
    table |= _table(own or {})
    return parents | {PER_PLAYER: table} if table or PER_PLAYER in parents else parents


def only_adds(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether `new` is `old` with entries for more players."""
    return new == old | {PER_PLAYER: _table(new) | _table(old)}


def _table(assignment: dict[str, Any]) -> dict[str, Any]:
    return table if isinstance(table := assignment.get(PER_PLAYER), dict) else {}
