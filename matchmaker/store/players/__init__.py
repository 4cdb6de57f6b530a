"""All that the realm holds on one player: their state, their penalties, and its export and erasure."""
