"""The stored formats. Only the newest is written, and `migrations.py` brings a realm up to it."""

FORMAT = 3
