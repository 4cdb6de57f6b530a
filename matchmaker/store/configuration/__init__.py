"""The realm's configuration, and its queues' states."""
