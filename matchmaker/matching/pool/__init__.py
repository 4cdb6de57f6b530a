"""A pool's tickets, indexed, and kept from pass to pass."""
