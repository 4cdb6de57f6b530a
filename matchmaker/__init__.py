"""A distributed matchmaker for online games, on Redis."""
