"""The whole configuration of a realm."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, ValidationError, model_validator

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import Delay, Lifetime, Span
from matchmaker.config.ladders import LadderConfig
from matchmaker.config.penalties import PenaltyConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.encoding import decode
from matchmaker.errors import Invalid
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
        try:
            text = decode(Path(path).read_bytes(), str(path))
            if not text.strip():  # A failed save must not pass for a realm with no queues.
                raise Invalid(f"{path}: the file is empty; add a queue, such as [queues.duel]")
            return cls.model_validate(tomllib.loads(text))
        except ValidationError as error:
            raise Invalid.from_validation(error, str(path)) from None
        except Invalid:
            raise
        except tomllib.TOMLDecodeError as error:
            # Text pasted from a page or a word processor looks right, so name what cannot be seen.
            pasted = any(char in text for char in "\N{NO-BREAK SPACE}\u201c\u201d")
            hint = "; the file has no-break spaces or curly quotes, so retype those" if pasted else ""
            raise Invalid(f"{path}: {error}{hint}") from None
        except RecursionError:
            raise Invalid(f"{path}: a value is nested too deeply") from None
        except OSError as error:
            raise Invalid(f"{path}: cannot be read: {error.strerror or error}") from None
        except ValueError as error:
            raise Invalid(f"{path}: {error}") from None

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
