"""The waiting tickets of one pass, and their indexes."""
