"""The one part of an assignment that the matchmaker reads."""

from typing import Any

PER_PLAYER = "per_player"


def own_part(assignment: dict[str, Any] | None, player_id: str) -> dict[str, Any] | None:
    """The assignment without other players' entries. A `per_player` that is no table has none of theirs."""
    if assignment is None or PER_PLAYER not in assignment:
        return assignment
    table = assignment[PER_PLAYER]
    own = {player_id: table[player_id]} if isinstance(table, dict) and player_id in table else {}
    return assignment | {PER_PLAYER: own}
