"""The configurations that one run compares, each cut down to its queues and what a simulation can play."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from matchmaker.config import Config
from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.matching.queue_rules import Rules
from matchmaker.rating.models import model_of

# A report has this many colours.
MAX_VARIANTS = 8

# Keys that need a live player, and what is assumed in their place.
_LEFT_OUT = {
    "accept_within": "every ready-check is accepted at once",
    "heartbeat_ttl": "no heartbeat is missed",
    "joins_per_minute": "no join is rate-limited",
}
# Keys that act only once a match has begun.
_IN_PLAY = ("quit_penalty", "reconnect_grace", "bot_profile", "penalties", "reveal", "while_playing")


@dataclass
class Variant:
    label: str
    queue_name: str
    given: Config
    # The queues that are played beside it, and may share its tickets.
    beside: tuple[str, ...] = ()

    @property
    def queues(self) -> dict[str, QueueConfig]:
        return {name: self.given.queues[name] for name in (self.queue_name, *self.beside)}

    @cached_property
    def parts(self) -> list["Variant"]:
        """Each of its queues alone."""
        return [Variant(self.label, name, self.given) for name in self.queues] if self.beside else [self]

    @property
    def queue(self) -> QueueConfig:
        return self.given.queues[self.queue_name]

    @property
    def board(self) -> BoardConfig | None:
        return self.given.ratings.get(self.queue.rating or "")

    @property
    def needs_sigma(self) -> bool:
        return model_of(self.board).needs_sigma

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.queue, self.board)

    @property
    def playable(self) -> Config:
        # Nobody reports a replayed game, so its players would never be free to queue again.
        changes = {**dict.fromkeys(_LEFT_OUT), "while_playing": "allow"}
        queues = {name: one.model_copy(update=changes) for name, one in self.queues.items()}
        # The players stand for a whole board, on which all of them are ranked.
        ranked = {"placement_games": 0, "inactive_after": None, "decay": None}
        boards = {name: board.model_copy(update=ranked) for name, board in self.given.ratings.items()}
        return Config(queues=queues, ratings=boards)

    @property
    def assumptions(self) -> list[str]:
        queues = self.queues.values()
        assumed = [text for key, text in _LEFT_OUT.items() if any(getattr(one, key) for one in queues)]
        if self.given.delivery:
            assumed.append("a game server is found at once")
        if any(one.backfill or one.quit_penalty for one in queues):
            assumed.append("nobody leaves a match")
        return assumed


def load_variants(
    paths: Sequence[str], queue: str | None = None, beside: Sequence[str] = ()
) -> list[Variant]:
    """One for each file. Without a name, the queue is the first file's first."""
    names = [Path(path).stem for path in paths]
    if len(set(names)) < len(names):
        names = [f"{number}: {path}" for number, path in enumerate(paths, 1)]
    variants = []
    for path, label in zip(paths, names):
        config = Config.load(path)
        if not config.queues:
            raise Invalid(f"{path}: has no queue to simulate; add one, such as [queues.duel]")
        queue = queue or next(iter(config.queues))
        for name in (queue, *beside):
            if name not in config.queues:
                raise Invalid(f"{path}: has no queue {shorten(name)}; choose from {', '.join(config.queues)}")
        variants.append(Variant(label, queue, config, tuple(name for name in beside if name != queue)))
    return _few_enough(variants)


def sweep(base: Variant, text: str) -> list[Variant]:
    """One for each value in `key=value,value`, where the values are TOML."""
    key, _, listed = (part.strip() for part in text.partition("="))
    if key not in QueueConfig.model_fields:
        raise Invalid(f"--sweep: a queue has no key {shorten(key)}; write it as in window=50,100,200")
    if key in _LEFT_OUT or key in _IN_PLAY:
        raise Invalid(f"--sweep: {key} has no effect in a simulation; sweep a matching rule, such as window")
    try:
        values = tomllib.loads(f"values = [{listed}]")["values"]
    except (ValueError, RecursionError):
        values = [word.strip() for word in listed.split(",")]  # Words, whose quotes a shell takes away.
    if not values:
        raise Invalid(f"--sweep: {key} has no values; write it as in {key}=50,100,200")
    variants, data = [], base.given.model_dump(exclude_unset=True)
    for value in values:
        table = data["queues"][base.queue_name]
        seconds = key == "target_wait" and not isinstance(value, dict)
        table[key] = {**(table.get(key) or {}), "p90": value} if seconds else value
        try:
            variants.append(replace(base, label=f"{key}={_shown(value)}", given=Config.model_validate(data)))
        except ValidationError as error:
            raise Invalid.from_validation(error, "--sweep") from None
    return _few_enough(variants)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_shown(item)}" for key, item in value.items()) + "}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _few_enough(variants: list[Variant]) -> list[Variant]:
    if len(variants) > MAX_VARIANTS:
        raise Invalid(
            f"one run compares at most {MAX_VARIANTS} configurations, not {len(variants)}; split it"
        )
    return variants
