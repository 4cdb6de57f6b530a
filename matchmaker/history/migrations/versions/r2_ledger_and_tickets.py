"""The ledger, from which Redis can be rebuilt, and ended tickets."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    time = sa.DateTime(timezone=True)
    op.create_table(
        "ledger",
        sa.Column("realm", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("mark", sa.BigInteger, nullable=False),
        sa.Column("at", time, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("match_id", sa.Text),
    )
    op.create_index("ledger_by_time", "ledger", ["realm", "at"])

    op.create_table(
        "ledger_changes",
        sa.Column("realm", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        *[sa.Column(name, sa.Text, nullable=False) for name in ("place", "name", "old", "new")],
    )
    op.create_index("ledger_changes_by_name", "ledger_changes", ["name"])

    op.create_table(
        "ledger_values",
        *[sa.Column(name, sa.Text, primary_key=True) for name in ("name", "realm", "place")],
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
    )
    op.create_index("ledger_values_by_number", "ledger_values", ["realm", "number"])

    op.create_table(
        "audit",
        sa.Column("realm", sa.Text, primary_key=True),
        *[sa.Column(name, sa.BigInteger, primary_key=True) for name in ("id_ms", "id_sequence")],
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
    )

    op.create_table(
        "erasures",
        *[sa.Column(name, sa.Text, primary_key=True) for name in ("realm", "digest")],
        sa.Column("placeholder", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
    )

    op.create_table(
        "tickets",
        sa.Column("realm", sa.Text, primary_key=True),
        sa.Column("created_at", time, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("player_id", sa.Text, nullable=False),
        *[sa.Column(name, sa.Double) for name in ("rating", "mu", "sigma")],
        *[sa.Column(name, sa.Text, nullable=False) for name in ("queue", "status")],
        *[sa.Column(name, sa.Text) for name in ("reason", "match_id")],
        sa.Column("waited", sa.Double, nullable=False),
        sa.Column("requeues", sa.Integer, nullable=False),
        *[sa.Column(name, sa.BigInteger, nullable=False) for name in ("arrival", "ticket_rating")],
        sa.Column("document", sa.Text),
    )
    op.create_index("tickets_by_player", "tickets", ["player_id", "realm", "created_at"])
