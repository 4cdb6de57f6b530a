"""Players' own clients: what a player token opens, how often, and what it may see."""
