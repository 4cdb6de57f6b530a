"""Connections, and the drivers that run operations on them."""
