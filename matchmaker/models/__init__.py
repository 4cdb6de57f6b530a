"""The data that crosses the public surface."""
