"""The whole configuration of a realm."""

import os
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import Delay, Lifetime, Span
from matchmaker.config.feasibility import impossibilities
from matchmaker.config.ladders import LadderConfig
from matchmaker.config.lobbies import LobbyConfig
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.config.toml_files import load_toml
from matchmaker.models.fields import Input, Name, Table

MAX_QUEUES = 1_000


class DeliveryConfig(Input):
    mode: Literal["rq", "direct"] = Field(
        default="rq", description="Call the game server from RQ jobs, or from the worker's own threads."
    )
    attempts: Annotated[int, Field(strict=True, ge=1, le=100)] = Field(
        default=3, description="Calls before the match fails and its tickets wait again."
    )
    attempt_timeout: Span = Field(default=10, description="Seconds that one call may take.")
    place_within: Span = Field(default=60, description="Seconds that placement may take in all.")
    abort_unreported: Annotated[bool, Field(strict=True)] = Field(
        default=False, description="Also tell the game server when a ready match ends without its report."
    )


class Config(Input):
    queues: Table[Name, QueueConfig] = Field(
        default_factory=dict, max_length=MAX_QUEUES, description="The queues, by name."
    )
    ratings: Table[Name, BoardConfig] = Field(
        default_factory=dict, description="The boards of ratings, by name."
    )
    ladders: Table[Name, LadderConfig] = Field(
        default_factory=dict, description="The 1v1 arena ladders, by name."
    )
    delivery: DeliveryConfig | None = Field(
        default=None,
        description="With this table, even an empty one, a match is `placing` until a game server takes it.",
    )
    lobbies: LobbyConfig = Field(default_factory=LobbyConfig, description="The limits on lobbies.")
    penalties: PenaltyConfig | None = Field(
        default=None, description="Lock-outs for declining and for leaving."
    )
    retention: Delay = Field(
        default=3_600, description="Seconds that Redis keeps finished tickets and matches."
    )
    event_retention: Delay = Field(default=3_600, description="Seconds that events are kept at least.")
    history_retention: Lifetime = Field(
        default=None, description="Seconds that the SQL history keeps a match."
    )
    ticket_history_retention: Lifetime = Field(
        default=30 * 86_400,
        description="Seconds that the SQL history keeps an ended ticket, at most `history_retention`.",
    )
    max_unarchived: Annotated[int, Field(strict=True, ge=0, le=10**9)] | None = Field(
        default=None,
        description="The most ended matches that Redis keeps while the history is away; by default all.",
    )
    max_events: Annotated[int, Field(strict=True, ge=1, le=10**10)] = Field(
        default=1_000_000, description="The hard cap on the event stream, read or not."
    )
    platform_forfeits: StrictBool = Field(
        default=False, description="Whether the platform's key may take a player out of a rated match."
    )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file. Whatever is wrong with it raises `Invalid`."""
        return load_toml(cls, path, "add a queue, such as [queues.duel]")

    def penalties_in(self, queue: str) -> PenaltyConfig | None:
        return (queue in self.queues and self.queues[queue].penalties) or self.penalties

    def roles_on(self, board: str) -> list[str]:
        """Those of the queues that the board rates."""
        queues = [queue for queue in self.queues.values() if queue.rating == board]
        return list(dict.fromkeys([role for queue in queues for team in queue.layout for role in team.roles]))

    def boards_in_use(self) -> list[tuple[str, str]]:
        """The path of each rated queue and ladder, and its board."""
        used = [(f"queues.{name}", queue.rating) for name, queue in self.queues.items()]
        used += [(f"ladders.{name}", ladder.rating) for name, ladder in self.ladders.items()]
        return [(where, board) for where, board in used if board is not None]

    @model_validator(mode="after")
    def _boards_exist(self) -> Self:
        for where, board in self.boards_in_use():
            if board not in self.ratings:
                raise ValueError(f"{where}.rating: there is no board {board!r}; add [ratings.{board}]")
        for name, queue in self.queues.items():
            by_role = queue.rating and self.ratings[queue.rating].by_role
            if by_role and queue.match_by == "percentile" and any(team.roles for team in queue.layout):
                raise ValueError(f"queues.{name}.match_by: a board with by_role matches by rating; remove it")
        return self

    @model_validator(mode="after")
    def _rules_can_hold(self) -> Self:
        for name, queue in self.queues.items():
            if queue.rules and (problem := next(impossibilities(queue), None)):
                raise ValueError(f"queues.{name}.{problem}")
        return self
