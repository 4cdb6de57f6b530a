"""Translates other matchmakers' rule sets into configuration."""
