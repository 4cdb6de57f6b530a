"""What an operator sees of a realm."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from matchmaker.models.servers import Shortage

QueueState = Literal["open", "paused", "draining"]


class Event(BaseModel):
    """One entry of the realm's stream. `id` is its place there, from which a reader can resume."""

    id: str
    v: int
    type: str
    at: float
    data: dict[str, Any]


class Histogram(BaseModel):
    """`counts[i]` values were at most `bounds[i]` and above the bound before; the last count is the rest."""

    bounds: list[float]
    counts: list[int]
    sum: float = 0.0


class RuleStatus(BaseModel):
    """Matches made that would not have kept a named rule at once, and that broke it as a preference."""

    relaxed: int
    broken: int


class QueueStatus(BaseModel):
    """A queue now, and its totals since it was created. `held` tickets are proposed or placing.

    `waits` (seconds) and `spreads` (rating points) leave out matches with bots. `quality` has figures of
    `Match.quality`, for all-human matches of several teams and more than two seats, as they were made.
    """

    name: str
    state: QueueState
    waiting: int
    visiting: int = Field(default=0, description="Those of the waiting tickets that have it in their `also`.")
    held: int
    oldest_wait: float | None
    human_matches: int
    bot_matches: int
    private_matches: int
    cancelled: int
    expired: int
    requeued: int
    placement_failures: int
    waits: Histogram
    bot_waits: Histogram
    spreads: Histogram
    quality: dict[str, Histogram] = Field(default_factory=dict)
    rules: dict[str, RuleStatus] = Field(default_factory=dict)
    unfinished_searches: int = 0
    target_p90: float | None = Field(default=None, description="The seconds of its `target_wait`, if any.")
    window_scale: float | None = Field(
        default=None, description="What `target_wait` multiplies the window by now. Null without a target."
    )


class ConsumerStatus(BaseModel):
    """A consumer group. `lag` is None when Redis cannot tell."""

    name: str
    pending: int
    lag: int | None


class WorkerStatus(BaseModel):
    name: str
    started_at: float
    seen_at: float


class HistoryStatus(BaseModel):
    """What the history has yet to get."""

    unarchived: int = Field(description="Ended matches that it lacks, or has an older copy of.")
    overdue: int = Field(description="Those of them that Redis keeps past `retention`.")
    dropped: int = Field(description="Matches that it will never get, which went at `max_unarchived`.")


class Status(BaseModel):
    realm: str
    at: float
    queues: list[QueueStatus]
    workers: list[WorkerStatus]
    consumers: list[ConsumerStatus]
    last_tick_age: float | None
    live_matches: int
    placing: int
    aborting: int = Field(0, description="Those of `placing` that have ended, and only await an abort call.")
    events: int
    events_dropped: int
    commits: int
    commit_conflicts: int
    refusals: dict[str, int]
    history: HistoryStatus | None = Field(default=None, description="Null in a realm without a history.")
    lost: bool = Field(
        False, description="This process saw the realm configured, and it has since gone from Redis."
    )
    waiting_for_game_servers: list[Shortage] = Field(default_factory=list)


class Audit(BaseModel):
    """What `check` found. A violation is a broken guarantee; a warning is a risk."""

    tickets: int = 0
    matches: int = 0
    violations: list[str] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)


class AuditEntry(BaseModel):
    """Something that was done to the realm other than by play: who did what, to what, when and why."""

    id: str = Field(default="", description="Orders the trail; pass the last one as `after`.")
    at: float
    action: str
    by: str
    reason: str
    subject: str = Field(default="", description="The match, player, board or queue that was acted on.")
    details: dict[str, Any] = Field(default_factory=dict, description="Depends on the action.")
    match_id: str = Field(default="", description="Empty unless one match was acted on.")
    board: str | None = None
    ranks: list[int] = Field(default_factory=list, description="Those of an invalidated result.")
    changes: list[dict[str, Any]] = Field(
        default_factory=list, description="Each has a `player_id`, and their rating `before` and `after`."
    )

    def stored(self) -> str:
        """With every field, since the first release needs those that it knows even when they are empty."""
        return self.model_dump_json(exclude={"id"})
