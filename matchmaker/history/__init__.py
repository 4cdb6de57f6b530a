"""The SQL history. Only `archive.py` and `entries.py` can be imported without the `history` extra."""
