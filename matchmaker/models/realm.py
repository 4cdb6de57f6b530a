"""What an operator sees of a realm."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from matchmaker.models.servers import Shortage

QueueState = Literal["open", "paused", "draining"]
RealmState = Literal["ok", "empty", "realm_lost", "full", "read_only", "refusing_writes"]


class Event(BaseModel):
    """One entry of the realm's stream. `id` is its place there, from which a reader can resume."""

    id: str
    v: int = Field(description="The version of the event's format: 1.")
    type: str
    at: float = Field(description="When, in seconds since the Unix epoch.")
    data: dict[str, Any]


class Histogram(BaseModel):
    """`counts[i]` values were at most `bounds[i]` and above the bound before; the last count is the rest."""

    bounds: list[float] = Field(description="The upper bound of each bucket.")
    counts: list[int] = Field(
        description="The values in each bucket. The last count is of those above every bound."
    )
    sum: float = Field(default=0.0, description="The sum of all values.")


class RuleStatus(BaseModel):
    """Matches made that would not have kept a named rule at once, and that broke it as a preference."""

    relaxed: int = Field(description="Matches that kept it only once it had relaxed.")
    broken: int = Field(description="Matches that broke it as a preference.")


class QueueStatus(BaseModel):
    """A queue now, and its totals since it was created. `held` tickets are proposed or placing.

    `waits` (seconds) and `spreads` (rating points) leave out matches with bots. `quality` has figures of
    `Match.quality`, for all-human matches of several teams and more than two seats, as they were made.
    """

    name: str = Field(description="The queue's name.")
    state: QueueState = Field(description="`paused` makes no matches, and `draining` takes no tickets.")
    waiting: int = Field(description="Tickets that wait now.")
    waiting_players: int = Field(default=0, description="The players on the waiting tickets.")
    visiting_players: int = Field(default=0, description="The players on the `visiting` tickets.")
    visiting: int = Field(default=0, description="Those of the waiting tickets that have it in their `also`.")
    held: int = Field(description="Tickets that are proposed or placing now.")
    oldest_wait: float | None = Field(description="The longest current wait, in seconds.")
    human_matches: int = Field(description="Matches made without bots.")
    bot_matches: int = Field(description="Matches made with bots.")
    private_matches: int = Field(description="Private challenges.")
    cancelled: int = Field(description="Tickets cancelled.")
    expired: int = Field(description="Tickets expired.")
    requeued: int = Field(description="Tickets sent back to wait.")
    placement_failures: int = Field(description="Matches that no game server took.")
    waits: Histogram = Field(description="Seconds that tickets waited for matches without bots.")
    bot_waits: Histogram = Field(description="Seconds that tickets waited for matches with bots.")
    spreads: Histogram = Field(description="Rating spreads of matches without bots.")
    quality: dict[str, Histogram] = Field(
        default_factory=dict, description="The figures of `Match.quality`, for all-human team matches."
    )
    rules: dict[str, RuleStatus] = Field(
        default_factory=dict, description="How often each named rule had to give way."
    )
    unfinished_searches: int = Field(
        default=0, description="Searches that ran out of budget, and were resumed later."
    )
    target_p90: float | None = Field(default=None, description="The seconds of its `target_wait`, if any.")
    window_scale: float | None = Field(
        default=None, description="What `target_wait` multiplies patience by now. Null without a target."
    )


class ConsumerStatus(BaseModel):
    """A consumer group. `lag` is None when Redis cannot tell."""

    name: str = Field(description="The group's name.")
    pending: int = Field(description="Events handed out and not yet acknowledged.")
    lag: int | None = Field(description="Events not yet handed out; null when Redis cannot tell.")


class WorkerStatus(BaseModel):
    name: str = Field(description="The worker's name.")
    started_at: float = Field(description="When it started, in seconds since the Unix epoch.")
    seen_at: float = Field(description="When it last checked in.")


