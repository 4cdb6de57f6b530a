"""A queue's configuration, compiled for the planner and for `join.lua`."""

import logging
import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from matchmaker.config import Config
from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.lifecycle.backfill import structure_digest
from matchmaker.lifecycle.deadlines import first_status
from matchmaker.models.fields import MAX_POOLS
from matchmaker.models.realm import QueueState
from matchmaker.rating.models import model_of
from matchmaker.rules.applied import Applied
from matchmaker.rules.registry import MissingKind
from matchmaker.rules.schedule import Schedule
from matchmaker.store.configuration.arrival import lua_can_match
from matchmaker.store.format.records import board_keys, encode_skill

# The rules are loaded when they are first needed, which for most commands is never.
if TYPE_CHECKING:
    from matchmaker.matching.queue_rules import Rules


@dataclass
class Queue:
    name: str
    realm_config: Config
    state: QueueState
    # What `target_wait` has multiplied its players' patience by.
    scale: float = 1

    def __post_init__(self) -> None:
        self.config = self.realm_config.queues[self.name].in_force()
        self.board: BoardConfig | None = self.realm_config.ratings.get(self.config.rating or "")
        self.model = model_of(self.board)
        self.by_role = bool(self.board and self.board.by_role) and any(t.roles for t in self.config.layout)
        self.remembers_ms = self.config.remembers_ms
        self.percentile = self.config.match_by == "percentile"
        # Why this process can do nothing with the queue, if it lacks a plug-in.
        self.lacks = "; ".join(
            f"queue {self.name!r} needs the kind {rule.kind!r} for its rule {name!r}, which this process"
            " lacks; install the plug-in here too"
            for name, rule in self.config.rules.items()
            if isinstance(rule, MissingKind)
        )
        self._warned = False
        self.status, self.status_ms = first_status(self.realm_config, self.config)

    def warn_of_lack(self) -> None:
        if not self._warned:
            self._warned = True
            logging.getLogger("matchmaker.worker").error(self.lacks)

    @cached_property
    def rules(self) -> "Rules":
        from matchmaker.matching.queue_rules import Rules

        rules = Rules(self.config, self.board)
        rules.learned = rules.learned._replace(scale=self.scale)
        return rules

    @cached_property
    def rules_of_one_ticket(self) -> list[Applied]:
        from matchmaker.rules.hopeless import can_judge_alone

        return [each for each in self.rules.named_rules.hard if can_judge_alone(each)]

    @cached_property
    def rules_of_one_player(self) -> list[Applied]:
        from matchmaker.rules.hopeless import may_stop_one_player

        smallest = min(self.team_sizes.values())
        return [each for each in self.rules_of_one_ticket if may_stop_one_player(each, smallest)]

    @cached_property
    def team_sizes(self) -> dict[str, int]:
        return {team.name: team.size for team in self.config.layout}

    @cached_property
    def structure(self) -> int:
        return structure_digest(self.config)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return (f"arrivals:{self.name}", *board_keys(self.config.rating))

    @cached_property
    def shape(self) -> str | None:
        """`duel` or `group` if join.lua could match this queue's solo tickets; only structure decides."""
        config = self.config
        if config.roles or config.overlap:
            return None
        if config.teams == 1:
            return "group"
        return "duel" if config.teams == 2 and config.team_size == 1 else None

    @cached_property
    def takes_bare_tickets(self) -> bool:
        """Whether an id and a rating are all that a solo ticket needs, and are stored as they come."""
        config = self.config
        reads_attributes = config.split_by or config.overlap or config.rules or config.rating_from is not None
        return not (reads_attributes or self.model.needs_sigma or self.percentile)

    @cached_property
    def for_lua(self) -> bytes:
        """The queue's entry in the JSON object of rules that `join.lua` takes."""
        config = self.config
        rules: dict[str, Any] = {
            "name": self.name,
            "status": self.status,
            "status_ms": self.status_ms,
            "ttl": str(ms(config.ticket_ttl)) if config.ticket_ttl else "",
            "beat": str(ms(config.heartbeat_ttl)) if config.heartbeat_ttl else "",
            "delivered": self.realm_config.delivery is not None,
            "paused": self.state == "paused",
            "draining": self.state == "draining",
            "joins_per_minute": config.joins_per_minute,
            "quit_penalty": config.quit_penalty > 0,
            "penalties": self._locks_out and (self.name if config.penalties else ""),
            "exclusive": config.refuses_playing and exclusive_queues(self.realm_config),
            "max_pools": MAX_POOLS,
            "board": config.rating,
            "initial": self.board and encode_skill(self.model.initial()),
            "by_role": self.by_role,
            "percentile": self.percentile,
            "max_party_spread": None if config.rating_from else config.max_party_spread,
            "party_max": config.party_rating == "max",
        }
        if self._matches_on_arrival():
            rules |= {
                "arrival": self.shape,
                "size": config.match_size,
                "tie_break": config.tie_break,
                "widen_by_oldest": config.widen_by == "oldest",
                "window": _flat(config.window),
                "max_rtt": _flat(config.max_rtt),
                "first_step_ms": self._first_step_ms(),
                **self.model.for_scripts(),
            }
        # Null is truthy in Lua.
        given = {key: value for key, value in rules.items() if value is not None and value is not False}
        return to_json({self.name: given})[1:-1]

    @property
    def _locks_out(self) -> bool:
        rules = self.realm_config.penalties_in(self.name)
        return rules is not None and bool(rules.decline or rules.leave)

    def _matches_on_arrival(self) -> bool:
        return self.shape is not None and self.state != "paused" and lua_can_match(self.config)

    def _first_step_ms(self) -> int | None:
        """When the planner must first look at a ticket that join.lua has proven to have no full match."""
        config = self.config
        fewest = config.min_players.values if config.min_players else (config.match_size,)
        # In a group, a newcomer can complete a short-handed or bot match for those who have waited.
        if self.shape == "group" and (config.bots_after is not None or fewest[-1] < config.match_size):
            return 0
        if config.bots_after == 0 or fewest[0] < config.match_size:
            return 0
        return min(self.rules.steps_ms, default=None)


def exclusive_queues(config: Config) -> str:
    """For `include/playing.lua`: the queues whose live matches keep a player out of each other."""
    return " ".join(["", *[name for name, queue in config.queues.items() if queue.refuses_playing], ""])


def _flat(schedule: Schedule | None) -> list[float] | None:
    if schedule is None:
        return None
    steps = zip(schedule.steps_ms, schedule.values)
    return [number for step, value in steps for number in (step, -1 if math.isinf(value) else value)]
