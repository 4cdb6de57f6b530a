"""Reads pools for the planner, and commits its matches."""
