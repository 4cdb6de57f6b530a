"""The tables, as docs/history.md describes them. They are stored data: a change needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

_Time = DateTime(timezone=True)

matches = Table(
    "matches",
    metadata,
    # SQLite numbers rows only in a column of this exact type, which has 64 bits there.
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("realm", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("board", Text),
    Column("region", Text),
    Column("rated", Boolean, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("invalidated", Boolean, nullable=False),
    Column("backfill_of", Text),
    Column("created_at", _Time, nullable=False),
    Column("started_at", _Time),
    Column("ended_at", _Time, nullable=False),
    Column("version", Integer, nullable=False),
    Column("document", Text, nullable=False),
    # A private challenge's id is the caller's, and may come again once retention has removed the first.
    UniqueConstraint("realm", "id", "created_at", name="matches_by_id"),
    Index("matches_by_end", "realm", "ended_at"),
)

# No foreign keys, whose checks would cost as much as the rows. A match's rows change in one transaction.
seats = Table(
    "seats",
    metadata,
    Column("match_number", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("realm", Text, nullable=False),
    Column("ended_at", _Time, nullable=False),
    Column("player_id", Text, nullable=False),
    Column("ticket_id", Text),
    Column("team", Text, nullable=False),
    Column("role", Text),
    Column("bot", Boolean, nullable=False),
    Column("guest", Boolean, nullable=False),
    Column("backfilled", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("rating", BigInteger, nullable=False),
    Column("win_probability", Double, nullable=False),
    Column("rank", Integer),
    Column("rating_before", Double),
    Column("rating_after", Double),
    Column("xp", BigInteger),
    Index("seats_by_player", "player_id", "realm", "ended_at", "match_number"),
)

timeline = Table(
    "timeline",
    metadata,
    Column("match_number", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("at", _Time, nullable=False),
    Column("type", Text, nullable=False),
    Column("player_id", Text),
    Column("detail", Text),
)

adjustments = Table(
    "adjustments",
    metadata,
    Column("realm", Text, primary_key=True),
    Column("audit_id", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("at", _Time, nullable=False),
    Column("action", Text, nullable=False),
    Column("board", Text, nullable=False),
    Column("match_id", Text),
    Column("player_id", Text, nullable=False),
    Column("rating_before", Double),
    Column("rating_after", Double),
    Index("adjustments_by_player", "player_id", "realm", "at"),
    Index("adjustments_by_time", "realm", "at"),
)

# Redis has the same identity, and so can tell this database from any other.
realms = Table(
    "realms",
    metadata,
    Column("realm", Text, primary_key=True),
    Column("identity", Text, nullable=False),
)

# One row for each step that changed something lasting, in Redis's order.
ledger = Table(
    "ledger",
    metadata,
    Column("realm", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    # A digest of the step, which tells it from one that another copy of Redis gave the same number.
    Column("mark", BigInteger, nullable=False),
    Column("at", _Time, nullable=False),
    Column("cause", Text, nullable=False),
    Column("match_id", Text),
    Index("ledger_by_time", "realm", "at"),
)

# Values are as Redis stores them. Empty text is none.
ledger_changes = Table(
    "ledger_changes",
    metadata,
    Column("realm", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("place", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("old", Text, nullable=False),
    Column("new", Text, nullable=False),
    Index("ledger_changes_by_name", "name"),
)

# The last of each name's changes. A restore reads these, so it takes no longer for a longer past.
ledger_values = Table(
    "ledger_values",
    metadata,
    Column("name", Text, primary_key=True),
    Column("realm", Text, primary_key=True),
    Column("place", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("number", BigInteger, nullable=False),
    Index("ledger_values_by_number", "realm", "number"),
)

audit = Table(
    "audit",
    metadata,
    Column("realm", Text, primary_key=True),
    # The two parts of the entry's id.
    Column("id_ms", BigInteger, primary_key=True),
    Column("id_sequence", BigInteger, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("document", Text, nullable=False),
)

# Enough to know an erased player in an old snapshot of Redis, without keeping their id.
erasures = Table(
    "erasures",
    metadata,
    Column("realm", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("placeholder", Text, nullable=False),
    Column("number", BigInteger, nullable=False),
)

# One row for each player of an ended ticket. Only the first has the `document`.
tickets = Table(
    "tickets",
    metadata,
    Column("realm", Text, primary_key=True),
    Column("created_at", _Time, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("player_id", Text, nullable=False),
    Column("rating", Double),
    Column("mu", Double),
    Column("sigma", Double),
    Column("queue", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("match_id", Text),
    Column("waited", Double, nullable=False),
    Column("requeues", Integer, nullable=False),
    Column("arrival", BigInteger, nullable=False),
    Column("ticket_rating", BigInteger, nullable=False),
    Column("document", Text),
    Index("tickets_by_player", "player_id", "realm", "created_at"),
)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def seconds(stored: datetime) -> float:
    """SQLite keeps no time zone."""
    return (stored if stored.tzinfo else stored.replace(tzinfo=UTC)).timestamp()
