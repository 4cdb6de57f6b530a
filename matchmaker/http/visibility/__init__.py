"""What each role and a player's token may see, in every reply, event and stream. `allowed.py` decides."""
