"""Boards of ratings."""
