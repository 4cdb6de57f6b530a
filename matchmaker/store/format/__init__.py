"""How records are stored, and which release can read them."""
