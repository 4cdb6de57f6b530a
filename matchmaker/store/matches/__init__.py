"""A match, from its ready-check to its result."""
