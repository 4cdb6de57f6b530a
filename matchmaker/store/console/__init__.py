"""Reads for the dashboard's pages. Each is bounded, whatever the size of the realm."""
