"""Divides a match's tickets into teams, and seats them."""
