"""The realm's figures, and the audit of its invariants."""
