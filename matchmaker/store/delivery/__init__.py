"""Calls that are owed to the game server, and the back-pressure that follows from how they go."""
