"""The SQL archive of final matches. Only `archive.py` can be imported without the `history` extra."""
