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


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def seconds(stored: datetime) -> float:
    """SQLite keeps no time zone."""
    return (stored if stored.tzinfo else stored.replace(tzinfo=UTC)).timestamp()
