"""Alembic's environment. A released migration is never edited."""
