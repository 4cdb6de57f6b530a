"""What an operator sees of a realm."""

from typing import Any, Literal

from pydantic import BaseModel, Field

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


class QueueStatus(BaseModel):
    """A queue now, and its totals since it was created. `held` tickets are proposed or placing.

    `waits` (seconds) and `spreads` (rating points) leave out matches with bots.
    """

    name: str
    state: QueueState
    waiting: int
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


class ConsumerStatus(BaseModel):
    """A consumer group. `lag` is None when Redis cannot tell."""

    name: str
    pending: int
    lag: int | None


class WorkerStatus(BaseModel):
    name: str
    started_at: float
    seen_at: float


class Status(BaseModel):
    realm: str
    at: float
    queues: list[QueueStatus]
    workers: list[WorkerStatus]
    consumers: list[ConsumerStatus]
    last_tick_age: float | None
    live_matches: int
    placing: int
    events: int
    events_dropped: int
    commits: int
    commit_conflicts: int
    refusals: dict[str, int]


class Audit(BaseModel):
    """What `check` found. A violation is a broken guarantee; a warning is a risk."""

    tickets: int = 0
    matches: int = 0
    violations: list[str] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)


class AuditEntry(BaseModel):
    """One invalidation. Each of `changes` has a `player_id`, and his stored rating `before` and `after`."""

    id: str
    at: float
    action: str
    by: str
    reason: str
    match_id: str
    board: str | None
    ranks: list[int]
    changes: list[dict[str, Any]]
