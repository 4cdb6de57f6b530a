"""The whole configuration of a realm."""

import os
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import Delay, Lifetime, Span
from matchmaker.config.feasibility import impossibilities
from matchmaker.config.ladders import LadderConfig
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.config.toml_files import load_toml
from matchmaker.models.fields import Input, Name

MAX_QUEUES = 1_000


class DeliveryConfig(Input):
    mode: Literal["rq", "direct"] = "rq"
    attempts: Annotated[int, Field(strict=True, ge=1, le=100)] = 3
    attempt_timeout: Span = 10
    place_within: Span = 60
    abort_unreported: Annotated[bool, Field(strict=True)] = False


class Config(Input):
    queues: dict[Name, QueueConfig] = Field(default_factory=dict, max_length=MAX_QUEUES)
    ratings: dict[Name, BoardConfig] = Field(default_factory=dict)
    ladders: dict[Name, LadderConfig] = Field(default_factory=dict)
    delivery: DeliveryConfig | None = None
    penalties: PenaltyConfig | None = None
    retention: Delay = 3_600
    event_retention: Delay = 3_600
    history_retention: Lifetime = None
    max_unarchived: Annotated[int, Field(strict=True, ge=0, le=10**9)] = 100_000
    max_events: Annotated[int, Field(strict=True, ge=1, le=10**10)] = 1_000_000
    platform_forfeits: StrictBool = True

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file. Whatever is wrong with it raises `Invalid`."""
        return load_toml(cls, path, "add a queue, such as [queues.duel]")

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
        return self

    @model_validator(mode="after")
    def _rules_can_hold(self) -> Self:
        for name, queue in self.queues.items():
            if queue.rules and (problem := next(impossibilities(queue), None)):
                raise ValueError(f"queues.{name}.{problem}")
        return self
