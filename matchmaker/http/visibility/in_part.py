"""What is shown of a field to those who may not see all of it."""

from collections.abc import Callable
from typing import Any

from matchmaker.errors import MatchmakerError, Unavailable
from matchmaker.http.visibility.allowed import PLAIN_RULES, REASON_CODES, Audience
from matchmaker.http.visibility.viewers import Viewer
from matchmaker.models.assignments import own_part
from matchmaker.models.matches import Match
from matchmaker.models.tickets import Explanation, Obstacle, PlayerExplanation, Sentence

WITHHELD = "withheld"

_CODES = frozenset(REASON_CODES.split())
_PLAIN = frozenset(PLAIN_RULES.split())


def _code(reason: str | None, viewer: Viewer) -> str | None:
    return reason if reason is None or reason in _CODES else WITHHELD


def _assignment(assignment: dict[str, Any] | None, viewer: Viewer) -> dict[str, Any] | None:
    return own_part(assignment, viewer.player_id) if viewer.player_id else None


def _own_player(ids: list[str], viewer: Viewer) -> list[str]:
    return [one for one in ids if one == viewer.player_id]


def _own_ticket(ids: list[str], viewer: Viewer) -> list[str]:
    return [one for one in ids if one == viewer.ticket_id]


def _sentence(sentence: Sentence) -> str:
    quoting = [rule for rule in sentence.rules if rule not in _PLAIN]
    return f"(This key may not read a sentence about {', '.join(quoting)}.)" if quoting else sentence.text


def _summary(told: Explanation | PlayerExplanation) -> str:
    return " ".join(map(_sentence, told.sentences))


def _obstacle(one: Obstacle) -> str:
    return one.message if one.rule in _PLAIN else f"{one.count} ruled out by {one.rule}"


# By the field's name, in whichever model or event, from its value.
OF_VALUE: dict[str, Callable[[Any, Viewer], Any]] = {
    "reason": _code,
    "assignment": _assignment,
    "player_ids": _own_player,
    "accepted": _own_player,
    "ticket_ids": _own_ticket,
}

# By the model's and the field's name, from the whole model.
OF_MODEL: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("Sentence", "text"): _sentence,
    ("Explanation", "summary"): _summary,
    ("PlayerExplanation", "summary"): _summary,
    ("Obstacle", "message"): _obstacle,
    ("ConfigVersion", "reason"): lambda version: "",
}


HEAD_COUNT = {
    "player_count": "Only for a player's token: how many players the match has.",
    "accepted_count": "Only for a player's token: how many of them have accepted.",
}


def head_count(match: Match) -> dict[str, int]:
    """All that a player learns of the others during a ready-check."""
    return {"player_count": len(match.player_ids), "accepted_count": len(match.accepted)}


def refusal_for(viewer: Viewer, error: MatchmakerError) -> dict[str, Any]:
    """The cause of an outage names servers and their settings, which are not a player's to know."""
    hidden = viewer.audience == Audience.PLAYER and isinstance(error, Unavailable)
    return error.as_dict() | ({"message": "matchmaking is unavailable; try again soon"} if hidden else {})
