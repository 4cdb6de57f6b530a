"""Finds the tickets that make a match."""