class HistoryStatus(BaseModel):
    """What the history has yet to get."""

    unarchived: int = Field(description="Ended matches that it lacks, or has an older copy of.")
    overdue: int = Field(description="Those of them that Redis keeps past `retention`.")
    dropped: int = Field(description="Matches that it will never get, which went at `max_unarchived`.")
    changes: int = Field(description="Lasting changes that only Redis has so far.")
    starting: bool = Field(
        description="Its starting record is unfinished, so it cannot yet restore everything."
    )


class Restoration(BaseModel):
    """What a restore from the history brought back, or in a dry run would."""

    behind: bool = Field(description="Whether Redis was behind its history. If not, there was nothing to do.")
    dry_run: bool = Field(description="If true, nothing was changed.")
    changes: int = Field(default=0, description="The ledger's entries since Redis was last level with it.")
    ratings: int = Field(default=0, description="The ratings that those changed.")
    offences: int = Field(default=0, description="The records of offences that they changed.")
    audit_entries: int = Field(default=0, description="The audit entries that they added.")
    erasures: int = Field(default=0, description="The players whom they erased.")
    merged: int = Field(
        default=0, description="Changes that only Redis had, and that are merged with the rest."
    )


class Status(BaseModel):
    realm: str = Field(description="The realm's name.")
    at: float = Field(description="When, in seconds since the Unix epoch.")
    queues: list[QueueStatus] = Field(description="Each queue's state and totals.")
    workers: list[WorkerStatus] = Field(description="The workers that have checked in lately.")
    consumers: list[ConsumerStatus] = Field(description="The consumer groups of the event stream.")
    last_tick_age: float | None = Field(
        description="Seconds since a worker last did its work; null if none ever has."
    )
    live_matches: int = Field(description="Matches that have not ended.")
    placing: int = Field(description="Matches that a game server has yet to take.")
    aborting: int = Field(0, description="Those of `placing` that have ended, and only await an abort call.")
    events: int = Field(description="Events in the stream.")
    events_dropped: int = Field(
        description="Events that `max_events` removed before a group had handled them."
    )
    commits: int = Field(description="Matches that planners have tried to claim.")
    commit_conflicts: int = Field(description="Those of them that lost a ticket to another change.")
    refusals: dict[str, int] = Field(description="Refused calls, by code.")
    history: HistoryStatus | None = Field(default=None, description="Null in a realm without a history.")
    redis: RealmState = Field(
        default="ok", description="Whether Redis takes writes and has the realm, and if not, why."
    )
    behind_history: bool = Field(
        False, description="Redis has lost changes that the history has, and has yet to be rolled forward."
    )
    lost: bool = Field(
        False, description="This process saw the realm configured, and it has since gone from Redis."
    )
    waiting_for_game_servers: list[Shortage] = Field(
        default_factory=list, description="Where matching is held back for lack of game servers."
    )


class Audit(BaseModel):
    """What `check` found. A violation is a broken guarantee; a warning is a risk."""

    tickets: int = Field(default=0, description="How many tickets were checked.")
    matches: int = Field(default=0, description="How many matches were checked.")
    violations: list[str] = Field(default_factory=list, description="Guarantees that are broken.")
    warnings: list[str] = Field(default_factory=list, description="Risks.")


class AuditEntry(BaseModel):
    """Something that was done to the realm other than by play: who did what, to what, when and why."""

    id: str = Field(default="", description="Orders the trail; pass the last one as `after`.")
    at: float = Field(description="When, in seconds since the Unix epoch.")
    action: str = Field(description="What was done, such as `invalidate` or `pause`.")
    by: str = Field(description="Who did it, for the audit trail.")
    reason: str = Field(description="Why it happened.")
    subject: str = Field(default="", description="The match, player, board or queue that was acted on.")
    details: dict[str, Any] = Field(default_factory=dict, description="Depends on the action.")
    match_id: str = Field(default="", description="Empty unless one match was acted on.")
    board: str | None = Field(default=None, description="The name of a board of ratings.")
    ranks: list[int] = Field(default_factory=list, description="Those of a result that was taken back.")
    changes: list[dict[str, Any]] = Field(
        default_factory=list, description="Each has a `player_id`, and their rating `before` and `after`."
    )

    def stored(self) -> str:
        """With every field, since the first release needs those that it knows even when they are empty."""
        return self.model_dump_json(exclude={"id"})
