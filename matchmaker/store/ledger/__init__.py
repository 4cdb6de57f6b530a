"""The ledger: every lasting change goes through a journal in Redis to the history, and can come back."""
