"""What the dashboard's pages read. These shapes are the package's own, and may change in any release."""

from typing import Literal

from pydantic import BaseModel

from matchmaker.models.matches import Match, PlayerState
from matchmaker.models.players import RatingPoint
from matchmaker.models.ratings import Rating


class Hit(BaseModel):
    kind: Literal["player", "ticket", "match", "lobby"]
    id: str


class Findings(BaseModel):
    """`exact` hits have the very id, and the others begin with it. `partial` searches stopped early."""

    hits: list[Hit] = []
    exact: bool = False
    partial: bool = False


class Standing(BaseModel):
    """A player now. `ratings` are by board, and `quit_penalty_until` ends a `quit_penalty`."""

    state: PlayerState
    ratings: dict[str, Rating]
    quit_penalty_until: float | None


class Past(BaseModel):
    """A player's ended matches and changes of rating, newest first.

    They reach as far as the `history`, as Redis's `retention`, or only the player's last few `tickets`.
    `problem` is why the history could not be read. `older` says that there is another page of matches.
    """

    matches: list[Match]
    points: list[RatingPoint]
    reach: Literal["history", "retention", "tickets"]
    problem: str | None = None
    older: bool = False


class BoardPage(BaseModel):
    """Some `ranked` players. The `unranked` lack `placement_games`, or were away `inactive_after` s."""

    ratings: list[Rating]
    ranked: int
    unranked: int
    roles: list[str]
    placement_games: int
    inactive_after: float | None


class Sharing(BaseModel):
    """How many of a queue's tickets wait in each of the `others` too. If `partial`, there may be more."""

    others: dict[str, int]
    partial: bool


class Mark(BaseModel):
    """An operator's action on a queue, for its charts."""

    at: float
    queue: str
    action: str


class Hold(BaseModel):
    """The players of a sample whom one rule holds back most. With no `rule`, none stands in their way."""

    rule: str | None
    players: int
    ticket_id: str
    summary: str


class Holds(BaseModel):
    """`sampled` of the queue's `waiting` tickets, by what holds them back, the most players first."""

    waiting: int
    sampled: int
    holds: list[Hold]
