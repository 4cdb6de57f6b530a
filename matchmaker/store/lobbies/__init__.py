"""Lobbies. Python decides each change (lifecycle/lobbies.py), and one script applies it if nothing moved."""
