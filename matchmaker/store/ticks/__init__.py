"""The work that falls due with time."""
