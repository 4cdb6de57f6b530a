"""The way from Redis to the history, and back. Only Redis changes a match; the history takes newer copies."""
