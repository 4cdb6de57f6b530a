"""Loads that run against the last release as well as today's code, and so use only what the release has."""
