"""Lets many calls of one kind travel in one round trip."""
