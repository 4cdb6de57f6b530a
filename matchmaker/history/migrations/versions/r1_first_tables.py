"""Matches, their seats and timelines, and the changes to ratings that are not results."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    time = sa.DateTime(timezone=True)
    op.create_table(
        "matches",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *[sa.Column(name, sa.Text, nullable=False) for name in ("realm", "id", "queue", "status")],
        *[sa.Column(name, sa.Text) for name in ("reason", "board", "region")],
        *[sa.Column(name, sa.Boolean, nullable=False) for name in ("rated", "private", "invalidated")],
        sa.Column("backfill_of", sa.Text),
        sa.Column("created_at", time, nullable=False),
        sa.Column("started_at", time),
        sa.Column("ended_at", time, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
        sa.UniqueConstraint("realm", "id", "created_at", name="matches_by_id"),
    )
    op.create_index("matches_by_end", "matches", ["realm", "ended_at"])

    op.create_table(
        "seats",
        sa.Column("match_number", sa.BigInteger, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("realm", sa.Text, nullable=False),
        sa.Column("ended_at", time, nullable=False),
        sa.Column("player_id", sa.Text, nullable=False),
        sa.Column("ticket_id", sa.Text),
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("role", sa.Text),
        *[sa.Column(name, sa.Boolean, nullable=False) for name in ("bot", "guest", "backfilled")],
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("rating", sa.BigInteger, nullable=False),
        sa.Column("win_probability", sa.Double, nullable=False),
        sa.Column("rank", sa.Integer),
        *[sa.Column(name, sa.Double) for name in ("rating_before", "rating_after")],
        sa.Column("xp", sa.BigInteger),
    )
    op.create_index("seats_by_player", "seats", ["player_id", "realm", "ended_at", "match_number"])

    op.create_table(
        "timeline",
        sa.Column("match_number", sa.BigInteger, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("at", time, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        *[sa.Column(name, sa.Text) for name in ("player_id", "detail")],
    )

    op.create_table(
        "adjustments",
        *[sa.Column(name, sa.Text, primary_key=True) for name in ("realm", "audit_id")],
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("at", time, nullable=False),
        *[sa.Column(name, sa.Text, nullable=False) for name in ("action", "board")],
        sa.Column("match_id", sa.Text),
        sa.Column("player_id", sa.Text, nullable=False),
        *[sa.Column(name, sa.Double) for name in ("rating_before", "rating_after")],
    )
    op.create_index("adjustments_by_player", "adjustments", ["player_id", "realm", "at"])
    op.create_index("adjustments_by_time", "adjustments", ["realm", "at"])

    op.create_table(
        "realms",
        sa.Column("realm", sa.Text, primary_key=True),
        sa.Column("identity", sa.Text, nullable=False),
    )
